"""CSV and xlsx in which users' text stays text. The CSV is safe to print in a terminal too."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from labelcheck.text import plain

NARROWEST, WIDEST = 10, 50
"""A workbook's column widths, in characters."""

_FORMULA = re.compile(r"(?![+-]?[0-9.]+(e[+-]?[0-9]+)?$)\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def as_csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    table = [[*map(_inert, row)] for row in (header, *rows)]
    # Where spreadsheets part cells at semicolons, an unquoted one would start a new cell.
    semicolons = any(";" in cell for row in table for cell in row)
    quoting: Any = csv.QUOTE_ALL if semicolons else csv.QUOTE_MINIMAL
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", quoting=quoting).writerows(table)
    return text.getvalue()


def as_typed_by_user(cell: str) -> str:
    """A cell of `as_csv` without the apostrophe that guarded it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def as_xlsx(header: Sequence[str], rows: Sequence[Sequence[str | float | None]]) -> bytes:
    """A workbook of one sheet. Its first two columns are formatted as text, and stay in view."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Visits"), book.add_format({"bold": True})
        text = book.add_format({"num_format": "@"})
        for column, cells in enumerate(zip(header, *rows, strict=True)):
            longest = max(len(str(cell or "")) for cell in cells)
            width = min(max(longest + 3, NARROWEST), WIDEST)
            sheet.set_column(column, column, width, text if column < 2 else None)
            for row, cell in enumerate(cells):
                if isinstance(cell, str):
                    # XlsxWriter 3.2 takes "<r>...</r>" for markup, unless it comes in pieces.
                    if cell.startswith("<r>") and cell.endswith("</r>"):
                        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
                    else:
                        sheet.write_string(row, column, cell, None if row else bold)
                elif cell is not None:
                    sheet.write_number(row, column, cell)
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, len(rows), len(header) - 1)
    return file.getvalue()


def _inert(cell: str) -> str:
    cell = plain(cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell
