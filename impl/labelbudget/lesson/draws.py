"""One draw of the lesson, and its scoring: the published one, or one with something afresh."""

from functools import cached_property
from typing import Literal

import numpy as np
from attrs import evolve

from labelbudget.regimes.steps import run
from labelspec import lesson
from labelspec.data import Split
from labelspec.fields import Ints
from labelspec.lesson_data import lesson_split
from labelspec.lesson_figures import Scored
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

    def score(self, regime: Regime) -> Scored:
        return self._score(self.outcome(regime), self.split.train)

    def row(self, regime: Supervised) -> Scored:
        """A row of the supervised table: means of five purchases, with train the bought rows."""
        outcomes = [self.outcome(regime, repeat) for repeat in range(lesson.DRAWS)]
        each = [self._score(bought, self.split.train[bought.ledger.rows]) for bought in outcomes]
        train, held_out = np.mean([(one.train, one.held_out) for one in each], axis=0).tolist()
        return Scored(each[0].labels, train, held_out)

    def _score(self, outcome: Outcome, train: Ints) -> Scored:
        dataset, held_out = self.split.dataset, self.split.held_out
        right = outcome.model.predict(dataset.features) == dataset.labels
        return Scored(
            len(outcome.ledger), right[train].mean().item(), right[held_out].mean().item()
        )

    def accuracy(self, regime: Regime) -> float:
        return self.score(regime).held_out

    @cached_property
    def random_returns(self) -> tuple[int, ...]:
        """Reinforcement's control: positives among the first rows of its pool, round by round."""
        campaign = lesson.REINFORCEMENT
        in_one_round = self.outcome(evolve(campaign, batch=campaign.budget)).ledger
        by_round = evolve(in_one_round, rounds=self.outcome(campaign).ledger.rounds)
        return by_round.returns(campaign.positive)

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
