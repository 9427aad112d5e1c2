"""The linear models' compiled loops, which standardise and clip each cell as they read it.

No linear algebra library is used, so that a result cannot depend on its number of threads.
"""

import numpy as np

from labelbudget.learners.compiled import FEATURES, array, compiled, inlined, vectorised
from labelspec.fields import Floats, Ints

_Design = tuple[Floats, Ints, Floats, Floats, float]  # Cells, starts, means, scales and the clip.
_DESIGN = *FEATURES, array("float64"), array("float64"), float

_LANES = 4  # Partial sums for each level, so that consecutive additions are independent.
_MOST_STEPS = 50  # Of Newton's method, and within each of conjugate gradients.
_TOLERANCE = 1e-5  # Converged when the gradient's norm, over the number of rows, is below this.
_STEP_TOLERANCE = 0.3  # Truncated Newton: solve each step to this relative residual.
_LEAST_CURVATURE = 1e-4  # Keeps a step finite where rows are fitted all but perfectly.


@inlined
def _standard(value: float, mean: float, per_scale: float, clip: float) -> float:
    return min(max((value - mean) * per_scale, -clip), clip)


@inlined
def _product(design: _Design, weights: Floats, power: int, sums: Floats, by_code: Floats) -> None:
    """`sums = X**power @ weights[:-1] + weights[-1]`, for the standardised and clipped X."""
    cells, starts, mean, scale, clip = design
    sums[:] = weights[-1]
    for source in range(len(cells)):
        values, first, levels = cells[source], starts[source], starts[source + 1] - starts[source]
        if levels == 1:
            weight, centre, per_scale = weights[first], mean[first], 1 / scale[first]
            for row in range(len(sums)):
                value = _standard(values[row], centre, per_scale, clip)
                sums[row] += weight * (value if power == 1 else value * value)
            continue
        none, by_code[levels] = 0.0, 0.0
        for column in range(first, first + levels):
            off = _standard(0.0, mean[column], 1 / scale[column], clip) ** power
            on = _standard(1.0, mean[column], 1 / scale[column], clip) ** power
            none += weights[column] * off
            by_code[column - first] = weights[column] * (on - off)
        for row in range(len(sums)):
            sums[row] += none + by_code[np.uint32(np.int64(values[row]))]


@vectorised
def _transposed_product(design: _Design, errors: Floats, sums: Floats, by_code: Floats) -> None:
    """`sums[:-1] = X.T @ errors`, and `sums[-1]` is the sum of the errors."""
    cells, starts, mean, scale, clip = design
    sums[-1] = sum(errors)
    for source in range(len(cells)):
        values, first, levels = cells[source], starts[source], starts[source + 1] - starts[source]
        if levels == 1:
            total, centre, per_scale = 0.0, mean[first], 1 / scale[first]
            for row in range(len(errors)):
                total += errors[row] * _standard(values[row], centre, per_scale, clip)
            sums[first] = total
            continue
        by_code[: _LANES * (levels + 1)] = 0.0
        for row in range(len(errors)):
            by_code[np.uint32(_LANES * np.int64(values[row]) + row % _LANES)] += errors[row]
        for column in range(first, first + levels):
            off = _standard(0.0, mean[column], 1 / scale[column], clip)
            on = _standard(1.0, mean[column], 1 / scale[column], clip)
            lane = _LANES * (column - first)
            sums[column] = off * sums[-1] + (on - off) * sum(by_code[lane : lane + _LANES])


@vectorised
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for place in range(len(one)):
        total += one[place] * other[place]
    return total


@inlined
def _add(sums: Floats, factor: float, values: Floats) -> None:
    for place in range(len(sums)):
        sums[place] += factor * values[place]


@compiled(*_DESIGN, array("float64"), int, array("float64", written=True))
def weighted_sums(
    cells: Floats, starts: Ints, mean: Floats, scale: Floats, clip: float,
    weights: Floats, power: int, sums: Floats,
) -> None:  # fmt: skip
    _product((cells, starts, mean, scale, clip), weights, power, sums, np.empty(len(weights)))


@compiled(*_DESIGN, array("float64"), array("float64"), array("float64", written=True))
def fit_logistic(
    cells: Floats, starts: Ints, mean: Floats, scale: Floats, clip: float,
    target: Floats, ridges: Floats, weights: Floats,
) -> None:  # fmt: skip
    """Newton's method from weights of 0, each step solved by conjugate gradients."""
    design, rows, width = (cells, starts, mean, scale, clip), len(target), len(weights)
    logit, curvature, errors, moved = np.zeros(rows), np.empty(rows), np.empty(rows), np.empty(rows)
    gradient, direction, change = np.empty(width), np.empty(width), np.empty(width)
    buffer = np.empty(_LANES * width)
    for _ in range(_MOST_STEPS):
        for row in range(rows):
            fitted = 1 / (1 + np.exp(-logit[row]))
            errors[row], curvature[row] = (
                target[row] - fitted,
                max(fitted * (1 - fitted), _LEAST_CURVATURE),
            )
        _transposed_product(design, errors, gradient, buffer)
        for column in range(width):
            direction[column] = gradient[column] = (
                gradient[column] - ridges[column] * weights[column]
            )
        residual = _dot(gradient, gradient)
        if residual <= (_TOLERANCE * rows) ** 2:
            return
        enough = residual * _STEP_TOLERANCE**2
        for _ in range(_MOST_STEPS):
            _product(design, direction, 1, moved, buffer)
            for row in range(rows):
                errors[row] = curvature[row] * moved[row]
            _transposed_product(design, errors, change, buffer)
            for column in range(width):
                change[column] += ridges[column] * direction[column]
            length = residual / _dot(direction, change)
            _add(weights, length, direction)
            _add(logit, length, moved)
            _add(gradient, -length, change)
            before, residual = residual, _dot(gradient, gradient)
            if residual <= enough:
                break
            for column in range(width):
                direction[column] = gradient[column] + residual / before * direction[column]
