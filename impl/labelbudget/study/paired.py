"""The paired difference of two arms, with its interval as `labelspec.study.Interval` says."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelbudget.study.repeat import finds
from labelbudget.tables import Table
from labelspec.fields import Floats, Ints
from labelspec.study import INTERVAL, Comparison, Difference, Plan, Repeat, Score

DIGITS = 12
"""A repeat's difference is rounded to these, so that a tie is 0 however it was added up."""


class Pairing:
    """Accumulates one comparison's differences, and each row's influence on them."""

    def __init__(self, table: Table, plan: Plan, comparison: Comparison) -> None:
        self._table, self._plan, self._comparison = table, plan, comparison
        self._differences: list[float] = []
        self._influence = np.zeros(len(table), np.float32)
        self._purchases = np.zeros(len(table), np.min_scalar_type(plan.repeats))

    def add(self, repeat: Repeat) -> None:
        (arm, against, score), table = self._comparison, self._table
        one, other = repeat.attempts[arm], repeat.attempts[against]
        if score == "found":
            sought = self._plan.campaigns[arm.name]
            difference = self._record(one.bought, finds(table, one, sought).astype(float))
            difference += self._record(other.bought, -finds(table, other, sought).astype(float))
        else:
            truth = table.target[repeat.held_out]
            is_positive = truth == len(table.classes) - 1
            if score == "balanced_accuracy" and (is_positive.all() or not is_positive.any()):
                return
            ahead = (one.predicted == truth).astype(float) - (other.predicted == truth)
            strata = _strata(score, truth)
            difference = self._record(repeat.held_out, ahead * _weights(strata), strata)
        self._differences.append(round(difference, DIGITS))
        self._purchases[one.bought] += 1

    def _record(self, rows: Ints, parts: Floats, strata: Ints | None = None) -> float:
        """Add these rows' contributions, centred by stratum, to their influence. Gives the sum."""
        strata = np.zeros_like(rows) if strata is None else strata
        means = np.bincount(strata, parts)[strata] / np.bincount(strata)[strata]
        self._influence[rows] += parts - means
        return float(parts.sum())

    def difference(self) -> Difference | None:
        """None if no repeat could be scored."""
        if not self._differences:
            return None
        differences = np.array(self._differences)
        margin = self._margin() if len(differences) >= INTERVAL.fewest_repeats else math.inf
        return Difference(float(differences.mean()), margin, float(np.mean(differences > 0)))

    def _margin(self) -> float:
        score, repeats = self._comparison.score, len(self._differences)
        spread = float(np.var(self._differences, ddof=1))
        influences = self._by_unit(self._influence) / repeats
        counts = self._purchases[self._purchases > 0].astype(float)
        bought = max(counts.sum(), 1)
        overlap = min(
            np.sum(counts * (counts - 1)) / (bought * (repeats - 1)), INTERVAL.most_overlap
        )
        variance = (
            spread / repeats
            + INTERVAL.roles * np.square(influences).sum(dtype=float)
            + INTERVAL.model_share * spread * overlap / (1 - overlap)
            + overlap * (INTERVAL.label_sway[score] * repeats / bought) ** 2
            + self._resolution(score) ** 2
        )
        student = student_t(min(repeats, len(influences)) - 1, INTERVAL.confidence)
        return float(student * math.sqrt(variance))

    def _resolution(self, score: Score) -> float:
        """How far one row or group moves the score."""
        if score == "found":
            return 1
        return float(np.square(self._by_unit(_weights(_strata(score, self._table.target)))).sum())

    def _by_unit(self, by_row: NDArray[Any]) -> NDArray[Any]:
        if (groups := self._table.groups) is None:
            return by_row
        return np.bincount(groups, by_row)[np.bincount(groups) > 0]


@cache
def student_t(freedom: int, confidence: float) -> float:
    """The two-sided critical value, by bisection of the distribution's finite series.

    SciPy has it, but importing that would take a tenth of a whole study's time.
    """
    odd, low, high = freedom % 2, 0.0, math.pi / 2
    steps = np.arange(2 + odd, freedom, 2)
    for _ in range(55):
        angle = (low + high) / 2
        sine, cosine = math.sin(angle), math.cos(angle)
        series = 1 + np.cumprod(cosine**2 * (steps - 1) / steps).sum()
        inside = (
            (angle + (freedom > 1) * sine * cosine * series) * 2 / math.pi if odd else sine * series
        )
        low, high = (angle, high) if inside < confidence else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _strata(score: Score, truth: Ints) -> Ints:
    """Either accuracy is the mean, over its strata, of the share that is right."""
    return truth if score == "balanced_accuracy" else np.zeros_like(truth)


def _weights(strata: Ints) -> Floats:
    sizes = np.bincount(strata)
    return np.asarray(1 / (sizes[strata] * np.count_nonzero(sizes)))
