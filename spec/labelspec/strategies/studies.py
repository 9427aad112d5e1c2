"""The cases on which a study's laws are tried."""

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.kinds.study import StudyCase
from labelspec.learners import KMeans
from labelspec.regimes import Regime, Reinforcement, SemiSupervised, Supervised, Unsupervised
from labelspec.strategies.tables import seeds
from labelspec.study import INTERVAL, Plan
from labelspec.tree import TreeSettings

_TREE = TreeSettings(depth=2, min_size=2)


@st.composite
def studies(draw: st.DrawFn, tables: st.SearchStrategy[Dataset]) -> StudyCase:
    """Two regimes, or a search and a rule, on rows that are independent, grouped or timed."""
    dataset, rng = draw(tables), np.random.default_rng(draw(seeds()))
    rows, bond = len(dataset), rng.choice(["none", "groups", "time"], p=[0.4, 0.45, 0.15])
    if bond == "groups":
        groups = np.append([0, 1], rng.integers(rng.choice([3, 8, 30]), size=rows - 2))
        dataset = evolve(dataset, groups=2 * groups)  # Their numbers need not be consecutive.
    elif bond == "time":
        dataset = evolve(dataset, time=rng.permutation(rows))
    budget = int(rng.integers(1, 2 + rows // 3))
    search = Reinforcement(
        budget=budget,
        batch=1 + budget // 2,
        positive=int(rng.integers(len(dataset.classes))),
        known_cases=int(rng.choice([0, 0, 2])),
        scout=_TREE,
        learner=_TREE,
    )
    others: list[Regime] = [
        search.by_rule(0),
        Supervised(learner=_TREE),
        Unsupervised(clustering=KMeans(clusters=2), learner=_TREE),
        SemiSupervised(budget=budget, clustering=KMeans(clusters=2), learner=_TREE),
    ]
    plan = Plan(
        [search, others[rng.integers(len(others))]],
        repeats=INTERVAL.fewest_repeats + int(rng.choice([-1, 0, 0, 1, 2])),
        seed=draw(seeds()),
        budgets=rng.integers(1, 2 + budget, rng.choice([0, 0, 1])),
    )
    return StudyCase(dataset, plan)


def studies_of_noise(_: st.SearchStrategy[Dataset]) -> st.SearchStrategy[StudyCase]:
    """Many repeats on a small table whose labels are noise, with or without groups."""

    def case(seed: int, group_size: int) -> StudyCase:
        rows = np.arange(30 * group_size)
        shape = Dataset(
            np.c_[rows], rows % 2, groups=rows // group_size if group_size > 1 else None
        )
        plan = Plan([Supervised(learner=_TREE)], repeats=16, seed=seed)
        return StudyCase(redrawn(shape, np.random.default_rng(seed)), plan)

    return st.builds(case, seeds(), st.sampled_from([1, 3]))


def redrawn(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    """A fresh table of this shape. Each group, or row, has random features and a random label."""
    units = np.arange(len(dataset)) if dataset.groups is None else dataset.groups
    features = rng.normal(size=(units.max() + 1, len(dataset.columns)))
    return evolve(
        dataset, features=features[units], labels=rng.integers(2, size=len(features))[units]
    )


def separable_studies(_: st.SearchStrategy[Dataset]) -> st.SearchStrategy[StudyCase]:
    """A tree on every label, of a table whose first column separates two equally common classes."""

    def case(seed: int) -> StudyCase:
        labels = np.arange(200) % 2
        features = np.random.default_rng(seed).random((200, 2)) + np.outer(labels, [2, 0])
        plan = Plan([Supervised(learner=_TREE)], repeats=20, seed=seed)
        return StudyCase(Dataset(features, labels), plan)

    return st.builds(case, seeds())
