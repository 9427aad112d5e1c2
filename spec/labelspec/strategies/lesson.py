"""Cases of the lesson's own regimes, tree and k-means, at other sizes and on other tables.

A law gets a few dozen cases of each regime. So the sizes come evenly from a seeded generator, where
Hypothesis would favour the smallest, such as a campaign of one round.
"""

from typing import Literal

import numpy as np
from attrs import evolve
from numpy.random import Generator

from labelspec import lesson
from labelspec.data import Dataset, Split
from labelspec.kinds.implementation import RunCase
from labelspec.learners import KMeans
from labelspec.regimes import Regime, Supervised
from labelspec.tree import TreeSettings


def two_classes(dataset: Dataset) -> Dataset:
    return Dataset(dataset.features, dataset.labels % 2, dataset.columns)


def one_to(most: int, rng: Generator) -> int:
    return int(rng.integers(max(most, 1))) + 1


def any_tree(rng: Generator) -> TreeSettings:
    return TreeSettings(int(rng.choice([0, 1, 2, 2, 3, 3, 3, 4, 6])), one_to(one_to(12, rng), rng))


def any_k_means(table: Dataset, rng: Generator) -> KMeans:
    """Now and then with more clusters than there are distinct rows."""
    most = min(6, len(np.unique(table.features, axis=0)) + 1)
    clusters = max(one_to(most, rng), one_to(min(most, 2), rng))
    return KMeans(clusters=clusters, rounds=int(rng.choice([0, 1, 2, 3, 8, 20])), start="any")


def any_streams(rng: Generator) -> Literal["independent", "lesson"]:
    return "lesson" if rng.integers(2) else "independent"


def usually_grown(table: Dataset, rng: Generator) -> Dataset:
    """A tiny table's cells, dealt out to more rows: many ties, and positives that may be rare."""
    if len(table) > 12 or rng.random() < 0.3:
        return table
    rows, width = rng.integers(15, 60), len(table.columns)
    features = np.take_along_axis(table.features, rng.integers(len(table), size=(rows, width)), 0)
    noise = rng.normal(size=rows) * (0.1 + np.ptp(features)) / 3
    risk = features @ rng.normal(size=width) + noise
    return Dataset(features, risk > np.quantile(risk, rng.uniform(0.3, 0.9)), table.columns)


def lesson_run(kind: type[Regime], table: Dataset, seed: int, rng: Generator) -> RunCase:
    """Most budgets leave rows unbought, and most campaigns end with a short round."""
    table = two_classes(usually_grown(table, rng))
    held_out, train = np.split(rng.permutation(len(table)), [one_to(len(table) // 3, rng)])
    is_ample = rng.random() < 0.15
    budget = len(train) + one_to(3, rng) - 1 if is_ample else one_to(len(train) - 1, rng)
    regime = lesson.BY_KIND[kind].having(
        budget=None if is_ample and kind is Supervised and budget % 2 else budget,
        batch=budget // int(rng.choice([1, 2, 3, 4, 5, 6, 8])) + one_to(2, rng),
        clustering=any_k_means(table, rng),
        scout=evolve(lesson.SCOUT, trees=one_to(6, rng), tree=any_tree(rng)),
        learner=any_tree(rng),
        streams=any_streams(rng),
    )
    return RunCase(regime, Split(table, np.sort(train), np.sort(held_out)), seed)


def with_close_splits(rng: Generator) -> Dataset:
    """Two 0/1 columns that split the rows differently, at the same cost or at all but the same.

    Rounding must not decide the first, nor a coarse tolerance the second.
    """
    positives, negatives = rng.integers(6, 30, size=2)
    # Each split into a mostly positive side and a mostly negative one, by the first's counts.
    ones, zeros = np.indices((positives + 1, negatives + 1)).reshape(2, -1)
    is_telling = (ones > zeros) & (positives - ones < negatives - zeros)
    ones, zeros = ones[is_telling], zeros[is_telling]
    sides = (ones, zeros), (positives - ones, negatives - zeros)
    costs = sum(2 * one * zero / (one + zero) for one, zero in sides)
    dearest_first = np.argsort(-costs)
    gaps = -np.diff(np.take(costs, dearest_first))
    ties = np.flatnonzero((gaps < 1e-9) & (positives != negatives))  # Not mere mirror images.
    if len(ties) and rng.random() < 0.7:
        pair = rng.permutation(dearest_first[rng.choice(ties) :][:2])
    else:
        pair = dearest_first[np.argmin(gaps + (gaps < 1e-9)) :][:2]
    features = np.r_[np.c_[:positives] < ones[pair], np.c_[:negatives] < zeros[pair]]
    return Dataset(features, np.arange(len(features)) < positives)


def slow_to_settle(rng: Generator) -> Dataset:
    """Rows spread evenly along a line, where centres creep for dozens of rounds."""
    return Dataset(rng.random((400, 1)), rng.integers(2, size=400))
