"""The cases of the four plain kinds: the arguments of one call, and how to make that call."""

import copy
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from attrs import astuple, field, frozen
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import UNKNOWN, Floats, Ints, Record, by_value, floats, ints
from labelspec.law import DoesNotBite

Answer = TypeVar("Answer")


class Malformed(TypeError):
    """The subject's answer does not have the form that its kind calls for."""


def seed_global_generators(seed: int) -> None:
    """Put Python's and NumPy's global generators in a state that no subject would choose."""
    random.seed(3_141_592_653 + seed)
    np.random.seed(3_141_592_653 + seed)


@contextmanager
def unless_it_raises() -> Iterator[None]:
    """A crash is reported once, by the kind's `_answers` law. Elsewhere the case does not bite."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise DoesNotBite(f"the subject raised {type(error).__name__}") from error


class Case(Record, Generic[Answer]):
    """The fields are the subject's arguments, in order."""

    __slots__ = ()

    def arguments(self) -> list[Any]:
        """Ordinary, writable copies, which the subject may treat as it would its caller's."""
        values = astuple(self, recurse=False)  # type: ignore[arg-type]
        return [value.copy() if isinstance(value, np.ndarray) else value for value in values]

    def call(self, subject: Any, global_seed: int = 0) -> Answer:
        """The subject's answer. Its exceptions pass through."""
        seed_global_generators(global_seed)
        return self.apply(subject, self.arguments())

    def answer(self, subject: Any, global_seed: int = 0) -> Answer:
        """The subject's answer. If it raises, the case does not bite."""
        with unless_it_raises():
            return self.call(subject, global_seed)

    def apply(self, subject: Any, arguments: list[Any]) -> Answer:
        raise NotImplementedError


@frozen
class QueryCase(Case[list[int]]):
    """A partly labelled table, and a request for the rows to label next."""

    X: Floats = field(converter=floats, eq=by_value)
    """One row per example."""

    labels: Ints = field(converter=ints, eq=by_value)
    """Each row's class, or -1 where it is unknown."""

    batch: int
    """How many rows to pick: at least one, and no more than the pool holds."""

    seed: int
    """The only source of chance that the subject may use."""

    @property
    def pool(self) -> list[int]:
        """The rows whose class is unknown."""
        return _indices(np.flatnonzero(self.labels == UNKNOWN))

    @property
    def known(self) -> Ints:
        return self.labels.compress(self.labels != UNKNOWN)

    @property
    def is_possible(self) -> bool:
        return len(self.X) >= 2 and 1 <= self.batch <= len(self.pool)

    def apply(self, subject: Any, arguments: list[Any]) -> list[int]:
        return _indices(subject(*arguments))


class PipelineAnswer(NamedTuple):
    bought: list[int]
    """The rows whose labels the pipeline says it used, ascending."""

    predictions: list[int]
    """A class for every row."""


def _mask(values: ArrayLike) -> NDArray[np.bool_]:
    return np.frombuffer(np.asarray(values, dtype=bool).tobytes(), dtype=bool)


@frozen
class PipelineCase(Case[PipelineAnswer]):
    """Everything that a notebook can see, including what it should not look at."""

    X: Floats = field(converter=floats, eq=by_value)
    """One row per example, held out or not."""

    y: Ints = field(converter=ints, eq=by_value)
    """Every row's class, paid for or not."""

    held_out: NDArray[np.bool_] = field(converter=_mask, eq=by_value)
    """True for the rows kept for scoring: at least one."""

    budget: int
    """How many labels may be bought: at least one, and no more than there are train rows."""

    seed: int
    """The only source of chance that the subject may use."""

    @property
    def train(self) -> list[int]:
        return _indices(np.flatnonzero(~self.held_out))

    @property
    def known(self) -> Ints:
        return self.y.compress(~self.held_out)

    @property
    def is_possible(self) -> bool:
        return 1 <= self.budget <= len(self.train) < len(self.X)

    def apply(self, subject: Any, arguments: list[Any]) -> PipelineAnswer:
        bought, predictions = _pair(subject(*arguments), "(bought, predictions)")
        return PipelineAnswer(sorted(_indices(bought)), _classes(predictions, len(self.X)))


class SplitterAnswer(NamedTuple):
    train: list[int]
    held_out: list[int]


@frozen
class SplitterCase(Case[SplitterAnswer]):
    """A request to divide some rows."""

    n: int
    """How many rows there are: at least two."""

    fraction: float
    """The share to hold out, strictly between 0 and 1."""

    seed: int
    """The only source of chance that the subject may use."""

    def apply(self, subject: Any, arguments: list[Any]) -> SplitterAnswer:
        return SplitterAnswer(*map(_indices, _pair(subject(*arguments), "(train, held_out)")))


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

    def apply(self, subject: Any, arguments: list[Any]) -> list[int]:
        X, y, X_new = arguments
        learner = new_learner(subject)
        learner.fit(X, y)
        return _classes(learner.predict(X_new), len(X_new))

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
    return _classes(learner.predict(X.copy()), len(X))


def _pair(answer: Any, form: str) -> tuple[Any, Any]:
    if not (isinstance(answer, tuple | list | np.ndarray) and len(answer) == 2):
        raise Malformed(f"the answer must be a pair {form}, got {answer!r}")
    return answer[0], answer[1]


def _indices(answer: Any) -> list[int]:
    listed = isinstance(answer, Iterable) and not isinstance(answer, np.ndarray)
    rows = np.asarray(list(answer) if listed else answer)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
        raise Malformed(f"row indices must be a flat sequence of integers, got {answer!r}")
    return list(rows.tolist())


def _classes(answer: Any, rows: int) -> list[int]:
    classes = np.asarray(answer)
    if classes.shape != (rows,) or classes.dtype.kind not in "biuf" or (classes % 1 != 0).any():
        raise Malformed(f"predictions must be one whole number per row, got {answer!r}")
    return list(classes.astype(np.int64).tolist())
