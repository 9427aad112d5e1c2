"""Which of a sheet's rows are data, and what they are called."""

import re
from functools import cache
from itertools import takewhile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labelbudget.tables.cells import BLANKS, Cells
from labelbudget.tables.header import TOP_ROWS, is_number, mostly_numbers
from labelbudget.tables.sheet import Sheet
from labelspec.fields import InputError, Ints
from labelspec.text import folded

EDGE = 10
"""Remarks are looked for in this many rows at each end of a table, and as many columns."""

_TOTALS = {"total", "totals", "grand total", "sum"}
_FOOTNOTE = re.compile(r"(source|note)s? ?:|[*©] ")


def data_rows(sheet: Sheet, places: list[int]) -> tuple[NDArray[np.bool_], list[str]]:
    """All but empty rows, repeated headers, totals and remarks, with notes on the last two."""
    used = np.zeros(sheet.height, bool)
    for place in places:
        cells = sheet.cells(place, ~used)
        series = cells.as_text().series if _is_text(cells.series) else cells.series
        used[~used] = (series.fill_nan(None) if series.dtype.is_float() else series).is_not_null()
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
    """Rows at either end with no number, nor a target that others have: units, or a footnote."""
    places = sorted({*range(min(EDGE, len(sheet.names))), target := sheet.target or 0})

    @cache
    def numeric(place: int) -> bool:
        return mostly_numbers(map(folded, sheet.fetch(place)[:TOP_ROWS].drop_nulls().to_list()))

    def is_remark(row: int) -> bool:
        cells = {place: sheet.fetch(place)[row] for place in places}
        words = {place: folded(cell) for place, cell in cells.items() if cell is not None}
        filled = {place: word for place, word in words.items() if word not in BLANKS}
        if not filled or not all(_is_text(sheet.fetch(place)) for place in filled):
            return False
        if any(is_number(word) and numeric(place) for place, word in filled.items()):
            return False
        if sheet.target in filled and _holds(sheet.fetch(target), cells[target]).sum() > 1:
            return False
        first, *others = filled.values()
        phrase = sheet.origin and not others and len(places) > 2 and first.count(" ") > 1
        return bool(phrase or _FOOTNOTE.match(first) or any(map(numeric, filled)))

    ends = rows[:EDGE].tolist(), rows[::-1][:EDGE].tolist()
    remarks = [row for end in ends for row in takewhile(is_remark, end)]
    return remarks if 2 * len(remarks) < len(rows) else []


def _holds(series: pl.Series, cell: object) -> NDArray[np.bool_]:
    return series.is_in([cell]).fill_null(False).to_numpy()


def _is_text(series: pl.Series) -> bool:
    return isinstance(series.dtype, pl.String | pl.Categorical)


def read_ids(cells: Cells) -> pl.Series:
    if cells.series.dtype.is_float() and (rounded := cells.series.fill_nan(0).abs() > 2**53).any():
        cells.refuse(rounded, "an id that has lost digits as a number: store the ids as text")
    cells = cells.as_text()
    ids = cells.series
    if ids.null_count():
        cells.refuse(ids.is_null(), "but each row needs an id")
    hashes = np.sort(ids.hash().to_numpy())  # Sorting these is faster than comparing the ids.
    if (hashes[1:] == hashes[:-1]).any() and (again := ~ids.is_first_distinct()).any():
        first = cells.first(ids == ids.filter(again)[0])
        fix = "each row needs its own; if rows share an entity, name it with --group"
        cells.refuse(again, f"a duplicate of the id {first}: {fix}")
    return ids
