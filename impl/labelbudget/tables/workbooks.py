"""A workbook, as the sheet that its table would be as CSV."""

import re
import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from labelbudget.tables.header import TOP_ROWS, find_header
from labelbudget.tables.request import Request
from labelbudget.tables.series import as_word
from labelbudget.tables.sheet import Sheet, check_size
from labelbudget.tables.spelling import Spelling
from labelspec.fields import InputError
from labelspec.text import Names, folded, plain, quoted


def read_workbook(path: Path, request: Request) -> Sheet:
    try:
        with CalamineWorkbook.from_path(path) as book:
            page = _chosen_page(book, request)
    except (CalamineError, OSError) as error:
        reason = _far_cell(path) if "Cell limit" in str(error) else plain(error)
        raise InputError(f"the workbook cannot be read: {reason}") from None
    check_size(page.height, page.width)
    names, above = find_header(_top(page), request)
    rows = page.to_python(empty_as_none=True)[above:]
    columns = [*zip(*rows, strict=True)]
    above += page.start[0]
    origin = f" from sheet {quoted(page.name)}"
    origin += f", header in row {above}" if above > 1 and request.header is not False else ""
    # A number's own point is a decimal one, but that of a number typed as text need not be.
    words = {cell for row in rows for cell in row if isinstance(cell, str)}
    spelling = Spelling(points_may_group=any(re.search(r"\d\.\d{3}\b", word) for word in words))
    return Sheet(names, columns, len(rows), above + 1, origin, spelling)


def _chosen_page(book: CalamineWorkbook, request: Request) -> Any:
    """The one asked for, or the first visible one that has the target, or else any cells."""
    names = [page.name for page in book.sheets_metadata if page.visible == SheetVisibleEnum.Visible]
    if request.sheet is not None:
        names = [book.sheet_names[Names(book.sheet_names, "sheet").find(request.sheet, "sheet")]]
    first = None
    for name in names:
        page = book.get_sheet_by_name(name, load_merged_cells=False)
        if any(folded(request.target) in map(folded, filter(None, row)) for row in _top(page)):
            return page
        first = first or (page if page.height else None)
    if first is None:
        raise InputError("the table is empty")
    return first


def _top(page: Any) -> list[list[str | None]]:
    return [[*map(as_word, row)] for row in page.to_python(nrows=TOP_ROWS, empty_as_none=True)]


def _far_cell(path: Path) -> str:
    """The library says only that a sheet spans too many cells. An .xlsx file says how far."""
    ends = [b"far from the others"]
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as book:
            starts = (book.open(name).read(4096) for name in book.namelist() if "sheets/" in name)
            ends = re.findall(rb'<dimension ref="\w+:(\w+)"', b"".join(starts)) or ends
    return f"a sheet reaches to a cell {max(ends, key=len).decode()}: delete what lies so far out"
