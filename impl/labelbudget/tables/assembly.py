"""From a sheet to a `Table`: each column is given its role, and the rows their order."""

from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from labelbudget.tables.declaring import declare
from labelbudget.tables.features import Feature, as_feature
from labelbudget.tables.request import Request
from labelbudget.tables.rows import data_rows, read_ids
from labelbudget.tables.selection import Selection
from labelbudget.tables.sheet import Sheet
from labelbudget.tables.table import Table, Unsettled
from labelbudget.tables.target import Target, read_target
from labelcheck.text import counted, listed, natural, plain, quoted
from labelspec.fields import Floats, InputError, Ints

FEW_BLANK = 0.05
"""With under this share of rows unlabelled, a score cannot be far from the whole table's."""


def assemble_sheet(sheet: Sheet, target_place: int, request: Request) -> Table:
    id_place, group, time = (
        None if name is None else sheet.find(name, role)
        for role, name in [("id", request.id), ("group", request.group), ("time", request.time)]
    )
    drop = {sheet.find(name, "drop") for name in request.drop} - {id_place}
    keep = {sheet.find(name, "keep") for name in request.keep}
    named = [] if id_place is None else [id_place]
    others = {*named, *drop, group}
    if torn := keep.intersection(others) or {target_place}.intersection({*others, *keep, time}):
        raise InputError(f"column {quoted(sheet.name(min(torn)))} has two roles: give it one")
    offered = {*range(len(sheet.names))} - {target_place, *others}
    by_name = sorted(offered | drop, key=lambda at: (natural(sheet.name(at)), sheet.name(at)))
    places = [place for place in by_name if place in offered]

    present, footer = data_rows(sheet, [*named, target_place, *places])
    target = read_target(sheet.cells(target_place, present), request, sheet.spelling)
    used = present.copy()
    used[present] = target.labelled | request.unvisited
    rows = np.flatnonzero(used[present])
    labels, ids, own_ids = target.values[rows], None, None
    all_ids: Any = np.arange(len(target.values))
    if id_place is not None:
        ids = read_ids(sheet.cells(id_place, used), unique=id_place != group)
        all_ids = sheet.cells(id_place, present).series
        if request.unvisited and not sheet.origin:
            own_ids = sheet.own(id_place).filter(used)

    found = Selection(target, rows, len(places), sheet.spelling, scored=not request.unvisited)
    for place in [place for place in (group, time) if place is not None]:
        found.declared(sheet.cells(place, used), as_group=place == group)
    whole: list[Feature] = []
    partial = 1 - len(rows) / len(target.values) >= FEW_BLANK and not request.labelled_only
    for place in places:
        if found.consider(sheet.cells(place, used), place in keep, sheet.names[place]) and partial:
            with suppress(InputError):  # A fault in a row that is left out does no harm.
                read = as_feature(sheet.cells(place, present), sheet.spelling, kept=False)
                whole += [read] if isinstance(read, Feature) else []
        sheet.release(place)
    for place in by_name:
        if place in drop - {group, time} and not request.unvisited:
            with suppress(InputError):  # It may have been dropped because it cannot be read.
                found.set_aside(sheet.cells(place, used))
    values, notes = found.finished()

    keys = [*found.keys, *found.serials]
    if not request.unvisited:
        order = _canonical_order([*values.T, labels, *(key.values for key in keys)])
        for cells in values.T:
            cells[:] = cells[order]
        labels, rows, ids = labels[order], rows[order], None if ids is None else ids[order]
        keys = [evolve(key, values=key.values[order]) for key in keys]
    if drop:
        notes.append(f"Left out as asked: {listed([sheet.name(place) for place in sorted(drop)])}")
    notes = [f"Read {counted(len(labels), 'row')}{sheet.origin}", *footer, *target.notes, *notes]
    table = Table(
        values, (*found.columns,), labels, target.name, target.task, target.classes, ids,
        id_name=None if id_place is None else sheet.name(id_place),
        notes=tuple(map(plain, notes)),
        spelling=sheet.spelling,
        corpus=found.texts.corpus(),
        skipped=target.skipped if request.unvisited else None,
        own_ids=own_ids,
        source_columns=tuple(map(sheet.name, sorted(places))),
        unsettled=Unsettled((*keys,), _by_labelling(whole, target), rows, all_ids, target.skipped),
    )  # fmt: skip
    return declare(table, request)


def _by_labelling(features: list[Feature], target: Target) -> Table | None:
    if not features:
        return None
    values = np.array([feature.values for feature in features]).T
    columns = tuple(feature.column for feature in features)
    table = Table(values, columns, target.labelled * 1, classes=("blank", "labelled"))
    return table.take(_canonical_order([*values.T, table.target]))


def _canonical_order(columns: list[Floats]) -> Ints:
    """The one order that a set of rows has, however it came."""
    frame = pl.DataFrame(columns, orient="col")
    return frame.select(pl.arg_sort_by(frame.columns)).to_series().to_numpy().astype(np.int64)
