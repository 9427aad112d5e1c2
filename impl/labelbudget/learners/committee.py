"""The committee: a random forest, averaged with a linear model."""

import math
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.features import Features, TakesFeatures, as_features
from labelbudget.learners.linear import LinearModel, LogisticModel, fit_linear
from labelbudget.learners.streams import Stream, a_seed, indices
from labelbudget.learners.targets import is_numeric
from labelbudget.learners.tree import Trees, grow_trees
from labelspec.fields import Floats
from labelspec.learners import Committee


@frozen(repr=False)
class FittedCommittee(TakesFeatures):
    settings: Committee
    members: tuple[Trees, ...]
    linear: LinearModel | LogisticModel | None
    linear_part: float
    classes: int
    """The number of classes, or 0 for a numeric target."""

    @property
    def trees(self) -> int:
        return sum(len(member.roots) for member in self.members)

    def _votes(self, rows: Features) -> Floats:
        """The trees' weighted mean prediction, as outputs by rows. Class 0 is left out."""
        votes = sum(trees.sum_leaves(rows, self._leaf_votes(trees)) for trees in self.members)
        return np.asarray(votes * ((1 - self.linear_part) / self.trees))

    def _leaf_votes(self, trees: Trees) -> NDArray[Any]:
        if not self.classes:
            return trees.means
        if self.settings.votes == "shared":
            return trees.means[:, 1:]
        return np.asarray(trees.means.argmax(axis=1, keepdims=True) == np.arange(1, self.classes))

    def shares(self, features: ArrayLike, /) -> Floats:
        rows = as_features(features)
        others = self._votes(rows)
        first = (1 - self.linear_part - others.sum(axis=0, keepdims=True)).clip(0)
        shares = np.concatenate([first, others])
        if isinstance(self.linear, LogisticModel):
            shares += self.linear_part * self.linear.shares(rows).T
        return shares.T

    def predict(self, features: ArrayLike, /) -> NDArray[Any]:
        if self.classes:
            return np.asarray(self.shares(features).argmax(axis=1))
        rows = as_features(features)
        line = self.linear_part * self.linear.predict(rows) if self.linear else 0
        return np.asarray(self._votes(rows)[0] + line)

    def __repr__(self) -> str:
        return (
            f"{self.trees} trees, with {1 - self.linear_part:.0%} of the say, "
            "and a linear model with the rest"
        )


def fit_committee(
    settings: Committee, rows: Features, target: NDArray[Any], draws: Stream
) -> FittedCommittee:
    classes = 0 if is_numeric(target) else int(target.max()) + 1
    settings = settings.for_rows(len(rows))
    trees, tree = settings.trees, settings.tree
    size, tried = min(len(rows), settings.most_rows), settings.tried(len(rows.cells))

    def grown(rows: Features, target: NDArray[Any], bootstraps: NDArray[Any] | None) -> Trees:
        seed = a_seed(draws) if tried < len(rows.cells) else 1  # The lesson's stream has none.
        return grow_trees(
            rows, target, tree, bootstraps, slots=classes, bins=settings.bins,
            tried=tried, seed=seed, midway=settings.thresholds == "midway",
        )  # fmt: skip

    bootstraps = indices(draws, trees * size, len(rows)).astype(np.uint32).reshape(-1, size)
    if len(rows) <= trees * size:
        members = [grown(rows, target, bootstraps)]
    else:  # Most rows are in no bootstrap sample, so bin each sample alone.
        members = [grown(rows.take(drawn), target[drawn], None) for drawn in np.sort(bootstraps)]
    part = settings.linear_part(len(rows))
    seen = np.arange(0, len(rows), math.ceil(len(rows) / (settings.linear_rows or len(rows))))
    sample = rows if len(seen) == len(rows) else rows.take(seen)  # Keeps their cached moments.
    linear = fit_linear(settings.linear, sample, target[seen], classes) if part else None
    return FittedCommittee(settings, tuple(members), linear, part, classes)
