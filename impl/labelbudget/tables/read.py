"""The one way in for a user's table. Polars is loaded only when there is something to read."""

from typing import Any

import numpy as np
from attrs import evolve

from labelbudget.tables.declaring import declare
from labelbudget.tables.request import Request
from labelbudget.tables.table import Table
from labelspec.data import Dataset
from labelspec.fields import require
from labelspec.text import Names, folded

_FOR_SOURCES = "blank", "skip", "sheet", "separator", "encoding", "header", "decimal", "dates"


def read_table(source: Any, **options: Any) -> Table:
    """Read a file, a frame, a dict of columns or a matrix, or amend a `Table` or a `Dataset`.

    `target` is a column's name or number, or a separate vector, and `positive` is its sought value.
    `id` names the rows. `drop` leaves columns out, and `keep` holds in some that would be left out.
    `task` is "classification" unless given; None has it inferred from the target.

    Rows with no target are left out and the others are sorted by their values, so that the order of
    the source cannot change a result. With `unvisited`, all stay in place, and no target is -1.
    `blank` names targets that mean "no label", `skip` some that also mean "do not list", and
    `outcome` some that only seem to.

    `sheet`, `separator`, `encoding`, `header`, `decimal` and `dates` settle what a file leaves
    open. `group`, `time`, `independent`, `labelled_only` and `audited` say how rows are held out.
    Anything wrong raises `InputError`.
    """
    request = Request.of(options)
    if isinstance(source, Dataset):
        source = Table.from_dataset(source)
        if request.task == "regression":
            source = evolve(source, target=source.target * 1.0, task=request.task, classes=())
    if isinstance(source, Table):
        task = options.get("task")
        require(
            task in (None, source.task), "task", f"{source.task!r}, as the table was read", task
        )
        return _amended(declare(source, request), request) if options else source
    from labelbudget.tables.assembly import assemble

    return assemble(source, request)


def _amended(table: Table, request: Request) -> Table:
    """The table with each option honoured, or the refusal of one that needs the source."""
    settled = {"target": table.target_name, "id": table.id_name} | dict.fromkeys(_FOR_SOURCES)
    for name, known in settled.items():
        given = getattr(request, name)
        unset = given is None or (isinstance(given, tuple) and not given)
        same = known is not None and folded(given) == folded(known)
        require(unset or same, name, "left out for a Table or a Dataset, which is read", given)
    if request.drop or request.keep:
        names = Names([column.name for column in table.columns])
        dropped = {names.find(name, "drop") for name in request.drop}
        kept = {names.find(name, "keep") for name in request.keep}
        places = [place for place in range(len(table.columns)) if place not in dropped]
        require(places and not kept & dropped, "drop", "columns that can be spared", request.drop)
        columns = tuple(table.columns[place] for place in places)
        table = evolve(table, values=table.values.T[places].T, columns=columns)
    if request.positive is not None:
        from labelbudget.tables.target import positive_last

        require(table.classes, "positive", "left out for regression", request.positive)
        codes, classes = positive_last(table.target_name, [*table.classes], request)
        table = evolve(table, target=np.take(codes, table.target), classes=(*classes,))
    return table
