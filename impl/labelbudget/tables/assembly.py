"""From a source to a `Table`: each column is given its role, and the notes say which."""

from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from labelbudget.tables.encoder import MOST_LEVELS
from labelbudget.tables.features import Feature, as_feature
from labelbudget.tables.giveaways import COPY, Giveaways
from labelbudget.tables.opening import open_source
from labelbudget.tables.ordering import canonical_order
from labelbudget.tables.request import Request
from labelbudget.tables.rows import data_rows, read_ids
from labelbudget.tables.screening import says_nothing
from labelbudget.tables.sheet import Sheet
from labelbudget.tables.table import Column, Table
from labelbudget.tables.target import Target, read_target
from labelspec.fields import Floats, InputError
from labelspec.text import counted, listed, natural, plain, quoted


def assemble(source: Any, request: Request) -> Table:
    sheet, target_place = open_source(source, request)
    id_place = None if request.id is None else sheet.find(request.id, "id")
    drop = {sheet.find(name, "drop") for name in request.drop} - {id_place}
    keep = {sheet.find(name, "keep") for name in request.keep}
    named = [] if id_place is None else [id_place]
    if torn := ({*named, *drop, *keep} & {target_place}) | (keep & {*named, *drop}):
        raise InputError(f"column {quoted(sheet.name(min(torn)))} has two roles: give it one")

    places = sorted({*range(len(sheet.names))} - {target_place, *named, *drop})
    places.sort(key=lambda place: (natural(sheet.name(place)), sheet.name(place)))
    used, footer = data_rows(sheet, [*named, target_place, *places])
    target = read_target(sheet.cells(target_place, used), request, sheet.spelling)
    if not request.unvisited:
        used[used] = target.labelled
        target = evolve(target, values=target.values[target.labelled])
    ids = None if id_place is None else read_ids(sheet.cells(id_place, used))

    values, columns, notes = _features(sheet, places, used, keep, target)
    labels = target.values
    if not request.unvisited:
        order = canonical_order([*values.T, labels])
        for cells in values.T:
            cells[:] = cells[order]
        labels, ids = labels[order], None if ids is None else ids[order]
    if drop:
        notes.append(f"Left out as asked: {listed([sheet.name(place) for place in sorted(drop)])}")
    notes = [f"Read {counted(len(labels), 'row')}{sheet.origin}", *footer, *target.notes, *notes]
    id_name = None if id_place is None else sheet.name(id_place)
    return Table(
        values, columns, labels, target.name, target.task, target.classes, ids, id_name,
        tuple(map(plain, notes)), sheet.spelling,
    )  # fmt: skip


def _features(
    sheet: Sheet, places: list[int], used: NDArray[np.bool_], keep: set[int], target: Target
) -> tuple[Floats, tuple[Column, ...], list[str]]:
    giveaways = Giveaways(target, len(places))
    matrix = np.empty((len(target.values), len(places)), order="F")
    columns: list[Column] = []
    left_out: dict[str, list[str]] = {}
    warnings, match = [], None
    for place in places:
        name = sheet.name(place)
        feature = as_feature(sheet.cells(place, used), sheet.spelling, place in keep)
        sheet.release(place)
        if isinstance(feature, Feature):
            column, values = feature.column, feature.values
            reason = says_nothing(column, values) or giveaways.copies(column, values)
            match = match or (feature if reason == COPY else None)
        else:
            reason = feature
        if isinstance(feature, str) or (reason and place not in keep):
            if sheet.names[place].strip() or reason != "empty":
                left_out.setdefault(str(reason), []).append(name)
            continue
        if reason:
            warnings.append(f"Kept as asked, though {reason}: {name}")
        elif giveaways.nearly_tells(column, values):
            warnings.append(
                f"Warning: {name} alone all but gives the target away; "
                "--drop it if it is only known afterwards"
            )
        if feature.odd:
            warnings.append(f"Warning: cells of {name} are taken as missing: {feature.odd}")
        matrix[:, len(columns)] = values
        columns.append(column)
    if match and not columns:
        left_out[COPY].remove(match.column.name)
        warnings.append(f"Warning: the only usable column, {match.column.name}, is {COPY}")
        matrix[:, 0], columns = match.values, [match.column]
    reasons = [f"Left out, {why}: {listed(names)}" for why, names in left_out.items() if names]
    if not columns:
        raise InputError(
            plain("; ".join(["no column is left to learn from (--keep holds one in)", *reasons]))
        )
    matrix = matrix[:, : len(columns)]
    return matrix, (*columns,), [*_uses(columns, matrix), *reasons, *warnings]


def _uses(columns: list[Column], matrix: Floats) -> list[str]:
    titles = {"number": "Numbers", "date": "Dates, as years", "category": "Categories"}
    groups: dict[str, list[str]] = {title: [] for title in titles.values()}
    for column, cells in zip(columns, matrix.T, strict=True):
        levels = f" ({counted(len(column.levels), 'level')})" * bool(column.levels)
        groups[titles[column.kind]].append(column.name + levels)
        if len(column.levels) > MOST_LEVELS:
            groups.setdefault(f"Cut to their {MOST_LEVELS} commonest levels", []).append(
                column.name
            )
        if gaps := np.count_nonzero(np.isnan(cells)):
            groups.setdefault("Missing cells", []).append(f"{column.name} ({gaps:,})")
    return [f"{title}: {listed(names)}" for title, names in groups.items() if names]
