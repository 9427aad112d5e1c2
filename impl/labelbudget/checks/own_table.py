"""A user's table in the two forms that a subject may take: their own frame, and a matrix."""

import os
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from labelbudget.tables import Encoder, Table
from labelbudget.tables.cells import Cells
from labelbudget.tables.features import BLANK_CELLS, Feature, as_written
from labelbudget.tables.opening import open_source
from labelbudget.tables.request import Request
from labelbudget.tables.rows import data_rows
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.target import read_target
from labelcheck.inputs.table import InputTable
from labelspec.data import Dataset


def as_matrix(table: Table) -> InputTable:
    """Encoded as for the other commands."""
    encoder = Encoder.fit(table)
    X, keys = encoder.transform(table), {"groups": table.groups, "time": table.time}
    if table.task == "regression":
        return InputTable(X, table.target, groups=table.groups, time=table.time).in_order()
    return InputTable.of_dataset(Dataset(X, table.target, encoder.names, table.classes, **keys))


def as_frame(source: Any, options: dict[str, Any]) -> InputTable:
    """The labelled rows in their own order, with every column but the target and those dropped."""
    request = Request.of(options)
    sheet, target_place = open_source(source, request)
    dropped = {target_place, *(sheet.find(name, "drop") for name in request.drop)}
    places = [place for place in range(len(sheet.names)) if place not in dropped]
    used, _ = data_rows(sheet, [target_place, *places])
    target = read_target(sheet.cells(target_place, used), request, sheet.spelling)
    used[used] = target.labelled

    def column(place: int) -> Any:
        if hasattr(own := sheet.columns[place], "iloc"):
            return own[used]
        return _typed(sheet.cells(place, used), sheet.spelling)

    group, time = (
        None if name is None else sheet.find(name, role)
        for role, name in [("group", request.group), ("time", request.time)]
    )
    dates = None if time is None else as_written(sheet.cells(time, used), sheet.spelling, kept=True)
    is_date = isinstance(dates, Feature) and dates.column.kind == "date"
    # Sheet makes text of every name, which a frame's own names need not be.
    names = {str(name): name for name in getattr(source, "columns", [])}
    named = {place: names.get(sheet.names[place], sheet.names[place]) for place in places}
    y = target.values[target.labelled]
    rows = InputTable.of_columns(
        {named[place]: column(place) for place in places},
        y,
        library="polars" if isinstance(source, pl.DataFrame | pl.LazyFrame) else "pandas",
        group=named.get(group),  # type: ignore[arg-type]
        time=named.get(time),  # type: ignore[arg-type]
        moments=dates.values if is_date else None,  # type: ignore[union-attr]
    )
    if target.task == "regression":
        return rows
    written = dict(zip(y.tolist(), column(target_place).to_list(), strict=True))
    labels = tuple(written.get(code, name) for code, name in enumerate(target.classes))
    return evolve(rows, form=evolve(rows.form, labels=labels))


def has_names(source: Any) -> bool:
    """Whether there is a frame to hand over, and not only a matrix."""
    is_read = isinstance(source, Table | Dataset)
    return not is_read and (
        isinstance(source, str | os.PathLike | dict)
        or hasattr(source, "schema")
        or hasattr(source, "iloc")
    )


def _typed(cells: Cells, spelling: Spelling) -> pl.Series:
    """Much as pandas would read it: numbers and truth values as such, and dates still as text."""
    if cells.series.dtype not in (pl.String, pl.Categorical):
        return cells.series
    feature = as_written(cells, spelling, kept=True)
    if isinstance(feature, Feature) and feature.column.kind == "number" and not feature.odd:
        numbers = pl.Series(feature.values).fill_nan(None)
        is_whole = not np.nan_to_num(feature.values % 1).any() and (abs(numbers) < 2**53).all()
        return numbers.cast(pl.Int64) if is_whole else numbers
    text = cells.as_text(BLANK_CELLS).series.cast(pl.String)
    truths = text.str.to_lowercase()
    return truths == "true" if {*truths.drop_nulls().unique()} == {"true", "false"} else text
