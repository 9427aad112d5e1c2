"""Fitting the tree, alone or many at once."""

from functools import lru_cache
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.matrices import as_columns, sort_order, standardise
from labelbudget.learners.tree_loops import Indices, descend, grow
from labelspec.fields import Floats, by_value, require
from labelspec.tree import Branch, Leaf, Node, TreeSettings, rules


@frozen
class Trees:
    """Trees in the flat form of `tree_loops`."""

    width: int
    depth: int
    column: Indices = field(eq=by_value)
    threshold: Floats = field(eq=by_value)
    left: Indices = field(eq=by_value)
    means: Floats = field(eq=by_value)

    def add_up(self, columns: Floats, values: Floats) -> Floats:
        """For each slot and row, the sum over trees of `values[tree, the row's leaf, slot]`."""
        sums = np.zeros((values.shape[2], columns.shape[1]))
        values = np.ascontiguousarray(values, dtype=np.float64)
        descend(columns, self.column, self.threshold, self.left, values, self.depth, sums)
        return sums


@lru_cache(16)
def _every_column(trees: int, depth: int, width: int) -> Indices:
    return np.tile(np.arange(width, dtype=np.uint32), (trees, depth, 1))


def _ones(*shape: int) -> Floats:
    """Ones that take no memory, and so none of the processor's cache."""
    return np.ndarray(shape, buffer=np.ones(1), strides=(0,) * len(shape))


def grow_trees(
    columns: Floats,
    target: NDArray[Any],
    settings: TreeSettings,
    weights: Floats | None = None,
    tried: Indices | None = None,
    order: Indices | None = None,
) -> Trees:
    """One tree per row of `weights`, trying the columns `tried[tree, level]`."""
    width, rows = columns.shape
    depth = min(settings.depth, rows - 1)
    weights = _ones(1, rows) if weights is None else weights
    if target.dtype.kind == "f":
        slot, amount, slots = np.zeros(rows, np.uint32), target, 1
    else:
        slot, amount, slots = target.astype(np.uint32), _ones(rows), int(target.max()) + 1
    shape = len(weights), min(2 << depth, 2 * rows)
    grown = np.zeros(shape, np.uint32), np.zeros(shape), np.zeros(shape, np.uint32)
    means = np.zeros((*shape, slots))
    tried = _every_column(len(weights), depth, width) if tried is None else tried
    order = sort_order(columns if depth else columns[:0]) if order is None else order
    depth = grow(columns, order, slot, amount, weights, tried, settings.min_size, *grown, means)
    return Trees(width, depth, *grown, means)


@frozen(eq=False, repr=False)
class Tree:
    """A fitted tree. It prints as rules, and equals any tree with the same `root`."""

    _flat: Trees
    _leaves: NDArray[Any]
    columns: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()

    @property
    def root(self) -> Node:
        return self._node(0)

    def _node(self, node: int) -> Node:
        child = int(self._flat.left[0, node])
        if child == node:
            return Leaf(self._leaves[node].item())
        left, right = self._node(child), self._node(child + 1)
        if left == right:
            return left
        column, threshold = self._flat.column[0, node], self._flat.threshold[0, node]
        return Branch(int(column), float(threshold), left, right)

    def predict(self, features: ArrayLike, /) -> NDArray[Any]:
        columns = as_columns(features, self._flat.width)
        reached = self._flat.add_up(columns, self._leaves[None, :, None])
        return np.asarray(reached[0], self._leaves.dtype)

    def shares(self, features: ArrayLike, /) -> Floats:
        """Rows by classes: how the fitted rows in each row's leaf were divided."""
        return self._flat.add_up(as_columns(features, self._flat.width), self._flat.means).T

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self.root == other.root

    def __hash__(self) -> int:
        return hash(self.root)

    def __repr__(self) -> str:
        return rules(self.root, self.columns, self.classes)


def fit_tree(
    features: ArrayLike,
    target: ArrayLike,
    settings: TreeSettings = TreeSettings(),
    *,
    order: Indices | None = None,
) -> Tree:
    """Fit classes 0, 1, ... if the target is of integers, or a number if it is of floats.

    `order` is `sort_order(features.T)`, for a caller who fits several trees on the same rows.
    """
    columns, target = as_columns(features), np.asarray(target)
    rows = columns.shape[1]
    require(rows and target.shape == (rows,), "target", "one value for each row", target.shape)
    if target.dtype.kind != "f":
        is_class = target.dtype.kind in "biu" and target.min() >= 0
        require(is_class, "target", "classes 0, 1, ... or floats", target)
        flat = grow_trees(columns, target, settings, order=order)
        return Tree(flat, flat.means[0].argmax(axis=1))
    require(np.isfinite(target).all(), "target", "finite numbers", target)
    target = target.astype(np.float64)
    flat = grow_trees(columns, standardise(target[None])[2][0], settings, order=order)
    # Leaves are averaged from the target as given, so that a pure leaf is exact.
    nodes = np.arange(flat.left.shape[1])
    leaf = flat.add_up(columns, nodes[None, :, None].astype(float))[0].astype(np.int64)
    sample = np.zeros(len(nodes))
    sample[leaf] = target
    sizes = np.bincount(leaf, minlength=len(nodes)).clip(1)
    return Tree(flat, sample + np.bincount(leaf, target - sample[leaf], len(nodes)) / sizes)
