"""From subjects and options to the searches to run, refusing what cannot be checked."""

import os
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from typing import Any, TypedDict

from numpy.typing import ArrayLike

from labelspec.checking.runner import Search
from labelspec.data import Dataset
from labelspec.fields import InputError, is_whole, require
from labelspec.kind import Kind, kind_named
from labelspec.law import Law
from labelspec.laws import catalogue, law_named
from labelspec.strategies import datasets, samples
from labelspec.strategies.subjects import cases

Need = str | Callable[[Any], object]
Data = Dataset | tuple[ArrayLike, ArrayLike]


class Options(TypedDict, total=False):
    """The keywords that every door takes, besides `data`."""

    needs: Collection[Need]
    """The subject's preconditions: names such as "two-classes", or functions of a case."""

    waive: Mapping[str, str]
    """The laws that the subject is known to break, each with the reason."""

    also: Collection[str]
    """Opt-in laws to run as well."""

    only: Collection[str]
    """Run these laws and no others."""

    examples: int | None
    """How many cases to seek for every law, in place of its own number."""

    seconds: float
    """How long a law may search before it settles for 20 cases."""

    timeout: float | None
    """The seconds that one call of the subject may take, in place of its kind's limit."""

    shrink: bool
    """False reports the first failing case as it is, which is quicker."""

    seed: int
    """Another seed tries other cases."""


def plan(
    subjects: Mapping[str, Any],
    *,
    data: Data | None = None,
    needs: Collection[Need] = (),
    waive: Mapping[str, str] = {},
    also: Collection[str] = (),
    only: Collection[str] = (),
    examples: int | None = None,
    seconds: float = 10,
    timeout: float | None = None,
    shrink: bool = True,
    seed: int = 0,
) -> list[Search]:
    """A search for each law that applies. `subjects` maps a kind to a subject of that kind."""
    subjects = {name: _subject(subject, kind_named(name)) for name, subject in subjects.items()}
    for name, values in {"needs": needs, "also": also, "only": only}.items():
        require(not isinstance(values, str), name, "a list", values)
    require(isinstance(waive, Mapping), "waive", "a dict from law to reason", waive)
    require(examples is None or is_whole(examples, 1), "examples", "at least 1", examples)
    require(seconds >= 0, "seconds", "at least 0", seconds)
    for name in [*also, *only, *waive]:
        if (kind := law_named(name).kind) not in subjects:
            raise InputError(f"{name} is a law of the kind {kind}, which is not being checked")
    laws = [
        law
        for law in catalogue().values()
        if law.kind in subjects
        and (law.name in also or (law.name in only if only else not law.opt_in))
    ]
    if not laws:
        raise InputError(f"there are no laws of the kind {' or '.join(subjects)}")
    for name, reason in waive.items():
        require(isinstance(reason, str) and reason.strip(), f"{name}'s waiver", "a reason", reason)
        if law_named(name) not in laws:
            raise InputError(f"{name} is waived, but is not among the laws being run")
    tables = datasets() if data is None else samples(_dataset(data))

    @cache
    def only_case(kind: Kind) -> Any:
        assert kind.only_case
        return kind.only_case(subjects[kind.name], timeout or kind.timeout)

    def search(law: Law) -> Search:
        kind = kind_named(law.kind)
        drawn = law.cases(tables) if law.cases else cases(kind.case, tables)
        if law.prepare:
            drawn = drawn.map(law.prepare).filter(lambda case: case is not None)
        tests = [_precondition(need, kind) for need in needs]
        return Search(
            law,
            subjects[law.kind],
            drawn,
            lambda case: all(test(case) for test in tests),
            waive.get(law.name, ""),
            examples or law.examples,
            seconds,
            shrink,
            seed,
            kind,
            partial(only_case, kind),
        )

    return [search(law) for law in laws]


def _dataset(data: Data) -> Dataset:
    is_pair = isinstance(data, tuple) and len(data) == 2
    require(is_pair or isinstance(data, Dataset), "data", "a Dataset or (X, y)", type(data))
    dataset = data if isinstance(data, Dataset) else Dataset(*data)
    require(len(dataset) >= 2, "data", "at least 2 rows", len(dataset))
    return dataset


def _subject(subject: Any, kind: Kind) -> Any:
    if kind.load and isinstance(subject, str | os.PathLike):
        subject = kind.load(os.fspath(subject))
    try:
        kind.interface(subject)
    except Exception as error:
        cause = f"the subject is not a {kind.name} ({error}). {kind.description}"
        raise InputError(cause) from error
    return subject


def _precondition(need: Need, kind: Kind) -> Callable[[Any], object]:
    """A test of cases, given as one or by name."""
    if callable(need):
        return need
    name, _, number = need.partition("=")
    if number.isdecimal() and f"{name}=N" in kind.needs:
        return lambda case: kind.needs[f"{name}=N"](case, int(number))
    if need in kind.needs and not number:
        return kind.needs[need]
    known = ", ".join(kind.needs) or "none"
    raise InputError(f"unknown precondition {need!r}; the kind {kind.name} has: {known}")
