"""cardinal's samplers as `query` subjects."""

import numpy as np
from cardinal import batch as ranked
from cardinal import clustering, random, uncertainty
from sklearn.tree import DecisionTreeClassifier


def adapt(make):
    """A sampler is fitted on the labelled rows, and answers with positions in the pool."""

    def query(X, labels, batch, seed):
        known, pool = labels != -1, np.flatnonzero(labels == -1)
        tree = DecisionTreeClassifier(max_depth=2, random_state=seed)
        sampler = make(tree, batch, seed).fit(X[known], labels[known])
        return pool[sampler.select_samples(X[pool])]

    return query


def ranked_batch(X, labels, batch, seed):
    """It also wants a weight for each row of the pool: here, a tree's doubt."""
    known, pool = labels != -1, np.flatnonzero(labels == -1)
    tree = DecisionTreeClassifier(max_depth=2, random_state=seed).fit(X[known], labels[known])
    sampler = ranked.RankedBatchSampler(batch).fit(X[known])
    return pool[sampler.select_samples(X[pool], uncertainty.confidence_score(tree, X[pool]))]


STRATEGIES = {
    "RandomSampler": adapt(lambda tree, batch, seed: random.RandomSampler(batch, seed)),
    "ConfidenceSampler": adapt(lambda tree, batch, _: uncertainty.ConfidenceSampler(tree, batch)),
    "MarginSampler": adapt(lambda tree, batch, _: uncertainty.MarginSampler(tree, batch)),
    "EntropySampler": adapt(lambda tree, batch, _: uncertainty.EntropySampler(tree, batch)),
    "KMeansSampler": adapt(
        lambda tree, batch, seed: clustering.KMeansSampler(batch, n_init=1, random_state=seed)
    ),
    "KCenterGreedy": adapt(lambda tree, batch, _: clustering.KCenterGreedy(lambda X: X, batch)),
    "RankedBatchSampler": ranked_batch,
}
globals().update(STRATEGIES)  # So that `labelbudget check` and a reproduction can name each.
