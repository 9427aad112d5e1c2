"""Tables of any library, copied into one small form that can be compared."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

Column = NDArray[np.float32]

GAP = np.float32(-1.25e30)
"""Stands for a missing value, since it equals itself."""

MOST_COLUMNS = 100
"""Columns past this many, and those of a sparse matrix, are kept only as `BLENDS` random sums."""

BLENDS = 4

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_INTERNED: dict[int, Column] = {}


@frozen(eq=False)
class Snapshot:
    columns: tuple[Column, ...]
    """Every cell as a number. Equal texts get equal numbers."""

    digests: tuple[int, ...]
    names: tuple[str, ...] | None

    index: NDArray[Any] | None
    """The labels that pandas gives the rows."""

    width: int
    """How many columns the table itself has."""

    indicators: int
    """How many of those hold nothing but 0 and 1."""

    def __len__(self) -> int:
        return len(self.columns[0])

    def matrix(self, rows: Any = slice(None)) -> Column:
        return np.stack([column[rows] for column in self.columns], axis=1)

    def row_hashes(self, columns: Iterable[int] | None = None) -> NDArray[np.uint64]:
        hashes = np.zeros(len(self), np.uint64)
        for position in range(len(self.columns)) if columns is None else columns:
            hashes = (hashes ^ (hashes >> 29)) * _MIXER + self.columns[position].view(np.uint32)
        return hashes

    def only(self, columns: Iterable[int]) -> "Snapshot":
        return evolve(self, columns=tuple(self.columns[position] for position in columns))

    def take(self, rows: Any) -> "Snapshot":
        return _snapshot(
            [c[rows] for c in self.columns], self.names, None, self.width, self.indicators
        )


def library_of(value: object) -> str:
    return str(getattr(type(value), "__module__", "")).partition(".")[0]


def is_table(value: Any) -> bool:
    """Whether it is an array, a frame or a series with something in it."""
    if library_of(value) not in ("numpy", "pandas", "polars", "scipy"):
        return False
    shape = value.shape if hasattr(type(value), "shape") else ()
    return bool(shape) and all(shape)


def columns_of(table: Any) -> list[Any]:
    """Each column in its own library's form."""
    if library_of(table) == "numpy":
        if table.dtype.names:
            return [table[name] for name in table.dtype.names]
        return list(np.asarray(table).reshape(len(table), -1).T)
    if len(table.shape) == 1:
        return [table]
    return table.get_columns() if library_of(table) == "polars" else [c for _, c in table.items()]


def rows_of(table: Any, positions: NDArray[Any]) -> Any:
    """In its own library's form."""
    from sklearn.utils import _safe_indexing

    return _safe_indexing(table.tocsr() if hasattr(table, "tocsr") else table, positions)


def snapshot(value: Any) -> Snapshot | None:
    """None if it is neither a table nor a list of rows."""
    with suppress(Exception):  # No table is so odd that the user's file should fail on our account.
        if isinstance(value, list | tuple):
            value = np.array(value, object if value and isinstance(value[0], str) else None)
        return _of_table(value) if is_table(value) else None
    return None


def _of_table(value: Any) -> Snapshot:
    if library_of(value) == "scipy":
        cells = value.tocoo()
        width, others = value.shape[-1], np.unique(cells.col[(cells.data != 0) & (cells.data != 1)])
        return _snapshot(list(_blends(value)), None, None, width, width - len(others))
    with np.errstate(all="ignore"):
        if library_of(value) == "numpy" and value.dtype.kind in "biuf":
            matrix = numbers(value).reshape(len(value), -1).T
            kept, rest = [column.copy() for column in matrix[:MOST_COLUMNS]], matrix[MOST_COLUMNS:]
        else:
            columns = [numbers(column) for column in columns_of(value)]
            kept, rest = columns[:MOST_COLUMNS], np.array(columns[MOST_COLUMNS:])
        width, indicators = len(kept) + len(rest), sum(map(is_indicator, kept))
        if len(rest):
            indicators += int(((rest == 0) | (rest == 1)).all(axis=1).sum())
            kept += _blends(np.where(rest == GAP, 0, rest).T)
    names = tuple(map(str, value.columns)) if hasattr(type(value), "columns") else None
    index = value.index if library_of(value) == "pandas" and hasattr(value, "iloc") else None
    if index is not None:
        index = index.to_numpy() if index.dtype.kind == "i" else _hashes(index.tolist())
    return _snapshot(kept, None if len(rest) else names, index, width, indicators)


def numbers(column: Any) -> Column:
    if library_of(column) == "pandas" and column.dtype.kind not in "biuf":
        with suppress(TypeError):  # Its cells may be lists.
            codes, levels = column.factorize()
            return np.asarray(np.append(numbers(np.asarray(levels)), GAP)[codes])
    cells = np.asarray(column)
    if cells.ndim > len(column.shape):  # Polars spreads a struct or an array over columns.
        return numbers(_hashes(cells.tolist()) % 2**24)
    try:
        values = cells.real.astype(np.float32)
    except (ValueError, TypeError):
        values = (_hashes(cells.tolist()) % 2**24).astype(np.float32)
    values += 0  # So that -0 is 0.
    values[~np.isfinite(values)] = GAP
    return values


def _hashes(cells: list[Any]) -> NDArray[np.int64]:
    return np.array([zlib.crc32(ascii(cell).encode()) for cell in cells], dtype=np.int64)


def _blends(matrix: Any) -> Iterator[Column]:
    weights = np.random.default_rng(0).uniform(0.5, 1.5, (matrix.shape[1], BLENDS))
    return map(numbers, np.asarray(matrix @ weights).T)


def digest(column: Column) -> int:
    return hash(column.tobytes())


def is_indicator(column: Column) -> bool:
    return column[0] in (0, 1) and bool(((column == 0) | (column == 1)).all())


def _snapshot(columns: list[Column], *rest: Any) -> Snapshot:
    """A column that many tables share is kept once."""
    digests = tuple(map(digest, columns))
    return Snapshot(tuple(map(_INTERNED.setdefault, digests, columns)), digests, *rest)
