"""The hot loop of k-means.

Numbers come standardised. A category comes as its codes, with the standardised value that each of
its columns has where it is `off` and where it is `on`.
"""

import numpy as np

from labelbudget.learners.compiled import FEATURES, array, compiled, step
from labelspec.fields import Floats, Ints

_BLOCK = 256  # Rows that stay in the processor's cache while every centre is compared with them.


@step
def _price_levels(starts: Ints, off: Floats, on: Floats, centre: Floats, prices: Floats) -> None:
    """What each code adds to the squared distance, at `first column + source + code`."""
    for source in range(len(starts) - 1):
        first, end, none = starts[source], starts[source + 1], 0.0
        for column in range(first, end):
            none += (off[column] - centre[column]) ** 2
        for column in range(first, end):
            others = none - (off[column] - centre[column]) ** 2
            prices[column + source] = others + (on[column] - centre[column]) ** 2
        prices[end + source] = none


@step
def _measure(
    cells: Floats, starts: Ints, centre: Floats, prices: Floats, start: int, apart: Floats
) -> None:
    """The squared distances from one centre to the rows from `start` on."""
    apart[:], source, stop = 0.0, 0, start + len(apart)
    while source < len(cells):
        first, values = starts[source], cells[source, start:stop]
        if starts[source + 1] - first > 1:
            by_code = prices[first + source :]
            for row in range(len(apart)):
                apart[row] += by_code[np.uint32(values[row])]
        elif source + 3 <= len(cells) and starts[source + 3] - first == 3:
            # Three numbers at a time take fewer loads and stores.
            x, y, z = values, cells[source + 1, start:stop], cells[source + 2, start:stop]
            a, b, c = centre[first], centre[first + 1], centre[first + 2]
            for row in range(len(apart)):
                apart[row] += (x[row] - a) ** 2 + (y[row] - b) ** 2 + (z[row] - c) ** 2
            source += 2
        else:
            a = centre[first]
            for row in range(len(apart)):
                apart[row] += (values[row] - a) ** 2
        source += 1


@step
def _count_in(cells: Floats, starts: Ints, row: int, sign: float, sums: Floats) -> None:
    """Add a row to a cluster's sums, or take it out. The last sum is the cluster's size."""
    sums[-1] += sign
    for source in range(len(cells)):
        first, end, value = starts[source], starts[source + 1], cells[source, row]
        if end - first == 1:
            sums[first] += sign * value
        elif first + value < end:
            sums[first + int(value)] += sign


@step
def _move(starts: Ints, off: Floats, on: Floats, sums: Floats, centre: Floats) -> None:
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
    """Move the centres so many times, then leave each row's nearest one and squared distance."""
    clusters, width = centres.shape
    sums, prices = np.zeros((clusters, width + 1)), np.empty((clusters, width + len(cells)))
    spare, nearest = np.empty(_BLOCK), np.empty(_BLOCK, np.int64)
    members[:] = -1
    for rounds_left in range(rounds, -1, -1):
        settled = True
        for cluster in range(clusters):
            _price_levels(starts, off, on, centres[cluster], prices[cluster])
        for start in range(0, len(members), _BLOCK):
            least, so_far = distances[start : start + _BLOCK], members[start : start + _BLOCK]
            apart, least[:], nearest[:] = spare[: len(least)], np.inf, 0
            for cluster in range(clusters):
                _measure(cells, starts, centres[cluster], prices[cluster], start, apart)
                for row in range(len(least)):
                    nearest[row] = cluster if apart[row] < least[row] else nearest[row]
                    least[row] = min(apart[row], least[row])
            # Only rows that change cluster touch the sums, and after a few rounds few do.
            for row in range(len(least)):
                old, so_far[row] = so_far[row], nearest[row]
                if rounds_left and old != nearest[row]:
                    settled = False
                    _count_in(cells, starts, start + row, 1.0, sums[nearest[row]])
                    if old >= 0:
                        _count_in(cells, starts, start + row, -1.0, sums[old])
        if settled:
            return
        for cluster in range(clusters):
            if sums[cluster, -1]:
                _move(starts, off, on, sums[cluster], centres[cluster])
