"""The one order that a set of rows has, however it came."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelspec.fields import Ints


def canonical_order(columns: Sequence[NDArray[Any]]) -> Ints:
    """Sort by the first column, then by the next, with NaN last. Only ties are sorted again."""
    order = np.arange(len(columns[0]))
    tied, groups = order.copy(), np.zeros(len(order), np.int64)
    for column in columns:
        cells = column[order[tied]]
        cells = np.where(np.isnan(cells), np.inf, cells)
        moved = np.lexsort((cells, groups)) if groups[-1] else np.argsort(cells)
        order[tied], cells = order[tied[moved]], cells[moved]
        starts = np.r_[True, (cells[1:] != cells[:-1]) | (groups[1:] != groups[:-1]), True]
        still = ~(starts[:-1] & starts[1:])
        tied, groups = tied[still], np.cumsum(starts[:-1][still]) - 1
        if not len(tied):
            break
    return order
