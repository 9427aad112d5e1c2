"""Which of a sheet's rows are data, and what they are called."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labelbudget.tables.cells import Cells
from labelbudget.tables.sheet import Sheet
from labelspec.fields import InputError
from labelspec.text import folded

_TOTALS = {"total", "totals", "grand total", "sum"}


def data_rows(sheet: Sheet, places: list[int]) -> tuple[NDArray[np.bool_], list[str]]:
    """All but empty rows, repeated headers and a last row of totals, with a note on that."""
    used = np.zeros(sheet.height, bool)
    for place in places:
        cells = sheet.cells(place, ~used)
        series = cells.as_text().series if cells.series.dtype == pl.String else cells.series
        used[~used] = (series.fill_nan(None) if series.dtype.is_float() else series).is_not_null()
        if used.all():
            break
    pair = {sheet.names[place]: sheet.fetch(place) for place in places[:2]}
    if len(pair) == 2 and all(series.dtype == pl.String for series in pair.values()):
        first, second = (series.eq_missing(name) for name, series in pair.items())
        used &= ~(first & second).to_numpy()  # Files joined end to end repeat their header.
    if not used.any():
        raise InputError("the table has no rows")
    last = len(used) - 1 - int(used[::-1].argmax())
    for series in (sheet.fetch(place) for place in {0, places[0]}):
        if folded(series[last]).rstrip(":") in _TOTALS and (series == series[last]).sum() == 1:
            used[last] = False
            return used, [f"Left out: row {sheet.first_row + last:,}, which holds totals"]
    return used, []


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
        cells.refuse(again, f"a duplicate of the id {first}: each row needs its own")
    return ids
