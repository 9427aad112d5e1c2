"""Opens any source (a path, a frame, a dict or a matrix) as a `Sheet`, and finds its target."""

import os
import re
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from labelbudget.tables.decoding import NAME_THE_ENCODING, not_ascii
from labelbudget.tables.files import read_file
from labelbudget.tables.request import Request
from labelbudget.tables.sheet import Sheet, check_size
from labelcheck.text import folded, quoted
from labelspec.fields import InputError, require


def open_source(source: Any, request: Request) -> tuple[Sheet, int]:
    """The sheet and its target's place. A separate vector of targets becomes its last column."""
    target = request.target
    require(target is not None, "target (--target)", "the column to predict", None)
    sheet = source if isinstance(source, Sheet) else open_sheet(source, request)
    width = len(sheet.names)
    numbered = isinstance(target, str) and request.header is False and re.match(r"-?\d+$", target)
    if (numbered or isinstance(target, Integral)) and str(target) not in sheet.names:
        require(-width <= int(target) < width, "target", f"a column number below {width}", target)
        place = int(target) % width
    elif width == 1 and sheet.origin and folded(target) != folded(sheet.names[0]):
        raise InputError(f"the only column is {quoted(sheet.names[0])}: give --separator")
    elif isinstance(target, str | Integral):
        place = sheet.find(target, "target")
    else:
        name, place = str(getattr(target, "name", None) or "target"), width
        if sheet.has(name):
            raise InputError(f"the table has a column {quoted(name)} too: give that as the target")
        target = _vector("the target", target, sheet.height)
        sheet = evolve(sheet, names=[*sheet.names, name], columns=[*sheet.columns, target])
    across = len({*sheet.names} & {f"x{column}" for column in range(width)})
    widths = (across, across - 1) if sheet.names[place] == f"x{across - 1}" else (across,)
    return evolve(sheet, spelling=evolve(sheet.spelling, widths=widths)), place


def open_sheet(source: Any, request: Request) -> Sheet:
    is_path = isinstance(source, str | os.PathLike)
    sheet = read_file(Path(source).expanduser(), request) if is_path else _from_memory(source)
    if request.unvisited and request.id is not None and sheet.spelling.encoding_assumed:
        ids = sheet.cells(sheet.find(request.id, "id"))  # They will be printed.
        if (garbled := not_ascii(ids)).any():
            ids.refuse(garbled, f"which may be garbled: {NAME_THE_ENCODING}")
    decimal = request.decimal or sheet.spelling.decimal
    first: dict[str, int] = {}
    for place, name in enumerate(map(sheet.name, range(len(sheet.names)))):
        twin = first.setdefault(name, place)
        needed = twin != place and folded(name) not in map(folded, request.drop)
        if needed and sheet.fetch(twin).to_list() != sheet.fetch(place).to_list():
            raise InputError(
                f"columns {twin + 1} and {place + 1} are both named {quoted(name)}: rename one"
            )
    return evolve(
        sheet,
        names=[sheet.names[place] for place in first.values()],
        columns=[sheet.columns[place] for place in first.values()],
        spelling=evolve(sheet.spelling, decimal=decimal, dates=request.dates),
    )


def _from_memory(source: Any) -> Sheet:
    if isinstance(source, pl.LazyFrame | pl.DataFrame):
        source = source.lazy().collect().to_dict()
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
        matrix = np.asarray(source, object) if isinstance(source, Sequence) else source
        require(matrix.ndim == 2, "the table's shape", "rows by columns", matrix.shape)
        check_size(*matrix.shape)
        pairs = [(f"x{place}", cells) for place, cells in enumerate(matrix.T)]
    require(pairs, "the table", "at least one column wide", source)
    height = len(_vector(quoted(pairs[0][0]), pairs[0][1], None))
    columns = [_vector(quoted(name), cells, height) for name, cells in pairs]
    return Sheet([str(name) for name, _ in pairs], columns, height)


def _vector(name: str, cells: Any, height: int | None) -> Any:
    is_vector = hasattr(cells, "__len__") and getattr(cells, "ndim", 1) == 1
    require(is_vector and not isinstance(cells, str), name, "a vector", type(cells))
    require(height in (None, len(cells)), f"{name}'s length", f"{height}", len(cells))
    return cells
