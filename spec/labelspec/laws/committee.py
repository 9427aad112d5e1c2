"""Laws of the committee."""

from itertools import combinations_with_replacement

import numpy as np

from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import expect, law
from labelspec.learners import Committee
from labelspec.regimes import Supervised
from labelspec.strategies.implementation import run_cases
from labelspec.strategies.records import tree_settings

_ONE_TREE = tree_settings().map(
    lambda tree: Committee(trees=1, tree=tree, columns="all", votes="whole", linear_weight=0)
)


@law("implementation", cases=run_cases(Supervised, budget=5, learner=_ONE_TREE), examples=60)
def a_member_is_the_tree_of_a_resample(subject: Implementation, case: RunCase) -> None:
    """A committee of one tree predicts as the tree of some m draws from its m rows does.

    A row drawn twice counts twice, and a row not drawn plays no part, not even as a threshold.
    """
    outcome, rows = case.run(subject), case.split.dataset.features
    X, y = case.split.train_features[outcome.ledger.rows], outcome.ledger.labels
    predicted = outcome.model.predict(rows)
    resamples = map(list, combinations_with_replacement(range(len(y)), len(y)))
    trees = (subject.fit_tree(X[it], y[it], case.regime.learner.tree) for it in resamples)
    matched = any(np.array_equal(tree.predict(rows), predicted) for tree in trees)
    expect(matched, observed=predicted, expected="the predictions of some resample's tree")
