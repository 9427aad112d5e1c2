"""Telling underfitting from overfitting from a rule that generalises.

A score means little alone: 0.97 is no feat where 97% of the rows are of one class, and a gap of
0.05 on forty rows is chance. So the rule reads skill over the baseline, with a margin for noise.
Where a class is rare, even a good ranking removes little of the baseline's loss, so the rule also
reads the skill that the model would have if the classes were equally common.
"""

import math
from typing import Literal

import numpy as np
from attrs import field

from labelspec.fields import Floats, Ints, must_be, whole
from labelspec.records import record

Conclusion = Literal["underfits", "overfits", "generalises", "too few rows to tell"]

LITTLE = 0.15
"""A skill, or a fall in skill, that is below this is only a little. It is a convention."""

FEWEST_ROWS = 10
"""Fewer rows, or groups, than this cannot show how noisy they are."""

STANDARD_ERRORS = 2
"""A margin of this many covers the truth about 19 times in 20."""

UNSEEN_MISSES = 3
"""No miss in k rows still allows a rate of this many in k: the "rule of three"."""


@record
class Skill:
    """How much of the baseline's loss a model removes, on some rows."""

    value: float = field(validator=must_be("at most 1", lambda value: -math.inf < value <= 1))
    """1 - its loss / the baseline's: 1 is perfect, 0 is the baseline, and below 0 is worse."""

    margin: float = field(validator=must_be("at least 0", lambda margin: 0 <= margin < math.inf))
    """How far sampling alone might move the value: about a 95% interval, either way."""

    rows: int = field(validator=whole(1))
    """How many independent rows it was measured on: a group counts as one."""


def skill(losses: Floats, baseline: Floats, groups: Ints | None = None) -> Skill | None:
    """From each row's loss under a model and under the baseline. None if the baseline has none.

    The rows of a group err together, so they are one observation, with the sum of their losses.
    """
    if not baseline.any():
        return None
    if groups is not None:
        _, group = np.unique(groups, return_inverse=True)
        losses, baseline = np.array([np.bincount(group, side) for side in (losses, baseline)])
    left = float(losses.sum() / baseline.sum())
    losses, baseline = losses / baseline.sum(), baseline / baseline.sum()
    standard_error = float(np.linalg.norm(losses - left * baseline))
    # The rows that count are the baseline's misses. If k share its loss evenly, this is 1/k.
    one_miss = float(baseline @ baseline)
    margin = max(STANDARD_ERRORS * standard_error, UNSEEN_MISSES * one_miss)
    return Skill(1 - left, margin, len(losses))


@record
class Diagnosis:
    """A model's skill on both sides of a partition, and what follows from it."""

    train: Skill | None
    """On the rows that it was fitted on. This is resubstitution, not validation."""

    test: Skill | None
    """On rows that had no part in choosing or fitting it."""

    balanced: "Diagnosis | None" = field(
        default=None,
        validator=must_be("a Diagnosis or None", lambda it: isinstance(it, Diagnosis | None)),
    )
    """For classes, the same by the Brier score with every class given the same weight, and the
    model's shares corrected to match."""

    @property
    def verdict(self) -> Conclusion:
        return _ruling(self.basis.train, self.basis.test)[0]

    @property
    def reason(self) -> str:
        return _ruling(self.basis.train, self.basis.test)[1]

    @property
    def basis(self) -> "Diagnosis":
        """The skills that the verdict rests on: the balanced ones, if the plain ones show none."""
        is_shown = _ruling(self.train, self.test)[0] in ("overfits", "generalises")
        return self if is_shown else self.balanced or self


def _ruling(train: Skill | None, test: Skill | None) -> tuple[Conclusion, str]:
    if train is None or test is None:
        return "too few rows to tell", "a side has one class, or no mistake to improve on"
    if min(train.rows, test.rows) < FEWEST_ROWS:
        return "too few rows to tell", f"each side needs {FEWEST_ROWS} rows or groups"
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
