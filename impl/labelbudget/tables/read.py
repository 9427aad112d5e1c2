"""The one way in for a user's table. Polars is loaded only when there is something to read."""

from collections.abc import Iterable
from typing import Any

from labelbudget.tables.request import Request
from labelbudget.tables.table import Table, Task

Words = object | Iterable[object]


def read_table(
    source: Any,
    *,
    target: Any = None,
    positive: object = None,
    id: object = None,
    drop: Words = (),
    task: Task | None = "classification",
    unvisited: bool = False,
    keep: Words = (),
    blank: Words = (),
    outcome: Words = (),
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    group: object = None,
    time: object = None,
    independent: bool = False,
    labelled_only: bool = False,
    audited: bool = False,
) -> Table:
    """Read a file, a pandas or Polars frame, a dict of columns or a matrix.

    `target` is a column's name or number, or a separate vector, and `positive` is its sought value.
    `id` names the rows. `drop` leaves columns out, and `keep` holds in some that would be left out.
    A `task` of None is inferred from the target.

    Rows with no target are left out and the others are sorted by their values, so that the order of
    the source cannot change a result. With `unvisited`, all stay in place, and no target is -1.
    `blank` names targets that mean "no label", and `outcome` names some that only seem to.

    The rest settle what a file leaves open: `decimal` is "point" or "comma", and `dates` is
    "day-first" or "month-first". Anything wrong raises `InputError`.
    """
    if isinstance(source, Table):
        return source
    from labelbudget.tables.assembly import assemble

    request = Request(
        target, positive, id, drop, task, unvisited, keep, blank, outcome,
        sheet, separator, encoding, decimal, dates, group, time, independent, labelled_only,
        audited,
    )  # fmt: skip
    return assemble(source, request)
