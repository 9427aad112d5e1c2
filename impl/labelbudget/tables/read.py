"""`read_table`, the entry point for a user's table. It imports Polars only to read a source."""

from typing import Any

import numpy as np
from attrs import evolve

from labelbudget.tables.declaring import declare, without
from labelbudget.tables.request import Request
from labelbudget.tables.table import Key, Table
from labelcheck.text import Names, folded
from labelspec.data import Dataset
from labelspec.fields import require

_FOR_SOURCES = ["blank", "skip", "results"]
_FOR_SOURCES += ["sheet", "separator", "encoding", "header", "decimal", "dates"]


def read_table(source: Any, **options: Any) -> Table:
    """Read a file, a frame, a dict of columns or a matrix, or amend a `Table` or a `Dataset`.

    `target` is a column's name or number, or a separate vector, and `positive` is its sought value.
    `id` names the rows. `drop` leaves columns out, and `keep` holds in some that would be left out.
    `task` is "classification" unless given; None has it inferred from the target.

    Rows with no target are left out and the others are sorted by their values, so that the order of
    the source cannot change a result. With `unvisited`, all stay in place, and no target is -1.
    `blank` names targets that mean "no label", `skip` some that also mean "do not list", and
    `outcome` some that only seem to. `results` are filled-in worksheets of `next`, whose outcomes
    are read into the target.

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
        return _amended(source, request) if options else source
    from labelbudget.tables.assembly import assemble_sheet
    from labelbudget.tables.opening import open_source
    from labelbudget.tables.results import read_campaign

    if request.results:
        return read_campaign(source, request).table
    return assemble_sheet(*open_source(source, request), request)


def _amended(table: Table, request: Request) -> Table:
    """Apply the options to a table that is already read. One that needs the source is refused."""
    settled = {"target": table.target_name, "id": table.id_name} | dict.fromkeys(_FOR_SOURCES)
    for name, known in settled.items():
        given = getattr(request, name)
        unset = given is None or (isinstance(given, tuple) and not given)
        same = known is not None and folded(given) == folded(known)
        require(unset or same, name, "left out for a Table or a Dataset, which is read", given)
    names = Names([column.name for column in table.columns])
    dropped = {table.columns[names.find(name, "drop")] for name in request.drop}
    kept = {table.columns[names.find(name, "keep")] for name in request.keep}
    spared = len(dropped) < len(table.columns) and not kept & dropped
    require(spared, "drop", "columns that can be spared", request.drop)
    table = declare(table, request)
    group = set() if request.group is None else {table.group_name}
    table = _set_aside(table, {column.name for column in dropped} | group)
    if request.positive is not None:
        from labelbudget.tables.target import positive_last

        require(table.classes, "positive", "left out for regression", request.positive)
        codes, classes = positive_last(table.target_name, [*table.classes], request)
        table = evolve(table, target=np.take(codes, table.target), classes=(*classes,))
    return table


def _set_aside(table: Table, names: set[str | None]) -> Table:
    """Remove these columns from the features, but keep them as candidates for group or time."""
    if unsettled := table.unsettled:
        keys = [key for key in map(Key, table.columns, table.values.T) if key.column.name in names]
        labelling = unsettled.labelling
        if labelling is not None:
            gone = [column for column in labelling.columns if column.name in names]
            labelling = without(labelling, *gone) if len(gone) < len(labelling.columns) else None
        unsettled = evolve(unsettled, left_out=(*unsettled.left_out, *keys), labelling=labelling)
    source_columns = tuple(name for name in table.source_columns if name not in names)
    table = without(table, *(column for column in table.columns if column.name in names))
    return evolve(table, unsettled=unsettled, source_columns=source_columns)
