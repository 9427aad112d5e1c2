"""From subjects and options to the searches to run, refusing what cannot be checked."""

import os
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from typing import Any, TypedDict, get_args

from labelcheck.addresses import Address
from labelcheck.definitions import Definitions
from labelcheck.harness import Harness, Need
from labelcheck.inputs.table import InputTable
from labelcheck.pool import cores, definitions_in
from labelcheck.runner import Search
from labelcheck.text import check_keywords
from labelspec.data import Dataset
from labelspec.fields import InputError, is_whole, require
from labelspec.kind import kind_named, kinds
from labelspec.law import Law, Profile
from labelspec.laws import SECTIONS, catalogue, law_named

Data = Dataset | tuple[Any, Any] | list[InputTable]
"""A user's table. In `(X, y)`, `X` is a matrix or a pandas or Polars frame, and may have gaps."""

_CORE = "headline", "core"

LONGEST_TIMEOUT = 1e6
"""Seconds. A longer limit is taken as this one, since a system call cannot wait for ever."""


class Options(TypedDict, total=False):
    """The keywords that every entry point takes, besides `data`."""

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

    seconds: float | None
    """How long a law may search. One that is cut short is unchecked."""

    timeout: float | None
    """The seconds that one call of the subject may take, in place of its kind's limit."""

    shrink: bool
    """False reports the first failing case as it is, which is quicker."""

    seed: int
    """Another seed tries other cases."""

    workers: int | None
    """How many processes to use, in place of one a core. 0 runs the subject in this one."""

    profile: Profile | None
    """With "lesson", it runs only the core laws, on the settings that the lesson's rules need."""

    budget: int | None
    """For a script: the most train labels that a reported score may rest on."""

    group: str | None
    """For a script: the column of entities in the table that it loads."""

    time: str | None
    """For a script: that table's column of moments."""

    independent: bool
    """For a script: states that the table's rows are independent."""

    unconfined: bool
    """For a script: runs it though the system cannot protect other files from it."""


def plan(
    subjects: Mapping[str, Any],
    *,
    data: Data | None = None,
    needs: Collection[Need] = (),
    waive: Mapping[str, str] = {},
    also: Collection[str] = (),
    only: Collection[str] = (),
    examples: int | None = None,
    seconds: float | None = None,
    timeout: float | None = None,
    shrink: bool = True,
    seed: int = 0,
    workers: int | None = None,
    profile: Profile | None = None,
    **script_options: Any,
) -> list[Search]:
    """A search for each law that applies. `subjects` maps a kind to a subject of that kind."""
    for name, values in {"needs": needs, "also": also, "only": only}.items():
        require(not isinstance(values, str), name, "a list", values)
    require(isinstance(waive, Mapping), "waive", "a dict from law to reason", waive)
    require(examples is None or is_whole(examples, 1), "examples", "at least 1", examples)
    require(seconds is None or seconds >= 0, "seconds", "at least 0", seconds)
    require(timeout is None or timeout > 0, "timeout", "above 0", timeout)
    require(workers is None or is_whole(workers), "workers", "at least 0", workers)
    profile = profile or "full"
    require(profile in get_args(Profile), "profile", '"full" or "lesson"', profile)
    check_keywords(script_options, Options.__annotations__)
    given = {name: one for name, one in script_options.items() if not (one is None or one is False)}
    if given and [*subjects] != ["script"]:
        raise InputError(f"{min(given)} (--{min(given)}) is an option of the kind script only")
    tables, harnesses, defined = _tables(data), {}, Definitions()
    with ExitStack() as stack:
        for name, subject in subjects.items():
            if isinstance(subject, str | os.PathLike):
                known = kinds().get(name)
                subject = ((known and known.load) or Address.of)(os.fspath(subject))
            if isinstance(subject, Address) and workers == 0:
                subject = subject.load_here()
            elif isinstance(subject, Address):
                count = min(workers or cores(), len(only) or cores())
                defined = definitions_in(subject, kinds().get(name), count, timeout or 0)
                stack.enter_context(defined.standing_in())
            kind = kind_named(name, "the subject's kind (--as)")
            if kind.only_case and data is not None:
                raise InputError(f"a {kind.name} takes no table (--data)")
            limit = min(timeout or kind.timeout, LONGEST_TIMEOUT)
            harnesses[name] = Harness(
                kind, subject, tables, [*needs], limit, profile, given, defined
            )
        laws = chosen_laws(subjects, waive, also, only, profile)
    has_sections = not only and laws[0].section in _CORE
    return [
        Search(
            law=law,
            harness=harnesses[law.kind],
            waiver=waive.get(law.name, ""),
            heading=SECTIONS[law.section] if has_sections else "",
            is_asked_for=law.name in [*also, *only],
            examples=examples or law.examples,
            seconds=seconds,
            shrink=shrink,
            seed=seed,
            workers=workers,
        )
        for law in laws
    ]


def chosen_laws(
    kinds: Collection[str],
    waive: Mapping[str, str],
    also: Collection[str],
    only: Collection[str],
    profile: Profile,
) -> list[Law]:
    for name in [*also, *only, *waive]:
        if (kind := law_named(name).kind) not in kinds:
            raise InputError(f"{name} is a law of the kind {kind}, which is not being checked")
    of_kind = [law for law in catalogue().values() if law.kind in kinds]
    if profile == "lesson" and not any(law.section in _CORE for law in of_kind):
        raise InputError("the profile lesson (--profile) is for the kind implementation")

    def is_usual(law: Law) -> bool:
        return not law.opt_in and (profile == "full" or law.section in (*_CORE, "user"))

    laws = [
        law for law in of_kind if law.name in also or (law.name in only if only else is_usual(law))
    ]
    if not laws:
        raise InputError(f"there are no laws of the kind {' or '.join(kinds)}")
    for name, reason in waive.items():
        require(isinstance(reason, str) and reason.strip(), f"{name}'s waiver", "a reason", reason)
        if law_named(name) not in laws:
            raise InputError(f"{name} is waived, but is not among the laws being run")
    return laws


def _tables(data: Data | None) -> list[InputTable]:
    if data is None:
        return []
    if isinstance(data, Dataset):
        tables = [InputTable.of_dataset(data)]
    elif isinstance(data, tuple) and len(data) == 2:
        tables = InputTable.of(*data)
    else:
        is_read = (
            isinstance(data, list) and data and all(isinstance(one, InputTable) for one in data)
        )
        require(is_read, "data", "a Dataset or (X, y)", type(data))
        tables = data
    require(len(tables[-1]) >= 2, "data", "at least 2 rows", len(tables[-1]))
    return tables
