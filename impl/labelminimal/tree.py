"""A classification tree, grown greedily by Gini impurity."""

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from labelspec.fields import Floats, Ints
from labelspec.tree import TOLERANCE, Branch, Leaf, Node, TreeSettings, decide


@frozen
class PlainTree:
    root: Node

    def predict(self, features: ArrayLike) -> Ints:
        return np.array([decide(self.root, row) for row in np.asarray(features)], np.int64)


def fit_tree(features: Floats, target: ArrayLike, settings: TreeSettings) -> PlainTree:
    labels = np.asarray(target)
    if np.issubdtype(labels.dtype, np.floating):
        raise NotImplementedError("the lesson's tree predicts classes, not numbers")
    return PlainTree(grow(np.asarray(features), labels, settings.depth, settings.min_size))


def grow(X: Floats, y: Ints, depth: int, min_size: int) -> Node:
    """A split is tried only while depth remains and the node has at least the minimum size.

    With no split, the node is a leaf. A node whose two subtrees are equal is replaced by one.
    """
    split = best_split(X, y) if depth and len(y) >= min_size else None
    if split is None:
        return Leaf(majority(y))
    column, threshold = split
    below = X[:, column] < threshold
    left = grow(X[below], y[below], depth - 1, min_size)
    right = grow(X[~below], y[~below], depth - 1, min_size)
    return left if left == right else Branch(column, threshold, left, right)


def best_split(X: Floats, y: Ints) -> tuple[int, float] | None:
    """The cheapest column and threshold, or None if no split is cheaper than the node itself.

    Candidates run through the columns in order and, within one, through its distinct values
    ascending, less the smallest. One replaces the best so far only if it is clearly cheaper.
    """
    one_hot = (y[:, None] == np.unique(y)).astype(float)
    counts = one_hot.sum(axis=0)
    best, least = None, cost(counts)
    for column, values in enumerate(X.T):
        thresholds = np.unique(values)[1:]
        left = (values < thresholds[:, None]) @ one_hot  # For each threshold, the class counts.
        for threshold, candidate in zip(thresholds, cost(left) + cost(counts - left), strict=True):
            if candidate < least - TOLERANCE:
                best, least = (column, float(threshold)), candidate
    return best


def cost(counts: Floats) -> Floats:
    """A node of n rows costs n times its Gini impurity. The last axis holds its class counts."""
    n = counts.sum(axis=-1)
    shares = counts / n[..., None]
    return np.asarray(n * np.sum(shares * (1 - shares), axis=-1))


def majority(labels: Ints) -> int:
    """The commonest class, the lowest on a tie: of two classes, 1 only on a strict majority."""
    return int(np.bincount(labels).argmax()) if len(labels) else 0
