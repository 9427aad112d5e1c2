"""The learners on compact columns, on large and deep tables, and on what they must refuse."""

import pickle

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

from compact import COMPACT, compact
from labelbudget import cluster, fit_tree
from labelbudget.learners.fitting import fit
from labelbudget.learners.linear import least_squares, squared_lengths
from labelspec import (
    Committee,
    InputError,
    KMeans,
    Linear,
    Supervised,
    TreeSettings,
    parametrize_with_laws,
)

LARGEST = np.finfo(float).max


@parametrize_with_laws(
    COMPACT,
    "implementation",
    only=[
        "tree_predicts_by_its_rules",
        "tree_takes_the_best_split",
        "columns_are_standardised",
        "rows_go_to_their_nearest_centre",
        "a_round_moves_centres_to_their_means",
    ],
    examples=40,
)
def test_compact_columns_keep_the_laws(law):
    law()


def mixed_table(rows):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(rows, 3)), np.eye(6)[rng.integers(0, 6, rows), :5]])
    return X, X @ rng.normal(size=8) + X[:, 0] * X[:, 1] + rng.normal(size=rows)


def test_a_deep_tree_of_many_values_agrees_with_scikit_learns():
    X, y = mixed_table(10_000)
    X = X.astype(np.float32).astype(float)
    peer = DecisionTreeRegressor(max_depth=14, min_samples_split=20).fit(X, y)
    ours = fit_tree(compact(X), y, TreeSettings(14, 20))
    assert np.isclose(ours.predict(compact(X)), peer.predict(X)).mean() > 0.995  # But for ties.


def test_ridge_agrees_with_scikit_learns_across_blocks(monkeypatch):
    monkeypatch.setattr("labelbudget.learners.linear._BLOCK", 50)
    X, y = mixed_table(333)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    ours = least_squares(compact(X), y, 50).predict(compact(X))
    np.testing.assert_allclose(ours, Ridge(50).fit(Z, y).predict(Z))
    np.testing.assert_allclose(squared_lengths(compact(X), 2), (Z.clip(-2, 2) ** 2).sum(axis=1))


def test_a_committee_estimates_a_number_better_than_its_line():
    X, y = mixed_table(3000)
    errors = [
        np.std(
            fit(learner, X[:2000], y[:2000], np.random.default_rng(0)).predict(X[2000:]) - y[2000:]
        )
        for learner in (Committee(tree=TreeSettings(12, 10)), Linear())
    ]
    assert errors[0] < 0.95 * errors[1]


def test_a_tree_a_thousand_levels_deep_prints_compares_and_pickles():
    rows = np.arange(1200)
    tree = fit_tree(rows[:, None], rows % 2, TreeSettings(10**30, 1))
    assert str(tree).count("if ") == len(rows) - 1
    assert {pickle.loads(pickle.dumps(tree))} == {tree}


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: cluster([[LARGEST], [-LARGEST], [0]], KMeans(clusters=2)), "to standardise"),
        (lambda: cluster([[0], [1]], "k-means"), "KMeans"),
        (lambda: fit_tree([[0], [1]], [0, 2**32]), "classes 0, 1"),
        (lambda: fit_tree([[0], [1]], [0, 1, 1]), "one value for each row"),
        (lambda: fit_tree([[0], [1]], [0, 1], 3), "TreeSettings"),
        (lambda: fit_tree([[0], [1]], [0, 1]).predict([[0, 1]]), "1 columns wide"),
    ],
)
def test_what_a_loop_cannot_take_is_refused(misuse, cause):
    with pytest.raises(InputError, match=cause):
        misuse()


def test_clustering_takes_units_whose_squares_would_overflow():
    X = mixed_table(50)[0][:, :3]
    extreme = cluster(X * [2.0**600, -4, 2.0**-600])
    assert extreme.members.tolist() == cluster(X).members.tolist()


def test_fitted_trees_are_equal_by_their_rules():
    X, y = np.c_[:6], np.arange(6) // 3
    stump, roomy, leaf = (fit_tree(X, y, TreeSettings(depth, 1)) for depth in (1, 5, 0))
    assert stump == roomy != leaf


def test_a_tree_takes_the_largest_floats():
    X = [[LARGEST], [-LARGEST], [0]]
    assert fit_tree(X, [1, 0, 1], TreeSettings(min_size=1)).predict(X).tolist() == [1, 0, 1]


def test_learners_with_no_get_params_are_equal_only_in_the_same_state():
    class Neighbours:
        def __init__(self, weights):
            self.weights = weights

        def fit(self, X, y): ...
        def predict(self, X): ...

    first, twin, other = (
        Supervised(learner=Neighbours(np.arange(n) % 9)) for n in (2000, 2000, 2009)
    )
    assert {first} == {twin} != {other}
