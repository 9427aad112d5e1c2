"""Stacking: any learner gets free text as a column of a ridge regression's estimates."""

from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.features import Features, TakesFeatures, as_features
from labelbudget.learners.targets import is_numeric
from labelbudget.learners.text.ridge import Weights, cross_validate
from labelspec.fields import Floats, require

MOST_SCORES = 32
"""Of more classes than this, only the commonest get a score."""

LEAST_EVIDENCE = 1
"""With a lower z-score than this, a score is 0 in every row."""


@frozen(eq=False)
class TextScores:
    weights: Weights
    """Terms by scores."""

    classes: tuple[int, ...]
    """The class that each score rises with. Empty for a numeric target, which has one score."""

    def added(self, features: ArrayLike) -> Features:
        """The rows with scores in place of their text."""
        rows = as_features(features)
        require(rows.text, "the features", "encoded with their free text", "a plain matrix")
        assert rows.text
        return rows.without_text().with_columns(*(rows.text.matrix @ self.weights).T)


def fit_scores(rows: Features, target: NDArray[Any]) -> tuple[TextScores, Features]:
    """The scores, and the rows to fit a learner on, whose own scores are out of fold."""
    assert rows.text
    classes: list[int] = []
    if not is_numeric(target):
        counts = np.bincount(target)
        commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_SCORES)]
        classes = sorted(commonest.tolist())[-1 if len(commonest) == 2 else 0 :]
    weights, columns = [], []
    for sought in [1.0 * (target == label) for label in classes] or [target]:
        fitted = cross_validate(rows.text.matrix, sought)
        useful = fitted.evidence >= LEAST_EVIDENCE
        weights.append(fitted.weights * useful)
        columns.append(fitted.estimates * useful)
    return TextScores(np.column_stack(weights), (*classes,)), rows.without_text().with_columns(
        *columns
    )


@frozen(eq=False, repr=False)
class Stacked(TakesFeatures):
    """A model whose last columns are text scores."""

    scores: TextScores
    model: Any

    legend: str = ""
    """Says which words move the scores."""

    def predict(self, features: ArrayLike, /) -> NDArray[Any]:
        return np.asarray(self.model.predict(self.scores.added(features)))

    def shares(self, features: ArrayLike, /) -> Floats:
        return np.asarray(self.model.shares(self.scores.added(features)))

    def __repr__(self) -> str:
        return f"{self.model!r}\n{self.legend}".rstrip()
