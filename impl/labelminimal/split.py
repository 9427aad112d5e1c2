"""The division of rows into train and held-out."""

import numpy as np

from labelspec.fields import Ints
from labelspec.streams import SPLITTING, stream


def split_rows(rows: int, share: float, seed: int) -> tuple[Ints, Ints]:
    """One draw for each row: below 1 - share it is in train, and otherwise it is held out.

    So the held-out share is right on average, and not exactly.
    """
    is_train = stream(seed, SPLITTING, "lesson").random(rows) < 1 - share
    return np.flatnonzero(is_train), np.flatnonzero(~is_train)
