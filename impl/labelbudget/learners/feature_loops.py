"""Compiled loops over columns: quantile bins for the trees, and means and deviations."""

import math
from typing import NamedTuple

import numpy as np

from labelbudget.learners.compiled import FEATURES, Indices, array, compiled, inlined, vectorised
from labelspec.fields import Floats, Ints

_SORTED_AT_ONCE = 2**20  # Cells. Sorting takes twice their memory.
_OWN_BINS = 128  # Whole numbers from 0 to below this are their own bins, and need no sort.


class Bins(NamedTuple):
    of: Indices
    """`of[source, row]` is monotone in the cell's value. A category's bins are its codes."""

    counts: Ints


def binned(cells: Floats, starts: Ints, most: int) -> Bins:
    bins = Bins(np.empty(cells.shape, np.uint32), np.empty(len(cells), np.int64))
    _bin_codes(cells, starts, min(most, _OWN_BINS), *bins)
    others, at_once = np.flatnonzero(bins.counts == 0), 1 + _SORTED_AT_ONCE // cells.shape[1]
    for start in range(0, len(others), at_once):
        sources = others[start : start + at_once]
        _bin_by_rank(cells, sources, cells[sources].argsort(), most, *bins)
    return bins


@compiled(*FEATURES, int, array("uint32", 2, written=True), array("int64", written=True))
def _bin_codes(cells: Floats, starts: Ints, limit: int, bins: Indices, counts: Ints) -> None:
    """Bin categories and small whole numbers as they are. Any other source gets a count of 0."""
    for source in range(len(cells)):
        values, codes, levels = cells[source], bins[source], starts[source + 1] - starts[source]
        highest, exact, top = np.uint32(0), True, levels if levels > 1 else limit - 1
        for row in range(len(values)):
            codes[row] = np.int32(min(max(values[row], 0), top))
            exact &= codes[row] == values[row]
            highest = max(highest, codes[row])
        counts[source] = highest + 1 if exact else 0


@compiled(
    array("float64", 2), array("int64"), array("int64", 2), int,
    array("uint32", 2, written=True), array("int64", written=True),
)  # fmt: skip
def _bin_by_rank(
    cells: Floats, sources: Ints, orders: Ints, most: int, bins: Indices, counts: Ints
) -> None:
    """Equal-frequency binning, with equal values always in one bin."""
    rows = cells.shape[1]
    for place, source in enumerate(sources):
        closed, opened, previous = 0, 0, -np.inf
        for rank, row in enumerate(orders[place]):
            if cells[source, row] > previous and (rank - opened) * (most - closed) >= rows - opened:
                closed, opened = closed + 1, rank
            bins[source, row], previous = closed, cells[source, row]
        counts[source] = closed + 1


@inlined
def _extremes(values: Floats) -> tuple[float, float]:
    low, high = values[0], values[0]
    for row in range(len(values)):
        low, high = min(low, values[row]), max(high, values[row])
    return low, high


@vectorised
def _mean_square(values: Floats, factor: float, centre: float) -> tuple[float, float]:
    """The mean and the mean square of `values * factor - centre`."""
    total, squares = 0.0, 0.0
    for row in range(len(values)):
        total += values[row] * factor - centre
        squares += (values[row] * factor - centre) ** 2
    return total / len(values), squares / len(values)


@compiled(*FEATURES, array("float64", written=True), array("float64", written=True))
def column_moments(cells: Floats, starts: Ints, mean: Floats, scale: Floats) -> float:
    """Fill in each column's mean and standard deviation, and return the largest absolute value."""
    largest = 0.0
    for source in range(len(cells)):
        values, first, end = cells[source], starts[source], starts[source + 1]
        if end - first > 1:
            counts = np.zeros(end - first + 1)
            for row in range(len(values)):
                counts[np.uint32(values[row])] += 1
            for column in range(first, end):
                share = mean[column] = counts[column - first] / len(values)
                scale[column] = math.sqrt(share * (1 - share)) if 0 < share < 1 else 1.0
            continue
        low, high = _extremes(values)
        largest, mean[first], scale[first] = max(largest, -low, high), low, 1.0
        if low < high:
            # In units of a power of two near the values: exact, and no square overflows.
            factor = 2.0 ** -max(math.frexp(max(-low, high))[1], -1000)
            centre = _mean_square(values, factor, 0.0)[0]
            deviation = math.sqrt(_mean_square(values, factor, centre)[1])
            mean[first], scale[first] = centre / factor, max(deviation / factor, 1e-307)
    return largest
