"""A regime against its control, with an interval that knows that repeats share rows."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelspec.fields import Floats, Ints
from labelspec.study import Difference

FEWEST_REPEATS = 5

_ROLES = 2
"""A row sways a score by being scored and, about as much again, by being learned from."""


class Pairing:
    """Adds up one difference, which in each repeat is a sum of parts that belong to rows.

    More repeats average away the luck of the draw, but not the luck of which rows the table has.
    That second variance is estimated from how unevenly the rows contribute. A regime that keeps
    buying the same rows adds a third, as their labels' luck is shared by its repeats.
    """

    def __init__(self, rows: int) -> None:
        self._by_row = np.zeros(rows, np.float32)
        self._by_repeat: list[float] = []

    def add(self, *contributions: tuple[Ints, Floats]) -> None:
        """One repeat's parts: some distinct rows, and what each added to the difference."""
        for rows, parts in contributions:
            self._by_row[rows] += parts
        self._by_repeat.append(round(sum(float(parts.sum()) for _, parts in contributions), 12))

    def difference(self, overlap: float = 0) -> Difference:
        differences, repeats = np.array(self._by_repeat), len(self._by_repeat)
        margin = math.inf
        if repeats >= FEWEST_REPEATS:
            of_rows = len(self._by_row) * float(self._by_row.var(dtype=float)) / repeats**2
            of_draws = differences.var(ddof=1) * (1 / repeats + overlap / (1 - overlap))
            variance = of_draws + _ROLES * of_rows
            margin = _student_975(repeats - 1) * math.sqrt(variance)
        return Difference(float(differences.mean()), margin, float(np.mean(differences > 0)))


def overlap(purchases: NDArray[Any], repeats: int) -> float:
    """The share of its rows that two repeats both buy, beyond what uniform draws would share."""
    counts = purchases[purchases > 0].astype(float)
    shared = (counts @ (counts - 1)) / (counts.sum() * max(repeats - 1, 1))
    return float(np.clip(shared - counts.sum() / repeats / len(purchases), 0, 0.9))


def _student_975(freedom: int) -> float:
    """Student's 97.5% point, by its series in 1 / freedom: within 0.01 from 4 degrees up."""
    return 1.95996 + 2.37227 / freedom + 2.82250 / freedom**2 + 2.55585 / freedom**3
