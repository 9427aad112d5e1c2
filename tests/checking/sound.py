"""Subjects with no fault, written in the many ways that people write them."""

import math
import random

import numpy as np
from sklearn import model_selection as selection
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from faulty.learner import Centroids
from faulty.pipeline import nearest_bought, sample, vote
from faulty.query import distance_to_known, first_rows, pool_of


def random_list(X, labels, batch, seed):
    return random.Random(seed).sample(pool_of(labels).tolist(), batch)


def evenly_spaced(X, labels, batch, seed):
    pool = pool_of(labels)
    return pool[np.linspace(0, len(pool) - 1, batch).round().astype(int)].astype(np.uint16)


def farthest(X, labels, batch, seed):
    pool = pool_of(labels)
    return pool[np.argsort(-distance_to_known(X, labels)[pool])[:batch]]


def least_sure_tree(X, labels, batch, seed):
    """Its scores nearly always tie, and an unstable sort scatters the ties."""
    known = labels != -1
    if not known.any():
        return first_rows(X, labels, batch, seed)
    tree = DecisionTreeClassifier(random_state=0).fit(X[known], labels[known])
    return np.argsort(np.where(known, np.inf, tree.predict_proba(X).max(axis=1)))[:batch]


def buys_nothing(X, y, held_out, budget, seed):
    return [], X[:, 0] > np.median(X[~held_out, 0])


def buys_in_rounds(X, y, held_out, budget, seed):
    bought = list(sample(held_out, min(budget, 2), seed))
    while len(bought) < budget and len(bought) < 12:
        pool = np.setdiff1d(np.flatnonzero(~held_out), bought)
        doubt = vote(X, y, bought, 3)[pool].max(axis=1)
        bought += list(pool[doubt.argsort()[: min(4, budget - len(bought))]])
    return bought, vote(X, y, bought, 3).argmax(axis=1)


def scales_on_train_rows(X, y, held_out, budget, seed):
    bought = sample(held_out, budget, seed)
    Z = StandardScaler().fit(X[~held_out]).transform(X)
    return bought, LogisticRegression().fit(Z[bought], y[bought]).predict(Z)


def clusters_train_rows(X, y, held_out, budget, seed):
    train = np.flatnonzero(~held_out)
    groups = KMeans(min(budget, 4), n_init=1, random_state=seed).fit(X[train])
    nearest = train[groups.transform(X[train]).argmin(axis=0)]
    return np.unique(nearest), y[nearest][groups.predict(X)]


def seeds_as_a_notebook_does(X, y, held_out, budget, seed):
    np.random.seed(seed)
    bought = np.random.choice(np.flatnonzero(~held_out), budget, replace=False)
    return bought, DecisionTreeClassifier().fit(X[bought], y[bought]).predict(X)


def rounding(to_whole):
    def split(n, fraction, seed):
        order, size = random.Random(seed).sample(range(n), n), to_whole(n * fraction)
        return order[size:], order[:size]

    return split


def rounds_the_train_side(n, fraction, seed):
    order = np.random.default_rng(seed).permutation(n)
    return np.split(order, [min(n - 1, max(1, int(n * (1 - fraction))))])


def scikit_learns_split(n, fraction, seed):
    return train_test_split(np.arange(n), test_size=fraction, random_state=seed)


class Bagged(Centroids):
    """Random with no seed at all, which nothing in a learner's signature forbids."""

    def fit(self, X, y):
        rows = np.random.default_rng().integers(len(y), size=3 * len(y))
        super().fit(X[rows], y[rows])


CROSS_VALIDATORS = [
    selection.KFold(shuffle=True),
    selection.StratifiedKFold,
    selection.GroupKFold(),
    selection.StratifiedGroupKFold(2),
    selection.ShuffleSplit(2),
    selection.StratifiedShuffleSplit(2),
    selection.GroupShuffleSplit(2),
    selection.RepeatedKFold(n_repeats=2),
    selection.RepeatedStratifiedKFold(n_repeats=2),
    selection.LeaveOneOut(),
    selection.LeavePOut(3),
    selection.LeaveOneGroupOut(),
    selection.LeavePGroupsOut(2),
    selection.PredefinedSplit(np.arange(150) % 4 - 1),
    selection.TimeSeriesSplit(),
    selection.TimeSeriesSplit(3, test_size=100, gap=2),
]

SOUND = {
    "cv": CROSS_VALIDATORS,
    "query": [first_rows, random_list, evenly_spaced, farthest, least_sure_tree],
    "pipeline": [
        nearest_bought,
        buys_nothing,
        buys_in_rounds,
        scales_on_train_rows,
        clusters_train_rows,
        seeds_as_a_notebook_does,
    ],
    "splitter": [
        *map(rounding, [math.floor, math.ceil, round]),
        rounds_the_train_side,
        scikit_learns_split,
    ],
    "learner": [
        Centroids,
        Bagged(),
        DecisionTreeClassifier,
        DummyClassifier(),
        GaussianNB(),
        KNeighborsClassifier(),
        MultinomialNB(),
        RandomForestClassifier(3),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
}
