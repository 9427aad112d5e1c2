"""What `evaluate` hands back, and its form as JSON."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import asdict, evolve, field, frozen

from labelbudget.evaluation.predictor import Predictor
from labelbudget.evaluation.wording import QUARTILES, answer, sections
from labelbudget.report.sections import Chart, Curve, Section, as_json, settings_section
from labelbudget.report.shown import Shown
from labelbudget.tables import Table
from labelcheck.text import plain, quoted
from labelspec.diagnosis import Diagnosis
from labelspec.fields import Floats, Ints, ints
from labelspec.metrics import ConfusionMatrix, Ranking, Residuals
from labelspec.workflow import Workflow, as_option

Scorecard = ConfusionMatrix | Residuals

MOST_POINTS = 2000
"""A chart of more test rows than this shows an even sample of them."""


@frozen
class Candidate:
    """A technique's cross-validated losses: means over train's rows, each predicted unseen."""

    name: str
    squared_error: float
    error_rate: float | None = None


@frozen(kw_only=True, eq=False, repr=False)
class Evaluation(Shown):
    """The winner of the supervised workflow, and how it did."""

    table: Table
    """As it was read. Its order is the reader's, not the source's: `table.ids` names the rows."""

    reading: dict[str, Any]
    """The options that it was read with."""

    workflow: Workflow
    """With every default settled."""

    holding_out: tuple[str, ...]
    """Why rows were not simply held out at random, if they were not."""

    train_rows: Ints = field(converter=ints)
    test_rows: Ints = field(converter=ints)

    folds: int
    """How many there were: fewer than asked for, if train has too few groups or moments."""

    candidates: tuple[Candidate, ...]
    winner: str
    model: Predictor
    train: Scorecard
    test: Scorecard

    baseline: Scorecard
    """The baseline's scores on the test rows."""

    ranking: Ranking | None
    """The test rows by the winner's score for the positive class. None for a numeric target."""

    diagnosis: Diagnosis

    @property
    def settings(self) -> dict[str, Any]:
        """`evaluate(source, **settings)` gives this result again."""
        techniques = [*map(as_option, self.workflow.techniques)]
        return self.reading | asdict(self.workflow, recurse=False) | {"techniques": techniques}

    def title(self) -> str:
        return f"How well can {self.table.target_name} be predicted?"

    def sections(self) -> list[Section]:
        return sections(self.to_json())

    def records(self) -> list[dict[str, Any]]:
        return [asdict(candidate) for candidate in self.candidates]

    def charts(self) -> list[Chart]:
        names = [candidate.name for candidate in self.candidates]
        losses = [candidate.squared_error for candidate in self.candidates]
        loss = "Brier score" if self.table.classes else "MSE"
        each = [Curve("lower is better", losses, names, style="o")]
        charts = [*self._gains(), Chart("Cross-validation inside train", loss, "", each)]
        if isinstance(self.test, Residuals):
            some = slice(None, None, 1 + len(self.test.truth) // MOST_POINTS)
            estimates, errors = self.test.predicted[some].tolist(), self.test.errors[some].tolist()
            exact = Curve("exact", [min(estimates), max(estimates)], [0, 0], style="k:")
            rows = [Curve("test rows", estimates, errors, style="."), exact]
            charts.append(Chart("Residuals", "Predicted", "True less predicted", rows))
        return charts

    def _gains(self) -> Iterator[Chart]:
        """The cumulative gains curve, if the test rows have positives, or an amount, to gain."""
        sought = self.table.target_name
        if self.ranking:
            gains, scores = self.ranking.truth.astype(float), self.ranking.scores
            sought = f"rows where {sought} is {quoted(self.table.classes[-1])}"
        else:
            assert isinstance(self.test, Residuals)
            gains, scores, sought = self.test.truth, self.test.predicted, f"the total of {sought}"
        if gains.min() >= 0 < gains.max():
            curves = [
                _gains_curve(self.winner, gains, scores, "C3-"),
                _gains_curve("perfect", gains, gains, "C7--"),
                Curve("at random", [0, 100], [0, 100], style="k:"),
            ]
            taken = "Test rows taken, highest score first (%)"
            yield Chart(plain(f"Gains: {sought}"), taken, "Share found (%)", curves)

    def details(self) -> list[Section]:
        return [settings_section(self.to_json()["settings"])]

    def to_json(self) -> dict[str, Any]:
        table, diagnosis = self.table, self.diagnosis
        names = [candidate.name for candidate in self.candidates]
        ranked = {"auc": self.ranking.auc, "lift": self.ranking.lift} if self.ranking else {}
        unbalanced = evolve(diagnosis, balanced=None)
        facts = {
            "task": table.task,
            "target": table.target_name,
            "classes": [*table.classes],
            "rows": len(table),
            "group": table.group_name,
            "time": table.time_name,
            "holding_out": [*self.holding_out],
            "folds": self.folds,
            "candidates": self.records(),
            "winner": self.winner,
            "train": _figures(self.train, table.classes),
            "test": _figures(self.test, table.classes) | ranked,
            "baseline": _figures(self.baseline, table.classes),
            "diagnosis": {"verdict": diagnosis.verdict, "reason": diagnosis.reason}
            | asdict(diagnosis)
            | {"rests_on_balanced": diagnosis.verdict != unbalanced.verdict},
            "model": str(self.model),
            "notes": [*table.notes],
            "settings": as_json(self.settings | {"techniques": names}),
        }
        return {"answer": answer(facts)} | facts


def _gains_curve(name: str, gains: Floats, scores: Floats, style: str) -> Curve:
    """Cumulative gains at each whole percent of the rows. Tied rows share theirs evenly."""
    places = np.unique(-scores, return_inverse=True)[1]
    rows, gained = (np.append(0, np.bincount(places, each).cumsum()) for each in (None, gains))
    found = np.interp(percents := np.arange(101), 100 * rows / rows[-1], 100 * gained / gained[-1])
    return Curve(name, percents.tolist(), found.tolist(), style=style)


def _figures(scores: Scorecard, classes: tuple[str, ...]) -> dict[str, Any]:
    if isinstance(scores, Residuals):
        quartiles = np.quantile(scores.errors, np.linspace(0, 1, len(QUARTILES))).tolist()
        return {
            "rows": len(scores.truth),
            "mse": scores.mse,
            "rmse": scores.rmse,
            "rmse_over_size": scores.rmse_over_size,
            "rmse_over_spread": scores.rmse_over_spread,
            "residuals": dict(zip(QUARTILES, quartiles, strict=True)),
        }
    return {
        "rows": scores.total,
        "accuracy": scores.accuracy,
        "error_rate": scores.error_rate,
        "balanced_accuracy": scores.balanced_accuracy if scores.has_both_sides else None,
        "precision": {name: scores.precision(label) for label, name in enumerate(classes)},
        "recall": {name: scores.recall(label) for label, name in enumerate(classes)},
        "confusion": {"rows": "predicted", "columns": "true", "counts": scores.counts.tolist()},
    }
