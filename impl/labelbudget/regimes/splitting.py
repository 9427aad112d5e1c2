"""A seeded partition of rows into train and held-out."""

import numpy as np

from labelbudget.learners.streams import SPLITTING, stream
from labelspec.fields import Ints, require


def held_out_rows(rows: int, share: float) -> int:
    require(0 < share < 1, "the held-out share", "between 0 and 1", share)
    require(rows > 1, "the number of rows to split", "at least 2", rows)
    return min(max(round(rows * share), 1), rows - 1)


def split_rows(
    rows: int, share: float, seed: int, stratify: Ints | None = None
) -> tuple[Ints, Ints]:
    """Hold out this share of the rows, to the nearest row, but leave neither side empty.

    Given each row's class as `stratify`, each class gives its own share, to within a row.
    """
    held = held_out_rows(rows, share)
    mixed = stream(seed, SPLITTING).permutation(rows)
    is_held = mixed < held
    if stratify is not None:
        require(len(stratify) == rows, "stratify", f"{rows} long", len(stratify))
        # With the rows lined up by class, those held out are evenly spaced along the line.
        quota = (np.arange(rows + 1) * held + rows // 2) // rows
        is_held[mixed[np.argsort(stratify[mixed], kind="stable")]] = np.diff(quota) > 0
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)
