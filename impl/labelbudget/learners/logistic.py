"""A ridge logistic model on clipped, standardised columns."""

import numpy as np
from attrs import field, frozen

from labelbudget.learners.compiled import array, compiled
from labelbudget.learners.matrices import standardise
from labelspec.fields import Floats, by_value

CLIP = 3.0
"""In standard deviations. One wild cell should not decide a row's score."""


@compiled(array("float64", 2), array("float64", 1), float, int, array("float64", 1, written=True))
def _fit(columns: Floats, target: Floats, ridge: float, steps: int, weights: Floats) -> None:
    """Newton steps, each solved by coordinate descent. The last column is the constant.

    No linear algebra library is used, so that the result cannot depend on its thread count.
    """
    width, rows = columns.shape
    logit, slope, bend = np.zeros(rows), np.empty(rows), np.empty(rows)
    for _ in range(steps):
        largest = 0.0
        for row in range(rows):
            chance = 1 / (1 + np.exp(-logit[row]))
            slope[row], bend[row] = target[row] - chance, max(chance * (1 - chance), 0.01)
        for _ in range(3):
            for column in range(width):
                values, curvature = columns[column], ridge if column < width - 1 else 0.1
                gradient = -curvature * weights[column]
                for row in range(rows):
                    gradient += values[row] * slope[row]
                    curvature += values[row] ** 2 * bend[row]
                step = gradient / curvature
                weights[column] += step
                largest = max(largest, abs(step))
                for row in range(rows):
                    logit[row] += step * values[row]
                    slope[row] -= step * values[row] * bend[row]
        if largest < 1e-4:
            break


@compiled(array("float64", 2), *[array("float64", 1)] * 3, array("float64", 1, written=True))
def _add_terms(
    columns: Floats, mean: Floats, scale: Floats, weights: Floats, logit: Floats
) -> None:
    for column in range(len(columns)):
        values, centre, reach = columns[column], mean[column], CLIP * scale[column]
        weight = weights[column] / scale[column]
        for row in range(len(logit)):
            logit[row] += weight * min(max(values[row] - centre, -reach), reach)


@frozen
class Logistic:
    mean: Floats = field(eq=by_value)
    scale: Floats = field(eq=by_value)
    weights: Floats = field(eq=by_value)

    def chances(self, columns: Floats) -> Floats:
        logit = np.full(columns.shape[1], self.weights[-1])
        _add_terms(columns, self.mean, self.scale, self.weights, logit)
        return np.asarray(1 / (1 + np.exp(-logit.clip(-500, 500))))


def fit_logistic(columns: Floats, target: Floats, ridge: float = 1, steps: int = 100) -> Logistic:
    """`target` is 1 or 0 for each row, and `ridge` is 1 / C in scikit-learn's terms."""
    mean, scale, scaled = standardise(columns)
    weights = np.zeros(len(columns) + 1)
    _fit(np.vstack([scaled.clip(-CLIP, CLIP), np.ones(len(target))]), target, ridge, steps, weights)
    return Logistic(mean, scale, weights)
