"""Reading new rows into the columns of a table that was read before."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from attrs import evolve, frozen

from labelbudget.tables.cells import Cells, as_levels, key
from labelbudget.tables.dates import serials_as_years
from labelbudget.tables.decoding import NAME_THE_ENCODING, not_ascii
from labelbudget.tables.features import BLANK_CELLS, as_written, filled
from labelbudget.tables.free_text import Texts
from labelbudget.tables.opening import open_sheet
from labelbudget.tables.request import Request
from labelbudget.tables.rows import data_rows, read_ids
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.table import Column, Table
from labelcheck.text import counted, listed, plain, quoted
from labelspec.fields import UNKNOWN, Floats, InputError, require

if TYPE_CHECKING:
    from labelbudget.learners.text.corpus import Corpus

FEW_ROWS = 4
"""So few rows may all have a gap, or a new level, in one column."""

RARE = 1e-4
"""More rows may all have a gap if the table's own share of gaps makes that likelier than this."""

_ONE_ASSUMED = f"for either the new rows or the training table, {NAME_THE_ENCODING}"


@frozen
class NewRows:
    values: Floats
    """In the source's order. NaN is a gap, and -1 a level that the table did not have."""

    ids: pl.Series | None
    id_name: str | None
    notes: tuple[str, ...]
    corpus: "Corpus | None"


def read_new_rows(source: Any, like: Table, **options: Any) -> NewRows:
    """The options are `id` and those that settle what a file leaves open, as for `read_table`."""
    names = [column.name for column in like.columns]
    request = evolve(Request.of(options), target=names[0], keep=names, unvisited=True)
    sheet = open_sheet(source, request)
    # Two files whose encodings were both assumed are garbled alike, if at all.
    may_differ = sheet.spelling.encoding_assumed != like.spelling.encoding_assumed
    unnamed = isinstance(source, np.ndarray | list | tuple) or request.header is False
    if unnamed and sheet.names[0] == "x0" and any(widths := like.spelling.widths):
        width = len(sheet.names)
        require(width in widths, "the matrix's width", f"{min(widths)}, as in training", width)
    id_place = None if request.id is None else sheet.find(request.id, "id")
    used, notes = np.ones(sheet.height, bool), list[str]()
    if sheet.origin:
        used, notes = data_rows(sheet, [*range(len(sheet.names))])
    values, texts = np.empty((used.sum(), len(like.columns)), order="F"), Texts()
    for column, found in zip(like.columns, values.T, strict=True):
        if may_differ and not column.name.isascii() and not sheet.has(column.name):
            raise InputError(f"no new column is named {quoted(column.name)}, and {_ONE_ASSUMED}")
        cells = sheet.cells(sheet.find(column.name, "the new rows"), used)
        if column.kind == "text":
            found[:] = texts.add(cells)
        else:
            found[:] = read_column(cells, column, like.spelling, sheet.spelling)
        if may_differ and not all(map(str.isascii, column.levels)):
            _check_new_levels(cells, found)
        _check(cells, column, found)
    notes.insert(0, f"Read {counted(len(values), 'new row')}{sheet.origin}")
    ids = None if id_place is None else read_ids(sheet.cells(id_place, used))
    id_name = None if id_place is None else sheet.name(id_place)
    return NewRows(values, ids, id_name, (*map(plain, notes),), texts.corpus())


def read_column(cells: Cells, column: Column, spelling: Spelling, own: Spelling) -> Floats:
    """NaN where a cell does not fit. What its `own` source leaves open is as in the table."""
    if column.whether_filled:
        return filled(cells).astype(float)
    if column.kind == "category":
        known = {key(level): code for code, level in enumerate(column.levels)}
        codes, levels = as_levels(words := cells.words(BLANK_CELLS - {*column.levels}))
        recoded = [known.get(key(level), UNKNOWN) for level in levels]
        return words.spread(np.array([*recoded, np.nan])[codes])
    mark, order = (None, column.written) if column.kind == "date" else (column.written, None)
    decimal, dates = own.decimal or mark or spelling.decimal, own.dates or order or spelling.dates
    spelling = Spelling(decimal, dates, own.points_may_group or spelling.points_may_group)
    read = as_written(cells, spelling, kept=True)
    if isinstance(read, str) or read.column.kind not in ("number", column.kind):
        return np.full(len(cells.series), np.nan)
    return read.values if read.column.kind == column.kind else serials_as_years(read.values)


def _check_new_levels(cells: Cells, values: Floats) -> None:
    """Refuse a new level that may be a known one in another encoding."""
    if (garbled := not_ascii(cells) & (values == UNKNOWN)).any():
        cells.refuse(garbled, f"which is no level that it had in training, and {_ONE_ASSUMED}")


def _check(cells: Cells, column: Column, values: Floats) -> None:
    gaps, name = np.isnan(values), quoted(column.name)
    if gaps.any() and (odd := gaps & filled(cells)).any():
        wanted = f"a {column.kind} or a blank"
        raise InputError(f"column {name} must hold {wanted}, not {cells.first(odd)}")
    if len(values) <= FEW_ROWS:
        return
    if gaps.all() and column.blank_share ** len(values) < RARE:
        raise InputError(f"column {name} is blank in every new row, which it was not in training")
    if column.levels and (~gaps).sum() > FEW_ROWS and np.nanmax(values) == UNKNOWN:
        known = listed([*map(quoted, column.levels)])
        cells.refuse(~gaps, f"and no level that it had in training: {known}")
