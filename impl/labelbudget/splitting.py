"""A seeded partition of rows into train and held-out."""

import numpy as np

from labelbudget.streams import SPLITTING, stream
from labelspec.fields import Ints, require


def split_rows(rows: int, share: float, seed: int) -> tuple[Ints, Ints]:
    """Hold out this share of the rows, to the nearest row, but leave neither side empty."""
    require(0 < share < 1, "the held-out share", "between 0 and 1", share)
    require(rows > 1, "the number of rows to split", "at least 2", rows)
    held = min(max(round(rows * share), 1), rows - 1)
    is_held = stream(seed, SPLITTING).permutation(rows) < held
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)
