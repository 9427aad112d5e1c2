"""The one step between reading a table and scoring on it."""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from labelbudget.tables.declaring import by_group
from labelbudget.tables.table import Table
from labelspec.text import counted, plain


class Settled(NamedTuple):
    table: Table
    """The rows that may be scored, with `groups` or `time` if they are to be held out by them."""

    said: tuple[str, ...]
    """What was done and why, in lines that are safe to print. None for a plain random split."""


def settle(table: Table, share: float, seed: int, *, stratify: bool = False) -> Settled:
    """Decide how rows are held out, looking only at the train side of this share and seed."""
    unsettled, table = table.unsettled, evolve(table, unsettled=None)
    if unsettled and not unsettled.declared:
        for key in unsettled.left_out:
            if key.is_id and table.groups is None:
                table = by_group(table, key)
    said = []
    if table.groups is not None:
        groups = counted(len(np.unique(table.groups)), "group")
        said.append(f"Held out by {table.group_name or 'group'}: {groups}, none on both sides")
    if table.time is not None:
        said.append(f"Held out by {table.time_name or 'time'}: the latest rows")
    return Settled(table, tuple(map(plain, said)))
