"""Writing a list as a worksheet to fill in."""

import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from labelbudget.fieldwork.result import Visits
from labelbudget.tables.cells import Cells, is_readable
from labelbudget.tables.request import Request
from labelbudget.tables.results import CampaignState
from labelbudget.tables.spreadsheet import as_csv, as_xlsx
from labelbudget.tables.worksheets import AUDIT, STAMP, Stamp, own_name
from labelcheck.text import quoted
from labelspec.fields import InputError, require

XLSX_ROWS = 2**20 - 1
"""The most that a sheet holds under its header."""

DIGITS = 15
"""The most that a spreadsheet's number keeps."""


def check_worksheet(path: str | os.PathLike[str], visits: int) -> Path:
    """Refuse a bad destination before the work is done."""
    require(isinstance(path, str | os.PathLike), "worksheet", "a file's name", path)
    place = Path(path).expanduser()
    kind = place.suffix.lower()
    require(kind in (".csv", ".xlsx"), "worksheet", "a name that ends in .csv or .xlsx", str(path))
    require(
        kind == ".csv" or visits <= XLSX_ROWS, "visits", f"at most {XLSX_ROWS:,} in xlsx", visits
    )
    if os.path.lexists(place):
        raise InputError(
            f"{quoted(place)} exists, and may hold results: give the worksheet a new name"
        )
    if not (place.parent.is_dir() and os.access(place.parent, os.W_OK)):
        raise InputError(f"there is no writable folder {quoted(place.parent)} for the worksheet")
    return place


def write_worksheet(
    place: Path, visits: Visits, state: CampaignState, request: Request, audit: tuple[int, int]
) -> None:
    """Write the list, with each row's cells and an empty target.

    `audit` is the seed and the checksum that audit rows are stamped with.
    """
    sheet, table = state.source, state.table
    assert sheet is not None
    assert state.present is not None
    rows = np.flatnonzero(state.present)[[*visits.rows]]

    def cells(place: int) -> Cells:
        return Cells(sheet.name(place), sheet.fetch(place).gather(rows), rows.__getitem__)

    ids, drawn = table.ids[[*visits.rows]].to_list(), {*visits.audit_rows}
    groups: Sequence[str | None] = [None] * len(ids)
    if request.group is not None and table.group_name != table.id_name:
        groups = cells(sheet.find(request.group, "group")).as_text().series.to_list()
    number = 1 + max((past.number for past in visits.rounds), default=0)
    stamps = [
        str(Stamp(number, id, group, *(audit if row in drawn else ())))
        for row, id, group in zip(visits.rows, ids, groups, strict=True)
    ]
    own: dict[str, Sequence[str | float | None]] = {
        AUDIT: ["yes" if row in drawn else None for row in visits.rows],
        "score": [None if score is None else round(score, 4) for score in visits.scores],
    }
    if visits.reasons is not None:
        own["reasons"] = ["; ".join(map(str, reasons)) or None for reasons in visits.reasons]
    columns = {visits.id_name: ids, table.target_name: [None] * len(ids)}
    columns |= {own_name(name, sheet): column for name, column in own.items()}
    for at in range(len(sheet.names)):
        if sheet.name(at) not in columns and is_readable(sheet.fetch(at)):
            columns[sheet.name(at)] = _values(cells(at))
    columns[own_name(STAMP, sheet)] = stamps
    _create(place, [*columns], [*zip(*columns.values(), strict=True)])


def _values(cells: Cells) -> list[str | float | None]:
    """Text, but numbers as numbers if a spreadsheet keeps their digits."""
    series = cells.series
    if isinstance(series.dtype, pl.Datetime):
        text = series.dt.replace_time_zone(None).dt.to_string("%F %T")
        return text.str.strip_suffix(" 00:00:00").to_list()
    words = cells.as_text().series.to_list()
    if not series.dtype.is_numeric():
        return words
    return [
        number if word and math.isfinite(number) and abs(number) < 10**DIGITS else word
        for word, number in zip(words, series.cast(pl.Float64), strict=True)
    ]


def _create(place: Path, header: list[str], rows: list[tuple[str | float | None, ...]]) -> None:
    if place.suffix.lower() == ".xlsx":
        data = as_xlsx(header, rows)
    else:
        text = as_csv(header, ([*map(_as_text, row)] for row in rows))
        # Without a byte-order mark, Excel takes UTF-8 for the system's code page.
        data = text.encode("utf-8" if text.isascii() else "utf-8-sig")
    with open(place, "xb") as file:
        try:
            file.write(data)
            file.flush()
        except BaseException:  # Half a list would be taken for the whole.
            place.unlink()
            raise


def _as_text(cell: str | float | None) -> str:
    if isinstance(cell, str):
        return re.sub(r"[\t\r\n]+", " ", cell)
    return "" if cell is None else str(cell).removesuffix(".0")
