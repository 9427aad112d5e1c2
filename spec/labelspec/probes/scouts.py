"""Test doubles for a scout: a deterministic one, and one that records what it is fitted on."""

from typing import Any, Self

import numpy as np

from labelspec.fields import Floats, Ints


class NearestMean:
    """A nearest-centroid classifier: a class's probability falls with the distance to its mean."""

    def fit(self, X: Floats, y: Ints) -> Self:
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict_proba(self, X: Floats) -> Floats:
        nearness = 1 / (1 + abs(X[:, None] - self.means_).sum(axis=2))
        return np.asarray(nearness / nearness.sum(axis=1, keepdims=True))

    def predict(self, X: Floats) -> Any:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class RecordingScout(NearestMean):
    """Keeps the rows and labels of every fit. A copy of it is itself."""

    def __init__(self) -> None:
        self._fits: list[tuple[Floats, Ints]] = []

    def fit(self, X: Floats, y: Ints) -> Self:
        self._fits.append((X, y))
        return super().fit(X, y)

    def taught(self, rows: Floats) -> list[dict[int, int]]:
        """For each fit, the label given to each of these rows. No two may share a first cell."""
        place = {cell: row for row, cell in enumerate(rows[:, 0])}
        return [
            {place[cell]: int(label) for cell, label in zip(X[:, 0], y, strict=True)}
            for X, y in self._fits
        ]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __sklearn_clone__(self) -> Self:
        return self
