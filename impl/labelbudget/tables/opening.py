"""From whatever holds a table to its sheet of cells."""

import os
from numbers import Integral
from pathlib import Path
from typing import Any

from attrs import evolve

from labelbudget.tables import sources
from labelbudget.tables.delimited import read_delimited
from labelbudget.tables.request import Request
from labelbudget.tables.sheet import Sheet
from labelspec.fields import InputError, require
from labelspec.text import plain


def open_source(source: Any, request: Request) -> tuple[Sheet, int]:
    target = request.target
    name = target if isinstance(target, str) else None
    if not isinstance(source, str | os.PathLike):
        sheet = sources.read_memory(source)
    elif not (path := Path(source).expanduser()).exists() or path.is_dir():
        raise InputError(f"there is no file {plain(path)}")
    elif not os.access(path, os.R_OK):
        raise InputError(f"no permission to read {plain(path)}")
    elif path.suffix.lower() in sources.WORKBOOKS:
        sheet = sources.read_workbook(path, name, request.sheet)
    elif path.suffix.lower() in sources.PARQUET:
        sheet = sources.read_parquet(path)
    else:
        sheet = read_delimited(path, name, request)
    spelling = evolve(sheet.spelling, dates=request.dates)
    sheet = evolve(sheet, spelling=evolve(spelling, decimal=request.decimal or spelling.decimal))
    width = len(sheet.names)
    if isinstance(target, Integral) and str(target) not in sheet.names:
        require(-width <= int(target) < width, "target", f"a column number below {width}", target)
        return sheet, int(target) % width
    if isinstance(target, str | Integral):
        return sheet, sheet.find(target, "target")
    return sources.with_target(sheet, target), width
