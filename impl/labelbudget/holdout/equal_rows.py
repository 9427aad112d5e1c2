"""Group rows that are equal: in every column, or in a few that together identify an entity."""

from collections.abc import Iterable

import numpy as np

from labelbudget.tables.declaring import entities
from labelbudget.tables.table import Table
from labelspec.fields import Floats, Ints

MOST_ROWS, MOST_STARTS, MOST_TRAITS, NEARBY = 1500, 3, 6, 8
"""The search for traits starts from this many columns. It takes about this many rows in the order
of each, and compares each row with the next few."""

LEAST_LIFT, LEAST_ERRORS = 1.3, 5
"""Rows that agree so far must agree on a further trait this many times as often as two random
rows do, and by this many standard errors."""

LEAST_TIED = 0.15
"""The pairs of rows that must agree on all the traits, as a share of the number of rows."""


def equal_rows(table: Table, columns: Iterable[int] | None = None) -> Ints:
    """Each row's group, where a group's rows are equal in these columns, or in all."""
    hashes = np.zeros(len(table), np.uint64)
    for column in range(len(table.columns)) if columns is None else columns:
        cells = table.values[:, column] + 0.0  # -0.0 becomes 0.0.
        cells[np.isnan(cells)] = np.nan  # A NaN has many bit patterns.
        hashes ^= cells.view(np.uint64)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
    return entities(hashes) if (np.diff(np.sort(hashes)) == 0).any() else np.arange(len(table))


def traits(table: Table, rng: np.random.Generator) -> list[int]:
    """A quasi-identifier: columns whose values repeat together, as a patient's age and height do.

    Starting from a column with many repeated values, add the one on which the rows that agree so
    far most exceed chance agreement. Empty if no two columns go together.
    """
    spread = np.sort(table.values[rng.permutation(len(table))[:MOST_ROWS]], axis=0)
    ties = [np.arange(len(cells)) - np.searchsorted(cells, cells) for cells in spread.T]
    chance = (2 * np.sum(ties, axis=1) + len(spread)) / len(spread) ** 2
    some_tie = np.count_nonzero(ties, axis=1) >= LEAST_TIED * len(spread) ** 2 / len(table)
    starts = [int(column) for column in np.argsort(chance, kind="stable") if some_tie[column]]
    found = [_grown(table, start, chance, rng) for start in starts[:MOST_STARTS]]
    return sorted(max([[], *found], key=lambda columns: len(columns)))


def _grown(table: Table, start: int, chance: Floats, rng: np.random.Generator) -> list[int]:
    cells, chosen = table.values[:, start], [start]
    # The lowest values, not random rows, so that rows which agree are sampled together.
    last = np.partition(cells, most := min(MOST_ROWS, len(cells)) - 1)[most]
    rows = rng.permutation(np.flatnonzero(~np.isnan(cells) & ~(cells > last)))[: 2 * MOST_ROWS]
    sample = table.values.T.take(rows[np.argsort(cells[rows], kind="stable")], axis=1)
    agree = np.hstack([sample[:, lag:] == sample[:, :-lag] for lag in range(1, NEARBY + 1)])
    while len(chosen) < MOST_TRAITS:
        agree = agree.compress(agree[chosen[-1]], axis=1)
        expected, observed = agree.shape[1] * chance, np.count_nonzero(agree, axis=1)
        is_clear = observed - expected > LEAST_ERRORS * np.sqrt(expected * (1 - chance) + 1)
        is_clear &= observed >= LEAST_TIED * len(rows)
        is_clear[chosen] = False
        lift = np.divide(observed, expected, out=np.zeros(len(chance)), where=is_clear)
        if lift.max() < LEAST_LIFT:
            break
        chosen.append(int(lift.argmax()))
    return chosen if len(chosen) > 1 else []
