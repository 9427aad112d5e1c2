"""Our learners beside scikit-learn's, and scikit-learn's in their place."""

import numpy as np
import pytest
from sklearn import cluster as sk_cluster
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from labelbudget import cluster, compare, fit_tree, lesson_split, run
from labelspec import (
    Dataset,
    KMeans,
    Linear,
    Reinforcement,
    SemiSupervised,
    Split,
    Supervised,
    TreeSettings,
)


@pytest.mark.parametrize("classes", [2, 3, 7, None])
def test_the_tree_agrees_where_no_tie_separates_them(classes):
    kind, compared = DecisionTreeClassifier if classes else DecisionTreeRegressor, 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.integers(0, 10_000, (700, 5)) / 4  # Exact in float32.
        y = X[:, 0] + X[:, 1] * X[:, 2] / 1000 + rng.normal(0, 800, len(X))
        y = np.argsort(np.argsort(y)) * classes // len(y) if classes else y
        peers = [kind(max_depth=3, min_samples_split=60, random_state=it) for it in range(8)]
        first, *others = (peer.fit(X, y).predict(X) for peer in peers)
        if all(np.allclose(first, other) for other in others):  # It breaks ties at random.
            compared += 1
            np.testing.assert_allclose(fit_tree(X, y, TreeSettings(3, 60)).predict(X), first)
    assert compared >= 15


@pytest.mark.parametrize("seed", range(5))
def test_k_means_agrees_from_the_same_first_centres(seed):
    X = np.random.default_rng(seed).normal(size=(2000, 7))
    start, found = cluster(X, KMeans(rounds=0), seed), cluster(X, KMeans(), seed)
    peer = sk_cluster.KMeans(6, init=start.centres, n_init=1, max_iter=20, tol=0)
    assert (peer.fit_predict((X - found.mean) / found.scale) == found.members).all()
    assert found.distances.sum() == pytest.approx(peer.inertia_)


def test_the_logistic_model_agrees():
    X, y = load_wine(return_X_y=True)
    clipped = ((X - X.mean(0)) / X.std(0)).clip(-3, 3)
    peer = LogisticRegression(tol=1e-8).fit(clipped, y == 1).predict_proba(clipped)[:, 1]
    ours = run(Supervised(learner=Linear()), Split(Dataset(X, y == 1), range(len(y)), [])).model
    np.testing.assert_allclose(ours.shares(X)[:, 1], peer, atol=0.02)


@pytest.mark.parametrize("learner", [RandomForestClassifier(5), LinearSVC()])
def test_a_classifier_stands_in_for_the_tree(learner):
    split = lesson_split()
    X, y = split.dataset.features[split.held_out], split.dataset.labels[split.held_out]
    for regime in (
        Supervised(learner=learner),
        SemiSupervised(learner=learner),
        Reinforcement(scout=learner, learner=learner, aim="accuracy"),
    ):
        first, again = (run(regime, split, 1).model.predict(X) for _ in range(2))
        assert (first == again).all()
        assert np.mean(first == y) > 0.7
        assert not hasattr(regime.learner, "classes_")


def test_a_classifier_that_needs_two_classes_survives_a_draw_of_one():
    X = np.random.default_rng(0).normal(size=(200, 2))
    study = compare(Dataset(X, X[:, 0] > 2), budget=6, repeats=3, learner=LogisticRegression())
    assert study["reinforcement"].labels == 6
