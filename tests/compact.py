"""Our implementation, with each run of 0/1 columns that exclude one another held as a category.

The laws speak of plain matrices. On this subject they reach the loops that real tables do.
"""

from types import SimpleNamespace

import numpy as np
from attrs import evolve, frozen

import labelbudget as ours
from labelbudget.learners.features import Features
from labelspec import Oracle


def compact(X):
    X, runs = np.asarray(X, float), []
    for column in range(X.shape[1]):
        joined = X[:, runs[-1] + [column]] if runs else None
        if runs and np.isin(joined, (0, 1)).all() and joined.sum(axis=1).max() <= 1:
            runs[-1].append(column)
        else:
            runs.append([column])
    cells = [
        np.column_stack([X[:, run], np.ones(len(X))]).argmax(axis=1) if run[1:] else X[:, run[0]]
        for run in runs
    ]
    return Features(np.array(cells, float), np.cumsum([0, *map(len, runs)]))


@frozen
class Compacting:
    """A model that is asked about compact rows."""

    model: object
    starts: tuple

    def __getattr__(self, name):
        member = getattr(self.model, name)
        return (lambda X: member(self.like(X))) if name in ("predict", "shares") else member

    def like(self, X):
        """Compact if that gives the categories that it was fitted on, as an encoder's rows do."""
        return rows if tuple((rows := compact(X)).starts) == self.starts else X


def fit_tree(X, y, settings):
    return Compacting(ours.fit_tree(rows := compact(X), y, settings), tuple(rows.starts))


def learn(regime, X, oracle, seed):
    outcome = ours.learn(regime, rows := compact(X), oracle, seed)
    return evolve(outcome, model=Compacting(outcome.model, tuple(rows.starts)))


COMPACT = SimpleNamespace(
    split_rows=ours.split_rows,
    fit_tree=fit_tree,
    cluster=lambda X, settings, seed: ours.cluster(compact(X), settings, seed),
    learn=learn,
    run=lambda regime, split, seed: learn(
        regime, split.train_features, Oracle(split.train_labels, len(split.train)), seed
    ),
)
