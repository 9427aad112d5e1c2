"""Changes some rows of a table in place, in ways that sound code takes in its stride.

Types and gaps are kept. No category comes or goes, and each first appears where it did, so that
one-hot and label encoding give what they gave.
"""

import datetime
import re
import zlib
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelcheck.script.records import Change
from labelcheck.script.snapshots import GAP, Column, columns_of, library_of, numbers
from labelspec.fields import Ints

MOST_LEVELS = 10
"""A column of numbers is taken for a category if they repeat, and there are no more than this."""

FEW_VALUES = 30
"""A measurement with no more distinct values gains only one, as code may sort columns by that."""

REACH = 8
"""How many times its column's range a measurement may be pushed past the largest value."""

CHANGED_SHARE = 0.8
"""The chance that a changed row's category changes. Were it 1, the rows might become equal."""

_NUMERAL = re.compile(r" *-?\d+(\.\d*)?")
_DATE = re.compile(r"\d+[-/:]\w+[-/:]\d+|\d{4}-\d\d")


def change_rows(table: Any, rows: Ints, held_out: Ints, change: Change) -> None:
    """Equal columns are changed alike, whichever table holds them."""
    if library_of(table) == "scipy":
        return
    for position, column in enumerate(columns_of(table)):
        cells, codes = np.asarray(column), numbers(column)
        rng = np.random.default_rng(zlib.crc32(codes.tobytes()))
        measured = _measurements(cells, codes)
        known = (codes if measured is None else measured) != GAP
        at, lenders = rows[known[rows]], held_out[known[held_out]]
        if not len(at) or cells.ndim > 1 or _is_date(cells[at[0]]):
            continue
        if measured is not None and change.numbers == "beyond":
            values = _beyond(measured[known], len(at), cells.dtype, type(cells[at[0]]), rng)
        elif measured is not None and change.numbers == "within":
            highest = lenders[np.argsort(measured[lenders])[-1 - len(lenders) // 4 :]]
            values = cells[rng.choice(highest, len(at))]
        elif not change.categories:
            continue
        elif cells.dtype == object and _is_prose(cells[at], len(np.unique(codes)) / len(codes)):
            values = cells[at] + f" {cells[lenders[0]]}"
        else:
            at, values = _other_level(cells, codes, at, lenders, rng)
        with suppress(Exception):  # A column of an odd type stays as it is.
            _write(table, position, column, at, values)


def _measurements(cells: NDArray[Any], codes: Column) -> Column | None:
    """The column as numbers, unless it is a category or just numbers the rows, to be joined on."""
    values = codes
    if cells.dtype.kind not in "iuf" and cells.ndim == 1:
        is_numeral = np.array([bool(_NUMERAL.fullmatch(str(cell))) for cell in cells])
        if is_numeral.mean() <= 1 / 2:
            return None
        values = numbers(np.where(is_numeral, cells, "nan"))
    levels = np.unique(values[values != GAP])
    if len(levels) <= min(MOST_LEVELS, len(cells) / 2):
        return None
    is_dense = len(levels) == len(cells) and np.ptp(levels) < 1.5 * len(cells)
    return None if is_dense and not any(levels % 1) else values


def _is_date(cell: Any) -> bool:
    return isinstance(cell, np.datetime64 | datetime.date) or bool(_DATE.match(str(cell)))


def _beyond(
    measured: Column, count: int, dtype: Any, cell_type: type, rng: np.random.Generator
) -> NDArray[Any]:
    """Upwards only, as code may take a logarithm. Noise, so that columns rank anew."""
    values = (
        measured.max() + np.ptp(measured) * REACH * rng.uniform(0.2, 1) * rng.random(count) ** 2
    )
    if len(np.unique(measured)) <= FEW_VALUES:
        values = np.where(values > np.median(values), values.max(), measured.max())
    if not (measured % 1).any():
        largest = np.iinfo(dtype).max if dtype.kind in "iu" else np.inf
        values = np.ceil(values).clip(max=min(largest, 2**62)).astype(np.int64)
    return np.array([*map(cell_type, values.tolist())], dtype)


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
    if not len(rows):
        return
    if library_of(table) == "numpy":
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
