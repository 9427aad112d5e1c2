"""The lesson, run again with something drawn afresh."""

from functools import cached_property
from typing import Literal

import numpy as np
from attrs import evolve

from labelbudget.lesson.subscribers import lesson_split
from labelbudget.regimes.steps import run
from labelspec import lesson
from labelspec.data import Split
from labelspec.outcome import Outcome
from labelspec.regimes import BASELINE, Regime, Supervised

Afresh = Literal["labels", "population"]

STRIDE = 100_000
"""Between two draws' seeds. The lesson keys its streams up to 90,001 past its seed."""

MOST_DRAWS = 2**32 // STRIDE - 1
"""With more, the 32-bit keys would wrap round."""


class Draw:
    """One split and one seed. Each regime is run at most once, when first asked about."""

    def __init__(self, split: Split, seed: int) -> None:
        self.split, self.seed = split, seed
        self._outcomes: dict[tuple[Regime, int], Outcome] = {}

    def outcome(self, regime: Regime, repeat: int = 0) -> Outcome:
        if (regime, repeat) not in self._outcomes:
            self._outcomes[regime, repeat] = run(regime, self.split, self.seed + repeat)
        return self._outcomes[regime, repeat]

    def scores(self, regime: Regime, repeat: int = 0) -> tuple[float, float]:
        """Accuracy on the rows that it bought, and on the held-out rows."""
        outcome, split = self.outcome(regime, repeat), self.split
        right = outcome.model.predict(split.dataset.features) == split.dataset.labels
        return right[split.train[outcome.ledger.rows]].mean(), right[split.held_out].mean()

    def accuracy(self, regime: Regime) -> float:
        return self.scores(regime)[1]

    def row(self, regime: Supervised) -> tuple[float, float]:
        """A row of the supervised table: those scores, as means of five purchases."""
        each = [self.scores(regime, repeat) for repeat in range(lesson.DRAWS)]
        bought, held_out = np.mean(each, axis=0)
        return bought, held_out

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
