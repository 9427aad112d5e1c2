"""Which of a sheet's rows are data, and what they are called."""

import re
from functools import partial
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
"""Remarks are looked for in this many rows at each end of a table."""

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
    ends = rows[:EDGE].tolist(), rows[::-1][:EDGE].tolist()
    remarks = [row for end in ends for row in takewhile(partial(_is_remark, sheet), end)]
    return remarks if 2 * len(remarks) < len(rows) else []


def _is_remark(sheet: Sheet, row: int) -> bool:
    """Whether the row is units or a footnote: no number, and no word that its column has again."""
    words, among_numbers = [], False
    for series in map(sheet.fetch, range(len(sheet.names))):
        if series[row] is None or (word := folded(series[row])) in BLANKS:
            continue
        numeric = mostly_numbers(map(folded, series[:TOP_ROWS].drop_nulls().to_list()))
        is_value = not _is_text(series) or (numeric and is_number(word))
        if is_value or _holds(series, series[row]).sum() > 1:
            return False
        words.append(word)
        among_numbers |= numeric
    if len(words) == 1 and len(sheet.names) > 2 and sheet.origin and words[0].count(" ") > 1:
        return True
    return bool(words and _FOOTNOTE.match(words[0])) or (among_numbers and len(words) > 1)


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
