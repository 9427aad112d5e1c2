"""The compiled loop of Lloyd's k-means.

Numbers come standardised. A category comes as its codes, with the standardised value that each of
its columns has where it is `off` and where it is `on`.
"""

import numpy as np

from labelbudget.learners.compiled import FEATURES, array, compiled, inlined
from labelspec.fields import Floats, Ints

_BLOCK = 256  # Rows that stay in the processor's cache while every centre is compared with them.


@inlined
def _level_distances(
    starts: Ints, off: Floats, on: Floats, centre: Floats, by_level: Floats
) -> None:
    """What each code adds to the squared distance, at `first column + source + code`."""
    for source in range(len(starts) - 1):
        first, end, none = starts[source], starts[source + 1], 0.0
        for column in range(first, end):
            none += (off[column] - centre[column]) ** 2
        for column in range(first, end):
            others = none - (off[column] - centre[column]) ** 2
            by_level[column + source] = others + (on[column] - centre[column]) ** 2
        by_level[end + source] = none


@inlined
def _distances(
    cells: Floats, starts: Ints, centre: Floats, by_level: Floats, start: int, squares: Floats
) -> None:
    """The squared distances from one centre to the rows from `start` on."""
    squares[:], source, stop = 0.0, 0, start + len(squares)
    while source < len(cells):
        first, values = starts[source], cells[source, start:stop]
        if starts[source + 1] - first > 1:
            by_code = by_level[first + source :]
            for row in range(len(squares)):
                squares[row] += by_code[np.uint32(values[row])]
        elif source + 3 <= len(cells) and starts[source + 3] - first == 3:
            # Three numbers at a time take fewer loads and stores.
            x, y, z = values, cells[source + 1, start:stop], cells[source + 2, start:stop]
            a, b, c = centre[first], centre[first + 1], centre[first + 2]
            for row in range(len(squares)):
                squares[row] += (x[row] - a) ** 2 + (y[row] - b) ** 2 + (z[row] - c) ** 2
            source += 2
        else:
            a = centre[first]
            for row in range(len(squares)):
                squares[row] += (values[row] - a) ** 2
        source += 1


@inlined
def _accumulate(cells: Floats, starts: Ints, row: int, sign: float, sums: Floats) -> None:
    """Add a row to a cluster's sums, or take it out. The last sum is the cluster's size."""
    sums[-1] += sign
    for source in range(len(cells)):
        first, end, value = starts[source], starts[source + 1], cells[source, row]
        if end - first == 1:
            sums[first] += sign * value
        elif first + value < end:
            sums[first + int(value)] += sign


@inlined
def _update_centre(starts: Ints, off: Floats, on: Floats, sums: Floats, centre: Floats) -> None:
    for source in range(len(starts) - 1):
        is_number = starts[source + 1] - starts[source] == 1
        for column in range(starts[source], starts[source + 1]):
            mean = sums[column] / sums[-1]
            centre[column] = mean if is_number else (1 - mean) * off[column] + mean * on[column]


@compiled(
    *FEATURES, array("float64"), array("float64"), int,
    array("float64", 2, written=True), array("int64", written=True), array("float64", written=True),
)  # fmt: skip
def lloyd(
    cells: Floats, starts: Ints, off: Floats, on: Floats, rounds: int,
    centres: Floats, members: Ints, distances: Floats,
) -> None:  # fmt: skip
    """Run up to `rounds` iterations, then store each row's nearest centre and squared distance."""
    clusters, width = centres.shape
    sums, by_level = np.zeros((clusters, width + 1)), np.empty((clusters, width + len(cells)))
    buffer, nearest = np.empty(_BLOCK), np.empty(_BLOCK, np.int64)
    members[:] = -1
    for rounds_left in range(rounds, -1, -1):
        converged = True
        for cluster in range(clusters):
            _level_distances(starts, off, on, centres[cluster], by_level[cluster])
        for start in range(0, len(members), _BLOCK):
            least, assigned = distances[start : start + _BLOCK], members[start : start + _BLOCK]
            squares, least[:], nearest[:] = buffer[: len(least)], np.inf, 0
            for cluster in range(clusters):
                _distances(cells, starts, centres[cluster], by_level[cluster], start, squares)
                for row in range(len(least)):
                    nearest[row] = cluster if squares[row] < least[row] else nearest[row]
                    least[row] = min(squares[row], least[row])
            # Only rows that change cluster touch the sums, and after a few rounds few do.
            for row in range(len(least)):
                old, assigned[row] = assigned[row], nearest[row]
                if rounds_left and old != nearest[row]:
                    converged = False
                    _accumulate(cells, starts, start + row, 1.0, sums[nearest[row]])
                    if old >= 0:
                        _accumulate(cells, starts, start + row, -1.0, sums[old])
        if converged:
            return
        for cluster in range(clusters):
            if sums[cluster, -1]:
                _update_centre(starts, off, on, sums[cluster], centres[cluster])
