"""Run the laws on a user's code or on ours, with generated tables or the user's own."""

import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack
from typing import Any

from tqdm import tqdm

from labelcheck import Options, Report
from labelcheck.addresses import Address
from labelcheck.plan import plan
from labelcheck.pool import verdicts
from labelspec.data import Dataset
from labelspec.fields import InputError, require
from labelspec.kind import Kind, kind_named, kinds


def check(
    subject: Any = None,
    kind: str | Kind | None = None,
    *,
    data: Any = None,
    laws: Collection[str] = (),
    tell: Callable[[str], object] = lambda note: None,
    **options: Any,
) -> Report:
    """Run the laws of `kind` on `subject`, an object or "FILE.py:NAME". With none, on our own code.

    `data` is a Dataset, `(X, y)`, or anything that `read_table` takes; `tell` is told how it was
    read. `laws` names files that define further laws and kinds. The other keywords are those of
    `read_table`, such as `target`, `group` and `time`, and `labelcheck.Options`.
    """
    require(not isinstance(laws, str), "laws", "a list of files", laws)
    is_script = getattr(kind, "name", kind) == "script"
    names = Options.__annotations__.keys() - (
        set() if is_script else {"group", "time", "independent"}
    )
    terms = {name: options.pop(name) for name in names if name in options}
    with ExitStack() as files:
        for file in laws:
            files.enter_context(Address.of(str(file)).loaded())
        if address := _to_load_here(subject, kind, terms.get("workers")):
            subject = files.enter_context(address.loaded())
        subjects = _subjects(subject, kind)
        searches = plan(subjects, data=_tables(data, options, tell), **terms)
        # A kind with one costly case shows its own progress.
        is_quiet = searches[0].harness.kind.only_case or not (sys.stderr and sys.stderr.isatty())
        found = tqdm(verdicts(searches), "", len(searches), False, unit="law", disable=is_quiet)
        return Report.of(found)


def _to_load_here(subject: Any, kind: str | Kind | None, workers: int | None) -> Address | None:
    """Only a worker runs a subject's file, unless it may define laws or kinds as it loads."""
    known = kind if isinstance(kind, Kind) else kinds().get(str(kind))
    if not (kind and isinstance(subject, str)) or (known and known.load):
        return None
    address = Address.of(subject)
    return address if workers == 0 or b"labelspec" in address.file.read_bytes() else None


def _subjects(subject: Any, kind: str | Kind | None) -> dict[str, Any]:
    if subject is None:
        from labelbudget.checks.subjects import OURS

        if kind is None:
            return OURS
        if (name := kind_named(kind).name) not in OURS:
            raise InputError(f"we have no {name} of our own, so name the one to check")
        return {name: OURS[name]}
    return {kind_named(kind, "the subject's kind (--as)").name: subject}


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
