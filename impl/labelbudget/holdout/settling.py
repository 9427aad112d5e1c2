"""The one step between reading a table and scoring on it."""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from labelbudget.holdout.labelling import audited, refuse_if_targeted
from labelbudget.holdout.search import Dependence, search
from labelbudget.holdout.suspects import SIMILAR
from labelbudget.regimes.splitting import split_rows
from labelbudget.tables.table import Table
from labelcheck.text import counted, plain


class Settled(NamedTuple):
    table: Table
    """The rows that may be scored, with `groups` or `time` if they are to be held out by them."""

    said: tuple[str, ...]
    """What was done and why, in lines that are safe to print. Empty for a plain random split."""


def settle(table: Table, share: float, seed: int, *, stratify: bool = False) -> Settled:
    """Decide which rows are scored, and how they are held out.

    No target is read of a row that a random split of this share, seed and stratification holds out.
    """
    chosen, evidence = list[str](), list[str]()
    if unsettled := table.unsettled:
        if unsettled.audited:
            table = audited(table, unsettled, seed)
            chosen.append(f"Only the {len(table):,} audited rows are used")
        elif unsettled.labelling:
            refuse_if_targeted(unsettled.labelling, table.time_name, seed)
        if not unsettled.declared and len(table) > 1:
            strata = table.target if stratify and table.classes else None
            found = search(table, split_rows(len(table), share, seed, strata)[0], seed)
            table, evidence = found.table, _evidence(found)
        if evidence:
            evidence.append("To choose for yourself, give --group, --time or --independent")
    table = _with_names(table)
    said = [*chosen, *_ways(table), *evidence]
    return Settled(evolve(table, unsettled=None), tuple(map(plain, said)))


def _evidence(found: Dependence) -> list[str]:
    lines = [f"The ids in {found.ids.column.name} repeat"] if found.ids else []
    usual = f"by {found.ids.column.name}" if found.ids else "at random"
    for loss in found.losses:
        way = f"held out by {loss.suspect.key.column.name}"
        if loss.suspect.sort in SIMILAR:
            way = "with such copies kept on one side"
            lines.append("Some rows are copies or near copies of others, or are of one entity")
        before, after = map(loss.shown, (loss.before, loss.after))
        lines.append(f"Within train, a quick model has {after} {way}, and {before} {usual}")
    return lines


def _with_names(table: Table) -> Table:
    """A `Dataset`'s groups and time come from no column."""
    return evolve(
        table,
        group_name=None if table.groups is None else table.group_name or "group",
        time_name=None if table.time is None else table.time_name or "time",
    )


def _ways(table: Table) -> list[str]:
    ways = []
    if table.groups is not None:
        groups = counted(int(np.count_nonzero(np.bincount(table.groups))), "group")
        ways.append(f"Held out by {table.group_name}: {groups}, none on both sides")
    if table.time is not None:
        ways.append(f"Held out by {table.time_name}: the latest rows")
    if table.groups is not None and table.time is not None:
        ways.append("The earlier rows of held-out groups, and the later of the rest, are not used")
    return ways
