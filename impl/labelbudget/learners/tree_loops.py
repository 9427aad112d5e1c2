"""The tree's two hot loops: growing trees, and sending rows down them.

Trees are flat arrays indexed by node. A branch's children are `left` and `left + 1`, and a leaf is
its own `left`. Both loops keep a node's rows side by side, and part them for its children.

A row adds its `amount` to one `slot` of its node's totals: 1 to its class or, if there is only one
slot, a number. Either way a node's cost is a constant less sum(totals^2) / size, its "purity".
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelbudget.learners.compiled import FEATURES, Indices, array, compiled, step
from labelspec.fields import Floats, Ints
from labelspec.tree import TOLERANCE

_BLOCK = 4096  # Rows that stay in the processor's cache while every tree is applied to them.
_FEW_BINS = 256  # Reading this many costs a node little. No category has more.
_SPARSE = 6  # With more bins than this for each of its rows, a node numbers them afresh.
_CACHED_TALLIES = 2**15  # As many sources are tallied at once as keep their tallies in the cache.
_MULTIPLIER, _MODULUS = 48271, 2147483647  # Lehmer's generator, for the sources that a node tries.

_Taught = tuple[Floats, Indices, Floats]  # Each row's weight, slot and amount.
_Table = tuple[Indices, Ints, Ints]  # The bins, their counts, and the sources' first columns.
_Node = tuple[float, float, Floats]  # Its size, purity and totals.
_Scratch = tuple[Indices, Ints, Floats, Indices, Floats]  # What `_best_split` may write to.


@step
def _copy(values: NDArray[Any], into: NDArray[Any]) -> None:
    """`into[:] = values`, which takes Numba seconds to compile."""
    for place in range(len(into)):
        into[place] = values[place]


@step
def _part(values: NDArray[Any], low: Any, high: Any, rows: Indices, spare: Indices) -> int:
    """Move the rows with a value from low to high to the end, and say how many are before them."""
    kept = 0
    for place in range(len(rows)):  # With no branch, which the processor could not foresee.
        row = rows[place]
        rows[np.uint32(kept)], spare[np.uint32(place - kept)] = row, row
        kept += int((values[row] < low) | (values[row] > high))
    _copy(spare, rows[kept:])
    return kept


@step
def _draw(resample: Indices, weight: Floats, rows: Indices) -> int:
    """Weigh each row by how often it was drawn, list those that were, and count them."""
    weight[:], count = 0.0, 0
    for place in range(len(resample)):
        weight[resample[place]] += 1
    for row in range(len(weight)):
        rows[np.uint32(count)] = row
        count += int(weight[row] > 0)
    return count


@step
def _add_up(rows: Indices, taught: _Taught, totals: Floats) -> tuple[float, float, float]:
    """Fill in a node's totals, and give its size, its purity and its cost."""
    weight, slot, amount = taught
    totals[:], size, total, squares = 0.0, 0.0, 0.0, 0.0
    for place in range(len(rows)):
        row = rows[place]
        size += weight[row]
        total += weight[row] * amount[row]
        squares += weight[row] * amount[row] ** 2
        if len(totals) > 1:
            totals[slot[row]] += weight[row] * amount[row]
    if len(totals) == 1:
        totals[0] = total
    purity = 0.0
    for k in range(len(totals)):
        purity += totals[k] ** 2 / size
    return size, purity, squares - purity


@step
def _tally(
    bins: Indices, sources: Indices, rows: Indices, taught: _Taught, tallies: Floats
) -> None:
    """Add up `tallies[place, bin]`, a size and then totals, for the source in each place.

    Rows often share a bin. Taking several sources in turn spares the wait for its last sum.
    """
    weight, slot, amount = taught
    for at in range(len(rows)):
        row = rows[at]
        size, k, total = weight[row], np.uint32(1 + slot[row]), weight[row] * amount[row]
        for place in range(len(sources)):
            bin = bins[sources[place], row]
            tallies[place, bin, 0] += size
            tallies[place, bin, k] += total


@step
def _in_use(tallies: Floats, spare: Indices) -> Indices:
    """The bins that hold any rows, in order."""
    used = 0
    for bin in range(len(tallies)):
        spare[np.uint32(used)] = bin
        used += int(tallies[bin, 0] > 0)
    return spare[:used]


@step
def _renumber(bins: Indices, counts: Ints, rows: Indices, spare: Indices) -> None:
    """Give these rows' bins the numbers 0, 1, ... in each source that has many."""
    for source in range(len(bins)):
        if counts[source] > _FEW_BINS:
            own, numbers, used = bins[source], spare[: counts[source]], 0
            numbers[:] = 0
            for place in range(len(rows)):
                numbers[own[rows[place]]] = 1
            for bin in range(len(numbers)):
                numbers[bin], used = used, used + numbers[bin]
            for place in range(len(rows)):
                own[rows[place]] = numbers[own[rows[place]]]
            counts[source] = used


@step
def _best_bin(
    used: Indices, levels: int, tallies: Floats, size: float, totals: Floats, side: Floats,
    best: float, slots: int,
) -> tuple[int, float]:  # fmt: skip
    """The bin where a split beats the best purity so far, or -1. The tallies are left empty.

    A number is split below a bin. A category, of more than one level, is split by that bin alone.
    """
    chosen, inside = -1, 0.0
    for k in range(slots):
        side[k] = 0.0
    for place in range(len(used)):
        bin, inner, outer = used[place], 0.0, 0.0
        part = tallies[bin, 0] if levels > 1 else inside
        for k in range(slots):
            total = tallies[bin, k + 1] if levels > 1 else side[k]
            inner += total**2
            outer += (totals[k] - total) ** 2
            side[k], tallies[bin, k + 1] = side[k] + tallies[bin, k + 1], 0.0
        inside, tallies[bin, 0], rest = inside + tallies[bin, 0], 0.0, size - part
        purity = inner * rest + outer * part  # Multiplied out, as division is slow.
        if purity > best * part * rest and part * rest > 0 and (levels == 1 or bin < levels):
            chosen, best = int(bin), purity / (part * rest) + TOLERANCE
    return chosen, best


@step
def _shuffle_in(sources: Indices, first: int, end: int, state: Ints) -> None:
    """Fill these places with random ones of the sources from the first on."""
    for place in range(first, end):
        state[0] = state[0] * _MULTIPLIER % _MODULUS
        other = place + (state[0] * (len(sources) - place) >> 31)
        sources[place], sources[other] = sources[other], sources[place]


@step
def _best_split(
    table: _Table, rows: Indices, taught: _Taught, node: _Node, tried: int, scratch: _Scratch
) -> tuple[int, int]:
    """The source and bin of the cheapest split, or -1 and -1 if none beats the node itself.

    It tries so many of the sources that vary in the node: in order if that is all, else at random.
    """
    (bins, counts, starts), (size, purity, totals) = table, node
    sources, state, tallies, spare, side = scratch
    best, best_source, best_bin = purity + TOLERANCE, -1, -1
    first, left_to_try = 0, tried
    while left_to_try and first < len(sources):
        end = min(first + left_to_try, first + len(tallies), len(sources))
        if tried < len(sources):
            _shuffle_in(sources, first, end, state)
        _tally(bins, sources[first:end], rows, taught, tallies)
        for place in range(end - first):
            source, tally = np.int64(sources[first + place]), tallies[place]
            used = _in_use(tally[: counts[source]], spare)
            levels = starts[source + 1] - starts[source]
            if len(totals) == 1:  # The same call, which compiles to far less for this usual case.
                bin, best = _best_bin(used, levels, tally, size, totals, side, best, 1)
            else:
                bin, best = _best_bin(used, levels, tally, size, totals, side, best, len(totals))
            if bin >= 0:
                best_source, best_bin = int(source), bin
            left_to_try -= int(len(used) > 1)
        first = end
    return best_source, best_bin


@step
def _threshold(values: Floats, rows: Indices, below: int, midway: bool) -> float:
    """The lowest value after so many rows, or a value midway to the highest among them."""
    highest, lowest = -np.inf, np.inf
    for place in range(below, len(rows)):
        lowest = min(lowest, values[rows[place]])
    for place in range(below if midway else 0):
        highest = max(highest, values[rows[place]])
    middle = highest / 2 + lowest / 2
    return middle if middle > highest else lowest


_NODES = (
    array("uint32", written=True),
    array("float64", written=True),
    array("uint32", written=True),
)


@compiled(
    *FEATURES, array("uint32", 2, written=True), array("int64"), array("uint32"), array("float64"),
    array("uint32", 2), int, int, int, int, bool,
    array("int64", written=True), *_NODES, array("float64", 2, written=True),
)  # fmt: skip
def grow(
    cells: Floats, starts: Ints, bins: Indices, counts: Ints, slot: Indices, amount: Floats,
    resamples: Indices, depth: int, min_size: int, tried: int, seed: int, midway: bool,
    roots: Ints, column: Indices, threshold: Floats, left: Indices, means: Floats,
) -> int:  # fmt: skip
    """Grow a tree on each resample, into the last five arrays, and give the number of nodes."""
    slots, most, sources = means.shape[1], counts.max(), np.arange(len(cells)).astype(np.uint32)
    rows, spare = np.empty(len(slot), np.uint32), np.empty(len(slot), np.uint32)
    weight, in_use = np.empty(len(slot)), np.empty(most, np.uint32)
    taught, own_bins = (weight, slot, amount), np.empty_like(bins) if most > _FEW_BINS else bins
    at_once = min(tried, 1 + _CACHED_TALLIES // (most * slots))
    tallies = np.zeros((at_once, most, 1 + slots))
    scratch = sources, np.full(1, seed), tallies, in_use, np.empty(slots)
    waiting = np.empty((depth + 2, 4), np.int64)  # A node, where its rows lie, and its level.
    counts_at, nodes = np.empty((depth + 2, len(counts)), np.int64), 0
    for tree in range(len(resamples)):
        if most > _FEW_BINS:
            _copy(bins.ravel(), own_bins.ravel())
        _copy(counts, counts_at[0])
        waiting[0], top = (nodes, 0, _draw(resamples[tree], weight, rows), 0), 0
        roots[tree], nodes = nodes, nodes + 1
        while top >= 0:
            node, begin, end, level = waiting[top]
            here, totals, source, bin = rows[begin:end], means[node], -1, -1
            size, purity, cost = _add_up(here, taught, totals)
            if level < depth and size >= min_size and cost > TOLERANCE:
                is_sparse = most > _FEW_BINS and counts_at[top].max() > _SPARSE * len(here)
                if is_sparse:
                    _renumber(own_bins, counts_at[top], here, in_use)
                table, found = (own_bins, counts_at[top], starts), (size, purity, totals)
                source, bin = _best_split(table, here, taught, found, tried, scratch)
            for k in range(slots):
                totals[k] /= size
            if source < 0:
                column[node], threshold[node], left[node], top = 0, np.inf, node, top - 1
                continue
            if starts[source + 1] - starts[source] > 1:
                below = _part(own_bins[source], bin, bin, here, spare)
                column[node], threshold[node] = starts[source] + bin, 1.0
            else:
                below = _part(own_bins[source], bin, most, here, spare)
                column[node] = starts[source]
                threshold[node] = _threshold(cells[source], here, below, midway)
            waiting[top] = nodes + 1, begin + below, end, level + 1
            waiting[top + 1] = nodes, begin, begin + below, level + 1
            _copy(counts_at[top], counts_at[top + 1])
            left[node], nodes, top = nodes, nodes + 2, top + 1
    return nodes


@compiled(
    *FEATURES, array("int64"), array("uint32"), array("float64"), array("uint32"), int,
    array("float64", 2), array("float64", 2, written=True),
)  # fmt: skip
def descend(
    cells: Floats, starts: Ints, roots: Ints, column: Indices, threshold: Floats, left: Indices,
    depth: int, values: Floats, sums: Floats,
) -> None:  # fmt: skip
    """Add to `sums[slot, row]` the values of the node that a row reaches in so many levels."""
    source_of = np.empty(starts[-1], np.int64)
    for source in range(len(cells)):
        source_of[starts[source] : starts[source + 1]] = source
    rows, spare = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    waiting = np.empty((_BLOCK + 1, 4), np.int64)  # A node, where its rows lie, and its level.
    for start in range(0, cells.shape[1], _BLOCK):
        count = min(_BLOCK, cells.shape[1] - start)
        for root in roots:
            for place in range(count):
                rows[place] = start + place
            waiting[0], top = (root, 0, count, 0), 0
            while top >= 0:
                node, begin, end, level = waiting[top]
                here, top, child = rows[begin:end], top - 1, np.int64(left[node])
                if child == node or level == depth:
                    for k in range(len(sums)):
                        value, sum_of = values[node, k], sums[k]
                        for place in range(len(here)):
                            sum_of[here[place]] += value
                    continue
                source, low, high = source_of[column[node]], threshold[node], np.inf
                if starts[source + 1] - starts[source] > 1:
                    low = high = float(column[node] - starts[source])
                middle = begin + _part(cells[source], low, high, here, spare)
                waiting[top + 1] = child, begin, middle, level + 1
                top += int(begin < middle)
                waiting[top + 1] = child + 1, middle, end, level + 1
                top += int(middle < end)
