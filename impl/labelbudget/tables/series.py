"""A column from any library, as a Polars series of numbers, dates or text."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

_NATIVE = {"f": "float64", "M": "M8[us]", "m": "m8[us]"}


def as_series(cells: Any) -> pl.Series:
    """Durations become seconds, and times with a zone become local times."""
    series = _converted(cells)
    series = series.ext.storage() if hasattr(series, "ext") else series  # Newer Polars only.
    if isinstance(dtype := series.dtype, pl.Datetime) and (dtype.time_zone or "_")[0] in "+-":
        offset = datetime.strptime(str(dtype.time_zone), "%z").utcoffset()  # Unknown to Polars.
        return series.to_physical().cast(pl.Datetime(dtype.time_unit)) + offset
    return series.dt.total_microseconds() / 1e6 if dtype == pl.Duration else series


def _converted(cells: Any) -> pl.Series:
    if isinstance(cells, pl.Series):
        return cells
    dtype = getattr(cells, "dtype", np.dtype(object))
    if isinstance(dtype, np.dtype) and dtype.kind in "biufMm" and not np.ma.isMaskedArray(cells):
        native = _NATIVE.get(dtype.kind, dtype.newbyteorder("="))
        return pl.Series(np.ascontiguousarray(cells, native))
    if not hasattr(cells, "isna"):
        return _from_objects(as_list(cells))
    # What is left is pandas'.
    if dtype.kind == "f":
        return pl.Series(cells.to_numpy(float, na_value=np.nan))
    if dtype.kind in "iu":
        whole = pl.Series(cells.to_numpy(f"{dtype.kind}8", na_value=0))
        return whole.scatter(np.flatnonzero(cells.isna()), None)
    if getattr(dtype, "tz", None):
        return _converted(np.asarray(getattr(cells, "array", cells).tz_localize(None)))
    if dtype.name in ("category", "str", "string"):
        codes, distinct = cells.factorize()
        return _from_objects([*distinct.tolist(), None]).gather(codes)
    return _from_objects(cells.to_numpy(dtype=object, na_value=None))


def as_list(cells: Any) -> Any:
    """The cells as Python values. Iterating over Arrow or NumPy would hide the missing ones."""
    if hasattr(cells, "to_pylist"):
        return cells.to_pylist()
    return cells.tolist() if hasattr(cells, "tolist") else cells


def _from_objects(cells: Any) -> pl.Series:
    kinds = {*map(type, cells)} - {type(None)}
    if float in kinds and kinds <= {int, float}:
        return pl.Series([*cells], dtype=pl.Float64, strict=False)
    return pl.Series([*(cells if kinds <= {str} else map(as_word, cells))], dtype=pl.String)


def as_word(cell: Any) -> str | None:
    """The cell as a text file would have it."""
    if isinstance(cell, timedelta | np.timedelta64):
        cell = float(np.timedelta64(cell, "us") / np.timedelta64(1, "s"))
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return None if cell is None else str(cell)
