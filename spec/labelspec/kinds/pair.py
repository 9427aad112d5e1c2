"""Two implementations, checked against each other: differential testing."""

from typing import Any

from labelspec.kind import Kind
from labelspec.kinds.implementation import IMPLEMENTATION


def _two_implementations(subject: Any) -> None:
    one, other = subject
    IMPLEMENTATION.interface(one)
    IMPLEMENTATION.interface(other)


PAIR = Kind(
    "pair",
    "A tuple of two implementations, such as a fast one and `labelminimal`.",
    interface=_two_implementations,
    may_be_incomplete=True,
)
