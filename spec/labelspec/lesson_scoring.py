"""How the lesson scores an implementation's outcomes. Scoring reads labels that no regime buys."""

from collections.abc import Callable

import numpy as np
from attrs import evolve

from labelspec import lesson
from labelspec.data import Split
from labelspec.fields import UNKNOWN, Ints
from labelspec.outcome import Outcome
from labelspec.records import record
from labelspec.regimes import Regime, Supervised


@record
class Scored:
    """A row of one of the lesson's tables."""

    labels: int
    """How many labels were read."""

    train: float
    """Accuracy on all of train, against true labels. In the supervised table, on those bought."""

    held_out: float
    """Accuracy on the held-out rows."""

    @property
    def gap(self) -> float:
        return self.train - self.held_out


class LessonRun:
    """An implementation's `run` on one split and seed. Each regime is run once, when needed."""

    def __init__(self, run: Callable[[Regime, Split, int], Outcome], split: Split, seed: int):
        self._run, self.split, self.seed = run, split, seed
        self._outcomes: dict[tuple[Regime, int], Outcome] = {}

    def outcome(self, regime: Regime, repeat: int = 0) -> Outcome:
        if (regime, repeat) not in self._outcomes:
            self._outcomes[regime, repeat] = self._run(regime, self.split, self.seed + repeat)
        return self._outcomes[regime, repeat]

    def score(self, regime: Regime) -> Scored:
        return self._score(self.outcome(regime), self.split.train)

    def row(self, regime: Supervised) -> Scored:
        """A row of the supervised table: the mean of several draws, trained on the bought rows."""
        outcomes = [self.outcome(regime, repeat) for repeat in range(lesson.DRAWS)]
        each = [self._score(bought, self.split.train[bought.ledger.rows]) for bought in outcomes]
        train, held_out = np.mean([(one.train, one.held_out) for one in each], axis=0).tolist()
        return Scored(each[0].labels, train, held_out)

    def pseudo_labels_right(self) -> tuple[int, int]:
        """How many pseudo-labels are right, and out of how many."""
        guessed = self.outcome(lesson.SEMI_SUPERVISED).pseudo_labels
        return int(np.sum(guessed == self.split.train_labels)), int(np.sum(guessed != UNKNOWN))

    def random_returns(self) -> tuple[int, ...]:
        """Reinforcement's control: the finds, round by round, if the first round's draw went on."""
        campaign = lesson.REINFORCEMENT
        in_one_round = self.outcome(evolve(campaign, batch=campaign.budget)).ledger
        by_round = evolve(in_one_round, rounds=self.outcome(campaign).ledger.rounds)
        return by_round.returns(campaign.positive)

    def _score(self, outcome: Outcome, train: Ints) -> Scored:
        dataset, held_out = self.split.dataset, self.split.held_out
        right = outcome.model.predict(dataset.features) == dataset.labels
        return Scored(
            len(outcome.ledger), float(right[train].mean()), float(right[held_out].mean())
        )
