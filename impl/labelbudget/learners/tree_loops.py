"""The tree's two hot loops: growing trees, and sending rows down them.

Trees are flat arrays indexed by node. A branch's children are `left` and `left + 1`, and a leaf is
its own `left`. Both loops keep a node's rows side by side, and part them for its children.

A row adds its `amount` to one `slot` of its node's totals: 1 to its class, or its numeric target to
slot 0. Either way a node's cost is a constant less sum(totals^2) / size, which is its "purity".
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelbudget.learners.compiled import FEATURES, Indices, array, compiled, step
from labelspec.fields import Floats, Ints
from labelspec.tree import TOLERANCE

_BLOCK = 4096  # Rows that stay in the processor's cache while every tree is applied to them.
_SPARSE = 128  # With more bins than this for each row, sorting the rows beats reading every bin.
_MULTIPLIER, _MODULUS = 48271, 2**31 - 1  # Lehmer's generator, for the columns that a node tries.

_Taught = tuple[Floats, Indices, Floats]  # Each row's weight, slot and weighted amount.
_Tallies = tuple[Floats, Floats, Indices]  # Each bin's size and totals, and the bins in use.


@step
def _part(values: NDArray[Any], low: Any, high: Any, rows: Indices, spare: Indices) -> int:
    """Move the rows with a value from low to high to the end, and say how many are before them."""
    kept = 0
    for place in range(len(rows)):  # With no branch, which the processor could not foresee.
        row = rows[place]
        rows[np.uint32(kept)], spare[np.uint32(place - kept)] = row, row
        kept += int((values[row] < low) | (values[row] > high))
    moved = rows[kept:]
    for place in range(len(moved)):
        moved[place] = spare[place]
    return kept


@step
def _draw(resample: Indices, amount: Floats, taught: _Taught, rows: Indices) -> int:
    """Weigh each row by how often it was drawn, list those that were, and count them."""
    weight, _, weighted = taught
    weight[:] = 0.0
    for row in resample:
        weight[row] += 1
    count = 0
    for row in range(len(weight)):
        rows[count], weighted[row] = row, weight[row] * amount[row]
        count += int(weight[row] > 0)
    return count


@step
def _add_up(rows: Indices, taught: _Taught, totals: Floats) -> tuple[float, float]:
    """Fill in a node's totals, and give its size and its purity."""
    weight, slot, weighted = taught
    totals[:], size, squares = 0.0, 0.0, 0.0
    for place in range(len(rows)):
        size += weight[rows[place]]
        totals[slot[rows[place]]] += weighted[rows[place]]
    for k in range(len(totals)):
        squares += totals[k] ** 2
    return size, squares / size


@step
def _tally(bins: Indices, count: int, rows: Indices, taught: _Taught, tallies: _Tallies) -> Indices:
    """Add the rows up by bin, and list the bins that have any, in order."""
    (weight, slot, weighted), (sizes, totals, in_use) = taught, tallies
    for place in range(len(rows)):
        row = rows[place]
        sizes[bins[row]] += weight[row]
        totals[bins[row], slot[row]] += weighted[row]
    if count > _SPARSE * len(rows):
        return _distinct(bins, rows, in_use)
    used = 0
    for bin in range(count):
        in_use[np.uint32(used)] = bin
        used += int(sizes[bin] > 0)
    return in_use[:used]


@step
def _distinct(bins: Indices, rows: Indices, spare: Indices) -> Indices:
    """The bins of these rows, in order and each once. This is Shell's sort."""
    gap = len(rows)
    for place in range(len(rows)):
        spare[place] = bins[rows[place]]
    while gap > 1:
        gap = (gap + 1) // 3
        for end in range(gap, len(rows)):
            bin, place = spare[end], end
            while place >= gap and spare[place - gap] > bin:
                spare[place], place = spare[place - gap], place - gap
            spare[place] = bin
    used = 1
    for place in range(1, len(rows)):
        spare[used] = spare[place]
        used += int(spare[used] > spare[used - 1])
    return spare[:used]


@step
def _best_bin(
    used: Indices, levels: int, tallies: _Tallies, size: float, totals: Floats, side: Floats,
    best: float,
) -> tuple[int, float]:  # fmt: skip
    """The bin where a split beats the best purity so far, or -1. The tallies are left empty.

    A number is split below a bin. A category, of more than one level, is split by that bin alone.
    """
    sizes, by_bin, _ = tallies
    side[:], chosen, inside = 0.0, -1, 0.0
    for place in range(len(used)):
        bin, inner, outer = used[place], 0.0, 0.0
        part = sizes[bin] if levels > 1 else inside
        for k in range(len(totals)):
            total = by_bin[bin, k] if levels > 1 else side[k]
            inner += total**2
            outer += (totals[k] - total) ** 2
            side[k], by_bin[bin, k] = side[k] + by_bin[bin, k], 0.0
        inside, sizes[bin], rest = inside + sizes[bin], 0.0, size - part
        purity = inner * rest + outer * part  # Multiplied out, as division is slow.
        if purity > best * part * rest and part * rest > 0 and (levels == 1 or bin < levels):
            chosen, best = int(bin), purity / (part * rest) + TOLERANCE
    return chosen, best


@step
def _shuffle_in(sources: Indices, place: int, state: int) -> int:
    """Swap a random one of the sources from this place on into it, and give the next state."""
    state = state * _MULTIPLIER % _MODULUS
    other = place + (state * (len(sources) - place) >> 31)
    sources[place], sources[other] = sources[other], sources[place]
    return state


@step
def _lowest(values: Floats, rows: Indices) -> float:
    lowest = np.inf
    for place in range(len(rows)):
        lowest = min(lowest, values[rows[place]])
    return lowest


_NODES = (
    array("uint32", written=True),
    array("float64", written=True),
    array("uint32", written=True),
)


@compiled(
    *FEATURES, array("uint32", 2), array("int64"), array("uint32"), array("float64"),
    array("uint32", 2), int, int, int, int,
    array("int64", written=True), *_NODES, array("float64", 2, written=True),
)  # fmt: skip
def grow(
    cells: Floats, starts: Ints, bins: Indices, counts: Ints, slot: Indices, amount: Floats,
    resamples: Indices, depth: int, min_size: int, tried: int, state: int,
    roots: Ints, column: Indices, threshold: Floats, left: Indices, means: Floats,
) -> int:  # fmt: skip
    """Grow a tree on each resample, into the last five arrays, and give the number of nodes.

    A node tries so many of the sources that vary in it: in order if that is all, else at random.
    """
    slots, sources = means.shape[1], np.arange(len(cells)).astype(np.uint32)
    rows, spare = np.empty(len(slot), np.uint32), np.empty(len(slot), np.uint32)
    taught, side = (np.empty(len(slot)), slot, np.empty(len(slot))), np.empty(slots)
    most = counts.max()
    tallies = np.zeros(most), np.zeros((most, slots)), np.empty(most, np.uint32)
    spans, nodes = np.empty((len(left), 3), np.int64), 0  # Where a node's rows lie, and its level.
    for tree in range(len(resamples)):
        spans[nodes] = 0, _draw(resamples[tree], amount, taught, rows), 0
        roots[tree], node, nodes = nodes, nodes, nodes + 1
        while node < nodes:
            begin, end, level = spans[node]
            here, totals = rows[begin:end], means[node]
            size, purity = _add_up(here, taught, totals)
            one_class = slots > 1 and purity == size
            to_try = 0 if level == depth or size < min_size or one_class else tried
            best, source, bin = purity + TOLERANCE, -1, -1
            for place in range(len(sources)):
                if not to_try:
                    break
                if tried < len(sources):
                    state = _shuffle_in(sources, place, state)
                trial = int(sources[place])
                used = _tally(bins[trial], counts[trial], here, taught, tallies)
                levels = starts[trial + 1] - starts[trial]
                better, best = _best_bin(used, levels, tallies, size, totals, side, best)
                if better >= 0:
                    source, bin = trial, better
                to_try -= int(len(used) > 1)
            column[node], threshold[node], left[node] = 0, np.inf, node
            if source >= 0:
                is_level = starts[source + 1] - starts[source] > 1
                below = _part(bins[source], bin, bin if is_level else most, here, spare)
                column[node] = starts[source] + (bin if is_level else 0)
                threshold[node] = 1.0 if is_level else _lowest(cells[source], here[below:])
                spans[nodes] = begin, begin + below, level + 1
                spans[nodes + 1] = begin + below, end, level + 1
                left[node], nodes = nodes, nodes + 2
            for k in range(slots):
                totals[k] /= size
            node += 1
    return nodes


@step
def _goes_right(level: int, threshold: float) -> tuple[float, float]:
    """The lowest and highest code for which this level's 0/1 column reaches the threshold."""
    if 0 < threshold <= 1:
        return float(level), float(level)
    return -np.inf if threshold <= 0 else np.inf, np.inf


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
                    low, high = _goes_right(column[node] - starts[source], low)
                middle = begin + _part(cells[source], low, high, here, spare)
                waiting[top + 1] = child, begin, middle, level + 1
                top += int(begin < middle)
                waiting[top + 1] = child + 1, middle, end, level + 1
                top += int(middle < end)
