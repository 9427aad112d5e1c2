"""Statistical laws: with any generator, random choices favour no row."""

from contextlib import suppress
from functools import partial
from types import MappingProxyType

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec import lesson
from labelspec.data import Dataset
from labelspec.fields import Ints
from labelspec.kinds.implementation import (
    ClusterCase,
    Implementation,
    RunCase,
    SplitCase,
    all_train,
)
from labelspec.law import Strata, expect_equal, given_that, law, showing
from labelspec.learners import KMeans
from labelspec.oracle import Ledger
from labelspec.probes.chance import expect_likely, expect_uniform
from labelspec.regimes import Regime
from labelspec.strategies.tables import Tables, seeds
from labelspec.tree import TreeSettings

_FAR_APART = 0, *(2**power for power in range(18)), 1000, 10_000, 100_000
"""Steps from a seed, which show whether only its last digits or bits are used."""

_ONE_CENTRE = KMeans(clusters=1, rounds=0, start="any")
_STUMP = TreeSettings(depth=1, min_size=1)
_CHOOSERS = MappingProxyType(
    {type(regime).__name__: regime for regime in lesson.REGIMES} | {"cluster": None}
)


@law("implementation", cases=lambda _: seeds(), examples=2)
def a_split_is_a_uniform_draw(subject: Implementation, first_seed: int) -> None:
    """Over many seeds, every row is held out equally often, and as often as the share says.

    Each split may hold out an exact count, or take one draw for each row as the lesson does. The
    end of a file is no sample of it.
    """
    sizes = (16, 0.25, range(500)), (16, 0.5, range(300)), (400, 0.3, range(200))
    for rows, share, steps in *sizes, (1200, 0.2, _FAR_APART):
        with showing(rows=rows, share=share):
            cases = [SplitCase(rows, share, first_seed + step) for step in steps]
            held_out = [case.observe(subject)["held-out"] for case in cases]
            expect_uniform(held_out, rows, share, "held out")
    _expect_all_differ(held_out)


def _one_draw(regime: Regime | None, _: Tables) -> st.SearchStrategy[tuple[Regime | None, int]]:
    """A regime that makes one random choice and learns nothing, or None for `cluster`."""
    plain = {"learner": TreeSettings(depth=0), "clustering": _ONE_CENTRE, "streams": "independent"}
    return st.tuples(st.just(regime and regime.having(**plain)), seeds())


@law(
    "implementation",
    cases=Strata(lambda _: {name: partial(_one_draw, it) for name, it in _CHOOSERS.items()}),
    examples=1,
)
def random_choices_are_uniform(subject: Implementation, case: tuple[Regime | None, int]) -> None:
    """Over many seeds, a sample, a uniform first round, a cluster's random member and a first
    centre favour no row, whatever its place or its values.

    Otherwise results follow how the file was sorted.
    """
    regime, first_seed = case
    for rows, size, steps in (4, 1, range(140)), (12, 6, range(100)), (600, 200, _FAR_APART):
        size = size if hasattr(regime, "budget") else 1
        table = Dataset(np.c_[:rows] ** 3, np.arange(rows) % 3 == 0)
        sized = regime and regime.having(budget=size, batch=size)
        with showing(given=table, regime=sized):
            chosen = [_chosen(subject, sized, table, first_seed + step) for step in steps]
            expect_uniform(chosen, rows, size / rows, "chosen")
    if size > 1:
        _expect_all_differ(chosen)


def _chosen(subject: Implementation, regime: Regime | None, table: Dataset, seed: int) -> Ints:
    if regime is None:
        alone = ClusterCase(table, _ONE_CENTRE, seed)
        found = alone.cluster(subject)
        return np.asarray(abs(alone.standardised(found) - found.centres).argmin(axis=0))
    return _ledger(subject, regime, table, seed).rows


@law("implementation", cases=lambda _: seeds(), examples=1)
def a_scouts_tree_is_fitted_on_a_resample(subject: Implementation, first_seed: int) -> None:
    """After one visit to each class, a scout of one tree knows them apart for half of the seeds.

    That is how often two draws with replacement take both rows. Without resamples, all the trees
    of a scout would be one.
    """
    labels = np.arange(20) >= 10  # So a tree that has seen one class sends it to a negative row.
    table, scout = Dataset(np.c_[labels], labels), evolve(lesson.SCOUT, trees=1, tree=_STUMP)
    regime = lesson.REINFORCEMENT.having(budget=3, batch=2, scout=scout, streams="independent")
    with showing(given=table, regime=regime):
        visits = [_ledger(subject, regime, table, first_seed + step).labels for step in range(160)]
        thirds = [seen[2] for seen in visits if len(seen) > 2 and seen[0] != seen[1]]
        given_that(thirds, "no third visit followed one to each class")
        expect_likely("the third visit is a find", sum(thirds), len(thirds), 0.5, 0.5)


def _ledger(subject: Implementation, regime: Regime, table: Dataset, seed: int) -> Ledger:
    """Under the lesson's streams only if there are no others, since `draws` has laws for those."""
    case = RunCase(regime, all_train(table), seed)
    with suppress(NotImplementedError):
        return case.run(subject).ledger
    return case.run(subject, streams="lesson").ledger


def _expect_all_differ(subsets: list[Ints] | list[list[int]]) -> None:
    """Of subsets so large that chance would never repeat one."""
    different = len({frozenset(subset) for subset in subsets})
    expect_equal(different, len(subsets), of="the different draws, from as many seeds")
