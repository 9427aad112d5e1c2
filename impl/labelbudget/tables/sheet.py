"""What every source becomes before any cell is interpreted, and how large it may be."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from attrs import field, frozen
from numpy.typing import NDArray

from labelbudget.tables.cells import Cells
from labelbudget.tables.spelling import Spelling
from labelspec.fields import InputError
from labelspec.text import folded, quoted, suggestion

MOST_ROWS = 20_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 500_000_000
TOP_ROWS = 100
"""The header is looked for among this many rows."""


@frozen
class Sheet:
    """Named columns of cells, fetched one at a time so that the whole is never held twice."""

    names: Sequence[str]
    height: int
    fetch: Callable[[int], pl.Series]
    first_row: int = 0
    """The number by which the user knows the first row of cells."""

    origin: str = ""
    spelling: Spelling = field(factory=Spelling)
    release: Callable[[int], object] = lambda place: None
    """Frees a column that will not be fetched again."""

    def __attrs_post_init__(self) -> None:
        check_size(self.height, len(self.names))
        if not self.height:
            raise InputError("the table has no rows")
        first: dict[str, int] = {}
        for place, name in enumerate(map(self.name, range(len(self.names)))):
            if (twin := first.setdefault(name, place)) != place:
                raise InputError(
                    f"columns {twin + 1} and {place + 1} are both named {quoted(name)}: rename one"
                )

    def find(self, name: object, role: str) -> int:
        """The column of this name, whatever its case, unless only case tells two apart."""
        names = [*map(self.name, range(len(self.names)))]
        alike = [known for known in names if folded(known) == folded(name)]
        if len(alike) == 1 or str(name) in alike:
            return names.index(alike[0] if len(alike) == 1 else str(name))
        if alike:
            raise InputError(f"{role}: {quoted(name)} could be {' or '.join(map(quoted, alike))}")
        raise InputError(f"{role}: no column is named {quoted(name)}; {suggestion(name, names)}")

    def name(self, place: int) -> str:
        return " ".join(self.names[place].split()) or f"Unnamed: {place}"

    def cells(self, place: int, used: NDArray[np.bool_]) -> Cells:
        series = self.fetch(place)
        series = series if used.all() else series.filter(used)
        return Cells(self.name(place), series, lambda at: self.first_row + np.flatnonzero(used)[at])


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"the table is too large, with {rows:,} or more rows of {columns:,} columns: the "
            f"limits are {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells"
        )


def find_header(rows: Sequence[Sequence[str | None]], target: object) -> int:
    """The first wide row that names the target, or else the first wide row. Titles are narrow."""
    filled = [[cell for cell in row if cell and cell.strip()] for row in rows]
    widest = max(map(len, filled), default=0)
    if not widest:
        raise InputError("the table is empty")
    wide = [place for place, cells in enumerate(filled) if 2 * len(cells) > widest]
    return next((place for place in wide if folded(target) in map(folded, filled[place])), wide[0])
