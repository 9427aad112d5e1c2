"""The trees' compiled loops: growing by histogram splits, and predicting.

Trees are flat arrays indexed by node. A branch's children are `left` and `left + 1`, and a leaf is
its own `left`. Both loops keep a node's rows contiguous, and partition them at each split.

A row adds its `amount` to one `slot` of its node's totals: 1 to its class or, if there is only one
slot, a number. Either way a node's impurity is a constant less sum(totals^2) / size, its "purity".
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelbudget.learners.compiled import FEATURES, Indices, array, compiled, inlined
from labelspec.fields import Floats, Ints
from labelspec.tree import TOLERANCE

_BLOCK = 4096  # Rows that stay in the processor's cache while every tree is applied to them.
_FEW_BINS = 256  # Reading this many costs a node little. No category has more.
_SPARSE = 6  # With more bins than this for each of its rows, a node numbers them afresh.
_CACHED_BINS = 2**15  # The histograms that are filled at once fit in the cache.
_MULTIPLIER, _MODULUS = 48271, 2147483647  # Lehmer's generator, for the sources that a node tries.

_Targets = tuple[Floats, Indices, Floats]  # Each row's weight, slot and amount.
_Table = tuple[Indices, Ints, Ints]  # The bins, their counts, and the sources' first columns.
_Node = tuple[float, float, Floats]  # Its size, purity and totals.
_Scratch = tuple[Indices, Ints, Floats, Indices, Floats]  # What `_best_split` may write to.


@inlined
def _copy(values: NDArray[Any], into: NDArray[Any]) -> None:
    """`into[:] = values`, which takes Numba seconds to compile."""
    for place in range(len(into)):
        into[place] = values[place]


@inlined
def _partition(values: NDArray[Any], low: Any, high: Any, rows: Indices, buffer: Indices) -> int:
    """Move the rows with a value from low to high to the end, and return how many precede them."""
    kept = 0
    for place in range(len(rows)):  # Branchless, as the test is unpredictable.
        row = rows[place]
        rows[np.uint32(kept)], buffer[np.uint32(place - kept)] = row, row
        kept += int((values[row] < low) | (values[row] > high))
    _copy(buffer, rows[kept:])
    return kept


@inlined
def _bootstrap_weights(sample: Indices, weight: Floats, rows: Indices) -> int:
    """Weight each row by how often it was drawn, list the drawn rows, and return their number."""
    weight[:], count = 0.0, 0
    for place in range(len(sample)):
        weight[sample[place]] += 1
    for row in range(len(weight)):
        rows[np.uint32(count)] = row
        count += int(weight[row] > 0)
    return count


@inlined
def _node_totals(rows: Indices, targets: _Targets, totals: Floats) -> tuple[float, float, float]:
    """Fill in a node's totals, and return its size, its purity and its impurity."""
    weight, slot, amount = targets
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


@inlined
def _fill_histograms(
    bins: Indices, sources: Indices, rows: Indices, targets: _Targets, histograms: Floats
) -> None:
    """Fill `histograms[place, bin]`, a size and then totals, for the source in each place.

    Consecutive rows often share a bin, so interleaving sources keeps the additions independent.
    """
    weight, slot, amount = targets
    for at in range(len(rows)):
        row = rows[at]
        size, k, total = weight[row], np.uint32(1 + slot[row]), weight[row] * amount[row]
        for place in range(len(sources)):
            bin = bins[sources[place], row]
            histograms[place, bin, 0] += size
            histograms[place, bin, k] += total


@inlined
def _in_use(histograms: Floats, buffer: Indices) -> Indices:
    """The bins that hold any rows, in order."""
    used = 0
    for bin in range(len(histograms)):
        buffer[np.uint32(used)] = bin
        used += int(histograms[bin, 0] > 0)
    return buffer[:used]


@inlined
def _renumber(bins: Indices, counts: Ints, rows: Indices, buffer: Indices) -> None:
    """Renumber the bins that these rows use as 0, 1, ... in each source that has many bins."""
    for source in range(len(bins)):
        if counts[source] > _FEW_BINS:
            own, numbers, used = bins[source], buffer[: counts[source]], 0
            numbers[:] = 0
            for place in range(len(rows)):
                numbers[own[rows[place]]] = 1
            for bin in range(len(numbers)):
                numbers[bin], used = used, used + numbers[bin]
            for place in range(len(rows)):
                own[rows[place]] = numbers[own[rows[place]]]
            counts[source] = used


@inlined
def _best_bin(
    used: Indices, levels: int, histograms: Floats, size: float, totals: Floats, side: Floats,
    best: float, slots: int,
) -> tuple[int, float]:  # fmt: skip
    """The bin where a split beats the best purity so far, or -1. The histograms are left empty.

    A number is split below a bin. A category, of more than one level, is split by that bin alone.
    """
    chosen, inside = -1, 0.0
    for k in range(slots):
        side[k] = 0.0
    for place in range(len(used)):
        bin, inner, outer = used[place], 0.0, 0.0
        part = histograms[bin, 0] if levels > 1 else inside
        for k in range(slots):
            total = histograms[bin, k + 1] if levels > 1 else side[k]
            inner += total**2
            outer += (totals[k] - total) ** 2
            side[k], histograms[bin, k + 1] = side[k] + histograms[bin, k + 1], 0.0
        inside, histograms[bin, 0], rest = inside + histograms[bin, 0], 0.0, size - part
        purity = inner * rest + outer * part  # Multiplied out, as division is slow.
        if purity > best * part * rest and part * rest > 0 and (levels == 1 or bin < levels):
            chosen, best = int(bin), purity / (part * rest) + TOLERANCE
    return chosen, best


@inlined
def _shuffle(sources: Indices, first: int, end: int, state: Ints) -> None:
    """A partial Fisher-Yates shuffle of the places from `first` to `end`."""
    for place in range(first, end):
        state[0] = state[0] * _MULTIPLIER % _MODULUS
        other = place + (state[0] * (len(sources) - place) >> 31)
        sources[place], sources[other] = sources[other], sources[place]


@inlined
def _best_split(
    table: _Table, rows: Indices, targets: _Targets, node: _Node, tried: int, scratch: _Scratch
) -> tuple[int, int]:
    """The source and bin of the best split, or -1 and -1 if none lowers the impurity.

    It tries so many of the sources that vary in the node: in order if that is all, else at random.
    """
    (bins, counts, starts), (size, purity, totals) = table, node
    sources, state, histograms, buffer, side = scratch
    best, best_source, best_bin = purity + TOLERANCE, -1, -1
    first, left_to_try = 0, tried
    while left_to_try and first < len(sources):
        end = min(first + left_to_try, first + len(histograms), len(sources))
        if tried < len(sources):
            _shuffle(sources, first, end, state)
        _fill_histograms(bins, sources[first:end], rows, targets, histograms)
        for place in range(end - first):
            source, histogram = np.int64(sources[first + place]), histograms[place]
            used = _in_use(histogram[: counts[source]], buffer)
            levels = starts[source + 1] - starts[source]
            if len(totals) == 1:  # The same call, which compiles to far less for this usual case.
                bin, best = _best_bin(used, levels, histogram, size, totals, side, best, 1)
            else:
                bin, best = _best_bin(
                    used, levels, histogram, size, totals, side, best, len(totals)
                )
            if bin >= 0:
                best_source, best_bin = int(source), bin
            left_to_try -= int(len(used) > 1)
        first = end
    return best_source, best_bin


@inlined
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
    bootstraps: Indices, depth: int, min_size: int, tried: int, seed: int, midway: bool,
    roots: Ints, column: Indices, threshold: Floats, left: Indices, means: Floats,
) -> int:  # fmt: skip
    """Grow a tree on each bootstrap sample, into the last five arrays. Returns the node count."""
    slots, most, sources = means.shape[1], max(counts), np.arange(len(cells)).astype(np.uint32)
    rows, buffer = np.empty(len(slot), np.uint32), np.empty(len(slot), np.uint32)
    weight, in_use = np.empty(len(slot)), np.empty(most, np.uint32)
    targets, own_bins = (weight, slot, amount), np.empty_like(bins) if most > _FEW_BINS else bins
    at_once = min(tried, 1 + _CACHED_BINS // (most * slots))
    histograms = np.zeros((at_once, most, 1 + slots))
    scratch = sources, np.full(1, seed), histograms, in_use, np.empty(slots)
    stack = np.empty((depth + 2, 4), np.int64)  # A node, where its rows lie, and its level.
    counts_at, nodes = np.empty((depth + 2, len(counts)), np.int64), 0
    for tree in range(len(bootstraps)):
        if most > _FEW_BINS:
            _copy(bins.ravel(), own_bins.ravel())
        _copy(counts, counts_at[0])
        stack[0], top = (nodes, 0, _bootstrap_weights(bootstraps[tree], weight, rows), 0), 0
        roots[tree], nodes = nodes, nodes + 1
        while top >= 0:
            node, begin, end, level = stack[top]
            here, totals, source, bin = rows[begin:end], means[node], -1, -1
            size, purity, impurity = _node_totals(here, targets, totals)
            if level < depth and size >= min_size and impurity > TOLERANCE:
                is_sparse = most > _FEW_BINS and max(counts_at[top]) > _SPARSE * len(here)
                if is_sparse:
                    _renumber(own_bins, counts_at[top], here, in_use)
                table, found = (own_bins, counts_at[top], starts), (size, purity, totals)
                source, bin = _best_split(table, here, targets, found, tried, scratch)
            for k in range(slots):
                totals[k] /= size
            if source < 0:
                column[node], threshold[node], left[node], top = 0, np.inf, node, top - 1
                continue
            if starts[source + 1] - starts[source] > 1:
                below = _partition(own_bins[source], bin, bin, here, buffer)
                column[node], threshold[node] = starts[source] + bin, 1.0
            else:
                below = _partition(own_bins[source], bin, most, here, buffer)
                column[node] = starts[source]
                threshold[node] = _threshold(cells[source], here, below, midway)
            stack[top] = nodes + 1, begin + below, end, level + 1
            stack[top + 1] = nodes, begin, begin + below, level + 1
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
    rows, buffer = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    stack = np.empty((_BLOCK + 1, 4), np.int64)  # A node, where its rows lie, and its level.
    for start in range(0, cells.shape[1], _BLOCK):
        count = min(_BLOCK, cells.shape[1] - start)
        for root in roots:
            for place in range(count):
                rows[place] = start + place
            stack[0], top = (root, 0, count, 0), 0
            while top >= 0:
                node, begin, end, level = stack[top]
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
                middle = begin + _partition(cells[source], low, high, here, buffer)
                stack[top + 1] = child, begin, middle, level + 1
                top += int(begin < middle)
                stack[top + 1] = child + 1, middle, end, level + 1
                top += int(middle < end)
