"""A strategy for each record of the regimes."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np
from hypothesis import strategies as st

from labelspec.data import Dataset, Split
from labelspec.learners import Committee, KMeans
from labelspec.oracle import Ledger
from labelspec.outcome import Clustering, Outcome
from labelspec.regimes import (
    ByRule,
    Regime,
    Reinforcement,
    SelfSupervised,
    SemiSupervised,
    Supervised,
    Unsupervised,
)
from labelspec.strategies.tables import datasets, seeds
from labelspec.study import Difference, Plan
from labelspec.tree import Branch, Leaf, Node, TreeSettings

ForSplit = TypeVar("ForSplit", bound=Callable[[Split], st.SearchStrategy[Any]])

REGIME_STRATEGIES: dict[type[Regime], Callable[[Split], st.SearchStrategy[Any]]] = {}


@cache
def _either(*choices: str) -> st.SearchStrategy[Any]:
    return st.sampled_from(choices)


@st.composite
def splits(draw: st.DrawFn, tables: st.SearchStrategy[Dataset] = datasets()) -> Split:
    """Up to half of the rows are held out, and at least one if there are two."""
    dataset = draw(tables)
    order = np.random.default_rng(draw(seeds())).permutation(len(dataset))
    held = draw(st.integers(min(1, len(dataset) - 1), len(dataset) // 2))
    return Split(dataset, np.sort(order[held:]), np.sort(order[:held]))


@cache
def tree_settings() -> st.SearchStrategy[TreeSettings]:
    sizes = st.integers(1, 4) | st.integers(1, 12)
    return st.builds(TreeSettings, st.sampled_from([1, 2, 3, 4, 0]), sizes)


def trees(width: int = 3) -> st.SearchStrategy[Node]:
    """Leaves and branches."""

    def branches(nodes: st.SearchStrategy[Node]) -> st.SearchStrategy[Node]:
        sides = st.lists(nodes, min_size=2, max_size=2, unique=True)
        parts = st.tuples(st.integers(0, width - 1), st.floats(-9, 9), sides)
        return parts.map(lambda drawn: Branch(*drawn[:2], *drawn[2]))

    return st.recursive(st.builds(Leaf, st.integers(0, 2)), branches, max_leaves=8)


@cache
def committees() -> st.SearchStrategy[Committee]:
    return st.builds(
        Committee,
        trees=st.integers(1, 3),
        tree=tree_settings(),
        columns=_either("all", "some"),
        votes=_either("whole", "shared"),
        linear_weight=st.sampled_from([0, 0.5, 1]),
        thresholds=_either("value", "midway"),
    )


@cache
def k_means() -> st.SearchStrategy[KMeans]:
    return st.builds(
        KMeans,
        clusters=st.sampled_from([2, 3, 1, 4, 6]),
        rounds=st.integers(0, 3) | st.just(20),
        start=_either("any", "distinct"),
    )


def regimes(split: Split, *kinds: type[Regime]) -> st.SearchStrategy[Any]:
    """Regimes that can run on this split: of these kinds, or of every kind that has a strategy."""
    chosen = st.sampled_from(kinds or [*REGIME_STRATEGIES])
    return chosen.flatmap(lambda kind: REGIME_STRATEGIES[kind](split))


def strategy_for(kind: type[Regime]) -> Callable[[ForSplit], ForSplit]:
    """Say how to draw a kind of regime for a split. From then on the general laws cover it."""

    def register(strategy: ForSplit) -> ForSplit:
        REGIME_STRATEGIES[kind] = strategy
        return strategy

    return register


@st.composite
def _builds(draw: st.DrawFn, kind: type[Regime], /, **fields: st.SearchStrategy[Any]) -> Any:
    """Like `st.builds`, with keywords only.

    `st.builds` would read the signature for every split, which takes most of the time.
    """
    fields["streams"] = _either("independent", "lesson")
    return kind(**{name: draw(values) for name, values in fields.items()})


def _budgets(split: Split) -> st.SearchStrategy[int]:
    """Budgets, which are sometimes more than there are rows."""
    return st.integers(1, min(len(split.train) + 2, 30))


def _batches(split: Split) -> st.SearchStrategy[int]:
    return st.integers(1 + len(split.train) // 15, 8 + len(split.train) // 15)


@cache
def _learners() -> st.SearchStrategy[Any]:
    return st.one_of(tree_settings(), tree_settings(), committees())


@strategy_for(Supervised)
def _supervised(split: Split) -> st.SearchStrategy[Any]:
    return _builds(Supervised, budget=_budgets(split) | st.none(), learner=_learners())


@strategy_for(Unsupervised)
def _unsupervised(split: Split) -> st.SearchStrategy[Any]:
    return _builds(Unsupervised, clustering=k_means(), named_by=_either("random", "central"))


@strategy_for(SemiSupervised)
def _semi_supervised(split: Split) -> st.SearchStrategy[Any]:
    return _builds(
        SemiSupervised,
        budget=_budgets(split),
        clustering=k_means(),
        unbought_cluster=_either("zero", "commonest"),
        learner=_learners(),
    )


@strategy_for(Reinforcement)
def _reinforcement(split: Split) -> st.SearchStrategy[Any]:
    return _builds(
        Reinforcement,
        budget=_budgets(split),
        batch=_batches(split),
        positive=st.integers(0, len(split.dataset.classes) - 1),
        aim=_either("finds", "accuracy"),
        opening=_either("uniform", "outlying"),
        ties=_either("first", "random"),
        scout=_learners(),
        learner=_learners(),
    )


@strategy_for(ByRule)
def _by_rule(split: Split) -> st.SearchStrategy[Any]:
    return _builds(
        ByRule,
        budget=_budgets(split),
        batch=_batches(split),
        column=st.none() | st.integers(0, len(split.dataset.columns) - 1),
        descending=st.booleans(),
        ties=_either("first", "random"),
        learner=_learners(),
    )


@strategy_for(SelfSupervised)
@st.composite
def _self_supervised(draw: st.DrawFn, split: Split) -> Any:
    columns = draw(st.permutations(range(len(split.dataset.columns))))
    length = draw(st.integers(2, min(4, len(columns))) if len(columns) > 1 else st.nothing())
    series = st.just(columns[:length])
    return draw(_builds(SelfSupervised, series=series, budget=_budgets(split), learner=_learners()))


@st.composite
def ledgers(draw: st.DrawFn) -> Ledger:
    rounds = draw(st.lists(st.integers(1, 4), max_size=4))
    rows = draw(st.permutations(range(20)))[: sum(rounds)]
    return Ledger(rows, [draw(st.integers(0, 2)) for _ in rows], rounds)


@st.composite
def clusterings(draw: st.DrawFn) -> Clustering:
    """Each distinct row of a table is a cluster."""
    features = draw(datasets()).features
    centres, members = np.unique(features, axis=0, return_inverse=True)
    unit = np.ones(features.shape[1])
    return Clustering(0 * unit, unit, centres, members.ravel(), np.zeros(len(members)))


def outcomes(models: st.SearchStrategy[Any]) -> st.SearchStrategy[Outcome]:
    """A model is the implementation's own, so a strategy for it must be given."""
    return st.builds(Outcome, models, ledgers(), st.none() | clusterings())


def plans(split: Split) -> st.SearchStrategy[Plan]:
    kinds = Supervised, Unsupervised, SemiSupervised, Reinforcement
    chosen = st.lists(regimes(split, *kinds), min_size=1, unique_by=lambda regime: regime.name)
    return st.builds(Plan, chosen, st.integers(2, 6), seeds())


def differences() -> st.SearchStrategy[Difference]:
    return st.builds(Difference, st.floats(-1, 1), st.floats(min_value=0), st.floats(0, 1))
