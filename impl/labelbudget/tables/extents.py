"""How far a zipped workbook's sheets reach, found before they are loaded.

Calamine allocates every cell up to the last filled one, so one stray cell can cost gigabytes.
"""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_uppercase
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from labelbudget.tables.sheet import check_bytes, check_size
from labelcheck.text import folded
from labelspec.fields import InputError

MOST_SPANNED, BYTES_A_CELL = 10**7, 8
"""A sheet may span this many cells however few it fills, or one for so many of its bytes."""

Positions = Iterator[tuple[int, int, int]]
"""Of filled cells: the sheet's number within its part, the row and the column, from 1."""


def check_extents(book: ZipFile, sheet: str | None) -> None:
    parts = [name for name in book.namelist() if re.search(r"(?i)^xl/worksheets/[^/]+$", name)]
    if not (parts := parts or [*{"content.xml"}.intersection(book.namelist())]):
        raise InputError("the file is a ZIP archive, and no workbook: unpack it")
    check_bytes(sum(part.file_size for part in book.infolist()), packed=True)
    for part in _parts_of(book, sheet) or parts:
        data = book.read(part)
        scan = _ods if part == "content.xml" else _xlsb if part.endswith(".bin") else _xlsx
        current, rows, columns = 0, 0, 0
        for number, row, column in scan(data):
            if number != current or row > rows or column > columns:
                rows, columns = (rows, columns) if number == current else (0, 0)
                current, rows, columns = number, max(row, rows), max(column, columns)
                if rows * columns > max(MOST_SPANNED, len(data) // BYTES_A_CELL):
                    raise InputError(
                        f"a sheet has a stray cell at {_letters(column)}{row}, far from its table: "
                        "delete it, or save the table as CSV"
                    )
                check_size(rows, columns)


def _parts_of(book: ZipFile, sheet: str | None) -> list[str]:
    """The part of an .xlsx file that holds the named sheet."""
    if sheet is None or "xl/workbook.xml" not in book.namelist():
        return []
    sheets = fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = {
        id for it in sheets if folded(it.get("name")) == folded(sheet) for id in it.attrib.values()
    }
    links = fromstring(book.read("xl/_rels/workbook.xml.rels"))
    targets = (link.attrib["Target"] for link in links if link.get("Id") in ids)
    return [f"xl/{target.removeprefix('/xl/')}" for target in targets]


def _xlsx(data: bytes) -> Positions:
    for cell in re.finditer(rb' r="([A-Z]+)(\d+)"[^>/]*>(?!</)', data):
        yield 0, int(cell[2]), _number(cell[1])


def _ods(data: bytes) -> Positions:
    sheet = row = column = 0
    for tag in re.finditer(rb"<table:(table|table-row|(?:covered-)?table-cell)( [^>]*)?/?>", data):
        repeated = re.search(rb'-repeated="(\d+)', attributes := tag[2] or b"")
        count = int(repeated[1]) if repeated else 1
        if tag[1] == b"table":
            sheet, row = sheet + 1, 0
        elif tag[1] == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in attributes:
                yield sheet, row, column


def _xlsb(data: bytes) -> Positions:
    """Each record is a type, a size and a body. Type 0 starts a row, and 2 to 11 are values."""
    start, row = 0, 0
    while head := re.compile(rb"(?s)([\x80-\xff]?.)([\x80-\xff]{0,3}.)").match(data, start):
        kind, start = head[1][0], head.end()
        index = int.from_bytes(data[start : start + 4], "little") + 1
        start += sum((byte & 127) << 7 * place for place, byte in enumerate(head[2]))
        row = index if kind == 0 else row
        if 2 <= kind <= 11:
            yield 0, row, index


@cache
def _number(letters: bytes) -> int:
    return 26 * _number(letters[:-1]) + letters[-1] - ord("A") + 1 if letters else 0


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + ascii_uppercase[(number - 1) % 26] if number else ""
