"""Finds the header, and tells data rows from blank rows, repeated headers, totals and remarks."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise, takewhile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labelbudget.tables.cells import BLANKS, Cells, repeats
from labelbudget.tables.request import Request
from labelbudget.tables.sheet import Sheet
from labelcheck.text import folded
from labelspec.fields import InputError, Ints

TOP_ROWS = 100
"""The header is looked for among this many rows."""

EDGE = 10
"""Remarks are looked for in this many rows at each end of a table."""

Rows = Sequence[Sequence[str | None]]

_YEARS = range(1900, 2100)
_TOTALS = {"total", "totals", "grand total", "sum"}
_FOOTNOTE = re.compile(r"(source|note)s? ?:|[*©] ")


def find_header(top: Rows, request: Request) -> tuple[list[str], int]:
    """The columns' names, and how many rows stand above the first row of cells.

    The header is the first row that names the target, or else the first row. Titles, which fill at
    most half as many cells as the fullest row, do not count. With no header, names are x0, x1, ...
    """
    rows = [[folded(cell or "") for cell in row] for row in top]
    filled = [len(row) - row.count("") for row in rows]
    if not (widest := max(filled, default=0)):
        raise InputError("the table is empty")
    wide = [place for place, count in enumerate(filled) if 2 * count > widest]
    if request.header is False:
        return [f"x{column}" for column in range(len(rows[wide[0]]))], wide[0]
    target = folded(request.target) if isinstance(request.target, str) else None
    place = next((place for place in wide if target in rows[place]), wide[0])
    below = [rows[other] for other in wide if other > place and rows[other] != rows[place]]
    if not request.header and _is_data(rows[place], below, target):
        raise InputError(
            "the table seems to have no header: give --no-header, and the target as a column "
            "number from 0 (or --header, if a row does name the columns)"
        )
    return [name or "" for name in top[place]], place + 1


def _is_data(row: list[str], below: list[list[str]], target: str | None) -> bool:
    """Whether a supposed header looks like the rows below. 0, 1, 2 or rising years are names."""
    numbers = [cell for cell in row if _is_number(cell)]
    whole = [int(cell) for cell in numbers if re.fullmatch(r"\d{1,4}", cell)]
    steps = {right - left for left, right in pairwise(whole)}
    years = min(steps, default=0) > 0 and all(year in _YEARS for year in whole)
    if len(whole) == len(numbers) and (steps == {1} or years):
        return False
    alike = {}
    for cell, cells in zip(row, zip(*below, strict=False), strict=False):
        numeric = _mostly_numbers(cells)
        if numeric and cell not in BLANKS and not _is_number(cell):
            return False
        alike[cell] = cell in {*cells} - BLANKS or (numeric and _is_number(cell))
    if target and target in alike and not _is_number(target):
        # One match is too few here, since a column "spam" may well have a class "spam".
        return alike[target] and 2 * sum(alike.values()) > len(alike)
    return any(alike.values())


def data_rows(sheet: Sheet, places: list[int]) -> tuple[NDArray[np.bool_], list[str]]:
    """A mask of the data rows, and a note for each row of totals or remarks that is left out."""
    used = np.zeros(sheet.height, bool)
    for place in reversed(places):  # Features are quicker to test than an id, which comes first.
        cells = sheet.cells(place, ~used)
        series = cells.as_text().series if _is_text(cells.series) else cells.series
        filled = series.fill_nan(None) if series.dtype.is_float() else series
        used[~used] = filled.is_not_null().to_numpy()
        if used.all():
            break
    pair = {sheet.names[place]: sheet.fetch(place) for place in places[:2]}
    if len(pair) == 2 and all(map(_is_text, pair.values())):
        first, second = (_holds(series, name) for name, series in pair.items())
        used &= ~(first & second)  # Files joined end to end repeat their header.
    if not used.any():
        raise InputError("the table has no rows")
    left_out = dict.fromkeys(_remarks(sheet, np.flatnonzero(used)), "a remark")
    used[[*left_out]] = False
    last = len(used) - 1 - int(used[::-1].argmax())
    for series in filter(_is_text, map(sheet.fetch, {0, places[0]})):
        if folded(series[last]).rstrip(":") in _TOTALS and _holds(series, series[last]).sum() == 1:
            used[last], left_out[last] = False, "totals"
    note = "Left out: row {:,}, which holds {}"
    return used, [note.format(sheet.first_row + row, left_out[row]) for row in sorted(left_out)]


def _remarks(sheet: Sheet, rows: Ints) -> list[int]:
    ends = rows[:EDGE].tolist(), rows[::-1][:EDGE].tolist()
    remarks = [row for end in ends for row in takewhile(partial(_is_remark, sheet), end)]
    return remarks if 2 * len(remarks) < len(rows) else []


def _is_remark(sheet: Sheet, row: int) -> bool:
    """Whether the row is units or a footnote: no number, and no word that recurs in its column."""
    words, among_numbers = [], False
    for series in map(sheet.fetch, range(len(sheet.names))):
        if series[row] is None or (word := folded(series[row])) in BLANKS:
            continue
        numeric = _mostly_numbers(map(folded, series[:TOP_ROWS].drop_nulls().to_list()))
        is_value = not _is_text(series) or (numeric and _is_number(word))
        if is_value or _holds(series, series[row]).sum() > 1:
            return False
        words.append(word)
        among_numbers |= numeric
    if len(words) == 1 and len(sheet.names) > 2 and sheet.origin and words[0].count(" ") > 1:
        return True
    return bool(words and _FOOTNOTE.match(words[0])) or (among_numbers and len(words) > 1)


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"\W{0,3}\d[\d., ']*(e[-+]?\d+)?\W{0,3}", cell))


def _mostly_numbers(cells: Iterable[str]) -> bool:
    filled = [cell for cell in cells if cell not in BLANKS]
    return 2 * sum(map(_is_number, filled)) > len(filled)


def _holds(series: pl.Series, cell: object) -> NDArray[np.bool_]:
    return series.eq_missing(cell).to_numpy()


def _is_text(series: pl.Series) -> bool:
    return isinstance(series.dtype, pl.String | pl.Categorical)


def read_ids(cells: Cells, unique: bool = True) -> pl.Series:
    """The ids as text. A blank, a duplicate or a float that has lost digits is refused."""
    if cells.series.dtype.is_float() and (rounded := cells.series.fill_nan(0).abs() > 2**53).any():
        cells.refuse(rounded, "an id that has lost digits as a number: store the ids as text")
    cells = cells.as_text()
    ids = cells.series
    if ids.null_count():
        cells.refuse(ids.is_null(), "but each row needs an id")
    if unique and repeats(ids) and (again := ~ids.is_first_distinct()).any():
        first = cells.first(ids == ids.filter(again)[0])
        fix = "each row needs its own; if rows share an entity, name it with --group"
        cells.refuse(again, f"a duplicate of the id {first}: {fix}")
    return ids
