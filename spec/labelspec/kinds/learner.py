"""The kind `learner`: a model with scikit-learn's `fit` and `predict`."""

import copy
from typing import Any

import numpy as np
from attrs import field, frozen

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints, by_value, floats, ints
from labelspec.kind import Kind, takes
from labelspec.kinds.cases import (
    Case,
    as_classes,
    seed_global_generators,
)
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.kinds.simplify import simpler


@frozen
class LearnerCase(Case[list[int]]):
    """A table to fit, and rows to predict. The answer is a new learner's predictions."""

    X: Floats = field(converter=floats, eq=by_value)
    """The rows to fit."""

    y: Ints = field(converter=ints, eq=by_value)
    """Their classes. A class may be missing, as it may among a few bought labels."""

    X_new: Floats = field(converter=floats, eq=by_value)
    """The rows to predict."""

    @property
    def known(self) -> Ints:
        return self.y

    @property
    def is_possible(self) -> bool:
        return len(self.X) >= 2 and len(self.X_new) >= 1

    def within_means(self) -> "LearnerCase":
        return self

    def apply(self, subject: Any, arguments: list[Any]) -> list[int]:
        X, y, X_new = arguments
        learner = new_learner(subject)
        learner.fit(X, y)
        return as_classes(learner.predict(X_new), len(X_new))

    def fit(self, learner: Any) -> Any:
        """Fit this very learner, new or not, and give it back."""
        seed_global_generators(0)
        learner.fit(self.X.copy(), self.y.copy())
        return learner


def new_learner(subject: Any) -> Any:
    """An instance of a class, or a copy of an instance: the subject itself is never fitted."""
    return subject() if isinstance(subject, type) else copy.deepcopy(subject)


def predict(learner: Any, X: Floats) -> list[int]:
    seed_global_generators(0)
    return as_classes(learner.predict(X.copy()), len(X))


def learner_case(table: Dataset, rng: np.random.Generator) -> LearnerCase:
    """Rows to predict that are fitted rows, or made of their cells. Often a class is missing."""
    X, y = table.features, table.labels
    missing = rng.integers(0, 6)
    X_new = np.vstack([rng.permutation(X)[:15], rng.permuted(X, axis=0)[:15]])
    return LearnerCase(X, y + (y >= missing), X_new)


def _interface(subject: Any) -> None:
    learner = new_learner(subject)
    takes("X", "y")(learner.fit)
    if hasattr(learner, "predict") or "predict" not in dir(type(learner)):
        takes("X")(learner.predict)  # A stack of models hides it until it is fitted.


LEARNER = Kind(
    "learner",
    "An object or class with scikit-learn's `fit` and `predict`.",
    case=learner_case,
    interface=_interface,
    needs=TABLE_NEEDS,
    simpler=simpler,
)
