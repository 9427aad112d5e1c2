"""The tree's two hot loops: growing trees, and sending rows down them.

A table comes as `columns[column, row]`. Trees are flat arrays indexed `[tree, node]`: a branch's
children are `left` and `left + 1`, and a leaf is its own `left`, with an infinite threshold.
Indices are unsigned, which spares a test for negative ones at each look-up.
"""

import numpy as np
from numpy.typing import NDArray

from labelbudget.learners.compiled import array, compiled
from labelspec.fields import Floats
from labelspec.tree import TOLERANCE

Indices = NDArray[np.uint32]

_INDICES = {rank: array("uint32", rank) for rank in (1, 2, 3)}
_WRITTEN = array("uint32", 2, written=True)
_SETTLED = 2**32 - 1  # In place of a node, for a row that has no further part to play.
_BLOCK = 512  # Rows that stay in the processor's cache while every tree is applied to them.


@compiled(
    array("float64", 2), _INDICES[2], _INDICES[1], array("float64", 1, strided=True),
    array("float64", 2, strided=True), _INDICES[3], int, _WRITTEN,
    array("float64", 2, written=True), _WRITTEN, array("float64", 3, written=True),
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
) -> int:
    """Grow a tree for each row of `weights`, a level at a time, into the last four arrays.

    A row adds `amount` to one `slot` of its node's totals: 1 to its class, or its numeric target
    to slot 0. Either way a node's cost is a constant less sum(totals^2) / size, its "purity".
    `order` lists each column's rows by value, so one pass finds all of a level's best splits.
    The result is the depth of the deepest tree.
    """
    rows, (nodes, slots) = columns.shape[1], means.shape[1:]
    state = np.empty((rows, 2), np.uint32)  # A row's node and slot, side by side in memory.
    queue = np.empty((rows, 3), np.uint32)
    size, best = np.empty(nodes), np.empty(nodes)
    below, below_squares, above_squares = np.empty(nodes), np.empty(nodes), np.empty(nodes)
    below_totals, previous = np.empty((nodes, slots)), np.zeros(nodes, np.uint32)
    skips = np.zeros(len(order), np.uint32)  # Rows at a column's lowest value, if they are many.
    for feature in range(len(order)):
        lowest = columns[feature, order[feature, 0]]
        if columns[feature, order[feature, rows // 3]] == lowest:
            for row in range(rows):
                skips[feature] += columns[feature, row] == lowest
    depth = 0
    for tree in range(len(weights)):
        weight, totals, asks, cut = weights[tree], means[tree], column[tree], threshold[tree]
        for row in range(rows):
            state[row, 0], state[row, 1] = 0 if weight[row] else _SETTLED, slot[row]
        first, end = 0, 1
        for level in range(tried.shape[1] + 1):
            for node in range(first, end):
                size[node], left[tree, node], cut[node] = 0.0, node, np.inf
            for row in range(rows):
                if state[row, 0] != _SETTLED:
                    size[state[row, 0]] += weight[row]
                    totals[state[row, 0], slot[row]] += weight[row] * amount[row]
            if level == tried.shape[1]:
                break
            for node in range(first, end):
                best[node] = TOLERANCE
                for k in range(slots):
                    best[node] += totals[node, k] ** 2 / size[node]
            for row in range(rows):  # A node that is too small, or of one class, stays a leaf.
                here = state[row, 0]
                if here != _SETTLED and (
                    size[here] < min_size or (slots > 1 and totals[here, slot[row]] == size[here])
                ):
                    state[row, 0] = _SETTLED
            for feature in tried[tree, level]:
                # Queueing the rows first, with no branch, lets the processor fetch many at once.
                queued, skipped = np.uint32(0), skips[feature]
                for rank in range(skipped, rows):
                    row = order[feature, rank]
                    here, k = state[row, 0], state[row, 1]
                    queue[queued, 0], queue[queued, 1], queue[queued, 2] = row, here, k
                    queued += np.uint32(here != _SETTLED)
                # The skipped rows start below any threshold: they are the node less its queue.
                for node in range(first, end):
                    below[node], previous[node] = size[node] * (skipped > 0), order[feature, 0]
                    for k in range(slots):
                        below_totals[node, k] = totals[node, k] * (skipped > 0)
                for rank in range(queued if skipped else 0):
                    row, here, k = queue[rank, 0], queue[rank, 1], queue[rank, 2]
                    below[here] -= weight[row]
                    below_totals[here, k] -= weight[row] * amount[row]
                for node in range(first, end):
                    below_squares[node] = above_squares[node] = 0.0
                    for k in range(slots):
                        below_squares[node] += below_totals[node, k] ** 2
                        above_squares[node] += (totals[node, k] - below_totals[node, k]) ** 2
                for rank in range(queued):
                    row, here, k = queue[rank, 0], queue[rank, 1], queue[rank, 2]
                    under, over = below[here], size[here] - below[here]
                    purity = below_squares[here] * over + above_squares[here] * under
                    if purity > best[here] * under * over:  # Multiplied out: division is slow.
                        value = columns[feature, row]
                        if under and value > columns[feature, previous[here]]:
                            best[here] = purity / (under * over) + TOLERANCE
                            asks[here], cut[here] = feature, value
                    moved, so_far = weight[row] * amount[row], below_totals[here, k]
                    below_squares[here] += moved * (2 * so_far + moved)
                    above_squares[here] -= moved * (2 * (totals[here, k] - so_far) - moved)
                    below_totals[here, k], below[here] = so_far + moved, under + weight[row]
                    previous[here] = row
            first, start = end, first
            for node in range(start, first):
                if cut[node] < np.inf:
                    left[tree, node], end = end, end + 2
            if end == first:
                break
            depth = max(depth, level + 1)
            for row in range(rows):
                here = state[row, 0]
                if here != _SETTLED:
                    child = left[tree, here] + (columns[asks[here], row] >= cut[here])
                    state[row, 0] = child if child != here else _SETTLED
        for node in range(end):
            for k in range(slots):
                totals[node, k] /= size[node]
    return depth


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
