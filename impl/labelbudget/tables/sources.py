"""Workbooks, Parquet files, frames and arrays, as a sheet."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from labelbudget.tables.sheet import TOP_ROWS, Sheet, check_size, find_header
from labelbudget.tables.spelling import Spelling
from labelspec.fields import InputError, require
from labelspec.text import folded, plain, quoted, suggestion

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")


def read_workbook(path: Path, target: object, sheet: str | None) -> Sheet:
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        names = [
            name for name in book.sheet_names if sheet is None or folded(name) == folded(sheet)
        ]
        if not names:
            hint = suggestion(sheet, book.sheet_names)
            raise InputError(f"no sheet is named {quoted(sheet)}; {hint}")
        tops = {
            name: book.load_sheet(
                name, header_row=None, skip_rows=0, n_rows=TOP_ROWS, dtypes="string"
            )
            .to_polars()
            .rows()
            for name in names
        }
        naming = [
            name
            for name, rows in tops.items()
            if any(folded(target) in map(folded, filter(None, row)) for row in rows)
        ]
        name = (naming or [name for name in names if tops[name]] or names)[0]
        header = find_header(tops[name], target)
        body = book.load_sheet(name, header_row=None, skip_rows=header + 1, schema_sample_rows=None)
        check_size(body.height, body.width)
        frame = body.to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(f"the workbook cannot be read: {_first_line(error)}") from None
    origin = f" from sheet {quoted(name)}" + f", header in row {header + 1}" * bool(header)
    if len(naming) > 1:
        origin += f"; --sheet reads another, such as {quoted(naming[1])}"
    titles = [title or "" for title in tops[name][header]]
    return Sheet(
        titles, frame.height, frame.to_series, header + 2, origin, Spelling(points_may_group=True)
    )


def read_parquet(path: Path) -> Sheet:
    def collect(selection: pl.Expr) -> pl.Series:
        try:
            return pl.scan_parquet(path, glob=False).select(selection).collect().to_series()
        except pl.exceptions.PolarsError as error:
            raise InputError(f"the Parquet file cannot be read: {_first_line(error)}") from None

    height = collect(pl.len()).item()
    names = pl.scan_parquet(path, glob=False).collect_schema().names()
    return Sheet(names, height, lambda place: collect(pl.nth(place)), first_row=1)


def read_memory(source: Any) -> Sheet:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        return Sheet(source.columns, source.height, source.to_series)
    if hasattr(source, "iloc") and source.ndim == 2:
        levels = [name for name in source.index.names if name not in (None, *source.columns)]
        pairs = [*((name, source.index.get_level_values(name)) for name in levels), *source.items()]
    elif isinstance(source, Mapping):
        pairs = [*source.items()]
    elif isinstance(source, np.ndarray) and source.dtype.names:
        pairs = [(name, source[name]) for name in source.dtype.names]
    else:
        kind = "a path, a frame, a dict of columns or a matrix"
        require(isinstance(source, np.ndarray | Sequence), "the table", kind, type(source))
        matrix = source if isinstance(source, np.ndarray) else np.array(source, dtype=object)
        require(matrix.ndim == 2, "the table's shape", "rows by columns", matrix.shape)
        check_size(*matrix.shape)
        pairs = [(f"x{place}", cells) for place, cells in enumerate(matrix.T)]
    require(pairs, "the table", "at least one column wide", source)
    height = _length(*pairs[0])
    for name, cells in pairs:
        require(
            _length(name, cells) == height, f"the length of {quoted(name)}", f"{height}", len(cells)
        )
    return Sheet([str(name) for name, _ in pairs], height, lambda place: _series(pairs[place][1]))


def with_target(sheet: Sheet, target: Any) -> Sheet:
    """The sheet with a separate vector of targets as its last column."""
    require(
        _length("target", target) == sheet.height,
        "the target's length",
        f"{sheet.height}",
        len(target),
    )
    name = str(getattr(target, "name", None) or "target")
    if folded(name) in map(folded, sheet.names):
        raise InputError(f"the table has a column {quoted(name)} too: give that name as the target")

    def fetch(place: int) -> pl.Series:
        return sheet.fetch(place) if place < len(sheet.names) else _series(target)

    return evolve(sheet, names=[*sheet.names, name], fetch=fetch)


def _length(name: object, cells: Any) -> int:
    is_vector = hasattr(cells, "__len__") and getattr(cells, "ndim", 1) == 1
    require(is_vector and not isinstance(cells, str), quoted(name), "a vector", type(cells))
    return len(cells)


def _series(cells: Any) -> pl.Series:
    if isinstance(cells, pl.Series):
        return cells
    dtype = getattr(cells, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "biufMm" and not np.ma.isMaskedArray(cells):
        native = {"f": "float64", "M": "M8[us]", "m": "m8[us]"}.get(
            dtype.kind, dtype.newbyteorder("=")
        )
        return pl.Series(np.ascontiguousarray(cells, native))
    if hasattr(cells, "isna"):
        cells = cells.to_numpy(dtype=object, na_value=None)
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)


def _first_line(error: Exception) -> str:
    return plain(str(error).partition("\n")[0])
