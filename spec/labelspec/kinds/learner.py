"""The kind `learner`: a classifier or a regressor with scikit-learn's `fit` and `predict`."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from labelspec.data import Dataset
from labelspec.fields import Floats, InputError, by_value, floats
from labelspec.kind import CaseMaker, Kind
from labelspec.kinds.cases import has_method, new_instance, seed_global_generators
from labelspec.kinds.forms import Form, TableCase, vector
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.kinds.rows import Rows
from labelspec.kinds.simplify import simpler
from labelspec.kinds.suiting import Ask, Suiting, is_about_form
from labelspec.kinds.supply import Supply

USUAL = Supply(rows=120, shares=((1 / 2,) * 2, (1 / 2,) * 2, (1 / 3,) * 3))

TYPICAL_SHARE = 0.4
"""The share of cases that are typical. The others are small, lopsided or lack a class."""


@frozen
class LearnerCase(TableCase[list[Any]]):
    """A table to fit, and rows to predict. The answer is a new learner's predictions."""

    X: Floats = field(converter=floats, eq=by_value)
    """The rows to fit."""

    y: NDArray[Any] = field(converter=vector, eq=by_value)
    """Their classes, of which some may be missing; or, for a regressor, numbers as floats."""

    X_new: Floats = field(converter=floats, eq=by_value)
    """The rows to predict."""

    has_shares: bool = field(default=False, kw_only=True)
    """Whether the subject has `predict_proba`."""

    form: Form = field(default=Form(), kw_only=True)

    @property
    def known(self) -> NDArray[Any]:
        return self.y

    def within_means(self) -> Self | None:
        return self if len(self.X) >= 2 and len(self.X_new) else None

    def named_arguments(self) -> dict[str, Any]:
        table = self.form.table
        return {"X": table(self.X), "y": self.form.target(self.y), "X_new": table(self.X_new)}

    def apply(self, subject: Any, arguments: list[Any]) -> list[Any]:
        X, y, X_new = arguments
        learner = new_instance(subject)
        learner.fit(X, y)
        return self.form.predictions(learner.predict(X_new), len(self.X_new))

    def fit(self, learner: Any) -> Any:
        """Fit this very learner, new or not, and give it back."""
        seed_global_generators(0)
        learner.fit(self.form.table(self.X), self.form.target(self.y))
        return learner

    def predict(self, learner: Any, X: Floats | None = None, method: str = "predict") -> list[Any]:
        """What a fitted learner says of these rows, or of `X_new`."""
        X = self.X_new if X is None else X
        seed_global_generators(0)
        return self.form.predictions(getattr(learner, method)(self.form.table(X)), len(X))


def _case(table: Rows, rng: np.random.Generator) -> LearnerCase:
    """Rows to predict that are fitted rows, or made of their cells. Often a class is missing."""
    X, y = table.X, table.y
    if table.form.origin == "corner" and table.has_classes and not table.form.labels:
        y = y + (y >= rng.integers(0, 5))
    X_new = np.vstack([rng.permutation(X)[:15], rng.permuted(X, axis=0)[:15]])
    return LearnerCase(X, y, X_new, form=table.form)


def _says_it_regresses(subject: Any) -> bool:
    """A tree fitted on whole numbers gives whole numbers, so only its word tells it apart."""
    with suppress(Exception):
        return bool(new_instance(subject).__sklearn_tags__().estimator_type == "regressor")
    return False


def _suit(subject: Any, data: Sequence[Rows], ask: Ask) -> CaseMaker:
    regresses = _says_it_regresses(subject)
    usual = evolve(USUAL, shares=()) if regresses else USUAL
    suiting = Suiting(ask, _case, lambda case, predictions: predictions)
    if found := suiting.best(usual.variants(data)):
        supply = suiting.with_its_predictions(*found)
    else:
        suiting.refuse(LEARNER.description, is_about_form)
        supply = next(usual.variants(data))[0]
    if regresses:
        supply = evolve(supply, form=evolve(supply.form, gives="scores"))
    elif supply.form.gives != "classes" and supply.shares and not supply.own:
        raise InputError(
            "the subject's `predict` gives neither classes nor a number like its target"
        )

    has_shares = False
    with suppress(Exception):
        has_shares = hasattr(new_instance(subject), "predict_proba")

    def case(table: Dataset, rng: np.random.Generator) -> LearnerCase:
        rows = supply.typical(rng) if rng.random() < TYPICAL_SHARE else supply.corner(table, rng)
        return evolve(_case(rows, rng), has_shares=has_shares)

    return case


def _interface(subject: Any) -> None:
    has_method(subject, "fit", "X", "y")
    if "predict" not in dir(subject) + dir(type(subject)):  # A stack hides it until it is fitted.
        subject.predict  # noqa: B018


LEARNER = Kind(
    "learner",
    "An object or class with scikit-learn's `fit` and `predict`.",
    suit=_suit,
    interface=_interface,
    needs=TABLE_NEEDS,
    simpler=simpler,
)
