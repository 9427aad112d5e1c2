"""An Excel or OpenDocument workbook, as the `Sheet` that its table would be as CSV."""

import re
import zipfile
from itertools import chain
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from labelbudget.tables.extents import check_extents
from labelbudget.tables.request import Request
from labelbudget.tables.rows import TOP_ROWS, find_header
from labelbudget.tables.series import as_word
from labelbudget.tables.sheet import Sheet, check_size
from labelbudget.tables.spelling import Spelling
from labelcheck.text import Names, folded, listed, plain, quoted
from labelspec.fields import InputError

_DAMAGE = CalamineError, KeyError, ParseError, RuntimeError, zipfile.BadZipFile


def read_workbook(file: IO[bytes], request: Request) -> Sheet:
    try:
        if file.read(2) == b"PK":  # Not `is_zipfile`: an old .xls file may embed a zipped theme.
            check_extents(zipfile.ZipFile(file), request.sheet)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            page = _choose_sheet(book, request)
    except _DAMAGE as error:
        cause = f"is it damaged, or locked by a password? ({plain(error)})"
        raise InputError(f"the workbook cannot be read: {cause}") from None
    check_size(page.height, page.width)
    names, above = find_header(_top(page), request)
    rows = page.to_python(empty_as_none=True)[above:]
    above += page.start[0]
    origin = f" from sheet {quoted(page.name)}"
    origin += f", header in row {above}" if above > 1 and request.header is not False else ""
    # A number's own point is a decimal one, but that of a number typed as text need not be.
    words = {cell for row in rows for cell in row if isinstance(cell, str)}
    spelling = Spelling(points_may_group=any(re.search(r"\d\.\d{3}\b", word) for word in words))
    return Sheet(names, [*zip(*rows, strict=True)], len(rows), above + 1, origin, spelling)


def _choose_sheet(book: CalamineWorkbook, request: Request) -> Any:
    """The one asked for, or the only visible one that names the target, or the only one of all."""
    names = [page.name for page in book.sheets_metadata if page.visible == SheetVisibleEnum.Visible]
    if request.sheet is not None:
        names = [book.sheet_names[Names(book.sheet_names, "sheet").find(request.sheet, "sheet")]]
    loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    if not (pages := [page for page in loaded if page.height]):
        raise InputError("the table is empty")
    target = folded(request.target)
    naming = [page for page in pages if target in map(folded, chain(*_top(page)))]
    if len(pages := naming or pages) > 1:
        sheets = listed([quoted(page.name) for page in pages])
        which = f"{'each' if naming else 'none'} of the sheets {sheets}"
        raise InputError(f"{which} names {quoted(request.target)}: choose one with --sheet")
    return pages[0]


def _top(page: Any) -> list[list[str | None]]:
    return [[*map(as_word, row)] for row in page.to_python(nrows=TOP_ROWS, empty_as_none=True)]
