"""What the cases of several kinds share: a call's arguments, and how to make that call."""

import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import numpy as np
from attrs import astuple

from labelspec.fields import Record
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
        answer: Answer = subject(*arguments)
        return answer


def up_to(rng: np.random.Generator, most: int) -> int:
    """A count from 1 to `most`, often at either end."""
    least, highest = [(1, min(most, 4)), (1, most), (1, most), (most, most)][rng.integers(4)]
    return int(rng.integers(least, highest + 1))


def some_seed(rng: np.random.Generator) -> int:
    """Often 0, which code may take for no seed, and small enough to derive further seeds from."""
    return int(rng.integers(2) * rng.integers(10_000))


def as_pair(answer: Any, form: str) -> tuple[Any, Any]:
    if not (isinstance(answer, tuple | list | np.ndarray) and len(answer) == 2):
        raise Malformed(f"the answer must be a pair {form}, got {answer!r}")
    return answer[0], answer[1]


def as_indices(answer: Any) -> list[int]:
    listed = isinstance(answer, Iterable) and not isinstance(answer, np.ndarray)
    rows = np.asarray(list(answer) if listed else answer)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
        raise Malformed(f"row indices must be a flat sequence of integers, got {answer!r}")
    return list(rows.tolist())


def as_classes(answer: Any, rows: int) -> list[int]:
    classes = np.asarray(answer)
    if classes.shape != (rows,) or classes.dtype.kind not in "biuf" or (classes % 1 != 0).any():
        raise Malformed(f"predictions must be one whole number per row, got {answer!r}")
    return list(classes.astype(np.int64).tolist())
