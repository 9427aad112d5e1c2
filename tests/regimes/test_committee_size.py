"""A committee of many rows does less work."""

import numpy as np

from labelbudget.learners.fitting import fit
from labelspec.learners import Committee
from labelspec.tree import TreeSettings


def test_a_committee_of_many_rows_grows_half_of_its_trees():
    X = np.random.default_rng(0).normal(size=(101, 3))
    y, settings = (X[:, 0] > 0) * 1, Committee(trees=9, halved_above=100)
    few, many = (fit(settings, X[:n], y[:n], np.random.default_rng(0)) for n in (100, 101))
    assert (few.trees, many.trees) == (9, 5)
    assert np.allclose(many.shares(X).sum(axis=1), 1)


def test_the_fewer_trees_have_larger_leaves_and_try_more_columns():
    X = np.random.default_rng(0).normal(size=(200, 16))
    y, settings = (X[:, 0] > X[:, 1]) * 1, Committee(trees=8, column_factor=1, halved_above=100)
    spelled_out = Committee(trees=4, tree=TreeSettings(5, 12), column_factor=1.5)
    one, other = (fit(it, X, y, np.random.default_rng(0)) for it in (settings, spelled_out))
    assert np.array_equal(one.shares(X), other.shares(X))
