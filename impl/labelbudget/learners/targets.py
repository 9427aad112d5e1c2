"""Checking a learner's target: classes as integers from 0, or numbers as floats."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import require

MOST_CLASSES = 10_000
"""Each node of a tree holds a share for every class up to the highest."""


def is_numeric(target: NDArray[Any]) -> bool:
    return target.dtype.kind == "f"


def as_target(values: ArrayLike, rows: int) -> NDArray[Any]:
    target = np.asarray(values)
    require(rows and target.shape == (rows,), "target", "one value for each row", target.shape)
    if is_numeric(target):
        require(np.isfinite(target).all(), "target", "finite numbers", target)
        return np.ascontiguousarray(target, np.float64)
    is_class = target.dtype.kind in "biu" and 0 <= target.min() <= target.max() < MOST_CLASSES
    require(is_class, "target", f"floats, or classes 0, 1, ... below {MOST_CLASSES:,}", target)
    return target.astype(np.int64, copy=False)
