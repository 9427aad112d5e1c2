"""Changes some rows of a table in place, in ways that sound code takes in its stride.

Types and gaps are kept. No category comes or goes, and each first appears where it did, so that
one-hot and label encoding give what they gave.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelspec.fields import Ints
from labelspec.probes.script.records import Change
from labelspec.probes.script.snapshots import GAP, Column, columns_of, digest, library_of, numbers

MOST_LEVELS = 10
"""A column of numbers with no more distinct values than this is taken for a category."""

REACH = 8
"""How many times its column's range a measurement may be pushed past the largest value."""

CHANGED_SHARE = 0.8
"""The chance that a changed row's category changes. Were it 1, the rows might become equal."""

_DATE = re.compile(r"\d+[-/:]\w+[-/:]\d+|\d{4}-\d\d")


def change_rows(table: Any, rows: Ints, held_out: Ints, change: Change) -> None:
    """Equal columns are changed alike, whichever table holds them."""
    if library_of(table) == "scipy":
        return
    for position, column in enumerate(columns_of(table)):
        codes = numbers(column)
        filled = rows[codes[rows] != GAP]
        lenders = np.sort(held_out[codes[held_out] != GAP])
        if len(filled):
            rng = np.random.default_rng(digest(codes))
            at, values = _changed(np.asarray(column), codes, filled, lenders, change, rng)
            if len(at):
                _write(table, position, column, at, values)


def _changed(
    cells: NDArray[Any],
    codes: Column,
    rows: Ints,
    lenders: Ints,
    change: Change,
    rng: np.random.Generator,
) -> tuple[Ints, NDArray[Any]]:
    levels, example = np.unique(codes[codes != GAP]), cells[rows[0]]
    is_number = cells.dtype.kind in "iuf" or type(example) in (int, float)
    if is_number and len(levels) > MOST_LEVELS and change.numbers != "repeated":
        if len(levels) == len(codes) and np.ptp(levels) < 2 * len(codes) and not any(levels % 1):
            return rows[:0], cells[:0]  # It numbers the rows, and may be joined on.
        if change.numbers == "beyond":
            return rows, _beyond(levels, len(rows), cells.dtype, rng)
        highest = lenders[np.argsort(codes[lenders])[-1 - len(lenders) // 4 :]]
        return rows, cells[rng.choice(highest, len(rows))]
    is_date = cells.dtype.kind in "mM" or hasattr(example, "year") or _DATE.match(str(example))
    if is_date or not (change.categories or (is_number and len(levels) > MOST_LEVELS)):
        return rows[:0], cells[:0]
    if cells.dtype == object and _is_prose(cells[rows], len(levels) / len(codes)):
        return rows, cells[rows] + f" {cells[lenders[0]]}"
    return _other_level(cells, codes, rows, lenders, rng)


def _beyond(levels: Column, count: int, dtype: Any, rng: np.random.Generator) -> NDArray[Any]:
    """Upwards only, as code may take a logarithm. Noise, so that columns rank anew."""
    values = levels[-1] + np.ptp(levels) * REACH * rng.uniform(0.2, 1) * rng.random(count) ** 2
    if not any(levels % 1):
        values = np.ceil(values)
    if dtype.kind in "iu":
        values = values.clip(max=min(np.iinfo(dtype).max, 2**62))
    return np.asarray(values.astype(dtype))


def _is_prose(cells: NDArray[Any], distinct_share: float) -> bool:
    is_text = all(isinstance(cell, str) for cell in cells)
    return is_text and distinct_share > 0.5 and np.mean([cell.count(" ") for cell in cells]) >= 4


def _other_level(
    cells: NDArray[Any], codes: Column, rows: Ints, lenders: Ints, rng: np.random.Generator
) -> tuple[Ints, NDArray[Any]]:
    """The rarest of the levels that appear early among the held-out rows, to shift the most."""
    firsts = lenders[np.unique(codes[lenders], return_index=True)[1]]
    early = firsts[firsts <= lenders[len(lenders) // 3]]
    levels, counts = np.unique(codes, return_counts=True)
    lender = early[counts[np.searchsorted(levels, codes[early])].argmin()]
    at = rows[(rows > lender) & ~np.isin(rows, firsts) & (rng.random(len(rows)) < CHANGED_SHARE)]
    return at, cells[np.full(len(at), lender)]


def _write(table: Any, position: int, column: Any, rows: Ints, values: NDArray[Any]) -> None:
    if library_of(table) == "numpy":
        if column.flags.writeable:
            column[rows] = values
    elif library_of(table) == "polars":
        order = np.argsort(rows)
        new = type(column)(values[order].tolist(), strict=False).cast(column.dtype)
        column.scatter(rows[order], new)
        if column is not table:
            table.replace_column(position, column)
    elif column is table:
        table.iloc[rows] = values
    else:
        column = column.copy()
        column.iloc[rows] = values
        table.isetitem(position, column)
