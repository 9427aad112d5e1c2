"""Feature matrices in the layout that the loops want: `columns[column, row]`, contiguous."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import Floats, Ints, require


def as_columns(features: ArrayLike, width: int | None = None) -> Floats:
    """Check a caller's rows and lay them out by column, with no copy if they already are."""
    matrix = np.asarray(features, dtype=np.float64)
    require(matrix.ndim == 2 and matrix.shape[1], "features", "rows by columns", matrix.shape)
    require(width in (None, matrix.shape[1]), "features", f"{width} columns wide", matrix.shape)
    require(np.isfinite(matrix).all(), "features", "finite numbers", matrix)
    if matrix.flags.f_contiguous:
        return matrix.T
    columns = np.empty(matrix.shape[::-1])
    for start in range(0, len(matrix), 2048):  # In blocks that fit the cache: several times faster.
        columns[:, start : start + 2048] = matrix[start : start + 2048].T
    return columns


def take(features: Floats, rows: Ints) -> Floats:
    """`features[rows]`, kept column-major."""
    return features.T.take(rows, axis=1).T


def sort_order(columns: Floats) -> NDArray[np.uint32]:
    """Each column's rows by ascending value."""
    if columns.shape[1] < 1000:
        return columns.argsort().astype(np.uint32)
    order = np.empty(columns.shape, np.uint32)
    with np.errstate(invalid="ignore"):
        for index, column in enumerate(columns):
            # Flags and counts fit in a byte, and NumPy's stable sort of bytes is a radix sort.
            as_bytes = column.astype(np.uint8)
            fits = (as_bytes == column).all()
            order[index] = as_bytes.argsort(kind="stable") if fits else column.argsort()
    return order


def standardise(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's mean and population deviation (1 if constant), and the columns so scaled."""
    low, high = columns.min(axis=1), columns.max(axis=1)
    mean = np.where(low == high, low, columns.mean(axis=1))
    # Squares are taken in units of a power of two near the range: exact, and safe from overflow.
    unit = np.ldexp(1.0, np.frexp(high - low)[1].clip(-1000, 1000))
    scaled = columns - mean[:, None]
    scaled *= 1 / unit[:, None]
    spread = np.sqrt(np.einsum("ij,ij->i", scaled, scaled) / columns.shape[1])
    spread[low == high] = 1
    scaled /= spread[:, None]
    return mean, spread * unit, scaled
