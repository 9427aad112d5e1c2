"""Laws of the tree."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints
from labelspec.kinds.implementation import Implementation, TreeCase
from labelspec.law import expect, expect_close, expect_equal, given_that, law
from labelspec.strategies.implementation import tree_cases
from labelspec.tree import Branch, Leaf, Node, TreeSettings, decide

tree_law = law("implementation", cases=tree_cases, examples=70)


@tree_law
def tree_predicts_by_its_rules(subject: Implementation, case: TreeCase) -> None:
    """A tree predicts what its branches and leaves say, for rows seen and unseen.

    The rules that an analyst reads must be the model that was scored.
    """
    tree, seen = case.fit(subject), case.dataset.features
    rows = np.vstack([seen, seen - 0.5, np.roll(seen, 1, axis=1)])
    by_rules = np.array([decide(tree.root, row) for row in rows])
    many = np.arange(700) % len(rows)
    expect_equal(tree.predict(rows), by_rules)
    expect_equal(tree.predict(rows[many]), by_rules[many], when="the rows are repeated")


@tree_law
def tree_keeps_its_depth_and_size(subject: Implementation, case: TreeCase) -> None:
    """No branch is deeper than the depth, or has fewer rows than the minimum size.

    These two settings are all that keeps a tree from learning its few labels by heart.
    """
    for node, rows, level in _nodes(subject, case):
        allowed = level < case.settings.depth and len(rows) >= case.settings.min_size
        found = f"a branch of {len(rows)} rows at level {level}"
        expect(allowed or isinstance(node, Leaf), observed=found, expected="a leaf")


@law("implementation", cases=tree_cases, examples=200)
def tree_takes_the_best_split(subject: Implementation, case: TreeCase) -> None:
    """A tree is the cheapest split of its rows, with the tree of one level less on each side.

    Of equally cheap splits it is the one on the earliest column, at the lowest threshold. If none
    is cheaper than not splitting, the tree is a leaf. If the sides are equal, it is that side.
    """
    X, y, settings = case.dataset.features, case.target, case.settings
    given_that(settings.depth and len(y) >= settings.min_size)
    cost, column, threshold = min(
        (_cost(y[values < cut]) + _cost(y[values >= cut]), column, float(cut))
        for column, values in enumerate(X.T)
        for cut in np.unique(values)
    )
    if cost == _cost(y):
        expected = subject.fit_tree(X, y, evolve(settings, depth=0)).root
    else:
        below, shallower = X[:, column] < threshold, evolve(settings, depth=settings.depth - 1)
        left, right = (
            subject.fit_tree(X[side], y[side], shallower).root for side in (below, ~below)
        )
        expected = left if left == right else Branch(column, threshold, left, right)
    expect_equal(case.fit(subject).root, expected)


@tree_law
def leaves_are_majorities(subject: Implementation, case: TreeCase) -> None:
    """A leaf predicts its rows' commonest class, the lowest on a tie, or else their mean number.

    So with two classes a leaf says 1 only on a strict majority.
    """
    for node, rows, _ in _nodes(subject, case):
        if isinstance(node, Leaf):
            y = case.target[rows]
            best = y.mean() if case.numeric else np.bincount(y).argmax()
            expect(abs(node.value - best) < 1e-9, rows=rows, observed=node.value, expected=best)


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


def _alternating(case: TreeCase) -> TreeCase:
    rows = np.arange(min(len(case.dataset), 40))
    return evolve(
        case, dataset=Dataset(rows[:, None], rows % 2), settings=TreeSettings(len(rows), 1)
    )


@law("implementation", cases=tree_cases, prepare=_alternating, examples=30)
def only_its_settings_stop_a_tree(subject: Implementation, case: TreeCase) -> None:
    """With depth to spare and no minimum size, a tree learns any labelling of distinct values.

    A limit hidden in the implementation would pass for a property of the data.
    """
    expect_equal(case.fit(subject).predict(case.dataset.features), case.target)


@tree_law
def trees_are_equal_by_their_rules(subject: Implementation, case: TreeCase) -> None:
    """Two fitted trees are equal if, and only if, their roots are.

    So outcomes can be compared by value, like the records that they came from.
    """
    tree = case.fit(subject)
    for other in case, evolve(case, settings=TreeSettings(depth=0)):
        twin = other.fit(subject)
        expect_equal(tree == twin, tree.root == twin.root)


@tree_law
def tree_ignores_row_order(subject: Implementation, case: TreeCase) -> None:
    """Shuffling the rows changes no prediction.

    How a file was sorted must not decide a tie.
    """
    X, order = case.dataset.features, np.random.default_rng(0).permutation(len(case.dataset))
    shuffled = subject.fit_tree(X[order], case.target[order], case.settings).predict(X)
    expected = case.fit(subject).predict(X)
    expect(np.allclose(shuffled, expected), order=order, observed=shuffled, expected=expected)


@tree_law
def tree_ignores_increasing_transforms(subject: Implementation, case: TreeCase) -> None:
    """An increasing transform of a column changes no prediction, for rows seen or unseen.

    Litres or their logarithm must give the same rules. A midpoint threshold would not.
    """
    seen = case.dataset.features
    rows = np.vstack([seen, (seen + np.roll(seen, 1, axis=0)) / 2])
    ranks = np.column_stack([np.unique_inverse(column)[1] for column in rows.T])
    cubed = np.asarray(ranks**3, np.float64)
    tree = subject.fit_tree(cubed[: len(seen)], case.target, case.settings)
    expect_equal(tree.predict(cubed), case.fit(subject).predict(rows), when="ranks are cubed")


@tree_law
def tree_ignores_the_unit_of_a_number(subject: Implementation, case: TreeCase) -> None:
    """Estimating a number in another unit gives the same estimates, in that unit.

    A tolerance in absolute terms would leave a target of tiny values unsplit.
    """
    X, y, unit = case.dataset.features, case.dataset.labels - 0.5, 2.0**-40
    plain, tiny = (subject.fit_tree(X, y * size, case.settings).predict(X) for size in (1, unit))
    expect_equal(tiny / unit, plain)


@tree_law
def tree_is_no_worse_than_the_baseline(subject: Implementation, case: TreeCase) -> None:
    """On its own rows, a tree is right at least as often as the commonest class is.

    On other rows it may well be worse, which is why some are held out.
    """
    case = evolve(case, numeric=False)
    right = np.sum(case.fit(subject).predict(case.dataset.features) == case.target)
    baseline = np.bincount(case.target).max()
    expect(right >= baseline, observed=f"{right} right", expected=f"at least {baseline}")


def _cost(y: NDArray[Any]) -> Fraction:
    """Squared error for numbers, or rows times Gini impurity for classes. It is exact."""
    if y.dtype.kind == "f":
        return int(y @ y) - Fraction(int(y.sum()) ** 2, len(y) or 1)
    return len(y) - Fraction(int(np.sum(np.bincount(y) ** 2)), len(y) or 1)


def _nodes(subject: Implementation, case: TreeCase) -> Iterator[tuple[Node, Ints, int]]:
    """Each node, with the rows that reach it and its level."""

    def walk(node: Node, X: Floats, rows: Ints, level: int) -> Iterator[tuple[Node, Ints, int]]:
        yield node, rows, level
        if isinstance(node, Branch):
            below = X[rows, node.column] < node.threshold
            yield from walk(node.left, X, rows[below], level + 1)
            yield from walk(node.right, X, rows[~below], level + 1)

    return walk(case.fit(subject).root, case.dataset.features, np.arange(len(case.dataset)), 0)
