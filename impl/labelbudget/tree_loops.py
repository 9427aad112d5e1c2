"""The tree's two hot loops: growing trees, and sending rows down them.

A table comes as `columns[column, row]`. Trees are flat arrays indexed `[tree, node]`: a branch's
children are `left` and `left + 1`, and a leaf is its own `left`, with an infinite threshold.
Indices are unsigned, which spares a test for negative ones at each look-up.
"""

import numpy as np
from numpy.typing import NDArray

from labelbudget.compiled import array, compiled
from labelspec.fields import Floats
from labelspec.tree import TOLERANCE

Indices = NDArray[np.uint32]

_INDICES = {rank: array("uint32", rank) for rank in (1, 2, 3)}
_BLOCK = 512  # Rows that stay in the processor's cache while every tree is applied to them.


@compiled(
    array("float64", 2), _INDICES[2], _INDICES[1], array("float64", 1), array("float64", 2),
    _INDICES[3], int, array("uint32", 2, written=True), array("float64", 2, written=True),
    array("uint32", 2, written=True), array("float64", 3, written=True),
)  # fmt: skip
def grow(
    columns: Floats,
    order: Indices,
    slot: Indices,
    amount: Floats,
    weights: Floats,
    tried: Indices,
    min_size: int,
    column: Indices,
    threshold: Floats,
    left: Indices,
    means: Floats,
) -> None:
    """Grow a tree for each row of `weights`, a level at a time, into the last four arrays.

    A row adds `amount` to one `slot` of its node's totals: 1 to its class, or its numeric target
    to slot 0. Either way a node's cost is a constant less sum(totals^2) / size, its "purity".
    `order` lists each column's rows by value, so one pass finds all of a level's best splits.
    """
    rows, (nodes, slots) = columns.shape[1], means.shape[1:]
    at = np.empty(rows, np.uint32)
    size, purity, best = np.empty(nodes), np.empty(nodes), np.empty(nodes)
    below, below_squares, above_squares = np.empty(nodes), np.empty(nodes), np.empty(nodes)
    below_totals, previous = np.empty((nodes, slots)), np.empty(nodes)
    for tree in range(len(weights)):
        weight, totals, asks, cut = weights[tree], means[tree], column[tree], threshold[tree]
        at[:], size[:] = 0, 0.0
        first, end = 0, 1
        for level in range(tried.shape[1] + 1):
            for row in range(rows):
                if at[row] >= first:
                    size[at[row]] += weight[row]
                    totals[at[row], slot[row]] += weight[row] * amount[row]
            for node in range(first, end):
                purity[node] = 0.0
                for k in range(slots):
                    purity[node] += totals[node, k] ** 2
                best[node] = purity[node] / size[node] if size[node] >= min_size else np.inf
                left[tree, node], cut[node] = node, np.inf
            if level == tried.shape[1]:
                break
            for feature in tried[tree, level]:
                values = columns[feature]
                for node in range(first, end):
                    below[node], below_squares[node], above_squares[node] = 0.0, 0.0, purity[node]
                    below_totals[node], previous[node] = 0.0, np.inf
                for row in order[feature]:
                    here, value = at[row], values[row]
                    if here < first or weight[row] == 0:
                        continue
                    if value > previous[here]:
                        above = size[here] - below[here]
                        split = below_squares[here] / below[here] + above_squares[here] / above
                        if split > best[here] + TOLERANCE:
                            best[here], asks[here], cut[here] = split, feature, value
                    moved, so_far = weight[row] * amount[row], below_totals[here, slot[row]]
                    below_squares[here] += moved * (2 * so_far + moved)
                    above_squares[here] -= moved * (2 * (totals[here, slot[row]] - so_far) - moved)
                    below_totals[here, slot[row]] = so_far + moved
                    below[here] += weight[row]
                    previous[here] = value
            first, start = end, first
            for node in range(start, first):
                if cut[node] < np.inf:
                    left[tree, node], end = end, end + 2
            if end == first:
                break
            for row in range(rows):
                here = at[row]
                at[row] = left[tree, here] + (columns[asks[here], row] >= cut[here])
        for node in range(end):
            for k in range(slots):
                totals[node, k] /= size[node]


@compiled(
    array("float64", 2), _INDICES[2], array("float64", 2), _INDICES[2], array("float64", 3), int,
    array("float64", 2, written=True),
)  # fmt: skip
def descend(
    columns: Floats,
    column: Indices,
    threshold: Floats,
    left: Indices,
    values: Floats,
    depth: int,
    sums: Floats,
) -> None:
    """Add to `sums[slot, row]` the values of the leaf that each row reaches in each tree."""
    at = np.empty(_BLOCK, np.uint32)
    for start in range(0, columns.shape[1], _BLOCK):
        rows, offset = np.uint32(min(_BLOCK, columns.shape[1] - start)), np.uint32(start)
        for tree in range(len(left)):
            asks, cut, goes, leaves = column[tree], threshold[tree], left[tree], values[tree]
            at[:] = 0
            for _ in range(depth):
                for row in range(rows):
                    here = at[row]
                    at[row] = goes[here] + (columns[asks[here], offset + row] >= cut[here])
            for k in range(len(sums)):
                for row in range(rows):
                    sums[k, offset + row] += leaves[at[row], k]
