"""What the cases of several kinds share: a call's arguments, and how to make that call."""

import copy
import random
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np
from attrs import fields

from labelspec.escaping import plain
from labelspec.kind import takes
from labelspec.law import UnmetCondition

Answer = TypeVar("Answer")

MOST_INDICES = 1_000_000
"""An answer is read no further than this, in case it has no end."""


class Malformed(TypeError):
    """The subject's answer does not have the form that its kind calls for."""

    def __init__(self, requirement: str, answer: object = None) -> None:
        super().__init__(requirement, plain(reprlib.repr(answer)))

    def __str__(self) -> str:
        return "{}, got {}".format(*self.args)


def seed_global_generators(seed: int) -> None:
    """Put Python's and NumPy's global generators in a state that no subject would choose."""
    random.seed(3_141_592_653 + seed)
    np.random.seed(3_141_592_653 + seed)


@contextmanager
def unless_it_raises() -> Iterator[None]:
    """Skip the case if the subject raises in this block.

    A crash is reported once, by the kind's `_answers` law. Elsewhere the case is skipped.
    """
    try:
        yield
    except (Exception, SystemExit) as error:
        raise UnmetCondition(f"the subject raised {type(error).__name__}") from error


class Case(Generic[Answer]):
    """A base for attrs records whose fields, but for keyword-only ones, are a call's arguments."""

    __slots__ = ()

    def named_arguments(self) -> dict[str, Any]:
        """Ordinary, writable copies, which the subject may treat as it would its caller's."""
        names = [field.name for field in fields(type(self)) if not field.kw_only]  # type: ignore[arg-type]
        return {name: _copied(getattr(self, name)) for name in names}

    def arguments(self) -> list[Any]:
        return [*self.named_arguments().values()]

    def call(self, subject: Any, global_seed: int = 0) -> Answer:
        """The subject's answer. Its exceptions pass through."""
        seed_global_generators(global_seed)
        return self.apply(subject, self.arguments())

    def answer(self, subject: Any, global_seed: int = 0) -> Answer:
        """The subject's answer. If it raises, the case is skipped."""
        with unless_it_raises():
            return self.call(subject, global_seed)

    def apply(self, subject: Any, arguments: list[Any]) -> Answer:
        answer: Answer = subject(*arguments)
        return answer


def _copied(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else copy.deepcopy(value)


def new_instance(subject: Any) -> Any:
    """An instance of a class, or a copy of an instance: the subject itself stays as it is."""
    return subject() if isinstance(subject, type) else copy.deepcopy(subject)


def has_method(subject: Any, name: str, *arguments: str) -> None:
    """The interface of an instance, or of a class that needs no arguments. Neither is run."""
    if isinstance(subject, type):
        takes()(subject)
        arguments = "self", *arguments
    takes(*arguments)(getattr(subject, name))


def as_pair(answer: Any, form: str) -> tuple[Any, Any]:
    if not (isinstance(answer, tuple | list | np.ndarray) and len(answer) == 2):
        raise Malformed(f"the answer must be a pair {form}", answer)
    return answer[0], answer[1]


def as_indices(answer: Any) -> list[int]:
    is_listed = isinstance(answer, Iterable) and not isinstance(answer, np.ndarray)
    items = [*islice(answer, MOST_INDICES)] if is_listed else answer
    is_nested = is_listed and any(np.ndim(item) for item in items[:2])
    if (
        is_nested
        or (rows := np.asarray(items)).ndim != 1
        or (rows.size and rows.dtype.kind not in "iu")
    ):
        raise Malformed("row indices must be a flat sequence of integers", answer)
    return list(rows.tolist())
