"""From a source to a `Table`: each column is given its role, and the notes say which."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve

from labelbudget.tables.cells import Cells
from labelbudget.tables.declaring import declare
from labelbudget.tables.encoder import MOST_LEVELS
from labelbudget.tables.features import BLANK_CELLS, Feature, as_feature
from labelbudget.tables.giveaways import COPY, Giveaways
from labelbudget.tables.opening import open_source
from labelbudget.tables.ordering import canonical_order
from labelbudget.tables.request import Request
from labelbudget.tables.rows import data_rows, read_ids
from labelbudget.tables.screening import SCATTERED, SERIAL, VARIED, says_nothing
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.table import Column, Key, Table, Unsettled
from labelbudget.tables.target import Target, read_target
from labelspec.fields import Floats, InputError
from labelspec.text import counted, listed, natural, plain, quoted

MOSTLY_BLANK = 0.5
"""Of text that is no category, with over this share of blanks, it is kept whether it is filled."""


def assemble(source: Any, request: Request) -> Table:
    sheet, target_place = open_source(source, request)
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

    def by_name(place: int) -> tuple[Any, ...]:
        return natural(sheet.name(place)), sheet.name(place)

    places = sorted({*range(len(sheet.names))} - {target_place, *named, *drop, group})
    present, footer = data_rows(sheet, [*named, target_place, *sorted(places, key=by_name)])
    target = read_target(sheet.cells(target_place, present), request, sheet.spelling)
    rows = np.flatnonzero(target.labelled | request.unvisited)
    used = np.zeros_like(present)
    used[np.flatnonzero(present)[rows]] = True
    target = evolve(target, values=target.values[rows])
    ids = None if id_place is None else read_ids(sheet.cells(id_place, used))
    all_ids = None if id_place is None else sheet.cells(id_place, present).series

    found = _Columns(target, len(places), sheet.spelling)
    if group is not None:
        found.keys.append(_entities(sheet.cells(group, used)))
    if time is not None and time != group:
        moments = as_feature(sheet.cells(time, used), sheet.spelling, kept=True)
        found.keys += [] if isinstance(moments, str) else [Key(moments.column, moments.values)]
    for place in sorted(places, key=by_name):
        found.consider(sheet.cells(place, used), place in keep, bool(sheet.names[place].strip()))
        sheet.release(place)
    for place in () if request.unvisited else sorted(drop, key=by_name):
        with suppress(InputError):  # It may have been dropped because it cannot be read.
            found.set_aside(sheet.cells(place, used))
    values, notes = found.finished()

    labels, keys = target.values, found.keys
    if not request.unvisited:
        order = canonical_order([*values.T, labels, *(key.values for key in keys)])
        for cells in values.T:
            cells[:] = cells[order]
        labels, rows, ids = labels[order], rows[order], None if ids is None else ids[order]
        keys = [evolve(key, values=key.values[order]) for key in keys]
    if drop:
        notes.append(f"Left out as asked: {listed([sheet.name(place) for place in sorted(drop)])}")
    notes = [f"Read {counted(len(labels), 'row')}{sheet.origin}", *footer, *target.notes, *notes]
    table = Table(
        values,
        (*found.columns,),
        labels,
        target.name,
        target.task,
        target.classes,
        ids=ids,
        id_name=None if id_place is None else sheet.name(id_place),
        notes=tuple(map(plain, notes)),
        spelling=sheet.spelling,
        source_columns=tuple(map(sheet.name, places)),
        unsettled=Unsettled((*keys,), {}, rows, all_ids),
    )
    return declare(table, request)


class _Columns:
    """Sorts columns into features and the rest, and keeps what there is to say of them."""

    def __init__(self, target: Target, width: int, spelling: Spelling) -> None:
        self.giveaways, self.spelling = Giveaways(target, width), spelling
        self.matrix = np.empty((len(target.values), width), order="F")
        self.columns: list[Column] = []
        self.keys: list[Key] = []
        self.left_out: dict[str, list[str]] = defaultdict(list)
        self.warnings: list[str] = []
        self.copy: Feature | None = None

    def consider(self, cells: Cells, kept: bool, named: bool) -> None:
        name, (feature, reason) = cells.name, self._screened(cells, kept)
        if not kept and reason in (VARIED, SCATTERED) and (filled := _whether_filled(cells)):
            feature, reason = filled, None
        if feature and not reason:
            reason = self.giveaways.copies(feature.column, feature.values)
            self.copy = self.copy or (feature if reason == COPY else None)
        if not feature or (reason and not kept):
            if named or reason != "empty":
                self.left_out[str(reason)].append(name)
            return
        if reason:
            self.warnings.append(f"Kept as asked, though {reason}: {name}")
        elif self.giveaways.nearly_tells(feature.column, feature.values):
            self.warnings.append(
                f"Warning: {name} alone all but gives the target away; "
                "--drop it if it is only known afterwards"
            )
        if feature.odd:
            self.warnings.append(f"Warning: cells of {name} are taken as missing: {feature.odd}")
        self._use(feature)

    def set_aside(self, cells: Cells) -> None:
        feature, reason = self._screened(cells, kept=False)
        if feature and not reason:
            self.keys.append(Key(feature.column, feature.values))

    def finished(self) -> tuple[Floats, list[str]]:
        if self.copy and not self.columns:
            name = self.copy.column.name
            self.left_out[COPY].remove(name)
            self.warnings.append(f"Warning: the only usable column, {name}, is {COPY}")
            self._use(self.copy)
        reasons = _lines({f"Left out, {why}": names for why, names in self.left_out.items()})
        if not self.columns:
            lack = "no column is left to learn from (--keep holds one in)"
            raise InputError(plain("; ".join([lack, *reasons])))
        matrix = self.matrix[:, : len(self.columns)]
        return matrix, [*_uses(self.columns, matrix), *reasons, *self.warnings]

    def _screened(self, cells: Cells, kept: bool) -> tuple[Feature | None, str | None]:
        """The feature and what is against it. Ids that repeat are remembered as a key."""
        read = as_feature(cells, self.spelling, kept)
        feature = read if isinstance(read, Feature) else None
        reason = says_nothing(feature.column, feature.values) if feature else str(read)
        is_id = reason in (SERIAL, VARIED, SCATTERED) and not kept
        if is_id and cells.series.drop_nulls().hash().n_unique() < cells.series.count():
            self.keys.append(_entities(cells))
        return feature, reason

    def _use(self, feature: Feature) -> None:
        self.matrix[:, len(self.columns)] = feature.values
        self.columns.append(feature.column)


def _entities(cells: Cells) -> Key:
    """From the text, since a long id loses digits as a number."""
    words = cells.as_text(BLANK_CELLS).series.str.to_lowercase()
    codes = words.cast(pl.Enum(words.drop_nulls().unique().sort())).to_physical()
    return Key(Column(cells.name, "category"), codes.cast(pl.Float64).to_numpy(), is_id=True)


def _whether_filled(cells: Cells) -> Feature | None:
    filled = cells.as_text(BLANK_CELLS).series.is_not_null().to_numpy()
    column = Column(cells.name, "category", ("blank", "filled"), whether_filled=True)
    return Feature(column, filled * 1.0) if 1 - filled.mean() > MOSTLY_BLANK else None


def _uses(columns: list[Column], matrix: Floats) -> list[str]:
    titles = {"number": "Numbers", "date": "Dates, as years", "category": "Categories"}
    uses: dict[str, list[str]] = defaultdict(list, {title: [] for title in titles.values()})
    for column, cells in zip(columns, matrix.T, strict=True):
        if column.whether_filled:
            uses["Mostly blank, so used as filled or not"].append(column.name)
        elif column.levels:
            uses["Categories"].append(f"{column.name} ({counted(len(column.levels), 'level')})")
        else:
            uses[titles[column.kind]].append(column.name)
        if len(column.levels) > MOST_LEVELS:
            uses[f"Cut to their {MOST_LEVELS} commonest levels"].append(column.name)
        if gaps := np.count_nonzero(np.isnan(cells)):
            uses["Missing cells"].append(f"{column.name} ({gaps:,})")
    return _lines(uses)


def _lines(lists: dict[str, list[str]]) -> list[str]:
    return [f"{title}: {listed(names)}" for title, names in lists.items() if names]
