"""Which of a file's first rows names its columns."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from labelbudget.tables.cells import BLANKS
from labelbudget.tables.request import Request
from labelspec.fields import InputError
from labelspec.text import folded

TOP_ROWS = 100
"""The header is looked for among this many rows."""

_YEARS = range(1900, 2100)
Rows = Sequence[Sequence[str | None]]


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"\W{0,3}\d[\d., ']*(e[-+]?\d+)?\W{0,3}", cell))


def mostly_numbers(cells: Iterable[str]) -> bool:
    filled = [cell for cell in cells if cell not in BLANKS]
    return 2 * sum(map(is_number, filled)) > len(filled)


def find_header(top: Rows, request: Request) -> tuple[list[str], int]:
    """The columns' names, and how many rows stand above the first row of cells.

    The header is the first wide row that names the target, or else the first wide row: titles are
    narrow. With no header, columns are named as those of a matrix are.
    """
    rows = [[folded(cell or "") for cell in row] for row in top]
    filled = [len(row) - row.count("") for row in rows]
    if not (widest := max(filled, default=0)):
        raise InputError("the table is empty")
    wide = [place for place, count in enumerate(filled) if 2 * count > widest]
    if request.header is False:
        return [f"x{column}" for column in range(len(rows[wide[0]]))], wide[0]
    target = folded(request.target) if isinstance(request.target, str) else None
    place = next((place for place in wide if target in rows[place]), wide[0])
    below = [rows[other] for other in wide if other > place and rows[other] != rows[place]]
    if not request.header and _is_data(rows[place], below, target):
        raise InputError(
            "the table seems to have no header: give --no-header, and the target as a column "
            f"number from 0 (or --header, if row {place + 1} does name the columns)"
        )
    return [name or "" for name in top[place]], place + 1


def _is_data(row: list[str], below: list[list[str]], target: str | None) -> bool:
    """Whether the row is like those below it, unlike names, a run of numbers, or years."""
    numbers = [cell for cell in row if is_number(cell)]
    whole = [int(cell) for cell in numbers if re.fullmatch(r"\d{1,4}", cell)]
    steps = {right - left for left, right in pairwise(whole)}
    years = min(steps, default=0) > 0 and all(year in _YEARS for year in whole)
    if len(whole) == len(numbers) and (steps == {1} or years):
        return False
    alike = {}
    for cell, cells in zip(row, zip(*below, strict=False), strict=False):
        numeric = mostly_numbers(cells)
        if numeric and cell not in BLANKS and not is_number(cell):
            return False
        alike[cell] = cell in {*cells} - BLANKS or (numeric and is_number(cell))
    if target and target in alike and not is_number(target):  # A class may share its column's name.
        return alike[target] and 2 * sum(alike.values()) > len(alike)
    return any(alike.values())
