"""The linear models: least squares for a number, and ridge logistic models for classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.features import Features, Moments, TakesFeatures, as_features
from labelbudget.learners.linear_loops import fit_logistic, weighted_sums
from labelbudget.learners.targets import as_target, is_numeric
from labelcheck.text import plain
from labelspec.fields import Floats, Ints, by_value
from labelspec.learners import Linear

COLLINEAR = 1e-9
"""Singular values below this share of the largest are rounding error, and are treated as 0."""

_BLOCK = 8192  # Rows of the plain matrix that least squares holds at once.


def _sums(rows: Features, moments: Moments, clip: float, weights: Floats, power: int = 1) -> Floats:
    sums = np.empty(len(rows))
    weighted_sums(rows.cells, rows.starts, *moments, clip, weights, power, sums)
    return sums


def squared_lengths(rows: Features, clip: float) -> Floats:
    """Each row's squared distance from their centre, in standardised and clipped columns."""
    return _sums(rows, rows.moments, clip, np.append(np.ones(rows.width), 0), power=2)


def _terms(constant: float, weights: Floats, columns: Sequence[str]) -> str:
    names = map(plain, columns or [f"x{column}" for column in range(len(weights))])
    terms = (f"    {weight:+.6g} * ({name})" for weight, name in zip(weights, names, strict=True))
    return "\n".join([f"{constant:.6g}", *terms])


@frozen(repr=False)
class LinearModel(TakesFeatures):
    """A fitted linear regression. It prints as its equation, in the columns' own units."""

    centre: Floats = field(eq=by_value)
    level: float
    """The prediction at the centre. Centring avoids a loss of precision with large offsets."""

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


def least_squares(features: ArrayLike, target: ArrayLike, ridge: float = 0) -> LinearModel:
    """Least squares with an intercept. Collinear columns get the minimum-norm solution."""
    rows = as_features(features)
    numbers = as_target(np.asarray(target, np.float64), len(rows))
    (centre, scale), level = rows.moments, float(numbers.mean())
    # Blockwise QR: the R factor summarises all the rows so far.
    triangle = np.empty((0, rows.width + 1))
    for block in np.split(np.arange(len(rows)), range(_BLOCK, len(rows), _BLOCK)):
        columns = (np.asarray(rows.take(block)) - centre) / scale
        scaled = np.column_stack([columns, numbers[block] - level])
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, scaled]), mode="r"))
    left, singular, right = np.linalg.svd(triangle[:, :-1], full_matrices=False)
    kept = singular > COLLINEAR * singular.max()
    along = (triangle[:, -1] @ left[:, kept]) * singular[kept] / (singular[kept] ** 2 + ridge)
    return LinearModel(centre, level, along @ right[kept] / scale)


@frozen(repr=False)
class LogisticModel(TakesFeatures):
    """One-versus-rest logistic regression. Two classes need only one model."""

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
        probabilities = 1 / (1 + np.exp(np.minimum(-logits, 500)))  # So that none is exactly 0.
        if len(probabilities) == 1:
            return np.concatenate([1 - probabilities, probabilities]).T
        return np.asarray(probabilities / probabilities.sum(axis=0)).T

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
) -> LinearModel | LogisticModel:
    """Ridge or logistic regression. `classes` may count classes that the target lacks."""
    if is_numeric(target):
        return least_squares(rows, target, settings.ridge)
    classes = classes or int(target.max()) + 1
    labels = [1] if classes == 2 else range(classes)
    weights, ridges = np.zeros((len(labels), rows.width + 1)), np.empty(rows.width + 1)
    ridges[:-1], ridges[-1] = settings.ridge, settings.constant_ridge
    design = rows.cells, rows.starts, *rows.moments, float(settings.clip)
    for label, row in zip(labels, weights, strict=True):
        fit_logistic(*design, np.asarray(target == label, np.float64), ridges, row)
    return LogisticModel(*rows.moments, float(settings.clip), weights)
