"""The metrics on the worked examples and against scikit-learn, and the workflow's records."""

import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import LinearRegression

import labelspec
from labelbudget import evaluation
from labelbudget.evaluation import confusion, decide, least_squares
from labelspec import ConfusionMatrix, InputError, Residuals, Skill, Workflow
from labelspec.laws import catalogue
from labelspec.metrics import Ranking
from labelspec.strategies import datasets
from labelspec.strategies import workflow as cases

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


METRIC_LAWS = [
    name for name, law in catalogue().items() if law.statement.__module__.endswith(".metrics")
]


class OwnMatrix(ConfusionMatrix):
    pass


def _as_a_subjects_own():
    """The spec's metrics behind functions and a class of this file, so that the laws try them."""
    return SimpleNamespace(
        **{name: getattr(evaluation, name) for name in ("decide", "least_squares", "evaluate")},
        confusion=lambda *rows: OwnMatrix(confusion(*rows).counts),
        residuals=lambda *rows: Residuals(*rows),
        ranking=lambda *rows: Ranking(*rows),
        skill=lambda *losses: evaluation.skill(*losses),
    )


@labelspec.parametrize_with_laws(_as_a_subjects_own(), "workflow", only=METRIC_LAWS, workers=0)
def test_the_specs_metrics_keep_their_laws(law):
    law()


def test_a_subject_gets_no_verdict_on_metrics_that_are_the_specs():
    name = "auc_is_the_share_of_pairs_in_order"
    assert labelspec.check(evaluation, "workflow", only=[name], workers=0)[name].status != "held"


def test_the_worked_confusion_matrix():
    truth, predicted = np.repeat([[0, 1, 0, 1], [0, 0, 1, 1]], [55, 3, 9, 33], axis=1)
    matrix = confusion(truth, predicted)
    assert matrix == ConfusionMatrix([[55, 3], [9, 33]])
    assert (matrix.total, matrix.accuracy, matrix.error_rate) == (100, 0.88, 0.12)
    assert (matrix.precision(), matrix.recall()) == (33 / 42, 33 / 36)
    assert matrix.balanced_accuracy == pytest.approx((55 / 64 + 33 / 36) / 2)


def test_one_rmse_is_poor_for_cheap_houses_and_good_for_dear_ones():
    cheap, dear = (
        Residuals(prices, prices - [75_000, -75_000])
        for prices in np.array([[350_000, 500_000], [1_950_000, 2_550_000]])
    )
    assert cheap.errors.tolist() == [75_000, -75_000]
    assert cheap.rmse == dear.rmse == 75_000
    assert (cheap.rmse_over_size, dear.rmse_over_size) == (75 / 425, 75 / 2250)
    assert (cheap.rmse_over_spread, dear.rmse_over_spread) == (1, 0.25)


def test_a_ratio_over_nothing_is_undefined():
    assert confusion([0, 1], [0, 0]).precision() is None
    assert confusion([0, 0], [0, 1]).recall() is None
    assert Residuals([0, 0], [1, 2]).rmse_over_size is None
    assert Residuals([0.1] * 3, [1, 2, 3]).rmse_over_spread is None


@pytest.mark.filterwarnings("ignore::UserWarning")
@seeded
@given(cases.predictions(datasets()))
def test_class_metrics_agree_with_scikit_learn(case):
    matrix = confusion(*case)
    labels = range(len(matrix.counts))
    assert np.array_equal(matrix.counts.T, metrics.confusion_matrix(*case, labels=labels))
    assert matrix.accuracy == pytest.approx(metrics.accuracy_score(*case))
    assert matrix.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(*case))
    theirs = metrics.precision_recall_fscore_support(*case, labels=labels, zero_division=np.nan)
    ours = [[*map(matrix.precision, labels)], [*map(matrix.recall, labels)]]
    np.testing.assert_allclose(np.array(ours, float), theirs[:2])


@seeded
@given(cases.rankings().filter(lambda ranking: 0 < ranking.truth.mean() < 1))
def test_auc_agrees_with_scikit_learn(ranking):
    assert ranking.auc == pytest.approx(metrics.roc_auc_score(ranking.truth, ranking.scores))


@seeded
@given(cases.residuals())
def test_errors_agree_with_scikit_learn(fit):
    assert fit.mse == pytest.approx(metrics.mean_squared_error(fit.truth, fit.predicted))
    assert fit.rmse == pytest.approx(metrics.root_mean_squared_error(fit.truth, fit.predicted))


@seeded
@given(cases.regressions(datasets()))
def test_least_squares_agrees_with_scikit_learn(case):
    features, _ = case
    line = least_squares(*case)
    theirs = LinearRegression().fit(*case).predict(features)
    np.testing.assert_allclose(line.predict(features), theirs, atol=1e-6)
    np.testing.assert_allclose(line.intercept + features @ line.weights, theirs, atol=1e-6)


def test_columns_that_are_collinear_but_for_rounding_get_no_huge_weights():
    year, other = np.random.default_rng(0).random((2, 50)) + np.array([[2024], [0]])
    line = least_squares(np.column_stack([year, other, year + other]), np.sin(9 * other))
    assert abs(line.weights).max() < 10


@seeded
@given(
    st.one_of(
        cases.confusion_matrices(),
        cases.residuals(),
        cases.rankings(),
        cases.diagnoses(),
        cases.workflows(),
        cases.claims(),
    )
)
def test_a_record_is_a_value(record):
    copy = pickle.loads(pickle.dumps(record))
    assert copy == record
    assert hash(copy) == hash(record)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: ConfusionMatrix([[1, 2, 3], [4, 5, 6]]), "square"),
        (lambda: ConfusionMatrix(3), "square"),
        (lambda: ConfusionMatrix([[1, -1], [0, 1]]), "counts"),
        (lambda: ConfusionMatrix([[0, 0], [0, 0]]), "not all 0"),
        (lambda: ConfusionMatrix([[1, 0], [0, 1]]).recall(2), "label"),
        (lambda: Residuals([1, 2], [1]), "2 long"),
        (lambda: Residuals([], []), "at least 1"),
        (lambda: Residuals([1], [np.nan]), "finite"),
        (lambda: Ranking([1, 2], [0.1, 0.2]), "a 0 or a 1"),
        (lambda: Ranking([1], [0.1, 0.2]), "each of 2"),
        (lambda: Ranking([], []), "at least 1"),
        (lambda: Skill(1.5, 0.1, 10), "at most 1"),
        (lambda: Workflow(techniques=[]), "one or more"),
        (lambda: Workflow(techniques="linear"), "a list"),
        (lambda: Workflow(techniques=["forest"]), "forest"),
        (lambda: Workflow(techniques=[LinearRegression]), "technique"),
        (lambda: Workflow(techniques=["tree:3:0"]), "min_size"),
        (lambda: Workflow(held_out=40), "held_out"),
        (lambda: Workflow(threshold=float("nan")), "threshold"),
        (lambda: Workflow(folds=1), "folds"),
        (lambda: Workflow(seed=0.5), "seed"),
        (lambda: confusion([0, 1], [0]), "predicted"),
        (lambda: confusion([0, -1], [0, 1]), "at least 0"),
        (lambda: decide([np.nan]), "scores"),
    ],
)
def test_what_is_invalid_is_refused(build, cause):
    with pytest.raises(InputError, match=cause):
        build()
