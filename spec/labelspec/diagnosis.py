"""Telling underfitting from overfitting from a rule that generalises.

A score means little alone: 0.97 is no feat where 97% of the rows are of one class, and a gap of
0.05 on forty rows is chance. So the rule reads skill over the baseline, with a margin for noise.
"""

import math
from typing import Literal

import numpy as np
from attrs import field, frozen

from labelspec.fields import Floats, must_be, whole

Verdict = Literal["underfits", "overfits", "generalises", "too few rows to tell"]

LITTLE = 0.15
"""A skill, or a fall in skill, that is below this is only a little. It is a convention."""

FEWEST_ROWS = 10
"""Fewer rows than this cannot show how noisy they are."""


@frozen
class Skill:
    """How much of the baseline's loss a model removes, on some rows."""

    value: float = field(validator=must_be("at most 1", lambda it: -math.inf < it <= 1))
    """1 - its loss / the baseline's: 1 is perfect, 0 is the baseline, and below 0 is worse."""

    margin: float = field(validator=must_be("at least 0", lambda it: 0 <= it < math.inf))
    """How far sampling alone might move the value: about a 95% interval, either way."""

    rows: int = field(validator=whole(1))
    """How many rows it was measured on."""


def skill(losses: Floats, baseline: Floats) -> Skill | None:
    """From each row's loss under a model and under the baseline. None if the baseline has none."""
    if not baseline.any():
        return None
    losses, baseline = losses / baseline.sum(), baseline / baseline.sum()
    left = float(losses.sum() / baseline.sum())
    standard_error = float(np.linalg.norm(losses - left * baseline))
    # No miss in k rows still allows a rate of 3/k. The rows that count are the baseline's misses.
    rule_of_three = 3 * float(baseline @ baseline)
    return Skill(1 - left, max(2 * standard_error, rule_of_three), len(losses))


_a_skill = must_be("a Skill or None", lambda it: isinstance(it, Skill | None))


@frozen
class Diagnosis:
    """A model's skill on both sides of a partition, and what follows from it."""

    train: Skill | None = field(validator=_a_skill)
    """On the rows that it was fitted on. This is resubstitution, not validation."""

    test: Skill | None = field(validator=_a_skill)
    """On rows that had no part in choosing or fitting it."""

    @property
    def verdict(self) -> Verdict:
        return self._ruling()[0]

    @property
    def reason(self) -> str:
        return self._ruling()[1]

    def _ruling(self) -> tuple[Verdict, str]:
        train, test = self.train, self.test
        if train is None or test is None:
            return "too few rows to tell", "a side has one class, or no mistake to improve on"
        if min(train.rows, test.rows) < FEWEST_ROWS:
            return "too few rows to tell", f"each side needs at least {FEWEST_ROWS} rows"
        fall, noise = train.value - test.value, math.hypot(train.margin, test.margin)
        if fall >= LITTLE and fall > noise:
            return "overfits", "skill falls on the test rows, by more than noise explains"
        if fall >= LITTLE:
            return "too few rows to tell", "skill falls on the test rows, but that may be noise"
        if test.value >= LITTLE and test.value > test.margin:
            return "generalises", "it beats the baseline, and does about as well on the test rows"
        if test.value < LITTLE and test.value + test.margin < 2 * LITTLE:
            return "underfits", "it is little or no better than the baseline, on either side"
        return "too few rows to tell", "the margin allows both a useful skill and hardly any"
