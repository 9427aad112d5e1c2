"""The cases on which an implementation's laws are tried."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve
from hypothesis import strategies as st
from numpy.random import Generator

from labelspec import lesson
from labelspec.data import Dataset
from labelspec.kinds.implementation import (
    ClusterCase,
    CommitteeCase,
    RunCase,
    SaleCase,
    SplitCase,
    TreeCase,
)
from labelspec.law import Cases, Profile, Strata
from labelspec.learners import Committee
from labelspec.regimes import Regime, SelfSupervised
from labelspec.strategies.lesson import (
    any_k_means,
    any_streams,
    any_tree,
    lesson_run,
    two_classes,
    usually_grown,
    with_close_splits,
)
from labelspec.strategies.records import REGIME_STRATEGIES, regimes, splits
from labelspec.strategies.subjects import seeded
from labelspec.strategies.tables import Tables, seeds
from labelspec.tree import TreeSettings

_EITHER_OR = Dataset([[0, 0], [0, 1], [1, 0], [1, 1]] * 2, [0, 1, 1, 0] * 2)
"""Exclusive or: no first split gains anything, though a second one would."""


def as_strategy(value: Any) -> st.SearchStrategy[Any]:
    return value if isinstance(value, st.SearchStrategy) else st.just(value)


def _made(make: Callable[[Dataset, int, Generator], Any], tables: Tables) -> st.SearchStrategy[Any]:
    """Cases made of a table, a seed, and a seeded generator."""

    def case(table: Dataset, entropy: list[int]) -> Any:
        rng = np.random.default_rng(entropy)
        # Hypothesis repeats its seeds, but its favourite, 0, is worth keeping.
        return make(table, entropy[0] if rng.random() < 0.3 else int(rng.integers(10_000)), rng)

    return seeded(tables).map(lambda drawn: case(*drawn))


def run_cases(*kinds: type[Regime], **fixed: Any) -> Strata:
    """Runs of these kinds of regime, or of all, with some fields fixed to a value or a strategy.

    Half have the lesson's settings, and under its profile all do.
    """
    return Strata(partial(_runs_by_regime, kinds, fixed))


def lesson_cases(*kinds: type[Regime], **fixed: Any) -> Strata:
    """The same, with the lesson's settings under any profile."""
    return Strata(lambda _: _runs_by_regime(kinds, fixed, "lesson"))


def _runs_by_regime(
    kinds: Iterable[type[Regime]], fixed: dict[str, Any], profile: Profile
) -> dict[str, Cases]:
    def runs(kind: type[Regime], tables: Tables) -> st.SearchStrategy[RunCase]:
        cases = [_made(partial(lesson_run, kind), tables)] if kind in lesson.BY_KIND else []
        if profile == "full" or not cases:
            cases.append(_any_runs(kind, tables))
        given = st.fixed_dictionaries({name: as_strategy(value) for name, value in fixed.items()})
        return st.builds(_with_settings, st.one_of(cases), given) if fixed else st.one_of(cases)

    every = lesson.BY_KIND if profile == "lesson" else REGIME_STRATEGIES
    return {kind.__name__: partial(runs, kind) for kind in kinds or every}


@st.composite
def _any_runs(draw: st.DrawFn, kind: type[Regime], tables: Tables) -> RunCase:
    split = draw(splits(tables))
    return RunCase(draw(regimes(split, kind)), split, draw(seeds()))


def _with_settings(case: RunCase, settings: dict[str, Any]) -> RunCase:
    return evolve(case, regime=evolve(case.regime, **settings))


def split_cases(_: Tables) -> st.SearchStrategy[SplitCase]:
    shares = st.sampled_from([0.3, 0.5, 0.25, 0.1, 0.2, 0.4, 0.75, 1 / 3])
    return st.builds(SplitCase, st.integers(10, 40) | st.integers(10, 2000), shares, seeds())


@st.composite
def series_cases(draw: st.DrawFn, tables: Tables) -> RunCase:
    """Self-supervised runs of a tree. One more column flags some rows' series as filled in."""
    deep = st.builds(TreeSettings, st.integers(2, 5), st.just(1))
    case = draw(run_cases(SelfSupervised, learner=deep, budget=60)(tables))
    dataset, every = case.split.dataset, draw(st.sampled_from([3, 2, 100, 1]))
    features = np.column_stack([dataset.features, np.arange(1, len(dataset) + 1) % every == 0])
    split = evolve(case.split, dataset=Dataset(features, dataset.labels))
    return RunCase(evolve(case.regime, gaps=[len(dataset.columns)]), split, case.seed)


@st.composite
def with_categories(draw: st.DrawFn, tables: Tables) -> Dataset:
    """Tables in which some columns are replaced by 0/1 columns for their levels, or all but one."""
    dataset, columns = draw(tables), []
    for values in dataset.features.T:
        levels = draw(st.sampled_from([3, 0, 2, 4]))
        _, places = np.unique(values, return_inverse=True)
        codes = places * (levels + draw(st.integers(0, 1))) // (places.max() + 1)
        columns += [codes == level for level in range(levels)] or [values]
    return Dataset(np.transpose(columns), dataset.labels)


def committee_cases(
    made: Callable[[Tables], Tables] = lambda tables: tables | with_categories(tables),
    **fields: Any,
) -> Callable[[Tables], st.SearchStrategy[CommitteeCase]]:
    """Committees with these fields, each a value or a strategy, on tables of several classes."""
    settings = st.builds(Committee, **{name: as_strategy(value) for name, value in fields.items()})

    def cases(tables: Tables) -> st.SearchStrategy[CommitteeCase]:
        mixed = made(tables).filter(lambda dataset: np.ptp(dataset.labels))
        return st.builds(CommitteeCase, mixed, settings, seeds())

    return cases


def _tree_case(profile: Profile, table: Dataset, _: int, rng: Generator) -> TreeCase:
    if rng.random() < 0.3:
        return TreeCase(with_close_splits(rng), TreeSettings(depth=1))
    table = _EITHER_OR if rng.random() < 0.05 else usually_grown(table, rng)
    settings = any_tree(rng)
    if rng.random() < 0.15:  # On either side of the limit.
        settings = evolve(settings, min_size=len(table) + int(rng.integers(2)))
    if profile == "lesson":
        return TreeCase(two_classes(table), settings)
    return TreeCase(table, settings, numeric=rng.random() < 0.3)


def _tree_cases(profile: Profile, tables: Tables) -> st.SearchStrategy[TreeCase]:
    mixed = tables if profile == "lesson" else tables | with_categories(tables)
    return _made(partial(_tree_case, profile), mixed)


tree_cases = Strata(lambda profile: {"": partial(_tree_cases, profile)})


def _for_clustering(table: Dataset, rng: Generator) -> Dataset:
    """Now and then 300 rows by nine columns or more, since fast code works in blocks of both."""
    if rng.random() < 0.1:
        features = np.resize(table.features, (300, max(9, len(table.columns))))
        return Dataset(features, np.resize(table.labels, 300))
    return usually_grown(table, rng)


def cluster_cases(change: Callable[[Dataset, Generator], Dataset] = _for_clustering) -> Strata:
    """Clusterings of tables so changed, by `cluster` and within each regime that has one."""

    def case(within: Any, profile: Profile, table: Dataset, seed: int, rng: Generator) -> Any:
        table = two_classes(change(table, rng))
        settings = any_k_means(table, rng)
        streams = any_streams(rng) if within else "independent"
        if profile == "full" and rng.integers(2):
            settings = evolve(settings, start="distinct")
        return ClusterCase(table, settings, seed, within, streams)

    def cases(within: str | None, profile: Profile, tables: Tables) -> st.SearchStrategy[Any]:
        mixed = tables if profile == "lesson" else tables | with_categories(tables)
        return _made(partial(case, within, profile), mixed)

    places = None, "Unsupervised", "SemiSupervised"
    return Strata(lambda profile: {it or "cluster": partial(cases, it, profile) for it in places})


def sale_cases(tables: Tables) -> st.SearchStrategy[SaleCase]:
    """Orders of up to three rows. Some overdraw, repeat a row, or name one that does not exist."""

    def case(table: Dataset, _: int, rng: Generator) -> SaleCase:
        labels = table.labels[:8].tolist()
        orders = [rng.integers(-1, len(labels) + 1, rng.integers(4)).tolist() for _ in range(8)]
        return SaleCase((*labels,), int(rng.integers(len(labels) + 2)), (*map(tuple, orders),))

    return _made(case, tables)
