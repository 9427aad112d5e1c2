"""What a law is, and the functions with which one is written."""

import inspect
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from attrs import field, frozen

from labelspec.data import Dataset
from labelspec.fields import InputError, must_be, require, whole
from labelspec.kind import Kind, kind_named

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Cases = Callable[["SearchStrategy[Dataset]"], "SearchStrategy[Any]"]
"""Turns a strategy of tables into a strategy of cases."""

Profile = Literal["full", "lesson"]
"""How much of the spec a subject is held to: all, or the core laws on the lesson's settings."""

LawFunction = TypeVar("LawFunction", bound=Callable[[Any, Any], None])
Part = TypeVar("Part")

_END_OF_SENTENCE = re.compile(r"(?<=\.)(?<!\.\w\.)(?<!\bvs\.)(?<!\bcf\.) (?=[A-Z`])")


@frozen
class Strata:
    """Cases in named groups, such as one for each regime. Each is searched and counted by itself.

    A failing case may be shrunk to any part of its table, unless its class sets `shrinks = False`.
    """

    of: Callable[[Profile], Mapping[str, Cases]]
    """Each group's cases under a profile. A lone group may be named ""."""

    def __call__(self, tables: "SearchStrategy[Dataset]") -> "SearchStrategy[Any]":
        """The cases of all groups together."""
        return reduce(operator.or_, [cases(tables) for cases in self.of("full").values()])


@frozen
class Law:
    """Something that must be true of every subject of one kind, on every case."""

    statement: Callable[[Any, Any], object] = field(
        validator=must_be("a function whose docstring states its claim", inspect.getdoc)
    )
    """Takes a subject and a case, and raises `Violation` if the claim is false of them."""

    kind: str
    """The kind of subject that it is about."""

    cases: Cases | None
    """None means the kind's usual cases."""

    prepare: Callable[[Any], Any] | None
    """Turns each of those into the case to try, or into None. A failure may shrink to any case."""

    applies: Callable[[Any], object]
    """Tells from any one case whether the law is about this subject at all."""

    opt_in: bool
    """Whether sound code may break it, so that it runs only when asked for."""

    examples: int = field(validator=whole(1))
    """How many cases that meet its conditions are sought."""

    @property
    def name(self) -> str:
        return self.statement.__name__

    @property
    def claim(self) -> str:
        """The docstring's first sentence."""
        paragraph = inspect.cleandoc(str(self.statement.__doc__)).split("\n\n")[0]
        return _END_OF_SENTENCE.split(" ".join(paragraph.split()))[0]

    @property
    def why(self) -> str:
        """The rest of the docstring."""
        return " ".join(str(self.statement.__doc__).split()).removeprefix(self.claim).strip()

    @property
    def section(self) -> str:
        """Where it is defined: "headline", "core", "extensions", "outside" or "user"."""
        match self.statement.__module__.split("."):
            case ["labelspec", "laws", "core", "headline"]:
                return "headline"
            case ["labelspec", "laws", folder, _]:
                return folder
            case ["labelspec", "laws", _]:
                return "extensions"
        return "user"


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
) -> Callable[[LawFunction], LawFunction]:
    """Register a function of a subject and a case as a law. It stays a plain function."""
    kind_name = kind_named(kind, "a law's kind").name

    def register(statement: LawFunction) -> LawFunction:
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


class UnmetCondition(Exception):
    """The case does not meet the law's conditions, so it is skipped and not counted."""


class NotApplicable(Exception):
    """The law is about a part that this subject does not have, so it gives no verdict."""


def given_that(condition: object, otherwise: str = "") -> None:
    """Skip the case unless it meets this condition. Only the cases that do are counted."""
    if not condition:
        raise UnmetCondition(otherwise)


def subjects_own(part: Part | None, name: str) -> Part:
    """The part, if the subject implements it. Trying the spec's own would say nothing of it."""
    definition = part if inspect.isclass(part) or inspect.isroutine(part) else type(part)
    if part is None or str(definition.__module__).startswith("labelspec."):
        raise NotApplicable(f"it has no {name} of its own")
    return part


@contextmanager
def showing(**context: object) -> Iterator[None]:
    """Add these values, such as a changed table, to the report of any failure in the block."""
    try:
        yield
    except Exception as error:
        vars(error)["shown"] = context | vars(error).get("shown", {})
        raise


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
