"""What a study found, as numbers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import asdict, field, frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.report.sections import Chart, Section
from labelbudget.report.shown import Shown
from labelbudget.study import views
from labelbudget.study.repeat import Arm
from labelspec.metrics import ConfusionMatrix
from labelspec.study import Difference, Plan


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
class Scores:
    """One arm's scores over the repeats."""

    labels: int
    accuracy: Spread
    balanced_accuracy: Spread | None
    """Over the repeats that held out a positive row and another. None if none did."""
    matrix: ConfusionMatrix
    """The held-out rows of all repeats, added up."""
    finds: tuple[Spread, ...]
    """For a campaign or its control, the positives found after each visit."""

    @classmethod
    def of(
        cls,
        labels: Sequence[int],
        matrices: Sequence[ConfusionMatrix],
        hits: Sequence[NDArray[np.bool_] | None],
    ) -> "Scores":
        finds: tuple[Spread, ...] = ()
        if hits[0] is not None:
            running = np.cumsum(np.array(hits), axis=1, dtype=float)
            summary = running.mean(axis=0), running.min(axis=0), running.max(axis=0)
            finds = tuple(map(Spread, *np.array(summary).tolist()))
        balanced = [matrix.balanced_accuracy for matrix in matrices if matrix.has_both_sides]
        return cls(
            max(labels),
            Spread.of([matrix.accuracy for matrix in matrices]),
            Spread.of(balanced) if balanced else None,
            ConfusionMatrix(sum(matrix.counts for matrix in matrices)),
            finds,
        )

    @property
    def found(self) -> Spread | None:
        return self.finds[-1] if self.finds else None


@frozen(repr=False)
class Study(Shown):
    plan: Plan
    rows: int
    train_rows: int
    classes: tuple[str, ...]
    scores: dict[Arm, Scores]
    differences: dict[tuple[str, str], Difference]
    """By regime and score, as in `differences["reinforcement", "found"]`."""
    rules: str
    """The first repeat's supervised tree."""
    notes: tuple[str, ...] = field(default=(), eq=False)
    settings: dict[str, Any] = field(factory=dict, eq=False)
    """The arguments of `compare` that reproduce it."""
    wanted_accuracy: float | None = None
    cost: float | None = None
    worth: float | None = None

    def __getitem__(self, regime: str) -> Scores:
        return self.scores[Arm(regime)]

    @property
    def names(self) -> list[str]:
        return [regime.name for regime in self.plan.regimes]

    def curve(self, name: str, control: bool = False) -> list[Scores]:
        """A regime's scores, or its control's, at each budget tried, the lowest first."""
        tried = {it.labels: it for arm, it in self.scores.items() if arm[:2] == (name, control)}
        return [tried[labels] for labels in sorted(tried)]

    def gain(self, scores: Scores) -> float:
        """Mean accuracy above the baseline's."""
        return round(scores.accuracy.mean - self["baseline"].accuracy.mean, 12)

    def labels_per_point(self, scores: Scores) -> float | None:
        """Labels spent for each percentage point of gain. None if nothing was gained."""
        return scores.labels / (100 * self.gain(scores)) if self.gain(scores) > 0 else None

    def fewest_labels(self, accuracy: float, name: str, control: bool = False) -> int | None:
        """The lowest budget tried whose mean accuracy reaches this. None if none does."""
        reaching = (it.labels for it in self.curve(name, control) if it.accuracy.mean >= accuracy)
        return next(reaching, None)

    def net_return(self, scores: Scores) -> Spread | None:
        """The worth of the finds less the cost of the visits."""
        if scores.found is None or self.cost is None or self.worth is None:
            return None
        found, spent = scores.found, self.cost * scores.labels
        return Spread(*(self.worth * n - spent for n in (found.mean, found.low, found.high)))

    def to_json(self) -> dict[str, Any]:
        baseline = self._describe(self["baseline"])
        return {
            "rows": self.rows,
            "train_rows": self.train_rows,
            "repeats": int(self.plan.repeats),
            "classes": list(self.classes),
            "baseline": {key: baseline.get(key) for key in ("accuracy", "balanced_accuracy")},
            "regimes": {name: self._describe_regime(name) for name in self.names},
            "settings": self.settings,
        }

    def records(self) -> list[dict[str, Any]]:
        """A flat record for each regime and control at each budget."""
        flat = []
        for name, control in dict.fromkeys(arm[:2] for arm in self.scores):
            for scores in self.curve(name, control):
                record: dict[str, Any] = {"regime": name, "control": control}
                for key, value in self._describe(scores).items():
                    parts = value if isinstance(value, dict) else {"mean": value}
                    record |= {f"{key}_{at}".removesuffix("_mean"): n for at, n in parts.items()}
                flat.append(record)
        return flat

    def sections(self) -> list[Section]:
        return views.sections(self)

    def charts(self) -> list[Chart]:
        return views.charts(self)

    def details(self) -> list[Section]:
        return views.details(self)

    def _describe(self, scores: Scores) -> dict[str, Any]:
        spreads = {
            "accuracy": scores.accuracy,
            "balanced_accuracy": scores.balanced_accuracy,
            "found": scores.found,
            "net_return": self.net_return(scores),
        }
        return {
            "labels": scores.labels,
            **{key: asdict(spread) for key, spread in spreads.items() if spread},
            "gain": self.gain(scores),
            "labels_per_point": self.labels_per_point(scores),
        }

    def _describe_regime(self, name: str, control: bool = False) -> dict[str, Any]:
        described = self._describe(self.scores[Arm(name, control)])
        described["budgets"] = [self._describe(scores) for scores in self.curve(name, control)]
        if self.wanted_accuracy is not None:
            described["fewest_labels"] = self.fewest_labels(self.wanted_accuracy, name, control)
        if not control and Arm(name, True) in self.scores:
            described["control"] = self._describe_regime(name, control=True)
            described["against_control"] = {
                score: {
                    "mean": it.mean,
                    "low": it.mean - it.margin if math.isfinite(it.margin) else None,
                    "high": it.mean + it.margin if math.isfinite(it.margin) else None,
                    "share_won": it.won,
                    "verdict": it.verdict,
                }
                for (regime, score), it in self.differences.items()
                if regime == name
            }
        return described
