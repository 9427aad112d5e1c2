"""What a study found, as numbers."""

from typing import Any

import numpy as np
from attrs import field, frozen
from attrs.converters import optional
from numpy.typing import ArrayLike

from labelbudget.tables import Table
from labelspec.metrics import ConfusionMatrix
from labelspec.study import Arm, Difference, Plan


@frozen
class Spread:
    """A score's mean over the repeats, and its lowest and highest."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: ArrayLike) -> "Spread":
        every = np.asarray(values, dtype=float)
        low, high = float(every.min()), float(every.max())
        return cls(min(max(float(every.mean()), low), high), low, high)


@frozen
class Performance:
    """How one arm did over the repeats."""

    labels: int
    """How many it bought. Where groups make that differ between repeats, the mean."""

    known: int
    """How many positives it was given to start from."""

    accuracy: Spread

    balanced_accuracy: Spread | None
    """Over the repeats that held out a positive row and another. None if none did."""

    matrix: ConfusionMatrix
    """The held-out rows of all repeats, added up."""

    finds: tuple[Spread, ...]
    """For a campaign or its control, the finds made after each visit."""

    @property
    def found(self) -> Spread | None:
        return self.finds[-1] if self.finds else None


@frozen(repr=False)
class Findings:
    table: Table = field(eq=False)
    plan: Plan
    scores: dict[Arm, Performance]

    differences: dict[tuple[str, str], Difference]
    """By regime and score, as in `differences["reinforcement", "found"]`."""

    holding_out: tuple[str, ...] = field(default=(), eq=False)
    """How rows were held out, and why, unless at random."""

    settings: dict[str, Any] = field(factory=dict, eq=False)
    """The arguments of `compare` that reproduce it."""

    wanted_accuracy: float | None = field(default=None, converter=optional(float))
    cost: float | None = field(default=None, converter=optional(float))
    worth: float | None = field(default=None, converter=optional(float))

    def __getitem__(self, regime: str) -> Performance:
        return self.scores[Arm(regime)]

    @property
    def rows(self) -> int:
        return len(self.table)

    @property
    def train_rows(self) -> int:
        return self["baseline"].labels

    @property
    def classes(self) -> tuple[str, ...]:
        return self.table.classes

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table.notes

    @property
    def names(self) -> list[str]:
        return [regime.name for regime in self.plan.regimes]

    def curve(self, name: str, control: bool = False) -> list[Performance]:
        """How a regime did, or its control, at each budget tried, the lowest first."""
        tried = {one.labels: one for arm, one in self.scores.items() if arm[:2] == (name, control)}
        return [tried[labels] for labels in sorted(tried)]

    def gain(self, performance: Performance) -> float:
        """Mean accuracy above the baseline's."""
        return round(performance.accuracy.mean - self["baseline"].accuracy.mean, 12)

    def labels_per_point(self, performance: Performance) -> float | None:
        """Labels spent for each percentage point of gain. None if nothing was gained."""
        gain = self.gain(performance)
        return performance.labels / (100 * gain) if gain > 0 else None

    def fewest_labels(self, accuracy: float, name: str, control: bool = False) -> int | None:
        """The lowest budget tried whose mean accuracy reaches this. None if none does."""
        curve = self.curve(name, control)
        return next((one.labels for one in curve if one.accuracy.mean >= accuracy), None)

    def net_return(self, performance: Performance) -> Spread | None:
        """The worth of the finds less the cost of the visits."""
        if performance.found is None or self.cost is None or self.worth is None:
            return None
        found, spent = performance.found, self.cost * performance.labels
        return Spread(*(self.worth * n - spent for n in (found.mean, found.low, found.high)))
