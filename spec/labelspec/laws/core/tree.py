"""Laws of the tree."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints
from labelspec.kinds.implementation import Implementation, TreeCase
from labelspec.law import expect, expect_equal, given_that, law, showing
from labelspec.strategies.implementation import tree_cases
from labelspec.tree import TOLERANCE, Branch, Leaf, Node, TreeSettings, decide

tree_law = law("implementation", cases=tree_cases, examples=30)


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


@law("implementation", cases=tree_cases, examples=250)
def tree_takes_the_best_split(subject: Implementation, case: TreeCase) -> None:
    """A tree is the cheapest split of its rows, with the tree of one level less on each side.

    Of equally cheap splits it is the one on the earliest column, at the lowest threshold. If none
    is cheaper than not splitting, the tree is a leaf. If the sides are equal, it is that side.
    """
    X, y, settings = case.dataset.features, case.target, case.settings
    given_that(settings.depth and len(y) >= settings.min_size)
    # A column's lowest value leaves the left side empty, so the first candidate is not to split.
    splits = [(column, cut) for column, values in enumerate(X.T) for cut in np.unique(values)]
    below = np.array([X[:, column] < cut for column, cut in splits])
    costs = _costs(case, below) + _costs(case, ~below)
    best = np.flatnonzero(costs <= costs.min() + TOLERANCE)[0]
    if below[best].any():
        shallower, (column, cut) = evolve(settings, depth=settings.depth - 1), splits[best]
        sides = below[best], ~below[best]
        left, right = (subject.fit_tree(X[side], y[side], shallower).root for side in sides)
        expected = left if left == right else Branch(column, float(cut), left, right)
    else:
        expected = subject.fit_tree(X, y, evolve(settings, depth=0)).root
    expect_equal(case.fit(subject).root, expected)


def _costs(case: TreeCase, masks: np.ndarray) -> Floats:
    """Each mask's squared error. That of one-hot classes is the rows times their Gini impurity."""
    y = case.target[:, None]
    y = y if case.numeric else (y == np.unique(y)).astype(float)
    sizes = masks.sum(axis=1, keepdims=True).clip(1)
    return np.asarray(np.sum(masks @ y**2 - (masks @ y) ** 2 / sizes, axis=1))


@law("implementation", cases=tree_cases, examples=60)
def leaves_are_majorities(subject: Implementation, case: TreeCase) -> None:
    """A leaf predicts its rows' commonest class, the lowest on a tie, or else their mean number.

    So with two classes a leaf says 1 only on a strict majority.
    """
    for node, rows, _ in _nodes(subject, case):
        if isinstance(node, Leaf):
            y = case.target[rows]
            best = y.mean() if case.numeric else np.bincount(y).argmax()
            expect(abs(node.value - best) < 1e-9, rows=rows, observed=node.value, expected=best)


def _alternating(case: TreeCase) -> TreeCase:
    rows = np.arange(min(len(case.dataset), 40))
    table = Dataset(rows[:, None], rows % 2)
    return evolve(case, dataset=table, settings=TreeSettings(len(rows), 1))


@law("implementation", cases=tree_cases, prepare=_alternating, examples=15)
def only_its_settings_stop_a_tree(subject: Implementation, case: TreeCase) -> None:
    """With depth to spare and no minimum size, a tree learns any labelling of distinct values.

    A limit hidden in the implementation would pass for a property of the data.
    """
    expect_equal(case.fit(subject).predict(case.dataset.features), case.target)


@tree_law
def tree_ignores_row_order(subject: Implementation, case: TreeCase) -> None:
    """Shuffling the rows changes no prediction.

    How a file was sorted must not decide a tie.
    """
    X, order = case.dataset.features, np.random.default_rng(0).permutation(len(case.dataset))
    expected = case.fit(subject).predict(X)
    shuffled = evolve(case, dataset=Dataset(X[order], case.dataset.labels[order]))
    with showing(given=shuffled.dataset):
        predicted = shuffled.fit(subject).predict(X)
        expect(np.allclose(predicted, expected), observed=predicted, expected=expected)


@tree_law
def tree_ignores_increasing_transforms(subject: Implementation, case: TreeCase) -> None:
    """An increasing transform of a column changes no prediction, for rows seen or unseen.

    Litres or their logarithm must give the same rules. A midpoint threshold would not.
    """
    seen = case.dataset.features
    rows = np.vstack([seen, (seen + np.roll(seen, 1, axis=0)) / 2])
    expected = case.fit(subject).predict(rows)
    ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in rows.T])
    cubed = np.asarray(ranks**3, np.float64)
    changed = evolve(case, dataset=evolve(case.dataset, features=cubed[: len(seen)]))
    with showing(given=changed.dataset, then_asked_about=cubed):
        expect_equal(changed.fit(subject).predict(cubed), expected)


@tree_law
def tree_is_no_worse_than_the_baseline(subject: Implementation, case: TreeCase) -> None:
    """On its own rows, a tree is right at least as often as the commonest class is.

    On other rows it may well be worse, which is why some are held out.
    """
    case = evolve(case, numeric=False)
    right = np.sum(case.fit(subject).predict(case.dataset.features) == case.target)
    baseline = np.bincount(case.target).max()
    expect(right >= baseline, observed=f"{right} right", expected=f"at least {baseline}")


def _nodes(subject: Implementation, case: TreeCase) -> Iterator[tuple[Node, Ints, int]]:
    """Each node, with the rows that reach it and its level."""

    def walk(node: Node, X: Floats, rows: Ints, level: int) -> Iterator[tuple[Node, Ints, int]]:
        yield node, rows, level
        if isinstance(node, Branch):
            below = X[rows, node.column] < node.threshold
            yield from walk(node.left, X, rows[below], level + 1)
            yield from walk(node.right, X, rows[~below], level + 1)

    return walk(case.fit(subject).root, case.dataset.features, np.arange(len(case.dataset)), 0)
