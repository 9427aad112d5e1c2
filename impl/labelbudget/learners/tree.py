"""Fitting decision trees (CART), one at a time or on many bootstrap samples."""

from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.compiled import Indices
from labelbudget.learners.feature_loops import Bins
from labelbudget.learners.features import Features, TakesFeatures, as_features
from labelbudget.learners.targets import as_target, is_numeric
from labelbudget.learners.tree_loops import descend, grow
from labelspec.fields import Floats, Ints, by_value, require
from labelspec.tree import Branch, Leaf, Node, TreeSettings, questions, rules


@frozen
class Trees:
    """Trees in the flat form of `tree_loops`."""

    width: int
    depth: int
    """How many levels are used. Lowering it prunes the trees without refitting."""

    roots: Ints = field(eq=by_value)
    column: Indices = field(eq=by_value)
    threshold: Floats = field(eq=by_value)
    left: Indices = field(eq=by_value)

    means: Floats = field(eq=by_value)
    """`means[node]` is its rows' share of each class, or their mean number."""

    def sum_leaves(self, rows: ArrayLike, values: ArrayLike) -> Floats:
        """Outputs by rows: the sum over the trees of `values[the row's leaf, output]`."""
        features, by_node = as_features(rows, self.width), np.ascontiguousarray(values, np.float64)
        require(len(by_node) == len(self.left), "values", "given for each node", by_node.shape)
        sums = np.zeros((by_node.shape[1], len(features)))
        nodes = self.roots, self.column, self.threshold, self.left
        descend(features.cells, features.starts, *nodes, self.depth, by_node, sums)
        return sums


_NO_BINS = Bins(np.empty((0, 0), np.uint32), np.ones(1, np.int64))


def grow_trees(
    features: Features,
    target: NDArray[Any],
    settings: TreeSettings,
    bootstraps: Indices | None = None,
    *,
    slots: int | None = None,
    bins: int | None = None,
    tried: int | None = None,
    seed: int = 1,
    midway: bool = False,
) -> Trees:
    """One tree for each bootstrap sample, or one of all rows. By default it tries every split."""
    sources, rows = features.cells.shape
    drawn = np.arange(rows, dtype=np.uint32)[None] if bootstraps is None else bootstraps
    depth, min_size = min(settings.depth, rows), min(settings.min_size, rows + 1)
    slot, amount, classes = np.zeros(rows, np.uint32), np.asarray(target, np.float64), 0
    if is_numeric(target):  # In units of its deviation, so that one tolerance suits any target.
        (mean,), (scale,) = as_features(amount[:, None]).moments
        amount = (amount - mean) / scale
    elif (classes := slots or int(target.max()) + 1) != 2:  # Two classes are a 0/1 number.
        slot, amount = target.astype(np.uint32), np.ones(rows)
    binned, counts = features.bins(min(bins or rows, rows)) if depth else _NO_BINS
    room = len(drawn) * min(2 << min(depth, 32), 2 * drawn.shape[1])
    roots, means = np.empty(len(drawn), np.int64), np.empty((room, classes if classes > 2 else 1))
    column, threshold, left = np.empty(room, np.uint32), np.empty(room), np.empty(room, np.uint32)
    nodes = grow(
        features.cells, features.starts, binned, counts, slot, amount, drawn,
        depth, min_size, tried or sources, seed, midway, roots, column, threshold, left, means,
    )  # fmt: skip
    grown = column[:nodes].copy(), threshold[:nodes].copy(), left[:nodes].copy()
    means = means[:nodes].copy() if classes else mean + scale * means[:nodes]
    means = np.hstack([1 - means, means]) if classes == 2 else means
    return Trees(features.width, depth, roots, *grown, means)


@frozen(eq=False, repr=False)
class Tree(TakesFeatures):
    """A fitted tree. It prints as rules, and equals any tree with the same `root`."""

    flat: Trees
    leaves: NDArray[Any]
    """What each node predicts, if it is a leaf."""

    columns: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()

    @cached_property
    def root(self) -> Node:
        flat = self.flat
        nodes: list[Node] = [Leaf(value) for value in self.leaves.tolist()]
        for node, child in reversed([*enumerate(flat.left.tolist())]):  # Children come later.
            if child != node:
                left, right = nodes[child : child + 2]
                question = int(flat.column[node]), float(flat.threshold[node])
                nodes[node] = left if left == right else Branch(*question, left, right)
        return nodes[0]

    def cut(self, depth: int) -> "Tree":
        """The tree pruned to this depth, which is the tree that this depth would have grown."""
        return evolve(self, flat=evolve(self.flat, depth=min(depth, self.flat.depth)))

    def predict(self, features: ArrayLike, /) -> NDArray[Any]:
        return np.asarray(
            self.flat.sum_leaves(features, self.leaves[:, None])[0], self.leaves.dtype
        )

    def shares(self, features: ArrayLike, /) -> Floats:
        """Rows by classes: the class proportions in each row's leaf."""
        return self.flat.sum_leaves(features, self.flat.means).T

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and questions(self.root) == questions(other.root)

    def __hash__(self) -> int:
        return hash(questions(self.root))

    def __repr__(self) -> str:
        return rules(self.root, self.columns, self.classes)


def fit_tree(
    features: ArrayLike, target: ArrayLike, settings: TreeSettings = TreeSettings()
) -> Tree:
    """Fit classes 0, 1, ... if the target is of integers, or a number if it is of floats."""
    require(isinstance(settings, TreeSettings), "settings", "TreeSettings", settings)
    rows = as_features(features)
    target = as_target(target, len(rows))
    flat = grow_trees(rows, target, settings)
    if not is_numeric(target):
        return Tree(flat, flat.means.argmax(axis=1))
    # Leaves are averaged from the target as given, so that a pure leaf is exact.
    nodes = len(flat.left)
    leaf, sample = flat.sum_leaves(rows, np.c_[:nodes])[0].astype(np.int64), flat.means[:, 0].copy()
    sample[leaf] = target
    sizes = np.bincount(leaf, minlength=nodes).clip(1)
    return Tree(flat, sample + np.bincount(leaf, target - sample[leaf], nodes) / sizes)
