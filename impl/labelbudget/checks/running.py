"""Run the laws on a user's code or on ours, with generated tables or the user's own."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import partial
from typing import Any

from attrs import evolve

from labelcheck import Options, Report
from labelcheck.addresses import Address
from labelcheck.entry_points import kind_name, run_plans
from labelcheck.plan import chosen_laws, plan
from labelcheck.runner import Search
from labelspec.data import Dataset
from labelspec.fields import InputError, require
from labelspec.kind import Kind, kind_named, kinds

QUICK_SHARE = 1 / 5
"""The share of each law's cases that a check of all our code seeks. `--as KIND` seeks them all."""

_ALSO_FOR_TABLES = {"group", "time", "independent"}
"""Options that are a script's, or else `read_table`'s."""


def check(
    subject: Any = None,
    kind: str | Kind | None = None,
    *,
    data: Any = None,
    laws: Collection[str] = (),
    tell: Callable[[str], object] = lambda note: None,
    show: Callable[[str], object] | None = None,
    **options: Any,
) -> Report:
    """Run the laws of `kind` on `subject`, an object or "FILE.py:NAME". With none, on our own code.

    `data` is a Dataset, `(X, y)`, or anything that `read_table` takes; `tell` is told how it was
    read. `show` gets each row of the report as it comes. `laws` names files that define further
    laws and kinds. The other keywords are those of `read_table`, such as `target`, `group` and
    `time`, and `labelcheck.Options`.
    """
    require(not isinstance(laws, str), "laws", "a list of files", laws)
    names = Options.__annotations__.keys() - (
        [] if kind_name(kind) == "script" else _ALSO_FOR_TABLES
    )
    terms = {name: options.pop(name) for name in names if name in options}
    with ExitStack() as files:
        for file in laws:
            files.enter_context(Address.of(str(file)).loaded())
        if subject is not None and kind is None:
            kind_named(kind, "the subject's kind (--as)")
        terms["data"] = _tables(data, options, tell)
        if subject is not None:
            plans = [partial(plan, {kind_name(kind): subject}, **terms)]
        elif kind is None and not terms.get("only"):
            if not terms.get("examples"):
                tell("A quick pass, with a fifth of each law's cases. --as KIND tries them all.")
            plans = [
                partial(_quickly, make, terms)
                for make in (_plan_minimal, partial(_plan_ours, None))
            ]
        else:
            plans = [partial(_plan_ours, kind, terms)]
        return run_plans(plans, kind, show)


def _quickly(make: Callable[[dict[str, Any]], list[Search]], terms: dict[str, Any]) -> list[Search]:
    """The plan's searches, each with a share of its cases.

    A user's laws, and a number of examples that the user gave, are not cut.
    """
    return [
        search
        if terms.get("examples") or search.law.section == "user"
        else evolve(search, share=QUICK_SHARE)
        for search in make(terms)
    ]


def _plan_minimal(terms: dict[str, Any]) -> list[Search]:
    """The core laws on the minimal implementation, which needs no compiling and so goes first."""
    import labelminimal

    # A mistake in these is refused at once, though they are for the second plan.
    chosen_laws(kinds(), terms.get("waive", {}), terms.get("also", ()), (), "full")
    lesson: dict[str, Any] = terms | {"profile": "lesson", "waive": {}, "also": ()}
    return [
        evolve(search, heading=f"{search.heading}, on labelminimal")
        for search in plan({"implementation": labelminimal}, **lesson)
        if search.law.section != "user"
    ]


def _plan_ours(kind: str | Kind | None, terms: dict[str, Any]) -> list[Search]:
    from labelbudget.checks.subjects import OURS

    if kind is None:
        return plan(OURS, **terms)
    if (name := kind_named(kind).name) not in OURS:
        raise InputError(f"we have no {name} of our own, so name the one to check")
    return plan({name: OURS[name]}, **terms)


def _tables(data: Any, reading: dict[str, Any], tell: Callable[[str], object]) -> Any:
    reading = {name: value for name, value in reading.items() if value is not None}
    if data is None and reading:
        name = min(reading)
        raise InputError(f"{name} (--{name}) is no option of a check without a table (--data)")
    if data is None or (isinstance(data, Dataset) and not reading):
        return data
    from labelbudget.checks import own_table
    from labelbudget.tables import read_table

    if isinstance(data, tuple) and len(data) == 2:
        data, reading["target"] = data
    reading = {"task": None} | reading
    table = read_table(data, **reading)
    for note in table.notes:
        tell(note)
    frames = [own_table.as_frame(data, reading)] if own_table.has_names(data) else []
    return [*frames, own_table.as_matrix(table)]
