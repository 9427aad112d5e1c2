"""What a law is, and the few words in which one is written."""

import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from attrs import field, frozen

from labelspec.data import Dataset
from labelspec.fields import InputError, must_be, require, whole
from labelspec.kind import Kind, kind_named

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Cases = Callable[["SearchStrategy[Dataset]"], "SearchStrategy[Any]"]
Statement = TypeVar("Statement", bound=Callable[[Any, Any], None])


@frozen
class Law:
    """Something that must be true of every subject of one kind, on every case."""

    statement: Callable[[Any, Any], object] = field(
        validator=must_be("a function whose docstring states its claim", inspect.getdoc)
    )
    """Takes a subject and a case, and raises `Violation` if the claim is false of them."""

    kind: str
    """The kind of subject that it speaks of."""

    cases: Cases | None
    """Turns a strategy of tables into a strategy of cases. None means the kind's usual cases."""

    prepare: Callable[[Any], Any] | None
    """Turns each of those into the case to try, or into None. A failure may shrink to any case."""

    applies: Callable[[Any], object]
    """Whether any one case shows that the subject is of the sort that the law is about."""

    opt_in: bool
    """Whether sound code may break it, so that it runs only when asked for."""

    examples: int = field(validator=whole(1))
    """How many cases that bite are sought."""

    @property
    def name(self) -> str:
        return self.statement.__name__

    @property
    def claim(self) -> str:
        """The docstring's first sentence."""
        first, stop, _ = self._prose.partition(". ")
        return first + stop.strip()

    @property
    def why(self) -> str:
        """The rest of the docstring."""
        return self._prose.removeprefix(self.claim).strip()

    @property
    def _prose(self) -> str:
        return " ".join(str(self.statement.__doc__).split())


LAWS: dict[str, Law] = {}
"""The laws defined so far, by name. `labelspec.laws.catalogue` makes sure that ours are in."""


def law(
    kind: str | Kind,
    *,
    cases: Cases | None = None,
    prepare: Callable[[Any], Any] | None = None,
    applies: Callable[[Any], object] = lambda case: True,
    opt_in: bool = False,
    examples: int = 100,
) -> Callable[[Statement], Statement]:
    """Register a function of a subject and a case as a law. It stays a plain function."""
    kind_name = kind_named(kind, "a law's kind").name

    def register(statement: Statement) -> Statement:
        parameters = list(inspect.signature(statement).parameters)
        require(len(parameters) == 2, "a law's parameters", "a subject and a case", parameters)
        new = Law(statement, kind_name, cases, prepare, applies, opt_in, examples)
        home = LAWS.get(new.name, new).statement.__module__
        # The same module may run twice, as a notebook's cell does.
        if home != statement.__module__:
            raise InputError(f"there is already a law named {new.name}, in {home}")
        LAWS[new.name] = new
        return statement

    return register


class Violation(AssertionError):
    """A law's claim is false of this subject on this case."""

    def __init__(self, evidence: Mapping[str, object]) -> None:
        super().__init__(evidence)
        self.evidence = evidence

    def __str__(self) -> str:
        return "; ".join(f"{name}: {value}" for name, value in self.evidence.items())


class DoesNotBite(Exception):
    """The law has nothing to say about this case."""


def given_that(condition: object, otherwise: str = "") -> None:
    """Go on only if the case is one that the law speaks of. The cases that do are counted."""
    if not condition:
        raise DoesNotBite(otherwise)


def expect(holds: object, *, observed: object, expected: object, **context: object) -> None:
    """State the claim. A failure's report shows any further keywords too."""
    if not holds:
        raise Violation({**context, "observed": observed, "expected": expected})


def expect_equal(observed: object, expected: object, **context: object) -> None:
    expect(equal(observed, expected), observed=observed, expected=expected, **context)


def expect_close(observed: Any, expected: Any, **context: object) -> None:
    """For arrays of floats that should be equal but for rounding."""
    close = np.shape(observed) == np.shape(expected) and np.allclose(observed, expected, 1e-9, 1e-9)
    expect(close, observed=observed, expected=expected, **context)


def equal(one: Any, other: Any) -> bool:
    """Equality by value that looks inside arrays, lists, tuples and dicts. NaN equals NaN."""
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return equal(_unpacked(one), _unpacked(other))
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(equal, one, other))
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return one.keys() == other.keys() and all(equal(one[key], other[key]) for key in one)
    return bool(one == other or (one != one and other != other))


def _unpacked(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
