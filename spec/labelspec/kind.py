"""What a kind of subject is. Ours are in `labelspec.kinds`, one to a file."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from attrs import field, frozen

from labelspec.data import Dataset
from labelspec.fields import must_be, require

CaseMaker = Callable[[Dataset, np.random.Generator], Any]


@frozen(eq=False)
class Kind:
    """What one sort of subject offers, and what its cases are. Defining it registers it."""

    name: str = field(validator=must_be("a string", lambda name: isinstance(name, str)))
    """What `--as` and `@law` call it."""

    description: str
    """A sentence that says what such a subject is."""

    case: CaseMaker = lambda table, rng: table
    """Makes a case of a table and a seeded generator. By default the case is the table."""

    suit: Callable[[Any, Any, Callable[[Any], Any]], CaseMaker] | None = None
    """Probes which inputs a subject takes, and returns a function to use in place of `case`.

    It is given the subject, the user's table in each form, and a function that calls the subject on
    a case. `labelcheck.inputs` has this and `simpler` for the built-in kinds.
    """

    interface: Callable[[Any], object] = lambda subject: None
    """Raises if a subject could answer no case at all, which is a mistake in the request."""

    needs: Mapping[str, Callable[..., object]] = field(factory=dict)
    """The preconditions that a subject may declare, as tests of a case. "name=N" also gets N."""

    simpler: Callable[[Any], Iterable[Any]] | None = None
    """The cases one step simpler than a failing one. Without it, its table is cut down."""

    may_be_incomplete: bool = False
    """Whether a case on which the subject raises `NotImplementedError` is skipped."""

    load: Callable[[str], Any] | None = None
    """Turns an address into a subject. Without it, an address is FILE.py:NAME or FILE.py."""

    only_case: Callable[[Any, float], Any] | None = None
    """Given a subject and the time limit, makes one costly case that replaces the search.

    It and the laws run in the checker's own process, so they must isolate the subject and enforce
    the limit themselves. They raise `InputError` if they cannot check the subject.
    """

    timeout: float = 30
    """The seconds that one call of a subject may take, unless the user says otherwise."""

    show: Callable[[Any], str] | None = None
    """A case as a report shows it. Without it, a record's fields are listed."""

    def __attrs_post_init__(self) -> None:
        is_free = self.name not in _module_names() or self.name not in KINDS
        require(is_free, "Kind.name", "other than those of the built-in kinds", self.name)
        KINDS[self.name] = self


KINDS: dict[str, Kind] = {}
"""The kinds defined so far, by name. `kinds` makes sure that ours are in."""


def kinds() -> dict[str, Kind]:
    """Every kind by name, in alphabetical order."""
    for name in _module_names():
        importlib.import_module(f"labelspec.kinds.{name}")
    return dict(sorted(KINDS.items()))


@cache
def _module_names() -> tuple[str, ...]:
    folder = importlib.import_module("labelspec.kinds").__path__
    return tuple(module.name for module in pkgutil.iter_modules(folder))


def kind_named(kind: object, role: str = "the kind") -> Kind:
    """The registered kind, given itself or its name."""
    name, known = kind.name if isinstance(kind, Kind) else str(kind), kinds()
    require(name in known, role, f"one of {', '.join(known)}", kind)
    return known[name]


def takes(*arguments: str) -> Callable[[Any], None]:
    """The interface of a function that is called with these arguments, by position."""

    def interface(subject: Any) -> None:
        with suppress(ValueError):  # Compiled code may have no signature to read.
            inspect.signature(subject, follow_wrapped=False).bind(*arguments)

    return interface


def offers(*names: str) -> Callable[[Any], None]:
    """The interface of a module or an object that has these members."""

    def interface(subject: Any) -> None:
        if lacking := [name for name in names if not hasattr(subject, name)]:
            raise AttributeError(f"it has no {', '.join(lacking)}")

    return interface
