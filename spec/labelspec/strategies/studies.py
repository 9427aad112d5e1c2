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
