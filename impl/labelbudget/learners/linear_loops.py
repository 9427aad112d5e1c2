"""The linear models' hot loops, which standardise and clip each cell as they read it.

No linear algebra library is used, so that a result cannot depend on its number of threads.
"""

import numpy as np

from labelbudget.learners.compiled import FEATURES, array, compiled, step, summing_step
from labelspec.fields import Floats, Ints

_Design = tuple[Floats, Ints, Floats, Floats, float]  # Cells, starts, means, scales and the clip.
_DESIGN = *FEATURES, array("float64"), array("float64"), float

_LANES = 4  # Rows take turns among so many sums for a level, so that none waits for the last.
_MOST_STEPS = 50  # Of Newton's method, and within each of conjugate gradients.
_SETTLED = 1e-5  # The fit ends when the gradient is this small, for each row.
_ROUGHLY = 0.3  # A step is solved until this much of the gradient is left.
_LEAST_BEND = 1e-4  # Keeps a step finite where rows are fitted all but perfectly.


@step
def _standard(value: float, mean: float, per_scale: float, clip: float) -> float:
    return min(max((value - mean) * per_scale, -clip), clip)


@step
def _combine(design: _Design, weights: Floats, power: int, sums: Floats, by_code: Floats) -> None:
    """Set each row's sum of weights times cells to the power 1 or 2. The last weight is added."""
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


@summing_step
def _correlate(design: _Design, errors: Floats, sums: Floats, by_code: Floats) -> None:
    """Set each column's sum of errors times cells, and last the sum of the errors."""
    cells, starts, mean, scale, clip = design
    sums[-1] = errors.sum()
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
            sums[column] = off * sums[-1] + (on - off) * by_code[lane : lane + _LANES].sum()


@summing_step
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for place in range(len(one)):
        total += one[place] * other[place]
    return total


@step
def _add(sums: Floats, factor: float, values: Floats) -> None:
    for place in range(len(sums)):
        sums[place] += factor * values[place]


@compiled(*_DESIGN, array("float64"), int, array("float64", written=True))
def combine(
    cells: Floats, starts: Ints, mean: Floats, scale: Floats, clip: float,
    weights: Floats, power: int, sums: Floats,
) -> None:  # fmt: skip
    _combine((cells, starts, mean, scale, clip), weights, power, sums, np.empty(len(weights)))


@compiled(*_DESIGN, array("float64"), array("float64"), array("float64", written=True))
def fit_log_odds(
    cells: Floats, starts: Ints, mean: Floats, scale: Floats, clip: float,
    target: Floats, ridges: Floats, weights: Floats,
) -> None:  # fmt: skip
    """Newton's method from weights of 0, each step solved by conjugate gradients."""
    design, rows, width = (cells, starts, mean, scale, clip), len(target), len(weights)
    logit, bend, errors, moved = np.zeros(rows), np.empty(rows), np.empty(rows), np.empty(rows)
    slope, way, change = np.empty(width), np.empty(width), np.empty(width)
    spare = np.empty(_LANES * width)
    for _ in range(_MOST_STEPS):
        for row in range(rows):
            chance = 1 / (1 + np.exp(-logit[row]))
            errors[row], bend[row] = target[row] - chance, max(chance * (1 - chance), _LEAST_BEND)
        _correlate(design, errors, slope, spare)
        for column in range(width):
            way[column] = slope[column] = slope[column] - ridges[column] * weights[column]
        left = _dot(slope, slope)
        if left <= (_SETTLED * rows) ** 2:
            return
        enough = left * _ROUGHLY**2
        for _ in range(_MOST_STEPS):
            _combine(design, way, 1, moved, spare)
            for row in range(rows):
                errors[row] = bend[row] * moved[row]
            _correlate(design, errors, change, spare)
            for column in range(width):
                change[column] += ridges[column] * way[column]
            length = left / _dot(way, change)
            _add(weights, length, way)
            _add(logit, length, moved)
            _add(slope, -length, change)
            before, left = left, _dot(slope, slope)
            if left <= enough:
                break
            for column in range(width):
                way[column] = slope[column] + left / before * way[column]
