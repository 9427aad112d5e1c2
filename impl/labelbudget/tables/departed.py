"""Putting rows that have left the table back, from the cells that their worksheets kept."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
import polars as pl
from attrs import evolve
from numpy.typing import NDArray

from labelbudget.tables.cells import Cells, is_readable
from labelbudget.tables.dates import as_typed
from labelbudget.tables.features import Feature, as_feature
from labelbudget.tables.new_rows import read_column
from labelbudget.tables.request import Request
from labelbudget.tables.sheet import Sheet
from labelbudget.tables.spreadsheet import as_typed_by_user
from labelbudget.tables.worksheets import Entry, Worksheet, errors_in
from labelcheck.text import listed, quoted
from labelspec.fields import Floats, InputError


def with_departed(
    sheet: Sheet, present: NDArray[np.bool_], departed: list[Entry], request: Request
) -> tuple[Sheet, list[str]]:
    """The sheet with a row more for each entry, whose target is blank, and notes.

    A cell that no worksheet has is taken from a random row. A gap there would mark the visited
    rows, and be all that a model learned.
    """
    id_place, target_place = sheet.find(request.id, "id"), sheet.find(request.target, "target")
    group = None if request.group is None else sheet.find(request.group, "group")
    dropped = {sheet.find(name, "drop") for name in request.drop}
    rows, added = np.flatnonzero(present), np.arange(len(departed)) + sheet.height
    donors = np.random.default_rng(0).choice(rows, len(departed))
    # Totals and remarks become empty rows, so that the others keep their numbers.
    sources = pl.Series(np.append(np.cumsum(present) - 1, rows.searchsorted(donors)))
    sources = sources.scatter(np.flatnonzero(~present), None)
    columns, lacking = [], []
    for place in range(len(sheet.names)):
        cells = sheet.cells(place, present)
        series, name = cells.series, cells.name
        found: dict[int, object] = {}
        if place in (id_place, target_place, group):
            series, words = cells.as_text().series, dict(_words(departed, name))
            for at, entry in enumerate(departed):
                stamped = entry.stamp.group if entry.stamp else None
                by_role = {group: stamped or words.get(at), id_place: entry.id, target_place: None}
                found[at] = by_role[place]
        elif place not in dropped and is_readable(series):
            series, found = _column(cells, sheet, departed)
            lacking += [name] if len(found) < len(departed) and sheet.names[place].strip() else []
        given = pl.Series([*found.values()], dtype=series.dtype, strict=False)
        merged = series.gather(sources)
        columns.append(merged.scatter(added[[*found]], given) if found else merged)
    note = f"Warning: for rows that have left the table, worksheets lack {listed(lacking)}"
    merged_sheet = evolve(sheet, columns=columns, height=sheet.height + len(departed))
    return merged_sheet, [note] if lacking else []


def require_cells(entry: Entry, names: list[str]) -> None:
    """Refuse an id that is not in the table, unless its worksheet shows that it once was."""
    sheet = entry.worksheet.sheet
    cells = (sheet.fetch(sheet.find(name, name))[entry.place] for name in names if sheet.has(name))
    if not any(entry.stamp or cell is not None for cell in cells):
        raise InputError(
            f"the id {quoted(entry.id)} in {entry.where} is not in the table, and the worksheet "
            "has none of its cells: mend the id or, if the row has left the table, restore the "
            "worksheet's columns"
        )


def _column(
    cells: Cells, table: Sheet, departed: list[Entry]
) -> tuple[pl.Series, dict[int, object]]:
    """The table's cells and the departed rows', as one type however each file spelled them."""
    feature = as_feature(cells, table.spelling, kept=False)
    if not (isinstance(feature, Feature) and feature.column.kind in ("number", "date")):
        return cells.as_text().series, dict(_words(departed, cells.name))
    column, found = feature.column, dict[int, object]()
    for worksheet, entries in _by_worksheet(departed, cells.name):
        sheet, own = worksheet.sheet, worksheet.sheet.spelling
        if column.written == "comma":  # The scores' decimal points say nothing of these cells.
            own = evolve(own, decimal=None)
        kept = sheet.cells(sheet.find(cells.name, cells.name))
        if not kept.series.dtype.is_numeric() and not kept.series.dtype.is_temporal():
            kept = evolve(kept, series=pl.Series(_text(kept), dtype=pl.String))
        with errors_in(worksheet.name):
            values = read_column(kept, column, table.spelling, own)
        read = _typed(values[[entry.place for _, entry in entries]], column.kind)
        found |= zip((at for at, _ in entries), read, strict=True)
    return _typed(feature.values, column.kind), found


def _typed(values: Floats, kind: str) -> pl.Series:
    if kind == "number":
        return pl.Series(values, nan_to_null=True)
    years, codes = np.unique(values, return_inverse=True)
    dates = [None if np.isnan(year) else as_typed(year) for year in years]
    return pl.Series(np.array(dates, "M8[us]")).gather(codes)


def _words(departed: list[Entry], name: str) -> Iterator[tuple[int, str | None]]:
    for worksheet, entries in _by_worksheet(departed, name):
        words = _text(worksheet.sheet.cells(worksheet.sheet.find(name, name)))
        yield from ((at, words[entry.place]) for at, entry in entries)


def _text(cells: Cells) -> list[str | None]:
    return [word and as_typed_by_user(word) for word in cells.as_text().series]


def _by_worksheet(
    departed: list[Entry], name: str
) -> Iterator[tuple[Worksheet, list[tuple[int, Entry]]]]:
    """Each worksheet that has this column, with its entries and their places among the departed."""
    for worksheet, entries in groupby(enumerate(departed), lambda pair: pair[1].worksheet):
        if worksheet.sheet.has(name):
            yield worksheet, [*entries]
