"""A committee of many rows does less work."""

import numpy as np

from labelbudget.learners.fitting import fit
from labelspec.learners import Committee


def test_a_committee_of_many_rows_grows_half_of_its_trees():
    X = np.random.default_rng(0).normal(size=(101, 3))
    y, settings = (X[:, 0] > 0) * 1, Committee(trees=9, halved_above=100)
    few, many = (fit(settings, X[:n], y[:n], np.random.default_rng(0)) for n in (100, 101))
    assert (few.trees, many.trees) == (9, 5)
    assert np.allclose(many.shares(X).sum(axis=1), 1)
