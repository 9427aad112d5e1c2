"""CSV that is safe to open in a spreadsheet, and to print in a terminal."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from labelcheck.text import plain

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


def _inert(cell: str) -> str:
    cell = plain(cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell
