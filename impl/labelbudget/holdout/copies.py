"""Find copies of rows, and entities that no column names.

Each way of grouping similar rows must pass three tests: a group's targets agree, the groups are
not what coarse columns give by chance, and a random split scores clearly better on their rows.
Equal rows need not, if their counts are more regular than independent draws could make them.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from attrs import evolve

from labelbudget.holdout.equal_rows import equal_rows, traits
from labelbudget.holdout.near_rows import BLOCK, joined, local_sample, near_rows, nearest_groups
from labelbudget.holdout.probe import as_numbers
from labelbudget.holdout.suspects import Sort, Suspect
from labelbudget.holdout.trial import Loss, try_out
from labelbudget.learners.streams import MIXING, a_seed, stream
from labelbudget.tables.table import Column, Key, Table
from labelcheck.text import listed
from labelspec.fields import Floats, Ints

EQUAL, NEAR = "equal rows", "nearly equal rows"

GAPS = 20.0, 5.0, 2.5, 1.7, 1.3
"""How many times closer than their surroundings nearly equal rows may be, strictest first."""

LEEWAY = 0.75
"""The whole table is denser than a sample of it, so a gap is narrowed by this factor."""

FEWEST_ROWS, FEWEST_COPIES = 30, 5

GROUPS_A_CLASS = 5
"""Groups so large that a class has room for fewer than this are the class's own clusters."""

MOST_DISAGREEMENT = 0.4
"""The squared difference of copies' targets, at most, as a share of that of random rows."""

LEAST_EXCESS = 2
"""Copies must be this many times as common as they are once the columns are shuffled."""

MANY_COPIES, PLAIN_EXCESS = 0.15, 100
"""Equal rows need show no loss if they are this share of all, and this many times as common."""

MOST_TIMES, REGULARITY = 20, 3
"""A class that comes up to so many times over shows in the counts, by so many standard errors."""

NEARLY_BEST = 0.8
"""Of the gaps with this share of the best agreement, the strictest is tried."""

LARGE = 5
"""Clusters are large if a uniform sample has this many rows of each, on average."""

LARGEST = 0.25
"""A group with over this share of the rows is a common profile, such as all zeros, and is split."""


class Grouping(NamedTuple):
    """A way to group similar rows, at one or more degrees of strictness."""

    name: str
    sample: Table
    """The train rows that it is tested on."""

    groups: Callable[[Table], list[Ints]]
    """Of any rows, at each degree."""

    extended: Callable[[int], Ints]
    """The groups of the whole table at this degree, which may take much longer."""

    is_sure: bool = False
    """Whether the counts alone show that the rows were copied."""


def find_copies(table: Table, train: Ints, seed: int) -> Loss | None:
    """What a split gains from similar rows in different groups. Its suspect groups them all."""
    rng, losses = np.random.default_rng(a_seed(stream(seed, MIXING))), list[Loss]()
    groups, rows = np.arange(len(table)) if table.groups is None else table.groups, None
    for way in _equal, _by_traits, _in_large_clusters, _near:
        if rows is None:  # One row of each group, since each way has only to find what is left.
            train = train[np.sort(np.unique(groups[train], return_index=True)[1])]
            rows = table.take(train)
        grouping = way(table, train, rows, rng) if len(train) >= FEWEST_ROWS else None
        if grouping and (found := _tested(grouping, rng, seed)):
            losses.append(found[0])
            groups, rows = joined(groups, grouping.extended(found[1])), None
    if not losses:
        return None
    name = losses[0].suspect.key.column.name if len(losses) == 1 else NEAR
    groups = groups if name == EQUAL else joined(groups, equal_rows(table))
    cells = np.where(np.bincount(groups)[groups] > LARGEST * len(table), np.nan, groups)
    worst = max(losses, key=lambda loss: loss.share)
    return worst._replace(suspect=worst.suspect._replace(key=Key(Column(name), cells)))


def _equal(table: Table, train: Ints, rows: Table, rng: np.random.Generator) -> Grouping:
    groups = equal_rows(table)
    is_sure = table.groups is None and _is_oversampled(groups, train, rows)
    return Grouping(EQUAL, rows, lambda some: [equal_rows(some)], lambda _: groups, is_sure)


def _is_oversampled(groups: Ints, train: Ints, rows: Table) -> bool:
    """Whether a class's rows are underdispersed: too many come exactly twice, or thrice, and so on.

    Let n[k] count the groups of k equal rows that have a train row of the class. For independent
    draws from any distribution, however coarse, (k - 1)! n[k] is log-convex. A replicated design
    breaks that too, but has no lone rows.
    """
    sizes, times = np.bincount(groups), np.arange(2, MOST_TIMES + 1)
    if not FEWEST_ROWS <= np.count_nonzero(sizes == 1) < len(sizes):
        return False
    for code in range(len(rows.classes)):
        of_class = sizes[np.unique(groups[train[rows.target == code]])]
        n = 1 + np.bincount(of_class, minlength=MOST_TIMES + 2)
        below, at, above = n[times - 1], n[times], n[times + 1]
        bulge = np.log((times - 1) / times * (at / below) * (at / above))
        if (bulge > REGULARITY * np.sqrt(1 / below + 4 / at + 1 / above)).any():
            return True
    return False


def _by_traits(table: Table, _: Ints, rows: Table, rng: np.random.Generator) -> Grouping | None:
    if len(columns := traits(rows, rng)) in (0, len(table.columns)):
        return None
    name = f"rows equal in {listed([table.columns[column].name for column in columns])}"
    return Grouping(
        name, rows, lambda some: [equal_rows(some, columns)], lambda _: equal_rows(table, columns)
    )


def _near(table: Table, _: Ints, rows: Table, rng: np.random.Generator) -> Grouping:
    return Grouping(
        NEAR,
        rows.take(local_sample(rows, rng)),
        lambda some: near_rows(some, GAPS, rng),
        lambda degree: near_rows(table, [max(GAPS[degree] * LEEWAY, GAPS[-1])], rng, thorough=True)[
            0
        ],
    )


def _in_large_clusters(
    table: Table, train: Ints, _: Table, rng: np.random.Generator
) -> Grouping | None:
    """An entity with hundreds of rows fills a local sample, but shows in a uniform one."""
    if len(train) <= BLOCK:
        return None
    few = rng.choice(train, BLOCK, replace=False)
    sample = table.take(few)

    def large(rows: Table) -> list[Ints]:
        found = near_rows(rows, GAPS, rng)
        return [each if each.max() < BLOCK / LARGE else np.arange(BLOCK) for each in found]

    return Grouping(
        NEAR,
        sample,
        large,
        lambda degree: nearest_groups(table, few, near_rows(sample, GAPS, rng)[degree]),
    )


def _tested(grouping: Grouping, rng: np.random.Generator, seed: int) -> tuple[Loss, int] | None:
    """The loss, and the degree of strictness that it was found at."""
    sample, degrees = grouping.sample, grouping.groups(grouping.sample)
    if grouping.is_sure:
        suspect = Suspect(Key(Column(grouping.name), degrees[0].astype(float)), "copies")
        loss = try_out(suspect, sample, np.arange(len(sample)), seed, sure=True)
        return (loss, 0) if loss else None
    agreement = np.array([_agreement(sample, groups) for groups in degrees])
    if agreement.max() <= 0:
        return None
    observed, by_chance = (
        np.array([_copies(sample, groups) for groups in each])
        for each in (degrees, grouping.groups(_shuffled(sample, rng)))
    )
    beyond_chance = agreement * (observed >= LEAST_EXCESS * by_chance + FEWEST_COPIES).any(axis=1)
    if beyond_chance.max() <= 0:
        return None
    degree = int(_nearly_best(beyond_chance)[0])
    sort: Sort = "clusters" if degree == len(GAPS) - 1 else "copies"
    suspect = Suspect(Key(Column(grouping.name), degrees[degree].astype(float)), sort)
    least = max(MANY_COPIES * len(sample), PLAIN_EXCESS * by_chance.sum())
    sure = grouping.name == EQUAL and observed.sum() >= least
    loss = try_out(suspect, sample, np.arange(len(sample)), seed, sure=sure)
    # Where most rows are copies, merging two entities costs less than parting one.
    if observed[degree].sum() > len(sample) / 2:
        degree = int(_nearly_best(agreement[: len(GAPS) - 1]).max(initial=degree))
    return (loss, degree) if loss else None


def _nearly_best(agreement: Floats) -> Ints:
    return np.flatnonzero(agreement > NEARLY_BEST * agreement.max())


def _agreement(table: Table, groups: Ints) -> float:
    """By how much the targets within groups differ less than `MOST_DISAGREEMENT` allows."""
    sizes = np.bincount(groups)
    largest = len(table) / GROUPS_A_CLASS / max(len(table.classes), 2)
    if len(table) - len(sizes) < FEWEST_COPIES or np.median(sizes[groups]) > max(largest, 3):
        return 0
    targets = as_numbers(table, np.arange(len(table)))
    targets -= targets.mean(axis=0)
    means = np.array([np.bincount(groups, column) / sizes for column in targets.T]).T
    within = ((targets - means[groups]) ** 2).sum()
    at_random = ((targets**2).sum(axis=1) + targets.var(axis=0).sum()) / 2
    return float(MOST_DISAGREEMENT * at_random @ (1 - 1 / sizes[groups]) - within)


def _copies(table: Table, groups: Ints) -> Ints:
    """In each class, how many rows are beyond the first of their group."""
    classes = table.target if table.classes else np.zeros(len(table), np.int64)
    return np.bincount(classes, 1 - 1 / np.bincount(groups)[groups]).round().astype(np.int64)


def _shuffled(table: Table, rng: np.random.Generator) -> Table:
    """With each column in its own random order. One category's 0/1 columns share an order."""
    values, marked = np.empty_like(table.values), None
    for column, cells in enumerate(table.values.T):
        ones = cells == 1 if ((cells == 0) | (cells == 1)).all() else None
        if ones is None or marked is None or (ones & marked).any():
            order, marked = rng.permutation(len(table)), ones
        else:
            marked = marked | ones
        is_text = table.columns[column].kind == "text"  # No two texts are equal by chance.
        values[:, column] = order if is_text else cells[order]
    return evolve(table, values=values)
