"""The raw columns that every source is read into, and the limits on their size."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from attrs import field, frozen
from numpy.typing import NDArray

from labelbudget.tables.cells import Cells
from labelbudget.tables.series import as_list, as_series
from labelbudget.tables.spelling import Spelling
from labelcheck.text import Names, folded
from labelspec.fields import InputError

MOST_ROWS = 20_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 500_000_000
MOST_BYTES = 8 * 10**9
MOST_UNPACKED = 10**9
"""Lower, since the size of what is compressed shows only once it is unpacked."""


@frozen
class Sheet:
    """Named columns of cells, converted one at a time so that the whole is never held twice."""

    names: Sequence[str]
    columns: list[Any]
    """As the source holds them."""

    height: int
    first_row: int = 0
    """The row number of the first data row, as the user counts rows."""

    origin: str = ""
    """The note on how a text file or a workbook was read. Empty for other sources."""

    spelling: Spelling = field(factory=Spelling)
    _fetched: dict[int, pl.Series] = field(init=False, factory=dict)

    def __attrs_post_init__(self) -> None:
        check_size(self.height, len(self.names))
        if not self.height:
            raise InputError("the table has no rows")

    @cached_property
    def _index(self) -> Names:
        return Names([*map(self.name, range(len(self.names)))])

    def has(self, name: str) -> bool:
        return folded(name) in self._index.alike

    def find(self, name: object, role: str) -> int:
        return self._index.find(name, role)

    def name(self, place: int) -> str:
        return " ".join(self.names[place].split()) or f"Unnamed: {place}"

    def fetch(self, place: int) -> pl.Series:
        if place not in self._fetched:
            self._fetched[place] = as_series(self.columns[place])
        return self._fetched[place]

    def release(self, place: int) -> None:
        """Free a column that will not be fetched again."""
        self.columns[place] = None
        self._fetched.pop(place, None)

    def cells(self, place: int, rows: NDArray[np.bool_] | None = None) -> Cells:
        series, used = self.fetch(place), np.ones(self.height, bool) if rows is None else rows
        series = series if used.all() else series.filter(used)
        return Cells(self.name(place), series, lambda at: self.first_row + np.flatnonzero(used)[at])

    def own(self, place: int) -> pl.Series:
        """A frame's cells in their original type, so that the user can join on them."""
        given, series = self.columns[place], self.fetch(place)
        if isinstance(given, pl.Series) or series.dtype.is_integer():
            return series
        return pl.Series(as_list(given), dtype=pl.Object)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"the table is too large, with at least {max(rows, 1):,} x {columns:,} cells: the "
            f"limits are {MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells"
        )


def check_bytes(size: int, packed: bool) -> None:
    if size > (MOST_UNPACKED if packed else MOST_BYTES):
        raise InputError(
            f"the file is too large: the limit is {MOST_BYTES:,} bytes as plain text, and "
            f"{MOST_UNPACKED:,} from a compressed file, a workbook or a pipe"
        )
