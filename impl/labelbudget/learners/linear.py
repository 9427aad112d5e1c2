"""The linear models: least squares for a number, and ridge logistic models for classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.features import Features, Moments, TakesFeatures, as_features
from labelbudget.learners.linear_loops import combine, fit_log_odds
from labelbudget.learners.targets import as_target, is_numeric
from labelcheck.text import plain
from labelspec.fields import Floats, Ints, by_value
from labelspec.learners import Linear

COLLINEAR = 1e-9
"""A direction in which standardised columns vary this little is rounding, and gets no weight."""

_BLOCK = 8192  # Rows of the plain matrix that least squares holds at once.


def _sums(rows: Features, moments: Moments, clip: float, weights: Floats, power: int = 1) -> Floats:
    sums = np.empty(len(rows))
    combine(rows.cells, rows.starts, *moments, clip, weights, power, sums)
    return sums


def squared_lengths(rows: Features, clip: float) -> Floats:
    """Each row's squared distance from their centre, in standardised and clipped columns."""
    return _sums(rows, rows.moments, clip, np.append(np.ones(rows.width), 0), power=2)


def _terms(constant: float, weights: Floats, columns: Sequence[str]) -> str:
    names = map(plain, columns or [f"x{column}" for column in range(len(weights))])
    terms = (f"    {weight:+.6g} * ({name})" for weight, name in zip(weights, names, strict=True))
    return "\n".join([f"{constant:.6g}", *terms])


@frozen(repr=False)
class Line(TakesFeatures):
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
        rows = as_features(features, len(self.centre))
        unscaled = Moments(self.centre, np.ones(rows.width))
        return _sums(rows, unscaled, np.inf, np.append(self.weights, self.level))

    def __repr__(self) -> str:
        return f"predict {_terms(self.intercept, self.weights, self.columns)}"


def least_squares(features: ArrayLike, target: ArrayLike, ridge: float = 0) -> Line:
    """Fit a number, with an intercept. Collinear columns share their weight."""
    rows = as_features(features)
    numbers = as_target(np.asarray(target, np.float64), len(rows))
    (centre, scale), level = rows.moments, float(numbers.mean())
    # The triangle of a QR factorisation stands for all the rows that went into it.
    triangle = np.empty((0, rows.width + 1))
    for block in np.split(np.arange(len(rows)), range(_BLOCK, len(rows), _BLOCK)):
        columns = (np.asarray(rows.take(block)) - centre) / scale
        scaled = np.column_stack([columns, numbers[block] - level])
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, scaled]), mode="r"))
    left, sizes, right = np.linalg.svd(triangle[:, :-1], full_matrices=False)
    kept = sizes > COLLINEAR * sizes.max()
    along = (triangle[:, -1] @ left[:, kept]) * sizes[kept] / (sizes[kept] ** 2 + ridge)
    return Line(centre, level, along @ right[kept] / scale)


@frozen(repr=False)
class Odds(TakesFeatures):
    """Each class's logistic model against the rest. Two classes need only the positive's."""

    mean: Floats = field(eq=by_value)
    scale: Floats = field(eq=by_value)
    clip: float

    weights: Floats = field(eq=by_value)
    """A row for each model: the standardised columns' weights, and last the constant."""

    columns: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()

    def shares(self, features: ArrayLike, /) -> Floats:
        rows, moments = as_features(features, len(self.mean)), Moments(self.mean, self.scale)
        logits = np.array([_sums(rows, moments, self.clip, weights) for weights in self.weights])
        chances = 1 / (1 + np.exp(np.minimum(-logits, 500)))  # So that no chance is quite 0.
        if len(chances) == 1:
            return np.concatenate([1 - chances, chances]).T
        return np.asarray(chances / chances.sum(axis=0)).T

    def predict(self, features: ArrayLike, /) -> Ints:
        return np.asarray(self.shares(features).argmax(axis=1))

    def __repr__(self) -> str:
        lines = [f"Columns are standardised, and clipped at {self.clip:g} deviations."]
        for name, weights in zip(self.classes[-len(self.weights) :], self.weights, strict=False):
            lines.append(
                f"log odds of {plain(name)} = {_terms(weights[-1], weights[:-1], self.columns)}"
            )
        return "\n".join(lines)


def fit_linear(
    settings: Linear, rows: Features, target: NDArray[Any], classes: int = 0
) -> Line | Odds:
    """There are as many classes as the target shows, unless `classes` says more."""
    if is_numeric(target):
        return least_squares(rows, target, settings.ridge)
    classes = classes or int(target.max()) + 1
    sought = [1] if classes == 2 else range(classes)
    weights, ridges = np.zeros((len(sought), rows.width + 1)), np.empty(rows.width + 1)
    ridges[:-1], ridges[-1] = settings.ridge, settings.constant_ridge
    design = rows.cells, rows.starts, *rows.moments, float(settings.clip)
    for label, row in zip(sought, weights, strict=True):
        fit_log_odds(*design, np.asarray(target == label, np.float64), ridges, row)
    return Odds(*rows.moments, float(settings.clip), weights)
