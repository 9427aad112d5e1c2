"""One draw of the lesson: the published one, or one with new labels or a new population."""

from functools import cached_property
from typing import Literal

import numpy as np
from attrs import evolve

from labelbudget.regimes.steps import run
from labelspec import lesson
from labelspec.data import Split
from labelspec.lesson_data import lesson_split
from labelspec.lesson_scoring import LessonRun
from labelspec.regimes import BASELINE, Regime

Afresh = Literal["labels", "population"]

STRIDE = 100_000
"""Between two draws' seeds. The lesson keys its streams up to 90,001 past its seed."""

MOST_DRAWS = 2**32 // STRIDE - 1
"""With more, the 32-bit keys would wrap round."""


class Draw(LessonRun):
    """The lesson's regimes on one split and seed, as our implementation runs them."""

    def __init__(self, split: Split, seed: int) -> None:
        super().__init__(run, split, seed)

    def accuracy(self, regime: Regime) -> float:
        return self.score(regime).held_out

    @cached_property
    def baseline(self) -> float:
        return self.accuracy(BASELINE)

    def with_noise(self, columns: int) -> "Draw":
        dataset = self.split.dataset
        noise = np.random.default_rng(self.seed).random((len(dataset), columns))
        names = (*dataset.columns, *(f"noise_{column}" for column in range(columns)))
        wider = evolve(dataset, features=np.hstack([dataset.features, noise]), columns=names)
        return Draw(evolve(self.split, dataset=wider), self.seed)


def published() -> Draw:
    return Draw(lesson_split(), lesson.SEED)


def redrawn(number: int, afresh: Afresh, published: Draw) -> Draw:
    """Draw 1, 2, ...: new purchases on the published split, or a new population and split too."""
    seed = lesson.SEED + number * STRIDE
    return Draw(published.split if afresh == "labels" else lesson_split(seed), seed)
