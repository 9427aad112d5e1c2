"""Changes some rows of a table, in ways that sound code takes in its stride.

Types and gaps are kept. No category comes or goes, and each first appears where it did, so that
one-hot and label encoding give what they gave.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labelcheck.script import tables
from labelcheck.script.judging.sources import KeptColumn, Sources, is_dates
from labelcheck.script.records import Edit
from labelspec.fields import Floats, Ints

Strength = Literal["beyond", "within", "fractions"]
STRENGTHS: list[Strength] = ["beyond", "within", "fractions"]
"""Measurements go past their range; or keep to values that occur; or only those with fractions
change. The next is tried if the script cannot take the last."""

MOST_LEVELS = 10
"""A column of numbers is taken for a category if they repeat, and there are no more than this."""

FEW_VALUES = 30
"""A measurement with no more distinct values gains only one, as code may sort columns by that."""

REACH = 4
"""How many times its column's range a measurement may be pushed past the largest value."""

CHANGED_SHARE = 0.8
"""The chance that a changed row's category changes. Were it 1, the rows might become equal."""

_KEY = re.compile(r"(?i:(^|[_ ])(id|key)$)|[a-z]I[dD]$")

ColumnCells = NDArray[Any]
ColumnChange = Callable[[ColumnCells, Ints, np.random.Generator], ColumnCells]
"""From a column's cells without its gaps, and the positions to change, to the new cells."""


def edit(rows: Ints, positions: Collection[int], change: ColumnChange) -> Edit:
    """Equal columns are changed alike, whichever table holds them."""

    def changed(table: Any, ids: Ints) -> Any:
        columns, names = {}, tables.names(table)
        is_chosen = np.isin(ids, rows)
        for position in positions if is_chosen.any() else ():
            with suppress(Exception):  # A column of an odd type stays as it is.
                cells = tables.column_of(table, position).copy()
                known = np.flatnonzero(pd.notna(cells))
                rng = np.random.default_rng(abs(tables.digest(cells[:200])))
                if len(at := np.flatnonzero(is_chosen[known])):
                    is_key = (
                        names and _KEY.search(str(names[position])) and change.__name__ == "feature"
                    )
                    cells[known] = (_other_level if is_key else change)(cells[known], at, rng)
                    columns[position] = cells
        return tables.with_columns(table, columns)

    return changed


def feature_edits(sources: Sources, rows: Ints, strength: Strength) -> dict[int, Edit]:
    def feature(cells: ColumnCells, at: Ints, rng: np.random.Generator) -> ColumnCells:
        return _other_features(cells, at, rng, strength)

    edits = {
        node.step: edit(rows, {*range(node.width)} - {*sources.label_positions(node)}, feature)
        for node in sources.features
    }
    edits |= {node.step: edit(rows, added, feature) for node, added in sources.joined.items()}
    return _with_pinned(edits, sources.pinned, rows[:0])


def label_edits(sources: Sources, rows: Ints, change: ColumnChange) -> dict[int, Edit]:
    edits = {node.step: edit(rows, [position], change) for node, position in sources.labels}
    return _with_pinned(edits, sources.pinned, rows)


def _with_pinned(edits: dict[int, Edit], pinned: KeptColumn | None, but: Ints) -> dict[int, Edit]:
    if not pinned:
        return edits
    node, position = pinned
    then = edits.get(node.step, lambda table, ids: table)
    restore = restoring(node.ids, tables.column_of(node.values, position), position, but)
    return edits | {node.step: lambda table, ids: then(restore(table, ids), ids)}


def restoring(rows: Ints, values: ColumnCells, position: int, but: Ints) -> Edit:
    """Put these values back in a column, for all of these rows but some."""

    def restored(table: Any, ids: Ints) -> Any:
        at, cells = tables.find(ids, rows), tables.column_of(table, position)
        cells = np.where((at < 0) | np.isin(ids, but), cells, values[at])
        return tables.with_columns(table, {position: cells})

    return restored


def other_labels(cells: ColumnCells, at: Ints, rng: np.random.Generator) -> ColumnCells:
    """Each class becomes another. A number goes to the far end of the range, or just past it."""
    numbers = _measurements(cells)
    if numbers is None:
        codes, levels = pd.factorize(cells)
        later = np.setdiff1d(at, np.unique(codes, return_index=True)[1])
        at = later if len(later) else at
        cells[at] = levels[
            (codes[at] + rng.integers(1, max(2, len(levels)), len(at))) % len(levels)
        ]
        return cells
    # A filter for valid labels, above 0, is no leak.
    usable = numbers[numbers > 0] if (numbers > 0).mean() > 0.8 else numbers
    low, high = np.quantile(usable, [0, 1])
    is_raised = (numbers[at] < high) & ((rng.random(len(at)) < 0.7) | (numbers[at] <= low))
    is_raised[0] = high > numbers[at[0]] <= np.median(usable)  # In a series, it alone is judged.
    values = np.where(is_raised, high, low)
    values[-1] = high + (high - low) / 10
    cells[at] = _as_cells(values, numbers, cells)
    return cells


def some_other_labels(cells: ColumnCells, at: Ints, rng: np.random.Generator) -> ColumnCells:
    """Changing all of two classes would only swap their names."""
    return other_labels(cells, np.sort(rng.permutation(at)[: 1 + len(at) * 3 // 5]), rng)


def uninformative(cells: ColumnCells, at: Ints, rng: np.random.Generator) -> ColumnCells:
    """Values that tell nothing about their rows: the other rows' mean, or draws from them."""
    others, numbers = np.setdiff1d(np.arange(len(cells)), at), _measurements(cells)
    others = others if len(others) else at
    if numbers is None:
        cells[at] = cells[rng.choice(others, len(at))]
    else:
        cells[at] = _as_cells(np.full(len(at), numbers[others].mean()), numbers, cells)
    return cells


def shuffled(cells: ColumnCells, at: Ints, rng: np.random.Generator) -> ColumnCells:
    cells[at] = cells[rng.permutation(at)]
    return cells


def _other_features(
    cells: ColumnCells, at: Ints, rng: np.random.Generator, strength: Strength
) -> ColumnCells:
    if is_dates(pd.Series(cells[:50])):
        return cells
    numbers = _measurements(cells)
    if numbers is None:
        if strength == "fractions":
            return cells
        if _is_prose(cells):
            cells[at] = cells[at] + f" {cells[at[0]]}"
            return cells
        return _other_level(cells, at, rng)
    is_whole, levels = not np.nansum(numbers % 1), len(np.unique(numbers))
    if is_whole and (strength == "fractions" or np.ptp(numbers) < 1.5 * len(cells) == 1.5 * levels):
        return cells  # Numbers that only count the rows may be joined on.
    at = at[~np.isnan(numbers[at])]
    if strength == "within":
        is_repeated = levels < 0.9 * len(cells)
        return _other_level(cells, at, rng) if is_repeated else shuffled(cells, at, rng)
    # Upwards only, as code may take a logarithm. Noise, so that columns rank anew.
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    values = high + (high - low) * REACH * rng.uniform(0.2, 1) * rng.random(len(at)) ** 2
    if levels <= FEW_VALUES:
        values = np.where(values > np.median(values), values.max(), high)
    cells[at] = _as_cells(values, numbers, cells)
    return cells


def _measurements(cells: ColumnCells) -> Floats | None:
    """The column as numbers, unless it is a category."""
    numbers: Floats = np.asarray(pd.to_numeric(cells, errors="coerce"), float)
    if np.isnan(numbers).mean() > 0.5:
        return None
    return numbers if len(np.unique(numbers)) > min(MOST_LEVELS, len(cells) / 2) else None


def _as_cells(values: Floats, numbers: Floats, cells: ColumnCells) -> ColumnCells:
    if not np.nansum(numbers % 1):
        largest = np.iinfo(cells.dtype).max if cells.dtype.kind in "iu" else 2**62
        values = np.ceil(values).clip(max=min(largest, 2**62)).astype(np.int64)
    return np.array([*map(type(cells[0]), values.tolist())], cells.dtype)


def _is_prose(cells: ColumnCells) -> bool:
    sample = cells[:200]
    if not all(isinstance(cell, str) for cell in sample):
        return False
    return len({*sample}) > len(sample) / 2 and bool(np.mean([it.count(" ") for it in sample]) >= 4)


def _other_level(cells: ColumnCells, at: Ints, rng: np.random.Generator) -> ColumnCells:
    """The rarest of the levels that appear early among these rows, to shift the most."""
    codes = pd.factorize(cells)[0]
    firsts = at[np.unique(codes[at], return_index=True)[1]]
    early = firsts[firsts <= at[len(at) // 3]]
    lender = early[np.bincount(codes)[codes[early]].argmin()]
    at = at[(at > lender) & ~np.isin(at, firsts) & (rng.random(len(at)) < CHANGED_SHARE)]
    cells[at] = cells[np.full(len(at), lender)]
    return cells
