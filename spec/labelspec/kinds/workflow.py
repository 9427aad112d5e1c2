"""The kind `workflow`: choosing, fitting and scoring a supervised model."""

from collections.abc import Sequence
from typing import Any, Protocol

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints
from labelspec.kind import Kind, offers
from labelspec.law import given_that
from labelspec.metrics import ConfusionMatrix, Residuals
from labelspec.outcome import Model


class ScoredTechnique(Protocol):
    """A technique, with its cross-validated losses."""

    name: str
    squared_error: float
    error_rate: float | None


class EvaluationResult(Protocol):
    train_rows: Ints
    test_rows: Ints
    candidates: Sequence[ScoredTechnique]
    winner: str

    model: Model
    """The winner, fitted on all of train. From a dict of columns it predicts classes, by name."""

    test: Any
    """The model's `ConfusionMatrix` or `Residuals` on the test rows."""


class Evaluator(Protocol):
    """What a subject of the kind "workflow" offers. A module will do.

    It may also offer `ranking(truth, scores)`, a `Ranking`, and `skill(losses, baseline, groups)`,
    a `Skill`. Its evaluations may have a `ranking` and a `diagnosis`, and its models `shares`.
    If it takes raw tables, with free text and with rows that may be copies, it offers
    `read_table(columns, target=, positive=, time=)`, whose result `evaluate` takes in place of a
    `Dataset`.
    """

    def confusion(self, truth: Ints, predicted: Ints, classes: int, /) -> ConfusionMatrix: ...
    def residuals(self, truth: Floats, predicted: Floats, /) -> Residuals: ...
    def decide(self, scores: Floats, threshold: float, /) -> Ints: ...
    def least_squares(self, features: Floats, target: Floats, /) -> Model: ...

    def evaluate(self, dataset: Dataset, /, **options: Any) -> EvaluationResult:
        """The options are a `Workflow`'s fields. With task="regression", labels are numbers."""


def optional(owner: object, name: str) -> Any:
    """A member that a workflow may lack. If it does, the law that asks for it goes unchecked."""
    given_that(hasattr(owner, name), f"it offers no {name}")
    return getattr(owner, name)


WORKFLOW = Kind(
    "workflow",
    "The supervised workflow.",
    interface=offers("confusion", "residuals", "decide", "least_squares", "evaluate"),
    may_be_incomplete=True,
)
