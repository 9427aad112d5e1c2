"""The few columns that could name an entity or a time, found without fitting a model."""

from typing import Literal, NamedTuple

import numpy as np
from attrs import evolve

from labelbudget.holdout.names import CLOCK, ENTITY, TIMELY, TRAIT, is_called
from labelbudget.holdout.panels import is_panel, occasions
from labelbudget.holdout.probe import as_numbers
from labelbudget.tables.declaring import is_ordered, keys_of
from labelbudget.tables.encoder import MOST_LEVELS
from labelbudget.tables.screening import ID_NAME, ROW_NAME, names_entities
from labelbudget.tables.table import Key, Table
from labelspec.fields import Floats, Ints

Sort = Literal[
    "panel", "name", "text", "code", "doubtful", "date", "clock", "copies", "clusters", "recoded"
]
"""An entity shown by the table's shape, by its name, or by the targets of a text's or a number's
values; what may as well be a category or a measurement; two sorts of time; similar rows, tightly
or loosely grouped; a copy of the target."""

SIMILAR: tuple[Sort, ...] = "copies", "clusters"

TIMES: tuple[Sort, ...] = "date", "clock"

MOST_TRIED: dict[Sort, int] = {
    "panel": 2,
    "name": 2,
    "text": 2,
    "code": 1,
    "doubtful": 1,
    "date": 2,
    "clock": 1,
}
"""How many columns of each sort get a trial, at most."""

FEWEST_NAMED, FEWEST, MANY = 4, 6, 24
"""How many repeating values make an entity, besides the commonest and as if all were of one size:
if the column's name says so, perhaps, and likely."""

LEAST_EFFECT, DOUBT = 0.03, 2.0
"""The share of the target's variance that must go with single values for a column to be tried, and
the standard errors by which it must exceed none."""

DOMINANT, PURE = 0.6, 0.99
"""Such shares that no ordinary category has: with many values, and with few."""

LEAST_SHARED, LEAST_REPEATING = 0.2, 0.1
"""Ids that are not called so are groups if this share of rows, and this share of ids, repeat."""

PLACEHOLDER = 0.5
"""A value that more than this share of rows have names no entity."""

MOST_UNDATED, FEWEST_MOMENTS = 0.1, 4
"""The share of rows for which a time may be blank, and how many values it needs."""

MOST_UNEVEN = 0.1
"""How far a clock's quartiles may be from even steps, as a share of its span. Durations bunch."""

_CALENDARS = [(1900, 2100), (1900_00, 2100_00), (1900_00_00, 2100_00_00), (5e8, 4e9), (5e11, 4e12)]
"""Years, months and days written as numbers, and seconds and milliseconds since 1970."""


class Suspect(NamedTuple):
    key: Key
    sort: Sort

    effect: float = 0
    """The share of the target's variance that goes with its single values."""

    stays_a_feature: bool = True
    """Whether it stays a feature in its trial. Any telling category is missed once its levels are
    new, so one that may be ordinary counts only if the other columns can tell its values apart."""


def repeating_ids(table: Table, rows: Ints) -> Key | None:
    """The column of ids, if any repeat. Of several, the one that the target goes with most."""
    found = [*filter(_holds_repeating_ids, keys_of(table))]
    if len(found) > 1:
        found.sort(key=lambda key: -_effect(key, rows, as_numbers(table, rows))[0])
    return _less_placeholder(found[0]) if found else None


def suspects(table: Table, rows: Ints) -> list[Suspect]:
    """The likeliest few of each sort, judged on these rows alone."""
    ranked: dict[Sort, list[tuple[float, Suspect]]] = {sort: [] for sort in MOST_TRIED}
    keys, targets = keys_of(table), as_numbers(table, rows)
    whens = occasions(keys, rows)
    for key in keys:
        name = key.column.name
        if name == table.group_name or ROW_NAME.search(name) or key.column.kind == "text":
            continue
        cells = key.values[rows]
        if _could_be_time(key, cells):
            # A row is recorded no earlier than any date that it mentions, so the latest leads.
            sort: Sort = "date" if key.column.kind == "date" else "clock"
            ranked[sort].append((np.nanmedian(cells), Suspect(key, sort)))
        elif key.column.kind != "date":
            effect, count = _effect(key, rows, targets)
            if count >= FEWEST_NAMED and any(is_panel(key, cells, when) for when in whens):
                ranked["panel"].append((effect, Suspect(key, "panel", effect)))
            elif suspect := _as_entity(key, cells, effect, count):
                ranked[suspect.sort].append((effect, suspect))
    return [
        suspect._replace(key=suspect.key if sort in TIMES else _less_placeholder(suspect.key))
        for sort, most in MOST_TRIED.items()
        for _, suspect in sorted(ranked[sort], key=lambda pair: -pair[0])[:most]
    ]


def _less_placeholder(key: Key) -> Key:
    """With blanks for a value that most rows have, which stands for none: "walk-in", or 0."""
    values, counts = np.unique(key.values[~np.isnan(key.values)], return_counts=True)
    if counts.max() <= PLACEHOLDER * len(key.values):
        return key
    return evolve(key, values=np.where(key.values == values[counts.argmax()], np.nan, key.values))


def _holds_repeating_ids(key: Key) -> bool:
    column, named = key.column, bool(ID_NAME.search(key.column.name))
    if column.levels:
        holds_ids = named and names_entities(len(column.levels), len(key.values))
    else:  # Words that only repeat, such as job titles, are left to a trial.
        holds_ids = column.kind == "category" and (key.is_code or named or is_called(key, ENTITY))
    if not holds_ids or ROW_NAME.search(column.name):
        return False
    counts = np.unique(key.values[~np.isnan(key.values)], return_counts=True)[1]
    shared = counts[counts > 1].sum() / len(key.values)
    often = shared >= LEAST_SHARED and np.mean(counts > 1) >= LEAST_REPEATING
    return bool(len(counts) > FEWEST and (often or (named and shared)))


def _as_entity(key: Key, cells: Floats, effect: float, count: float) -> Suspect | None:
    if count >= FEWEST_NAMED and is_called(key, ENTITY):
        return Suspect(key, "name", effect)
    if count < FEWEST or effect < LEAST_EFFECT:
        return None
    if (cells % 1 > 0).any() or (count < MANY and effect < PURE):
        return Suspect(key, "doubtful", effect, stays_a_feature=False)
    sort: Sort = "text" if key.column.kind == "category" else "code"
    return Suspect(key, sort, effect, stays_a_feature=count > MOST_LEVELS or effect >= DOMINANT)


def _effect(key: Key, rows: Ints, targets: Floats) -> tuple[float, float]:
    """The share of variance that goes with single values, and how many repeat, as `FEWEST` counts.

    Each value's mean is set against the next one's, so that a smooth trend counts for nothing.
    """
    cells = key.values[rows]
    order = np.argsort(cells)[: np.count_nonzero(~np.isnan(cells))]
    sizes = np.diff(np.flatnonzero(np.diff(cells[order], prepend=np.nan, append=np.nan)))
    shared, sizes = targets[order[np.repeat(sizes > 1, sizes)]], sizes[sizes > 1]
    if len(sizes) <= FEWEST_NAMED:
        return 0, 0
    count = (sizes.sum() - sizes.max()) ** 2 / (sizes @ sizes - sizes.max() ** 2)
    means = np.add.reduceat(shared, np.cumsum(sizes) - sizes) / sizes[:, None]
    within = ((shared - np.repeat(means, sizes, axis=0)) ** 2).sum() / (sizes - 1).sum()
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    jumps = np.sort(weights * (np.diff(means, axis=0) ** 2).sum(axis=1))
    if key.column.kind == "number":  # The classes may be its bands, as "low" is of a score.
        jumps[len(jumps) - np.count_nonzero(means.any(axis=0)) + 1 :] = within
    # A mean of so many squared differences of neighbours has this relative error.
    if jumps.mean() <= within * (1 + DOUBT * np.sqrt(3 / len(jumps))) or not np.ptp(means, 0).any():
        return 0, count
    variance = shared.var(axis=0).sum()
    # The jumps bound it loosely, so that they decide only where the means follow a trend.
    between = min((jumps.mean() - within) / weights.mean(), variance - within)
    return between / variance * len(shared) / len(cells), count


def _could_be_time(key: Key, cells: Floats) -> bool:
    is_timely = key.column.kind == "date" or is_called(key, TIMELY)
    if not is_timely or is_called(key, TRAIT):
        return False
    known = cells[~np.isnan(cells)]
    if len(known) < (1 - MOST_UNDATED) * len(cells) or len(np.unique(known)) < FEWEST_MOMENTS:
        return False
    if key.column.kind != "number":
        return key.column.kind == "date" or is_ordered(key.column)
    steps = np.linspace(0, 1, 5)
    first, *_, last = quartiles = np.quantile(known, steps)
    is_even = np.abs((quartiles - first) / (last - first) - steps).max() <= MOST_UNEVEN
    is_calendar = any(low <= first and last <= high for low, high in _CALENDARS)
    return is_calendar or bool(is_even and is_called(key, CLOCK))
