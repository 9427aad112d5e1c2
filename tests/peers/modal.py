"""modAL's strategies as `query` subjects."""

import numpy as np
from modAL import batch, disagreement, uncertainty
from modAL.models import ActiveLearner, Committee
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier


def adapt(strategy, committee=False, **settings):
    def query(X, labels, batch, seed):
        known, pool = labels != -1, np.flatnonzero(labels == -1)
        seen = {"X_training": X[known], "y_training": labels[known]} if known.any() else {}
        tree = DecisionTreeClassifier(max_depth=2, random_state=seed)
        learner = ActiveLearner(tree, **seen)
        if committee:
            learner = Committee([learner, ActiveLearner(KNeighborsClassifier(1), **seen)])
        positions, _ = strategy(learner, X[pool], n_instances=batch, **settings)
        return pool[positions]

    return query


STRATEGIES = {
    "uncertainty_sampling": adapt(uncertainty.uncertainty_sampling),
    "margin_sampling": adapt(uncertainty.margin_sampling),
    "entropy_sampling": adapt(uncertainty.entropy_sampling),
    "random_tie_break": adapt(uncertainty.uncertainty_sampling, random_tie_break=True),
    "uncertainty_batch_sampling": adapt(batch.uncertainty_batch_sampling),
    "vote_entropy_sampling": adapt(disagreement.vote_entropy_sampling, committee=True),
    "consensus_entropy_sampling": adapt(disagreement.consensus_entropy_sampling, committee=True),
    "max_disagreement_sampling": adapt(disagreement.max_disagreement_sampling, committee=True),
}
globals().update(STRATEGIES)  # So that `labelbudget check` and a reproduction can name each.
