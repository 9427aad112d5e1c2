"""The four regimes. Each sees the train rows' features, and only the labels that it buys."""

import numpy as np

from labelminimal.kmeans import NearestCentre, cluster
from labelminimal.tree import PlainTree, fit_tree, majority
from labelspec import lesson
from labelspec.data import Split
from labelspec.fields import UNKNOWN, Floats, Ints
from labelspec.learners import Committee, Learner
from labelspec.oracle import Oracle
from labelspec.outcome import Outcome
from labelspec.regimes import Regime, Reinforcement, SemiSupervised, Supervised, Unsupervised
from labelspec.streams import MIXING, VISITS, Stream, indices, stream
from labelspec.tree import TreeSettings


def run(regime: Regime, split: Split, seed: int) -> Outcome:
    """Hand a regime the train rows, and an oracle that holds exactly its price."""
    if split.dataset.groups is not None:
        raise NotImplementedError("the lesson's rows belong to no groups")
    oracle = Oracle(split.train_labels, regime.price(len(split.train)))
    return learn(regime, split.train_features, oracle, seed)


def learn(regime: Regime, features: Floats, oracle: Oracle, seed: int) -> Outcome:
    match regime if lesson.covers(regime) else None:
        case Supervised() as known:
            return supervised(known, features, oracle, seed)
        case Unsupervised() as known:
            return unsupervised(known, features, oracle, seed)
        case SemiSupervised() as known:
            return semi_supervised(known, features, oracle, seed)
        case Reinforcement() as known:
            return reinforcement(known, features, oracle, seed)
    raise NotImplementedError("only the lesson's regimes and settings are implemented")


def supervised(regime: Supervised, X: Floats, oracle: Oracle, seed: int) -> Outcome:
    """Shuffle train, buy the first labels, and fit a tree on those rows alone."""
    mixed = stream(seed, MIXING, regime.streams).permutation(len(X))
    bought = mixed[: regime.budget]
    labels = oracle.buy(bought)
    return Outcome(fit(regime.learner, X[bought], labels), oracle.ledger)


def unsupervised(regime: Unsupervised, X: Floats, oracle: Oracle, seed: int) -> Outcome:
    """Cluster the rows, which reads no label. Then each cluster takes the label of its first
    member in the shuffle: K labels for K clusters."""
    clustering = cluster(X, regime.clustering, seed, regime.streams)
    mixed = stream(seed, MIXING, regime.streams).permutation(len(X))
    _, first_of_each = np.unique(clustering.members[mixed], return_index=True)
    names = oracle.buy(mixed[first_of_each])
    return Outcome(NearestCentre(clustering, names), oracle.ledger, clustering)


def semi_supervised(regime: SemiSupervised, X: Floats, oracle: Oracle, seed: int) -> Outcome:
    """Buy the first labels of the shuffle, and name each cluster by the majority of its bought
    rows, or 0 if it has none. The other rows take their cluster's name as a pseudo-label, and the
    tree is fitted on all rows."""
    clustering = cluster(X, regime.clustering, seed, regime.streams)
    mixed = stream(seed, MIXING, regime.streams).permutation(len(X))
    bought = mixed[: regime.budget]
    labels = oracle.buy(bought)

    clusters = range(regime.clustering.clusters)
    names = np.array([majority(labels[clustering.members[bought] == one]) for one in clusters])
    pseudo_labels, taught = names[clustering.members], names[clustering.members]
    pseudo_labels[bought], taught[bought] = UNKNOWN, labels
    return Outcome(fit(regime.learner, X, taught), oracle.ledger, clustering, pseudo_labels)


def reinforcement(regime: Reinforcement, X: Floats, oracle: Oracle, seed: int) -> Outcome:
    """Round 1 visits the start of a shuffle. Each later round fits a committee on the visits so
    far, and visits the unvisited rows with the most votes, ties to the lowest row. The final tree
    is fitted on all visits. One stream serves throughout."""
    draws = stream(seed, VISITS, regime.streams)
    price = regime.price(len(X))
    pool = draws.permutation(len(X))
    oracle.buy(pool[: min(regime.batch, price)])

    while left := price - len(oracle.ledger):
        visited, labels = oracle.ledger.rows, oracle.ledger.labels
        unvisited = np.setdiff1d(pool, visited)  # In ascending order.
        trees = committee(regime.scout, X[visited], labels, draws)
        votes = sum(tree.predict(X[unvisited]) for tree in trees)
        most_votes_first = unvisited[np.argsort(-votes, kind="stable")]
        oracle.buy(most_votes_first[: min(regime.batch, left)])

    ledger = oracle.ledger
    model = fit(regime.learner, X[ledger.rows], ledger.labels)
    return Outcome(model, ledger, returns=ledger.returns(regime.positive))


def committee(scout: Learner, X: Floats, labels: Ints, draws: Stream) -> list[PlainTree]:
    """Bagging: trees that are each fitted on m draws, with replacement, from the m rows.

    They learn positive against the rest, so that their predictions add up to a count of votes.
    """
    assert isinstance(scout, Committee)
    resamples = [indices(draws, len(X), len(X)) for _ in range(scout.trees)]
    return [fit(scout.tree, X[rows], labels[rows] == 1) for rows in resamples]


def fit(learner: Learner, X: Floats, labels: Ints) -> PlainTree:
    assert isinstance(learner, TreeSettings)
    return fit_tree(X, labels, learner)
