"""The cases on which an implementation's laws are tried."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.kinds.implementation import ClusterCase, CommitteeCase, RunCase, SaleCase, TreeCase
from labelspec.learners import Committee
from labelspec.regimes import Regime, SelfSupervised
from labelspec.strategies.records import k_means, regimes, splits, tree_settings
from labelspec.strategies.tables import seeds
from labelspec.tree import TreeSettings

Tables = st.SearchStrategy[Dataset]

_EITHER_OR = Dataset([[0, 0], [0, 1], [1, 0], [1, 1]] * 2, [0, 1, 1, 0] * 2)
"""No first split gains anything here, though a second one would."""


def _strategy(value: Any) -> st.SearchStrategy[Any]:
    return value if isinstance(value, st.SearchStrategy) else st.just(value)


def run_cases(*kinds: type[Regime], **fixed: Any) -> Callable[[Tables], st.SearchStrategy[RunCase]]:
    """Runs of these kinds of regime, or of all, with some fields fixed to a value or a strategy."""

    @st.composite
    def cases(draw: st.DrawFn, tables: Tables) -> RunCase:
        split = draw(splits(tables))
        given = {name: draw(_strategy(value)) for name, value in fixed.items()}
        return RunCase(evolve(draw(regimes(split, *kinds)), **given), split, draw(seeds()))

    return cases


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
        levels, places = draw(st.sampled_from([3, 0, 2, 4])), np.unique_inverse(values)[1]
        codes = places * (levels + draw(st.integers(0, 1))) // (places.max() + 1)
        columns += [codes == level for level in range(levels)] or [values]
    return Dataset(np.transpose(columns), dataset.labels)


def committee_cases(
    made: Callable[[Tables], Tables] = lambda tables: tables | with_categories(tables),
    **fields: Any,
) -> Callable[[Tables], st.SearchStrategy[CommitteeCase]]:
    """Committees with these fields, each a value or a strategy, on tables of several classes."""
    settings = st.builds(Committee, **{name: _strategy(value) for name, value in fields.items()})

    def cases(tables: Tables) -> st.SearchStrategy[CommitteeCase]:
        mixed = made(tables).filter(lambda dataset: np.ptp(dataset.labels))
        return st.builds(CommitteeCase, mixed, settings, seeds())

    return cases


def tree_cases(tables: Tables) -> st.SearchStrategy[TreeCase]:
    tables = st.one_of(tables, tables, with_categories(tables), st.just(_EITHER_OR))
    return st.builds(TreeCase, tables, tree_settings(), st.sampled_from([False, False, True]))


def cluster_cases(tables: Tables) -> st.SearchStrategy[ClusterCase]:
    tables = st.one_of(tables, tables, with_categories(tables), tables.map(_enlarged))
    return st.builds(ClusterCase, tables, k_means(), seeds())


def _enlarged(dataset: Dataset) -> Dataset:
    """Several hundred rows and nine columns or more, since fast code works in blocks of both."""
    features = np.resize(dataset.features, (300, max(9, len(dataset.columns))))
    return Dataset(features, np.resize(dataset.labels, 300))


@st.composite
def sale_cases(draw: st.DrawFn, tables: Tables) -> SaleCase:
    labels = draw(tables).labels[:8].tolist()
    orders = st.lists(st.integers(-2, len(labels) + 1), max_size=3).map(tuple)
    budget = draw(st.integers(0, len(labels)))
    return SaleCase(tuple(labels), budget, tuple(draw(st.lists(orders, min_size=1, max_size=6))))
