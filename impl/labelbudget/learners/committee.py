"""Trees on resamples, blended with a logistic model."""

import math

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from labelbudget.learners.logistic import Logistic, fit_logistic
from labelbudget.learners.matrices import as_columns
from labelbudget.learners.streams import Stream, indices
from labelbudget.learners.tree import Trees, grow_trees
from labelspec.fields import Floats, Ints, by_value
from labelspec.learners import Committee

RIDGE, STEPS = 6.0, 5
"""With few labels most columns are noise, so the line is held back, and need not converge."""


@frozen
class FittedCommittee:
    """Class 0 has no votes or model of its own here: it gets what the other classes leave."""

    settings: Committee
    _trees: Trees = field(repr=False)
    _votes: Floats = field(repr=False, eq=by_value)
    _lines: tuple[Logistic, ...] = field(repr=False)

    def shares_of(self, columns: Floats) -> Floats:
        """Classes by rows, for columns that are known to be sound."""
        linear = self.settings.linear_weight
        others = self._trees.add_up(columns, self._votes) * ((1 - linear) / self.settings.trees)
        if self._lines:
            chances = np.array([line.chances(columns) for line in self._lines])
            others += linear * chances / np.maximum(1, chances.sum(axis=0))
        return np.vstack([1 - others.sum(axis=0), others])

    def shares(self, features: ArrayLike, /) -> Floats:
        return self.shares_of(as_columns(features, self._trees.width)).T

    def predict(self, features: ArrayLike, /) -> Ints:
        return np.asarray(self.shares(features).argmax(axis=1))


def fit_committee(
    settings: Committee, columns: Floats, labels: Ints, draws: Stream
) -> FittedCommittee:
    (width, rows), count = columns.shape, settings.trees
    resamples = indices(draws, count * rows, rows).reshape(count, rows)
    resamples += rows * np.arange(count)[:, None]
    weights = np.bincount(resamples.ravel(), minlength=count * rows).reshape(count, rows)
    tried = None
    if settings.columns == "some":
        shape = count, min(settings.tree.depth, rows - 1), min(width, round(1.5 * math.sqrt(width)))
        tried = indices(draws, math.prod(shape), width).astype(np.uint32).reshape(shape)
    trees = grow_trees(columns, labels, settings.tree, weights.astype(float), tried)
    classes = np.arange(1, trees.means.shape[2])
    if settings.votes == "whole":
        votes = (trees.means.argmax(axis=2)[:, :, None] == classes).astype(float)
    else:
        votes = np.ascontiguousarray(trees.means[:, :, 1:])
    lines = [
        fit_logistic(columns, 1.0 * (labels == k), RIDGE, STEPS)
        for k in classes
        if settings.linear_weight
    ]
    return FittedCommittee(settings, trees, votes, tuple(lines))
