"""Laws of the supervised workflow: its metrics, its least squares, and how it picks a winner."""

import math
from typing import Any

import numpy as np
from attrs import asdict, evolve

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints
from labelspec.kinds.workflow import Evaluation, Subject
from labelspec.law import expect, expect_equal, given_that, law
from labelspec.metrics import ConfusionMatrix, Residuals
from labelspec.strategies.workflow import (
    evaluations,
    predictions,
    regressions,
    residuals_and_units,
    scores_and_thresholds,
)
from labelspec.workflow import Workflow

Guesses = tuple[Ints, Ints]
Job = tuple[Dataset, Workflow]


def _tally(subject: Subject, truth: Ints, predicted: Ints) -> ConfusionMatrix:
    return subject.confusion(truth, predicted, int(max(1, truth.max(), predicted.max())) + 1)


def _share(hits: Any) -> float | None:
    return hits.sum() / len(hits) if len(hits) else None


def _expect_close(observed: float, expected: float) -> None:
    expect(math.isclose(observed, expected, rel_tol=1e-9), observed=observed, expected=expected)


def _evaluate(subject: Subject, table: Dataset, workflow: Workflow, **more: Any) -> Evaluation:
    return subject.evaluate(table, **asdict(workflow, recurse=False) | more)


@law("workflow", cases=predictions)
def cells_count_every_row_once(subject: Subject, case: Guesses) -> None:
    """Each row is counted in one cell, in its prediction's row and its truth's column.

    So the cells sum to the number of rows. scikit-learn's matrix is the transpose, and mistaking
    one for the other swaps precision with recall.
    """
    truth, predicted = case
    counts = _tally(subject, truth, predicted).counts
    expect_equal(counts.sum(), len(truth))
    for (said, true), count in np.ndenumerate(counts):
        expect_equal(count, np.sum((predicted == said) & (truth == true)), cell=(said, true))


@law("workflow", cases=predictions)
def accuracy_and_error_rate_sum_to_one(subject: Subject, case: Guesses) -> None:
    """Accuracy is the share of rows predicted rightly, and the error rate is the rest."""
    truth, predicted = case
    matrix = _tally(subject, truth, predicted)
    _expect_close(matrix.accuracy, np.mean(truth == predicted))
    _expect_close(matrix.accuracy + matrix.error_rate, 1)


@law("workflow", cases=predictions)
def precision_and_recall_are_of_one_class(subject: Subject, case: Guesses) -> None:
    """Precision is the share right of the rows called a class, and recall of the rows in it.

    Where there are no such rows the ratio is undefined. A 0 would say that the model had tried.
    """
    truth, predicted = case
    matrix, right = _tally(subject, truth, predicted), truth == predicted
    for label in range(len(matrix.counts)):
        expect_equal(matrix.precision(label), _share(right[predicted == label]), precision=label)
        expect_equal(matrix.recall(label), _share(right[truth == label]), recall=label)


@law("workflow", cases=predictions)
def renaming_classes_permutes_the_matrix(subject: Subject, case: Guesses) -> None:
    """Renaming the classes moves the matrix's rows and columns alike, and changes no overall score.

    No class is special for being first, last or absent.
    """
    truth, predicted = case
    matrix = _tally(subject, truth, predicted)
    names = np.roll(np.arange(len(matrix.counts)), 1)
    renamed = subject.confusion(names[truth], names[predicted], len(names))
    expect_equal(renamed.counts[np.ix_(names, names)], matrix.counts)
    _expect_close(renamed.accuracy, matrix.accuracy)
    _expect_close(renamed.balanced_accuracy, matrix.balanced_accuracy)


@law("workflow", cases=scores_and_thresholds)
def higher_threshold_adds_no_positive(subject: Subject, case: tuple[Floats, float, float]) -> None:
    """A row that is positive at one threshold is positive at every lower one.

    So raising the threshold misses as many positives or more. It is caution about false alarms.
    """
    scores, low, high = case
    lax, strict = subject.decide(scores, low), subject.decide(scores, high)
    expect(np.all(strict <= lax), observed=strict, expected=f"positives among {lax}")


@law("workflow", cases=scores_and_thresholds)
def score_at_threshold_is_positive(subject: Subject, case: tuple[Floats, float, float]) -> None:
    """A row is positive exactly when its score is at or above the threshold."""
    scores, threshold, _ = case
    expect_equal(subject.decide(scores, threshold), scores >= threshold)


@law("workflow", cases=residuals_and_units)
def rmse_scales_with_the_unit(subject: Subject, case: tuple[Residuals, float]) -> None:
    """RMSE is in the target's unit, and its ratio to the target's size has none.

    So an RMSE is neither large nor small until it is read against the target.
    """
    fit, unit = case
    before = subject.residuals(fit.truth, fit.predicted)
    after = subject.residuals(fit.truth * unit, fit.predicted * unit)
    _expect_close(after.rmse, before.rmse * abs(unit))
    _expect_close(after.rmse_over_size or 0, before.rmse_over_size or 0)


@law("workflow", cases=residuals_and_units)
def rmse_is_zero_only_if_perfect(subject: Subject, case: tuple[Residuals, float]) -> None:
    """RMSE is 0 when every estimate is exact, and above 0 otherwise.

    Errors of opposite sign do not cancel, and tiny ones do not vanish.
    """
    fit, unit = case
    truth, predicted = fit.truth * unit, fit.predicted * unit
    rmse = subject.residuals(np.r_[truth, predicted], np.r_[predicted, truth]).rmse
    perfect = np.array_equal(truth, predicted)
    expect(rmse == 0 if perfect else rmse > 0, observed=rmse, expected=0 if perfect else "above 0")


@law("workflow", cases=regressions)
def residuals_are_orthogonal_to_features(subject: Subject, case: tuple[Floats, Floats]) -> None:
    """Least-squares residuals sum to 0 and are orthogonal to every column, collinear or not.

    Were they not, moving along that column would lower the squared error.
    """
    features, target = case
    errors = target - subject.least_squares(features, target).predict(features)
    columns = np.column_stack([np.ones(len(target)), features])
    rounding = 1e-7 * np.linalg.norm(columns, axis=0) * np.linalg.norm(target)
    expect(np.all(abs(errors @ columns) <= rounding), observed=errors @ columns, expected="zeros")


@law("workflow", cases=evaluations, examples=40)
def partition_holds_out_its_share(subject: Subject, case: Job) -> None:
    """Every row is in train or in test, and test has its share to the nearest row.

    If the partition is stratified, each class gives its part of the test to within a row.
    """
    table, workflow = case
    share = workflow.held_out or 0.4
    result = _evaluate(subject, table, workflow, held_out=share)
    expect_equal(sorted([*result.train_rows, *result.test_rows]), [*range(len(table))])
    held = len(result.test_rows)
    expect(abs(held - share * len(table)) <= 0.5, observed=held, expected=share * len(table))
    if workflow.stratify:
        due = np.bincount(table.labels) * held / len(table)
        given = np.bincount(table.labels[result.test_rows], minlength=len(due))
        expect(np.all(abs(given - due) < 1), observed=given, expected=due)


@law("workflow", cases=evaluations, examples=40)
def winner_has_the_lowest_loss(subject: Subject, case: Job) -> None:
    """No technique has a lower cross-validated loss than the winner."""
    result = _evaluate(subject, *case)
    loss = (case[1].metric or "squared-error").replace("-", "_")
    losses = {candidate.name: getattr(candidate, loss) for candidate in result.candidates}
    lowest = min(losses.values())
    expect(losses[result.winner] <= lowest + 1e-9, observed=result.winner, expected=losses)


@law("workflow", cases=evaluations, examples=40)
def techniques_are_judged_on_unseen_rows(subject: Subject, case: Job) -> None:
    """A technique gains nothing in the contest by remembering the rows that it was fitted on.

    Give each row a number of its own as its target. A deep tree can store them all, yet is wrong
    on any row that it has not seen. Scoring on fitted rows is resubstitution, not validation.
    """
    table, workflow = case
    rows = np.arange(len(table))
    memory = Workflow(techniques=[f"tree:{len(rows)}:1"], folds=workflow.folds, seed=workflow.seed)
    result = _evaluate(subject, Dataset(rows[:, None], rows), memory, task="regression")
    error = result.candidates[0].squared_error
    expect(error > 0.999, observed=error, expected="every estimate out by 1 or more")


@law("workflow", cases=evaluations, examples=40)
def held_out_rows_cannot_change_the_winner(subject: Subject, case: Job) -> None:
    """Changing the test rows changes no technique's loss, nor the winner, nor what it predicts.

    So they have no part in standardising, choosing or fitting. Their labels are changed too,
    unless the partition is stratified and so is drawn from them.
    """
    table, workflow = case
    before = _evaluate(subject, table, workflow)
    features, labels, test = table.features.copy(), table.labels.copy(), before.test_rows
    features[test] = 100 - 7 * features[test]
    if not workflow.stratify:
        labels[test] = (labels[test] + 1) % len(table.classes)
    after = _evaluate(subject, evolve(table, features=features, labels=labels), workflow)
    expect_equal(after.candidates, before.candidates)
    expect_equal(after.winner, before.winner)
    expect_equal(_predicted(after, table), _predicted(before, table))


@law("workflow", cases=evaluations, examples=40)
def reported_score_is_the_models(subject: Subject, case: Job) -> None:
    """The test score is what the model that is handed back scores on the test rows."""
    table, _ = case
    result = _evaluate(subject, *case)
    truth, predicted = table.labels[result.test_rows], _predicted(result, table)[result.test_rows]
    expect_equal(result.test.counts, subject.confusion(truth, predicted, len(table.classes)).counts)


@law("workflow", cases=evaluations, examples=40)
def threshold_cannot_change_the_winner(subject: Subject, case: Job) -> None:
    """The threshold has no say in which technique wins.

    So results at two thresholds show one model's trade between missed positives and false alarms.
    """
    given_that(len(case[0].classes) == 2, "there were more than two classes")
    lax, strict = (_evaluate(subject, *case, threshold=threshold) for threshold in (0.1, 0.9))
    expect_equal(lax.candidates, strict.candidates)
    expect_equal(lax.winner, strict.winner)


@law("workflow", cases=evaluations, examples=40)
def evaluation_repeats_with_its_seed(subject: Subject, case: Job) -> None:
    """The same table and settings give the same partition, losses and predictions."""
    first, second = _evaluate(subject, *case), _evaluate(subject, *case)
    expect_equal(second.test_rows, first.test_rows)
    expect_equal(second.candidates, first.candidates)
    expect_equal(_predicted(second, case[0]), _predicted(first, case[0]))


@law("workflow", cases=evaluations, examples=40)
def predicting_teaches_the_model_nothing(subject: Subject, case: Job) -> None:
    """A fitted model gives the same answers whatever it has been asked in between.

    It changes only when it is fitted again.
    """
    table, _ = case
    result = _evaluate(subject, *case)
    before = _predicted(result, table)
    _predicted(result, evolve(table, features=100 - 7 * table.features))
    expect_equal(_predicted(result, table), before)


def _predicted(result: Evaluation, table: Dataset) -> Ints:
    rows: Any = dict(zip(table.columns, table.features.T, strict=True))
    return np.array([table.classes.index(name) for name in result.model.predict(rows)])
