"""Laws of what we add to the lesson's tree: class probabilities, and a numeric target."""

from typing import Any

import numpy as np
from attrs import evolve

from labelspec.kinds.implementation import Implementation, TreeCase
from labelspec.law import expect_close, expect_equal, given_that, law, showing
from labelspec.strategies.implementation import tree_cases

tree_law = law("implementation", cases=tree_cases, examples=40)


@tree_law
def shares_are_the_leaves_mixtures(subject: Implementation, case: TreeCase) -> None:
    """A tree's class shares favour the class predicted, and average to the classes' frequencies.

    They are what a scout ranks rows by, and what a threshold is set on.
    """
    case, X = evolve(case, numeric=False), case.dataset.features
    tree: Any = case.fit(subject)
    given_that(hasattr(tree, "shares"), "the tree gives no shares")
    expect_equal(tree.shares(X).argmax(axis=1), tree.predict(X))
    expect_close(tree.shares(X).mean(axis=0), np.bincount(case.target) / len(X))


@tree_law
def tree_ignores_the_unit_of_a_number(subject: Implementation, case: TreeCase) -> None:
    """Estimating a number in another unit gives the same estimates, in that unit.

    A tolerance in absolute terms would leave a target of tiny values unsplit.
    """
    X, y, unit = case.dataset.features, case.dataset.labels - 0.5, 2.0**-20
    expected = subject.fit_tree(X, y, case.settings).predict(X)
    with showing(target=y, in_the_other_unit=y * unit):
        expect_close(subject.fit_tree(X, y * unit, case.settings).predict(X) / unit, expected)
