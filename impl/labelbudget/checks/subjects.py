"""Our own code as each kind of subject. `labelbudget check` runs the laws on these."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

import labelbudget
import labelminimal
from labelbudget import evaluation
from labelbudget.fieldwork.visits import next_visits
from labelbudget.learners.tree import fit_tree
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.scout import Scout
from labelbudget.regimes.splitting import fold_rows, split_rows
from labelbudget.regimes.steps import run
from labelbudget.study.results import Study
from labelbudget.study.running import run_study
from labelbudget.tables import Table
from labelspec import Dataset, Reinforcement, Split, TreeSettings
from labelspec.fields import UNKNOWN, Floats, Ints
from labelspec.study import Plan


def query(X: Floats, labels: Ints, batch: int, seed: int) -> Ints:
    """What `labelbudget next` does."""
    visited = np.flatnonzero(labels != UNKNOWN)
    return Scout(Reinforcement(), Pool(X), seed).choose(visited, labels[visited], batch).rows


def pipeline(
    X: Floats, y: Ints, held_out: NDArray[np.bool_], budget: int, seed: int
) -> tuple[Ints, Ints]:
    split = Split(Dataset(X, y), np.flatnonzero(~held_out), np.flatnonzero(held_out))
    outcome = run(Reinforcement(budget=budget, batch=1 + budget // 3), split, seed)
    return split.train[outcome.ledger.rows], outcome.model.predict(X)


class TreeLearner:
    def fit(self, X: Floats, y: Ints) -> Self:
        self.tree = fit_tree(X, y, TreeSettings(min_size=2))
        return self

    def predict(self, X: Floats) -> Ints:
        return self.tree.predict(X)


class GroupFolds:
    def split(self, X: Floats, y: Ints, groups: Ints) -> list[tuple[Ints, Ints]]:
        return fold_rows(len(X), min(4, len(X)), seed=0, groups=groups)


def study(dataset: Dataset, plan: Plan, workers: int) -> Study:
    return run_study(Table.from_dataset(dataset), plan, workers)


OURS: dict[str, Any] = {
    "query": query,
    "pipeline": pipeline,
    "splitter": split_rows,
    "cv": GroupFolds,
    "learner": TreeLearner,
    "implementation": labelbudget,
    "pair": (labelbudget, labelminimal),
    "workflow": evaluation,
    "fieldwork": next_visits,
    "study": study,
}
