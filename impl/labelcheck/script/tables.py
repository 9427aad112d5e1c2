"""The few things that we do to a table, whichever library it comes from."""

from collections.abc import Hashable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from labelspec.fields import Ints

RowHashes = NDArray[np.uint64]
Matrix = NDArray[np.float32]

PANDAS = pd.DataFrame | pd.Series

_LIBRARIES = {"numpy", "pandas", "polars", "scipy", "torch", "tensorflow", "jaxlib"}
_CELLS_AT_ONCE = 4_000_000


def library_of(value: Any) -> str:
    return str(type(value).__module__).partition(".")[0]


@cache
def _is_table_type(kind: type) -> bool:
    libraries = {str(base.__module__).partition(".")[0] for base in kind.__mro__}
    is_scalar = issubclass(kind, np.generic | np.dtype)
    return hasattr(kind, "shape") and bool(libraries & _LIBRARIES) and not is_scalar


def is_table(value: Any) -> bool:
    """An array, a frame or a column. A list is one only where the tracer says so."""
    return _is_table_type(type(value)) and len(value.shape) > 0  # type: ignore[arg-type]


def length(table: Any) -> int:
    return len(table) if isinstance(table, list | tuple) else int(table.shape[0])


def width(table: Any) -> int:
    return 1 if isinstance(table, list | tuple) else int(np.prod(tuple(table.shape)[1:]))


def names(table: Any) -> tuple[Hashable, ...] | None:
    """The names of a frame's columns, or of a column. None for an array."""
    if library_of(table) not in ("pandas", "polars") or not is_table(table):
        return None
    if len(table.shape) == 2:
        return tuple(table.columns.tolist() if isinstance(table, PANDAS) else table.columns)
    return None if (name := getattr(table, "name", None)) is None else (name,)


def as_array(table: Any) -> NDArray[Any]:
    if hasattr(type(table), "detach"):
        table = table.detach().cpu()
    if sparse.issparse(table):
        table = table.toarray()
    try:
        return np.asarray(table.to_numpy() if library_of(table) == "polars" else table)
    except ValueError:  # A list of unequal lists.
        return np.array([str(row) for row in table], dtype=object)


def as_frame(table: Any) -> pd.DataFrame:
    """A copy, with its columns' names if it has any."""
    if isinstance(table, PANDAS):
        return pd.DataFrame(table).copy()
    if library_of(table) == "polars" and len(table.shape) == 2:
        return pd.DataFrame({column.name: column.to_numpy() for column in table})
    array = as_array(table)
    return pd.DataFrame(array if array.dtype.names else array.reshape(len(array), -1), copy=True)


def as_vector(labels: Any) -> NDArray[Any]:
    """One value for each row: one-hot columns as a class, other columns as the first of them."""
    array = as_array(labels)
    if array.ndim == 1:
        return array.copy()
    array = array.reshape(len(array), -1)
    is_one_hot = array.shape[1] > 1 and array.dtype.kind in "biuf" and (array.sum(1) == 1).all()
    return np.array(array.argmax(1) if is_one_hot else array[:, 0])


def as_matrix(table: Any) -> Matrix:
    """Numbers that differ wherever the cells differ by more than rounding."""
    if sparse.issparse(table):
        return np.asarray(table @ np.random.default_rng(0).random((table.shape[1], 4)), np.float32)
    if library_of(table) == "polars":
        table = as_frame(table)
    if isinstance(table, pd.DataFrame) and not all(map(_is_plain_number, set(table.dtypes))):
        return np.column_stack([as_matrix(column) for _, column in table.items()])
    array = as_array(table)
    array = array.reshape(len(array), -1) if array.size else np.zeros((len(array), 1))
    with np.errstate(all="ignore"):
        try:
            if array.dtype.kind not in "mM":
                return array.astype(np.float32) + np.float32(0)  # Adding 0 turns -0.0 into 0.0.
        except (TypeError, ValueError):
            pass
    cells = array.ravel()
    if cells.dtype.kind not in "mM" and pd.api.types.infer_dtype(cells) != "string":
        cells = np.array([str(cell) for cell in cells.tolist()], dtype=object)
    hashed = pd.util.hash_array(cells if cells.dtype.kind in "mM" else cells.astype(object))
    return np.asarray(hashed % 2**24, np.float32).reshape(array.shape)


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def row_hashes(table: Any) -> RowHashes:
    matrix = as_matrix(table)
    weights = np.random.default_rng(0).integers(0, 2**63, matrix.shape[1], np.uint64) * 2 + 1
    parts = np.array_split(matrix, 1 + matrix.size // _CELLS_AT_ONCE)
    bits = (np.where(np.isnan(part), np.float32(np.inf), part).view(np.uint32) for part in parts)
    return np.concatenate([part.astype(np.uint64) @ weights.astype(np.uint64) for part in bits])


def digest(table: Any) -> int:
    return hash(row_hashes(table).tobytes())


def take(table: Any, positions: Ints) -> Any:
    if isinstance(table, PANDAS):
        return table.iloc[positions].copy()
    if isinstance(table, list | tuple):
        return [table[position] for position in positions]
    return table.tocsr()[positions] if sparse.issparse(table) else table[positions]


def column_of(table: Any, position: int) -> NDArray[Any]:
    if isinstance(table, pd.DataFrame):
        return as_array(table.iloc[:, position])
    if library_of(table) == "polars" and len(table.shape) == 2:
        return as_array(table.to_series(position))
    return as_array(table).reshape(length(table), -1)[:, position]


def with_columns(table: Any, columns: dict[int, NDArray[Any]]) -> Any:
    """A copy, of the same types, with new values in the columns at these positions."""
    if isinstance(table, pd.Series):
        return pd.Series(columns[0], table.index, table.dtype, table.name) if columns else table
    if isinstance(table, pd.DataFrame):
        table = table.copy()
        for position, values in columns.items():
            table.isetitem(position, with_columns(table.iloc[:, position], {0: values}))
        return table
    if library_of(table) == "polars" and len(table.shape) == 2:
        new = (with_columns(table.to_series(at), {0: values}) for at, values in columns.items())
        return table.with_columns(*new)
    if library_of(table) == "polars":
        cells = [None if cell != cell else cell for cell in columns[0].tolist()] if columns else []
        return type(table)(table.name, cells, strict=False).cast(table.dtype) if cells else table
    array = np.array(as_array(table), object if isinstance(table, list) else None, order="C")
    for position, values in columns.items():
        array.reshape(len(array), -1)[:, position] = values
    if hasattr(type(table), "new_tensor"):
        return table.new_tensor(array)
    return array.tolist() if isinstance(table, list) else array


def find(wanted: NDArray[Any], among: NDArray[Any]) -> Ints:
    """The first position of each wanted value among the others, or -1."""
    if not len(among):
        return np.full(len(wanted), -1)
    values, firsts = np.unique(among, return_index=True)
    at = np.searchsorted(values, wanted).clip(max=len(values) - 1)
    return np.where(values[at] == wanted, firsts[at], -1)
