"""Campaigns with groups or rules, and on tables that are built to expose one behaviour."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.kinds.implementation import FixedRunCase, RunCase, all_train
from labelspec.regimes import Reinforcement
from labelspec.strategies.implementation import as_strategy, run_cases
from labelspec.strategies.tables import Tables, seeds
from labelspec.tree import TreeSettings

Campaigns = Callable[[Tables], st.SearchStrategy[RunCase]]


def campaigns_on(table: Callable[[np.random.Generator], Dataset], **fields: Any) -> Campaigns:
    """The default search, but for these values or strategies, on all rows of such a table."""
    given = {"learner": TreeSettings(depth=0), **fields}
    strategies = {name: as_strategy(value) for name, value in given.items()}

    def case(regime: Reinforcement, seed: int) -> RunCase:
        return FixedRunCase(regime, all_train(table(np.random.default_rng(seed))), seed)

    return lambda _: st.builds(case, st.builds(Reinforcement, **strategies), seeds())


def grouped_campaigns(**fields: Any) -> Campaigns:
    """Any campaign, with or without known cases, on train rows that mostly come in groups."""

    def grouped(case: RunCase, size: int) -> RunCase:
        dataset, rows = case.split.dataset, len(case.split.dataset)
        groups = np.random.default_rng(case.seed).integers(1 + rows // size, size=rows) * 3
        return evolve(case, split=all_train(evolve(dataset, groups=groups if size > 1 else None)))

    cases = run_cases(Reinforcement, **{"known_cases": st.integers(0, 3)} | fields)
    return lambda tables: st.builds(grouped, cases(tables), st.sampled_from([2, 4, 1]))


@st.composite
def rule_cases(draw: st.DrawFn, tables: Tables) -> RunCase:
    """A rule on a first column with ties and both signs. In most, a second column flags gaps."""
    case = draw(grouped_campaigns(batch=st.integers(1, 9))(tables))
    rng, dataset = np.random.default_rng(case.seed), case.split.dataset
    features = rng.integers([-4, 0], [5, 2], (len(dataset), 2))
    rule = case.regime.by_rule(0, descending=bool(rng.integers(2)))
    split = all_train(Dataset(features, dataset.labels, groups=dataset.groups))
    return RunCase(evolve(rule, gap=1) if rng.integers(3) else rule, split, case.seed)


def alike(rng: np.random.Generator) -> Dataset:
    """Rows that cannot be told apart. Half are positive."""
    return Dataset(np.zeros((60, 1)), rng.permutation(60) % 2)


def given_away(rng: np.random.Generator) -> Dataset:
    """The one column is the class. A third are positive."""
    labels = rng.permutation(90) % 3 == 0
    return Dataset(labels[:, None], labels)


def scattered(rng: np.random.Generator) -> Dataset:
    """No two rows or distances are equal. The first column hints at the class. The last is 0/1."""
    numbers = rng.standard_t(4, size=(80, 3)) * [1, 10, 0.1] + 5
    features = np.column_stack([numbers, rng.permutation(80) < 16])
    return Dataset(features, features[:, 0] + rng.normal(size=80) > 5)


def rare(rng: np.random.Generator) -> Dataset:
    """A tenth are positive. They lie to one side in the first column, and are not unusual."""
    features = rng.uniform(size=(400, 4))
    labels = np.arange(400) % 10 == 0
    features[:, 0] = np.where(labels, 0.7 + 0.3 * features[:, 0], 0.6 * features[:, 0])
    return Dataset(features, labels)


def with_decoy(rng: np.random.Generator) -> Dataset:
    """The most unusual rows, flagged many times over, are a cluster of which a fifth are positive.

    All rows of another cluster are. It has fewer flags, which come first. No other row is positive.
    """
    rich, decoy = np.arange(400) % 8 == 0, np.arange(400) % 4 == 1
    features = np.column_stack([*[rich] * 3, *[decoy] * 12, rng.uniform(size=400)])
    return Dataset(features, rich | (decoy & (rng.uniform(size=400) < 0.2)))
