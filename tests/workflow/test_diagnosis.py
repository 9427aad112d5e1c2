"""The diagnosis, on tables that are built to have each verdict."""

import numpy as np
import pytest

from labelbudget.evaluation import evaluate
from labelspec import Diagnosis
from labelspec.diagnosis import skill


def separable(X, noise):
    X[:, 0] += np.sign(X[:, 0])
    return (X[:, 0] > 0) * 1


def noiseless_plane(X, noise):
    return X[:, 0] - 2 * X[:, 1]


def noisy_plane(X, noise):
    return X[:, 0] - 2 * X[:, 1] + noise


def noisy_boundary(X, noise):
    return (X[:, 0] + noise / 2 > 0) * 1


def parabola(X, noise):
    return X[:, 0] ** 2 + noise / 10


def checkerboard(X, noise):
    return (X[:, 0] * X[:, 1] > 0) * 1


def rare_and_random(X, noise):
    return (noise > 1.9) * 1


def coin(X, noise):
    return (noise > 0) * 1


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("target", "rows", "technique", "verdict"),
    [
        (separable, 200, None, "generalises"),
        (noiseless_plane, 200, None, "generalises"),
        (noisy_plane, 1000, None, "generalises"),
        (noisy_boundary, 2000, None, "generalises"),
        (parabola, 2000, None, "generalises"),
        (parabola, 2000, "linear", "underfits"),
        (checkerboard, 2000, "tree:1", "underfits"),
        (rare_and_random, 3000, None, "underfits"),
        (coin, 400, "tree:30:2", "overfits"),
        (noisy_boundary, 1000, "tree:30:2", "overfits"),
        (noisy_plane, 1000, "tree:30:2", "overfits"),
        (noisy_boundary, 20, None, "too few rows to tell"),
        (rare_and_random, 200, "baseline", "too few rows to tell"),
    ],
)
def test_the_verdict_on_a_constructed_table(target, rows, technique, verdict, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    y = target(X, rng.normal(size=rows))
    result = evaluate(X, y, **{"techniques": [technique]} if technique else {})
    assert result.diagnosis.verdict == verdict, result.diagnosis


def test_a_separable_table_has_no_training_error_and_still_generalises():
    X = np.random.default_rng(0).normal(size=(100, 2))
    result = evaluate(X, separable(X, None), metric="error-rate")
    assert result.train.error_rate == 0
    assert result.diagnosis.verdict == "generalises"


@pytest.mark.parametrize(("rows", "verdict"), [(40, "too few rows to tell"), (4000, "overfits")])
def test_the_same_scores_need_enough_rows(rows, verdict):
    def at(error_rate):
        place = np.arange(rows) / rows
        return skill(1.0 * (place < error_rate), 1.0 * (place < 0.5))

    assert Diagnosis(at(0.1), at(0.2)).verdict == verdict


def test_a_faultless_baseline_leaves_nothing_to_tell():
    assert skill(np.ones(50), np.zeros(50)) is None
    assert Diagnosis(None, None).verdict == "too few rows to tell"


def test_the_margin_covers_the_true_skill_about_19_times_in_20():
    rng = np.random.default_rng(0)
    signal, noise = rng.normal(size=(2, 1000, 300))
    measured = map(skill, noise**2, (signal + noise) ** 2)
    assert 0.92 < np.mean([abs(each.value - 0.5) <= each.margin for each in measured]) < 0.98


def test_test_rows_of_one_class_allow_no_verdict():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    result = evaluate(X, np.arange(1000) < 2)
    assert result.diagnosis.verdict == "too few rows to tell"
    assert result.to_json()["test"]["balanced_accuracy"] is None


def test_the_margin_covers_the_true_skill_when_rows_err_by_group():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(60), 5)
    signal, noise = rng.normal(size=(2, 1000, 60))[:, :, groups]

    def coverage(groups):
        measured = map(skill, noise**2, (signal + noise) ** 2, [groups] * len(noise))
        return np.mean([abs(each.value - 0.5) <= each.margin for each in measured])

    assert coverage(groups) > 0.92 > 0.7 > coverage(None)


def test_a_label_that_belongs_to_an_entity_earns_no_skill():
    rng = np.random.default_rng(0)
    state = np.repeat(np.arange(100), 8)
    table = {"state": state, "area": rng.normal(size=100)[state] + rng.normal(size=800) / 1e4}
    labels, options = rng.integers(0, 2, 100)[state], {"techniques": ["baseline", "tree:30:2"]}
    assert evaluate(table, labels, independent=True, **options).test.accuracy > 0.9
    result = evaluate(table, labels, group="state", **options)
    assert result.test.accuracy < 0.7
    assert result.diagnosis.verdict != "generalises"
    assert (result.diagnosis.train.rows, result.diagnosis.test.rows) == (60, 40)
    assert result.to_json()["group"] == "state"
    assert "Held out by state" in str(result)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("metric", ["squared-error", "error-rate"])
@pytest.mark.parametrize(
    ("shift", "technique", "verdict"),
    [(1.3, "linear", "generalises"), (0, "linear", "underfits"), (0, "tree:12:40", "overfits")],
)
def test_the_verdict_on_a_rare_class(shift, technique, verdict, metric, seed):
    rng = np.random.default_rng(seed)
    fraud = rng.random(20_000) < 0.015
    X = rng.normal(size=(20_000, 3)) + np.outer(fraud, [shift, 0, 0])
    result = evaluate(X, np.where(fraud, "fraud", "ok"), techniques=[technique], metric=metric)
    assert result.diagnosis.verdict == verdict, result.diagnosis
