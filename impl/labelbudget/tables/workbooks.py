"""A workbook, as the sheet that its table would be as CSV."""

import re
import zipfile
import zlib
from itertools import chain
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from labelbudget.tables.request import Request
from labelbudget.tables.rows import TOP_ROWS, find_header
from labelbudget.tables.series import as_word
from labelbudget.tables.sheet import Sheet, check_size
from labelbudget.tables.spelling import Spelling
from labelcheck.text import Names, folded, plain, quoted
from labelspec.fields import InputError

MOST_EMPTY_CELLS = 10**7
"""A sheet may span this many cells, or one for each of its bytes, however few of them it fills."""

_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
_DAMAGE = CalamineError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error


def read_workbook(path: Path, request: Request) -> Sheet:
    try:
        if request.sheet is None and zipfile.is_zipfile(path):
            _refuse_stray_cells(path)
        with CalamineWorkbook.from_path(path) as book:
            page, *others = _pages(book, request)
    except _DAMAGE as error:
        raise InputError(f"the workbook cannot be read: {plain(error)}") from None
    check_size(page.height, page.width)
    names, above = find_header(_top(page), request)
    rows = page.to_python(empty_as_none=True)[above:]
    columns = [*zip(*rows, strict=True)]
    above += page.start[0]
    origin = f" from sheet {quoted(page.name)}"
    origin += f", header in row {above}" if above > 1 and request.header is not False else ""
    origin += f"; --sheet reads another, such as {quoted(others[0].name)}" if others else ""
    # A number's own point is a decimal one, but that of a number typed as text need not be.
    words = {cell for row in rows for cell in row if isinstance(cell, str)}
    spelling = Spelling(points_may_group=any(re.search(r"\d\.\d{3}\b", word) for word in words))
    return Sheet(names, columns, len(rows), above + 1, origin, spelling)


def _pages(book: CalamineWorkbook, request: Request) -> list[Any]:
    """The one asked for, or the visible ones that have the target, or else the first with cells."""
    names = [page.name for page in book.sheets_metadata if page.visible == SheetVisibleEnum.Visible]
    if request.sheet is not None:
        names = [book.sheet_names[Names(book.sheet_names, "sheet").find(request.sheet, "sheet")]]
    loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    if not (pages := [page for page in loaded if page.height]):
        raise InputError("the table is empty")
    target = folded(request.target)
    return [page for page in pages if target in map(folded, chain(*_top(page)))] or pages[:1]


def _top(page: Any) -> list[list[str | None]]:
    return [[*map(as_word, row)] for row in page.to_python(nrows=TOP_ROWS, empty_as_none=True)]


def _refuse_stray_cells(path: Path) -> None:
    """The library would set memory aside for every empty cell on the way to one."""
    with zipfile.ZipFile(path) as book:
        for part in (part for part in book.infolist() if "worksheets/" in part.filename):
            most = max(MOST_EMPTY_CELLS, part.file_size)
            claimed = re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)', book.open(part).read(4096))
            # It may only be formatted as far as it claims to reach.
            cells = _FILLED.findall(book.read(part)) if _span(claimed) > most else []
            if _span(cells) > most:
                far = b"".join(max(cells, key=lambda cell: _span([cell]))).decode()
                raise InputError(f"a sheet has a stray cell at {far}: delete it, or give --sheet")


def _span(cells: list[tuple[bytes, bytes]]) -> int:
    """How many cells the box from A1 to these has."""
    columns = (sum(26**at * (code - 64) for at, code in enumerate(name[::-1])) for name, _ in cells)
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)
