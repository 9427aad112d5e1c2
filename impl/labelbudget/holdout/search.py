"""Find the entity, the copies or the time that a table must be held out by, if none is declared."""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from labelbudget.holdout.copies import EQUAL, NEAR, find_copies
from labelbudget.holdout.near_rows import joined
from labelbudget.holdout.suspects import TIMES, Sort, Suspect, repeating_ids, suspects
from labelbudget.holdout.trial import Loss, try_out
from labelbudget.learners.streams import MIXING, stream
from labelbudget.tables.declaring import by_group, by_time, entities, without
from labelbudget.tables.table import Key, Table
from labelspec.fields import Ints

SCREENED = 20_000
"""Columns are screened on at most this many rows."""

TIME_MARGIN = 3
"""If an entity and a time both score worse, the time is taken if it loses this many times more."""

BEYOND_COPIES = 0.15
"""Among copies, a doubtful entity must raise the squared error by this further share."""

MANY_VALUES = 35
"""More than the days of a month, the years of a survey or the levels of most categories."""

GROUPS_A_VALUE = 2
"""A column may name the groups of similar rows if it has a value for every so many of them."""


class Dependence(NamedTuple):
    """How a table's rows depend on one another."""

    table: Table
    """With the groups and the time to hold it out by."""

    ids: Key | None
    """A column of repeating ids, which needs no trial."""

    losses: list[Loss]
    """The trials that showed a loss."""


def search(table: Table, train: Ints, seed: int, strict: bool = False) -> Dependence:
    """Only the targets of `train` are read.

    A `strict` search is for accusing somebody's split. Repeating ids too must show a loss, and a
    column of few values, which may as well be an ordinary feature, is not tried.
    """
    screened = train[stream(seed, MIXING).permutation(len(train))[:SCREENED]]
    ids = repeating_ids(table, screened)
    by_ids = by_group(table, ids) if ids and not strict else table
    found = suspects(by_ids, screened)
    if strict:
        found = [*filter(_is_unambiguous, found)]
        found, ids = [Suspect(ids, "name"), *found] if ids else found, None

    def worst(base: Table, *sorts: Sort, among: list[Suspect] = found) -> Loss | None:
        tried = (try_out(each, base, train, seed) for each in among if each.sort in sorts)
        return max(filter(None, tried), key=lambda loss: loss.share, default=None)

    entity = worst(by_ids, "panel") or worst(by_ids, "name")
    grouped = _by_entity(table, entity) if entity else by_ids
    copies = find_copies(grouped, train, seed)
    if copies and grouped is table:
        naming = [each for each in found if _names(each, copies.suspect.key)]
        if entity := worst(table, "text", "code", among=naming):
            grouped = _by_entity(table, entity)
            copies = find_copies(grouped, train, seed)
    grouped = _with_copies(grouped, copies)
    if not entity:
        # Copies make any column look like an entity, so it has to show a loss beyond theirs.
        entity = worst(grouped, "text") or worst(grouped, "code")
        grouped = _with_copies(_by_entity(table, entity), copies) if entity else grouped
    is_exact = copies is not None and copies.suspect.key.column.name == EQUAL
    time = worst(_with_copies(by_ids, copies if is_exact else None), *TIMES)
    if by_ids is table and not (entity or time) and (entity := worst(table, "doubtful")):
        beyond = try_out(entity.suspect, grouped, train, seed, sure=True) if copies else entity
        entity = entity if beyond and beyond.rise >= BEYOND_COPIES else None
        grouped = _with_copies(_by_entity(table, entity), copies) if entity else grouped
    if time and not (entity and time.share < TIME_MARGIN * entity.share):
        # Copies mostly share their moment, but an entity that no column names may span the cut.
        copies = copies if copies and not is_exact and copies.share > time.share else None
        grouped = by_time(_with_copies(by_ids, copies), time.suspect.key)
    return Dependence(grouped, ids, [*filter(None, [entity, copies, time])])


def _is_unambiguous(suspect: Suspect) -> bool:
    if suspect.sort in ("text", "code", "clock"):
        may_be_measured = suspect.sort == "code" and not suspect.stays_a_feature
        return len(np.unique(suspect.key.values)) >= MANY_VALUES and not may_be_measured
    return suspect.sort != "doubtful"


def _by_entity(table: Table, loss: Loss) -> Table:
    """A number that may be a measurement stays a feature, and an id does not."""
    table, suspect = by_group(table, loss.suspect.key), loss.suspect
    return without(table, suspect.key.column) if suspect.sort == "name" else table


def _with_copies(table: Table, copies: Loss | None) -> Table:
    if copies is None:
        return table
    if table.groups is None:
        return by_group(table, copies.suspect.key)
    groups = joined(table.groups, entities(copies.suspect.key.values))
    leaves_enough = np.bincount(groups).max() <= len(table) / 2
    return evolve(table, groups=groups) if leaves_enough else table


def _names(suspect: Suspect, similar: Key) -> bool:
    """Whether the column may be the id of the similar rows. What they share is no sign of that."""
    if suspect.sort != "text" and (suspect.sort != "code" or similar.column.name != NEAR):
        return False
    values, groups = (entities(key.values).max() for key in (suspect.key, similar))
    return bool(groups <= GROUPS_A_VALUE * values)
