"""Group nearly equal rows: single-linkage clusters that a wide gap sets apart from other rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from labelbudget.tables.declaring import entities
from labelbudget.tables.table import Table
from labelspec.fields import Floats, Ints

Points = NDArray[np.float32]

BLOCK, BLOCKS_AT_ONCE = 512, 32
"""All distances are computed within blocks of at most this many rows, so the cost is linear."""

SAMPLED_BLOCKS, PASSES = 4, 4

LARGEST = 1 / 8
"""A cluster with this share of a block's rows is a population, and no set of copies."""

MOST_COLUMNS = 48
"""Distances are measured in at most this many columns, drawn at random."""


def local_sample(table: Table, rng: np.random.Generator) -> Ints:
    """A few blocks of rows. Unlike a uniform sample, they hold their rows' near copies too."""
    return np.sort(_blocks(_points(table), rng, SAMPLED_BLOCKS).ravel())


def near_rows(
    table: Table, gaps: Sequence[float], rng: np.random.Generator, thorough: bool = False
) -> list[Ints]:
    """For each gap, the clusters whose rows are that many times closer than their surroundings.

    If `thorough`, the rows are cut into blocks several times, to join what one cut has parted.
    """
    points, found = _points(table), list[Ints]()
    for _ in range(PASSES if thorough and len(table) > BLOCK else 1):
        blocks, leaders = _blocks(points, rng), np.tile(np.arange(len(table)), (len(gaps), 1))
        for some in np.array_split(blocks, 1 + len(blocks) // BLOCKS_AT_ONCE):
            order, closeness = _single_linkage(points[some])
            rows = np.take_along_axis(some, order, axis=1).ravel()
            for gap, leader in zip(gaps, leaders, strict=True):
                starts = np.where(closeness.ravel() >= gap, 0, np.arange(len(rows)))
                leader[rows] = rows[np.maximum.accumulate(starts)]
        found = [*map(joined, found, leaders)] if found else [*map(entities, leaders)]
    return found


def nearest_groups(table: Table, rows: Ints, groups: Ints) -> Ints:
    """Extend the groups of some rows to the table: each row joins the nearest of them."""
    points = _points(table)
    known, halves = points[rows].T, (points[rows] ** 2).sum(axis=1) / 2
    chunks = np.array_split(points, 1 + len(points) // (BLOCK * BLOCKS_AT_ONCE))
    return groups.take(np.concatenate([(halves - some @ known).argmin(1) for some in chunks]))


def joined(first: Ints, second: Ints) -> Ints:
    """The finest groups that keep whole each group of both: connected components."""
    leader_of = np.zeros(second.max() + 1, np.int64)
    leader_of[second] = first
    ends, roots = np.array([first, leader_of[second]]), np.arange(first.max() + 1)
    while (ends := ends[:, ends[0] != ends[1]]).size:
        roots[ends.max(axis=0)] = ends.min(axis=0)
        while (roots != (further := roots[roots])).any():
            roots = further
        ends = roots[ends]
    return entities(roots[first])


def _points(table: Table) -> Points:
    """Standardised numbers. A category's levels lie round a circle, in a random order."""
    rng = np.random.default_rng(0)
    chosen = np.sort(rng.permutation(len(table.columns))[:MOST_COLUMNS])
    axes: list[NDArray[Any]] = []
    for place in chosen:
        cells = table.values[:, place]
        known = cells[~np.isnan(cells)] if place in table.gaps else cells
        if table.columns[place].kind == "text" or not len(known) or not np.ptp(known):
            continue
        if table.columns[place].kind != "category":
            scaled = ((cells - known.mean()) / known.std()).astype(np.float32)
            axes.append(np.nan_to_num(scaled, copy=False) if place in table.gaps else scaled)
        else:
            codes = np.nan_to_num(cells, nan=known.max() + 1).astype(np.int64)
            angles = rng.permutation(levels := codes.max() + 1) * np.float32(2 * np.pi / levels)
            axes += [wave(angles, dtype=np.float32)[codes] for wave in (np.cos, np.sin)]
    return np.array(axes or [np.zeros(len(table))], np.float32).T


def _blocks(points: Points, rng: np.random.Generator, most: int | None = None) -> Ints:
    """The leaves of a random projection tree, one to a line. A cut's odd row is in neither half."""
    blocks = np.arange(len(points))[None]
    while blocks.shape[1] > BLOCK:
        heights = (points @ rng.standard_normal(points.shape[1], np.float32))[blocks]
        half = blocks.shape[1] // 2
        order = np.argpartition(heights, half, axis=1)[:, : 2 * half]
        blocks = np.take_along_axis(blocks, order, axis=1).reshape(-1, half)
        blocks = np.sort(blocks[rng.permutation(len(blocks))[:most]])
    return blocks


def _single_linkage(points: Points) -> tuple[Ints, Floats]:
    """For each block, its rows in Prim's order, and how much shorter each one's edge is than
    the gaps around it.

    In that order a cluster is a run of short edges between long ones, as in OPTICS.
    """
    blocks, rows, _ = points.shape
    points = points - points.mean(axis=1, keepdims=True)
    squares = (points**2).sum(axis=2)
    distances = points @ (-2 * points).transpose(0, 2, 1)
    distances += squares[:, None]
    order, edges = np.zeros((rows, blocks), np.int64), np.full((rows, blocks), np.inf)
    nearest, taken = np.full_like(squares, np.inf), np.zeros_like(squares)
    each, at = np.arange(blocks), order[0]
    for step in range(1, rows):
        taken[each, at] = np.inf
        np.minimum(nearest, distances[each, at] + squares[each, at, None], out=nearest)
        nearest += taken
        order[step] = at = nearest.argmin(axis=1)
        edges[step] = nearest[each, at]
    edges = np.maximum(edges, 1e-5 * np.median(squares, axis=1) + 1e-9)  # Below is rounding error.
    # A morphological closing: the longest edge that any large run through each edge must have.
    width = max(2, round(LARGEST * rows))
    longest = sliding_window_view(edges, width, axis=0).max(axis=2)
    padded = np.pad(longest, [(width - 1, width - 1), (0, 0)], constant_values=np.inf)
    around = sliding_window_view(padded, width, axis=0).min(axis=2)
    return order.T, np.sqrt(np.nan_to_num(around, posinf=0) / edges).T
