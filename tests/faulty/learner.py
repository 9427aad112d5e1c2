"""Learners with one fault each."""

from collections import Counter

import numpy as np

from faulty import caught_by


class Centroids:
    """Sound: the class whose mean is nearest."""

    def fit(self, X, y):
        self.classes = np.unique(y)
        self.means = np.array([X[y == label].mean(axis=0) for label in self.classes])

    def distances(self, X):
        return np.linalg.norm(X[:, None] - self.means, axis=2)

    def predict(self, X):
        return self.classes[self.distances(X).argmin(axis=1)]


@caught_by("learner_answers")
class UnpacksTwoClasses(Centroids):
    def fit(self, X, y):
        _negative, _positive = np.unique(y)
        super().fit(X, y)


@caught_by("learner_answers_on_any_table")
class NeedsTwoClasses(Centroids):
    def fit(self, X, y):
        np.unique(y)[1]
        super().fit(X, y)


@caught_by("learner_predicts_only_seen_classes")
class PredictsPositions(Centroids):
    def predict(self, X):
        return self.distances(X).argmin(axis=1)


@caught_by("learner_forgets_earlier_fits")
class AccumulatesRows(Centroids):
    def __init__(self):
        self.tables = []

    def fit(self, X, y):
        self.tables.append((X, y))
        super().fit(*map(np.concatenate, zip(*self.tables, strict=True)))


@caught_by("learner_forgets_earlier_fits")
class KeepsItsFirstScale(Centroids):
    scale = None

    def fit(self, X, y):
        self.scale = X.std(axis=0) + 1 if self.scale is None else self.scale
        super().fit(X / self.scale, y)

    def predict(self, X):
        return super().predict(X / self.scale)


@caught_by("learner_forgets_earlier_fits")
class KeepsClassesThatAreGone(Centroids):
    def __init__(self):
        self.by_class = {}

    def fit(self, X, y):
        self.by_class |= {label: X[y == label].mean(axis=0) for label in np.unique(y)}
        self.classes = np.array(sorted(self.by_class))
        self.means = np.array([self.by_class[label] for label in self.classes])


@caught_by("learner_shares_nothing_with_its_copies")
class KeepsItsModelInTheClass(Centroids):
    def fit(self, X, y):
        Centroids.fit(type(self), X, y)


@caught_by("learner_shares_nothing_with_its_copies")
class CountsClassesInTheClass:
    counts = Counter()  # noqa: RUF012

    def fit(self, X, y):
        self.counts.update(y)
        self.commonest = max(np.unique(y), key=self.counts.get)

    def predict(self, X):
        return np.full(len(X), self.commonest)


@caught_by("learner_predicts_each_row_by_itself")
class CentresEachBatch(Centroids):
    def fit(self, X, y):
        super().fit(X - X.mean(axis=0), y)

    def predict(self, X):
        return super().predict(X - X.mean(axis=0))


@caught_by("learner_predicts_each_row_by_itself")
class GivesDoubtfulRowsTheBatchMajority(Centroids):
    def predict(self, X):
        guesses, distances = super().predict(X), np.sort(self.distances(X), axis=1)
        doubtful = distances[:, 0] > 0.97 * distances[:, -1]
        return np.where(doubtful, np.bincount(guesses).argmax(), guesses)


@caught_by("learner_leaves_inputs_alone")
class SortsItsLabelsInPlace(Centroids):
    def fit(self, X, y):
        super().fit(X, y)
        y.sort()


@caught_by("learner_leaves_inputs_alone")
class ShiftsNewRowsInPlace(Centroids):
    def predict(self, X):
        X += 1
        return super().predict(X - 1)


@caught_by("learner_repeats")
class ResamplesWithTheGlobalGenerator(Centroids):
    def fit(self, X, y):
        rows = np.random.randint(len(y), size=len(y))
        super().fit(X[rows], y[rows])


@caught_by("learner_forgets_earlier_fits")
class OverwritesAuto(Centroids):
    columns = "auto"

    def fit(self, X, y):
        if self.columns == "auto":
            self.columns = 1 + X.shape[1] // 2
        super().fit(X[:, : self.columns], y)

    def predict(self, X):
        return super().predict(X[:, : self.columns])


@caught_by("learner_forgets_earlier_fits")
class NeverTakesBackADroppedColumn(Centroids):
    dropped = ()

    def fit(self, X, y):
        twins = np.triu(np.atleast_2d(np.corrcoef(X.T)) > 0.95, 1).any(axis=0)
        self.dropped += tuple(np.flatnonzero(twins))
        self.kept = ~np.isin(np.arange(X.shape[1]), self.dropped)
        super().fit(X[:, self.kept], y)

    def predict(self, X):
        return super().predict(X[:, self.kept])


@caught_by("learner_forgets_earlier_fits")
class NeverTakesBackASparseColumn(Centroids):
    dropped = ()

    def fit(self, X, y):
        self.dropped += tuple(np.flatnonzero(np.isnan(X).mean(axis=0) > 0.95))
        self.kept = ~np.isin(np.arange(X.shape[1]), self.dropped)
        super().fit(np.nan_to_num(X[:, self.kept]), y)

    def predict(self, X):
        return super().predict(np.nan_to_num(X[:, self.kept]))


@caught_by("learner_predicts_each_row_by_itself")
class FillsGapsFromTheBatch(Centroids):
    def fit(self, X, y):
        super().fit(np.where(np.isnan(X), np.nanmean(X, axis=0), X), y)

    def predict(self, X):
        return super().predict(np.where(np.isnan(X), np.nanmean(X, axis=0), X))


@caught_by("learner_gives_valid_shares")
class LetsItsSharesUnderflow(Centroids):
    def predict_proba(self, X):
        closeness = np.exp(-(self.distances(X) ** 2))
        return closeness / closeness.sum(axis=1, keepdims=True)


@caught_by("learner_gives_valid_shares")
class ScoresEachClassByItself(Centroids):
    def predict_proba(self, X):
        return 1 / (1 + self.distances(X))
