"""Entities that the table's shape gives away, whatever their name: each has one row an occasion."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelbudget.holdout.names import OCCASION, TRAIT, is_called
from labelbudget.tables.table import Key
from labelspec.fields import Floats, Ints

MOST_OCCASIONS = 3
"""How many columns are tried as the occasion, at most: those with the most values."""

FEWEST_CLASHES, MOST_CLASHING = 10, 0.05
"""Chance would give at least so many pairs of rows one entity and one occasion, and at most this
share of that number have them."""

LONGEST = 5
"""With more occasions than this for each entity, it is a few series, which time should part."""


def occasions(keys: list[Key], rows: Ints) -> list[Floats]:
    """These rows' cells, in each column that may say when they were recorded."""
    found = [key.values[rows] for key in keys if _is_occasion(key) and not is_called(key, TRAIT)]
    return sorted(filter(_pairs, found), key=_pairs)[:MOST_OCCASIONS]


def is_panel(key: Key, cells: Floats, occasion: Floats) -> bool:
    if _is_occasion(key) or (cells % 1 > 0).any():
        return False
    known = ~np.isnan(cells + occasion)
    cells, occasion = cells[known], occasion[known]
    entities, moments, rows = len(np.unique(cells)), len(np.unique(occasion)), len(cells)
    if rows < 2 or moments > LONGEST * entities:
        return False
    by_chance = _pairs(cells) * _pairs(occasion) / (rows * (rows - 1) / 2)
    clashes = _pairs(cells + 1j * occasion)
    return by_chance >= FEWEST_CLASHES and clashes <= MOST_CLASHING * by_chance


def _is_occasion(key: Key) -> bool:
    return key.column.kind == "date" or is_called(key, OCCASION)


def _pairs(cells: NDArray[Any]) -> int:
    """How many pairs of rows have one value."""
    counts = np.unique(cells, return_counts=True, equal_nan=False)[1]
    return int(counts @ (counts - 1)) // 2
