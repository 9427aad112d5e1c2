"""Giving a table its groups and its time, from columns that it has or that were left out."""

import re
from itertools import compress
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from labelbudget.tables.request import Request
from labelbudget.tables.table import Column, Key, Table
from labelcheck.text import Names, counted, folded, quoted
from labelspec.fields import Floats, InputError, Ints


def declare(table: Table, request: Request) -> Table:
    """The table, as the request's options for holding out describe it."""
    declared = request.group is not None or request.time is not None
    if request.independent and declared:
        raise InputError("--independent says that rows have no --group or --time: give one kind")
    if request.audited and table.unsettled is None:
        raise InputError("--audited needs the campaign's whole file, unvisited rows included")
    keys = keys_of(table)
    if request.independent:
        table = evolve(table, groups=None, time=None, group_name=None, time_name=None)
    if request.time is not None:
        key = _find(keys, request.time, "time")
        if not is_ordered(key.column):
            raise InputError(f"time: column {quoted(key.column.name)} must hold dates or numbers")
        if blanks := int(np.isnan(key.values).sum()):
            rows = counted(blanks, "row")
            raise InputError(f"time: column {quoted(key.column.name)} gives no moment for {rows}")
        table = by_time(table, key)
    if request.group is not None:
        table = by_group(table, _find(keys, request.group, "group"))
    if (unsettled := table.unsettled) is None:
        return table
    unsettled = evolve(
        unsettled,
        declared=unsettled.declared or declared or request.independent,
        audited=unsettled.audited or request.audited,
        labelling=None if request.labelled_only else unsettled.labelling,
    )
    return evolve(table, unsettled=unsettled)


def keys_of(table: Table) -> list[Key]:
    left_out = table.unsettled.left_out if table.unsettled else ()
    return [*left_out, *map(Key, table.columns, table.values.T)]


def by_group(table: Table, key: Key) -> Table:
    """The table with this column's values as its groups.

    A category stops being a feature, since each held-out row's level will be a new one.
    """
    table = evolve(table, groups=entities(key.values), group_name=key.column.name)
    return without(table, key.column) if key.column.kind == "category" else table


def by_time(table: Table, key: Key) -> Table:
    return evolve(table, time=moments(key.values), time_name=key.column.name)


def entities(cells: NDArray[Any]) -> Ints:
    """Each cell's group number.

    Numbered as they first come, so that spelling changes nothing. Each blank is its own.
    """
    _, firsts, levels = np.unique(cells, return_index=True, return_inverse=True)
    leaders = np.where(np.isnan(cells), np.arange(len(cells)), firsts[levels])
    return np.asarray(np.cumsum(leaders == np.arange(len(cells)))[leaders] - 1)


def moments(cells: Floats) -> Floats:
    """The cells as times, with no blank.

    A blank counts as the first moment, so that its row is never held out.
    """
    return np.nan_to_num(cells, nan=np.nanmin(cells))


def without(table: Table, *columns: Column) -> Table:
    """The table without these features, if it has any of them and another."""
    others = [column not in columns for column in table.columns]
    if all(others) or not any(others):
        return table
    left = (*compress(table.columns, others),)
    return evolve(table, values=table.values.T[others].T, columns=left)


def is_ordered(column: Column) -> bool:
    """Whether its values have an order in time, as levels such as 2024Q1 or "wave 2" do."""
    if column.kind != "category":
        return column.kind != "text"
    forms = {re.sub(r"\d+", "0", folded(level)) for level in column.levels}
    year_first = all(re.match(r"\d{4}", level) for level in column.levels)
    return len(forms) == 1 and (year_first or forms.pop().count("0") == 1)


def _find(keys: list[Key], name: object, role: str) -> Key:
    by_name = {key.column.name: key for key in reversed(keys)}
    key = [*by_name.values()][Names([*by_name], "usable column").find(name, role)]
    if not np.fmin.reduce(key.values) < np.fmax.reduce(key.values):
        raise InputError(f"{role}: column {quoted(key.column.name)} needs two different values")
    return key
