"""The linear technique: least squares for a number, and logistic models for classes."""

from collections.abc import Sequence

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from labelbudget.learners.logistic import CLIP, Logistic, fit_logistic
from labelbudget.learners.matrices import as_columns, standardise
from labelspec.fields import Floats, Ints, by_value, require

COLLINEAR = 1e-9
"""A direction in which standardised columns vary this little is rounding, and gets no weight."""


def _terms(constant: float, weights: Floats, columns: Sequence[str]) -> str:
    names = columns or [f"x{column}" for column in range(len(weights))]
    terms = (f"    {weight:+.6g} * ({name})" for weight, name in zip(weights, names, strict=True))
    return "\n".join([f"{constant:.6g}", *terms])


@frozen(repr=False)
class Line:
    """A fitted linear regression. It prints as its equation, in the columns' own units."""

    centre: Floats = field(eq=by_value)
    level: float
    """The estimate at the centre. Measuring from there keeps large offsets from costing digits."""

    weights: Floats = field(eq=by_value)
    columns: tuple[str, ...] = ()

    @property
    def intercept(self) -> float:
        return float(self.level - self.weights @ self.centre)

    def predict(self, features: ArrayLike, /) -> Floats:
        columns = as_columns(features, len(self.centre))
        return self.level + self.weights @ (columns - self.centre[:, None])

    def __repr__(self) -> str:
        return f"predict {_terms(self.intercept, self.weights, self.columns)}"


def least_squares(features: ArrayLike, target: ArrayLike) -> Line:
    """Fit a number, with an intercept. Collinear columns share their weight."""
    columns, target = as_columns(features), np.asarray(target, dtype=np.float64)
    rows = columns.shape[1]
    require(rows and target.shape == (rows,), "target", "one value for each row", target.shape)
    require(np.isfinite(target).all(), "target", "finite numbers", target)
    centre, scale, scaled = standardise(columns)
    weights = np.linalg.lstsq(scaled.T, target - target.mean(), rcond=COLLINEAR)[0]
    return Line(centre, float(target.mean()), weights / scale)


@frozen(repr=False)
class Odds:
    """Each class's logistic model against the rest. Two classes need only the positive's."""

    models: tuple[Logistic, ...]
    columns: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()

    def shares(self, features: ArrayLike, /) -> Floats:
        columns = as_columns(features, len(self.models[0].mean))
        chances = np.array([model.chances(columns) for model in self.models])
        if len(chances) == 1:
            return np.vstack([1 - chances, chances]).T
        return np.asarray(chances / chances.sum(axis=0)).T

    def __repr__(self) -> str:
        lines = [f"Columns are standardised, and clipped at {CLIP:g} deviations."]
        for name, model in zip(self.classes[-len(self.models) :], self.models, strict=False):
            terms = _terms(model.weights[-1], model.weights[:-1], self.columns)
            lines.append(f"log odds of {name} = {terms}")
        return "\n".join(lines)


def fit_odds(features: Floats, labels: Ints) -> Odds:
    columns, last = as_columns(features), int(labels.max())
    sought = [1] if last == 1 else range(last + 1)
    return Odds(tuple(fit_logistic(columns, 1.0 * (labels == label)) for label in sought))
