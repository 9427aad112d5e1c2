"""Statistical laws: with any generator, random choices favour no row."""

from contextlib import suppress
from functools import partial

import numpy as np
from hypothesis import strategies as st

from labelspec import lesson
from labelspec.data import Dataset
from labelspec.fields import Ints
from labelspec.kinds.implementation import (
    ClusterCase,
    FixedRunCase,
    Implementation,
    SplitCase,
    all_train,
)
from labelspec.law import Strata, expect_equal, law, showing
from labelspec.learners import KMeans
from labelspec.probes.chance import expect_uniform
from labelspec.regimes import Regime
from labelspec.strategies.implementation import Tables
from labelspec.strategies.tables import seeds
from labelspec.tree import TreeSettings

_ONE_CENTRE = KMeans(clusters=1, rounds=0, start="any")
_CHOOSERS = {type(regime).__name__: regime for regime in lesson.REGIMES} | {"cluster": None}


@law("implementation", cases=lambda _: seeds(), examples=2)
def a_split_is_a_uniform_draw(subject: Implementation, first_seed: int) -> None:
    """Over many seeds, every row is held out equally often, and as often as the share says.

    Each split may hold out an exact count, or take one draw for each row as the lesson does. The
    end of a file is no sample of it.
    """
    for rows, share, count in (16, 0.25, 500), (16, 0.5, 300), (400, 0.3, 200):
        with showing(rows=rows, share=share):
            cases = [SplitCase(rows, share, first_seed + step) for step in range(count)]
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
    for rows, size, count in (4, 1, 140), (12, 6, 100), (200, 70, 40):
        size = size if hasattr(regime, "budget") else 1
        table = Dataset(np.c_[:rows] ** 3, np.arange(rows) % 3 == 0)
        sized = regime and regime.having(budget=size, batch=size)
        with showing(given=table, regime=sized):
            chosen = [_chosen(subject, sized, table, first_seed + step) for step in range(count)]
            expect_uniform(chosen, rows, size / rows, "chosen")
    if size > 1:
        _expect_all_differ(chosen)


def _chosen(subject: Implementation, regime: Regime | None, table: Dataset, seed: int) -> Ints:
    if regime is None:
        alone = ClusterCase(table, _ONE_CENTRE, seed)
        found = alone.cluster(subject)
        return np.asarray(abs(alone.standardised(found) - found.centres).argmin(axis=0))
    case = FixedRunCase(regime, all_train(table), seed)
    with suppress(NotImplementedError):
        return case.run(subject).ledger.rows
    return case.run(subject, streams="lesson").ledger.rows


def _expect_all_differ(subsets: list[Ints] | list[list[int]]) -> None:
    """Of subsets so large that chance would never repeat one."""
    different = len({frozenset(subset) for subset in subsets})
    expect_equal(different, len(subsets), of="the different draws, from as many seeds in a row")
