"""Laws that define the metrics, each by the plainest sum over rows that gives it.

A subject that hands out the spec's own metrics gets no verdict on them.
"""

import itertools
import math
import statistics
from typing import Any

import numpy as np

from labelspec.fields import Floats, Ints
from labelspec.kinds.workflow import Evaluator, optional
from labelspec.law import expect, expect_equal, given_that, law, subjects_own
from labelspec.metrics import ConfusionMatrix, Residuals
from labelspec.strategies.workflow import (
    grouped_losses,
    predictions,
    residuals_and_units,
    scored_rows,
    scores_and_thresholds,
)

Predictions = tuple[Ints, Ints]
ScoredRows = tuple[Ints, Floats]
Losses = tuple[Floats, Floats, Ints]


def _confusion(subject: Evaluator, truth: Ints, predicted: Ints) -> ConfusionMatrix:
    return subject.confusion(truth, predicted, int(max(1, truth.max(), predicted.max())) + 1)


def _own_confusion(subject: Evaluator, truth: Ints, predicted: Ints) -> ConfusionMatrix:
    return subjects_own(_confusion(subject, truth, predicted), "confusion matrix")


def _own(subject: Evaluator, metric: str) -> Any:
    return subjects_own(optional(subject, metric), metric)


def _mean(values: Any) -> float | None:
    return math.fsum(values) / len(values) if len(values) else None


def _over(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _expect_figure(observed: float | None, expected: float | None, **context: object) -> None:
    """Equal but for rounding, however small they are, or both undefined."""
    if observed is None or expected is None:
        expect_equal(observed, expected, **context)
    else:
        close = math.isclose(observed, expected, rel_tol=1e-9)
        expect(close, observed=observed, expected=expected, **context)


@law("workflow", cases=predictions)
def cells_count_every_row_once(subject: Evaluator, case: Predictions) -> None:
    """Each row is counted in one cell, in its prediction's row and its truth's column.

    So the cells sum to the number of rows. scikit-learn's matrix is the transpose, and mistaking
    one for the other swaps precision with recall.
    """
    truth, predicted = case
    matrix = _confusion(subject, truth, predicted)
    expect_equal(matrix.counts.sum(), len(truth))
    for (said, true), count in np.ndenumerate(matrix.counts):
        expect_equal(count, np.sum((predicted == said) & (truth == true)), cell=(said, true))


@law("workflow", cases=predictions)
def matrix_has_room_for_every_class(subject: Evaluator, case: Predictions) -> None:
    """The matrix has a row and a column for each class that is declared, predicted or true.

    So a class that a few test rows lack keeps its place, and none is ever dropped.
    """
    truth, predicted = case
    for declared in range(1, 6):
        size = max(declared, truth.max() + 1, predicted.max() + 1)
        expect_equal(subject.confusion(*case, declared).counts.shape, (size, size))


@law("workflow", cases=predictions)
def accuracy_and_error_rate_sum_to_one(subject: Evaluator, case: Predictions) -> None:
    """Accuracy is the share of rows predicted rightly, and the error rate is the rest."""
    truth, predicted = case
    matrix = _own_confusion(subject, truth, predicted)
    _expect_figure(matrix.accuracy, np.mean(truth == predicted))
    _expect_figure(matrix.accuracy + matrix.error_rate, 1)


@law("workflow", cases=predictions)
def precision_and_recall_are_of_one_class(subject: Evaluator, case: Predictions) -> None:
    """Precision is the share right of the rows called a class, and recall of the rows in it.

    Where there are no such rows the ratio is undefined. A 0 would say that the model had tried.
    Unless a class is named, they are of the positive class, which is the last.
    """
    truth, predicted = case
    matrix, right = _own_confusion(subject, truth, predicted), truth == predicted
    for label in range(len(matrix.counts)):
        expect_equal(matrix.precision(label), _mean(right[predicted == label]), precision=label)
        expect_equal(matrix.recall(label), _mean(right[truth == label]), recall=label)
    expect_equal(matrix.precision(), matrix.precision(label), precision="of the positive class")
    expect_equal(matrix.recall(), matrix.recall(label), recall="of the positive class")


@law("workflow", cases=predictions)
def balanced_accuracy_is_the_mean_recall(subject: Evaluator, case: Predictions) -> None:
    """Balanced accuracy is the mean, over the classes that occur, of the share predicted rightly.

    It says little unless both the positive class and another occur, so the matrix tells if they do.
    """
    truth, predicted = case
    matrix = _own_confusion(subject, truth, predicted)
    recalls = [np.mean(predicted[truth == label] == label) for label in {*truth}]
    _expect_figure(matrix.balanced_accuracy, _mean(recalls))
    expect_equal(matrix.has_both_sides, {*(truth == len(matrix.counts) - 1)} == {True, False})


@law("workflow", cases=predictions)
def renaming_classes_permutes_the_matrix(subject: Evaluator, case: Predictions) -> None:
    """Renaming the classes moves the matrix's rows and columns alike, and changes no overall score.

    No class is special for being first, last or absent.
    """
    truth, predicted = case
    matrix = _confusion(subject, truth, predicted)
    names = np.roll(np.arange(len(matrix.counts)), 1)
    renamed = subject.confusion(names[truth], names[predicted], len(names))
    expect_equal(renamed.counts[np.ix_(names, names)], matrix.counts)
    _expect_figure(renamed.accuracy, matrix.accuracy)
    _expect_figure(renamed.balanced_accuracy, matrix.balanced_accuracy)


@law("workflow", cases=scores_and_thresholds)
def higher_threshold_adds_no_positive(
    subject: Evaluator, case: tuple[Floats, float, float]
) -> None:
    """A row that is positive at one threshold is positive at every lower one.

    So raising the threshold misses as many positives or more. It is caution about false alarms.
    """
    scores, low, high = case
    lax, strict = subject.decide(scores, low), subject.decide(scores, high)
    expect(np.all(strict <= lax), observed=strict, expected=f"positives among {lax}")


@law("workflow", cases=scores_and_thresholds)
def score_at_threshold_is_positive(subject: Evaluator, case: tuple[Floats, float, float]) -> None:
    """A row is positive exactly when its score is at or above the threshold."""
    scores, threshold, _ = case
    expect_equal(subject.decide(scores, threshold), scores >= threshold)


@law("workflow", cases=scored_rows)
def auc_is_the_share_of_pairs_in_order(subject: Evaluator, case: ScoredRows) -> None:
    """AUC is the share of pairs of a positive row and another in which the positive scores higher.

    A tie counts as half. With no such pair it is undefined.
    """
    truth, scores = case
    pairs = itertools.product(scores[truth == 1], scores[truth == 0])
    in_order = [0.5 if positive == other else positive > other for positive, other in pairs]
    _expect_figure(_own(subject, "ranking")(truth, scores).auc, _mean(in_order))


@law("workflow", cases=scored_rows)
def lift_is_the_top_tenths_rate_over_the_whole(subject: Evaluator, case: ScoredRows) -> None:
    """Lift is the positives' share of the best-scored tenth, rounded up, over their share of all.

    Each place counts as the mean of the rows tied for it, so the order of the rows has no say, and
    a model that scores all rows alike has a lift of 1.
    """
    truth, scores = case
    top = sorted(scores, reverse=True)[: math.ceil(len(scores) / 10)]
    rate = np.mean([truth[scores == score].mean() for score in top])
    _expect_figure(_own(subject, "ranking")(truth, scores).lift, _over(float(rate), truth.mean()))


@law("workflow", cases=residuals_and_units)
def rmse_is_the_root_of_the_mean_square(subject: Evaluator, case: tuple[Residuals, float]) -> None:
    """An error is the truth less its estimate, MSE is their mean square, and RMSE is its root.

    So RMSE lies between the mean size of the errors and the largest.
    """
    truth, predicted = case[0].truth, case[0].predicted
    scored, errors = _own(subject, "residuals")(truth, predicted), truth - predicted
    expect_equal(scored.errors, errors)
    _expect_figure(scored.mse, _mean(errors**2))
    _expect_figure(scored.rmse, math.hypot(*errors) / math.sqrt(len(errors)))


@law("workflow", cases=residuals_and_units)
def rmse_ratios_are_to_size_and_spread(subject: Evaluator, case: tuple[Residuals, float]) -> None:
    """RMSE's ratios are to the mean size of the truth, and to its population standard deviation.

    Each is undefined where that is 0. Always predicting the mean gives a ratio to the spread of 1.
    """
    truth, predicted = case[0].truth, case[0].predicted
    scored = _own(subject, "residuals")(truth, predicted)
    _expect_figure(scored.rmse_over_size, _over(scored.rmse, statistics.fmean(abs(truth))))
    _expect_figure(scored.rmse_over_spread, _over(scored.rmse, statistics.pstdev(truth.tolist())))


@law("workflow", cases=residuals_and_units)
def rmse_scales_with_the_unit(subject: Evaluator, case: tuple[Residuals, float]) -> None:
    """RMSE is in the target's unit, and its ratio to the target's size has none.

    So an RMSE is neither large nor small until it is read against the target.
    """
    fit, unit = case
    before = _own(subject, "residuals")(fit.truth, fit.predicted)
    after = _own(subject, "residuals")(fit.truth * unit, fit.predicted * unit)
    _expect_figure(after.rmse, before.rmse * abs(unit))
    _expect_figure(after.rmse_over_size, before.rmse_over_size)


@law("workflow", cases=residuals_and_units)
def rmse_is_zero_only_if_perfect(subject: Evaluator, case: tuple[Residuals, float]) -> None:
    """RMSE is 0 when every estimate is exact, and above 0 otherwise.

    Errors of opposite sign do not cancel, and tiny ones do not vanish.
    """
    fit, unit = case
    truth, predicted = fit.truth * unit, fit.predicted * unit
    rmse = _own(subject, "residuals")(np.r_[truth, predicted], np.r_[predicted, truth]).rmse
    perfect = np.array_equal(truth, predicted)
    expect(rmse == 0 if perfect else rmse > 0, observed=rmse, expected=0 if perfect else "above 0")


@law("workflow", cases=grouped_losses)
def skill_is_the_share_of_loss_removed(subject: Evaluator, case: Losses) -> None:
    """Skill is 1 less the model's loss over the baseline's, and undefined if the baseline has none.

    So the baseline's own is 0, and a perfect model's is 1.
    """
    losses, baseline, _ = case
    skill = _own(subject, "skill")(losses, baseline, None)
    _expect_figure(skill and 1 - skill.value, _over(sum(losses), sum(baseline)))


@law("workflow", cases=grouped_losses)
def margin_is_two_standard_errors(subject: Evaluator, case: Losses) -> None:
    """Skill's margin is two standard errors, and at least 3/k if k rows bear the baseline's loss.

    A model that misses none of k rows has not shown that it never misses. Where the loss is
    spread unevenly, k is Kish's effective number of rows.
    """
    losses, baseline, _ = case
    given_that(baseline.any(), "the baseline had no loss")
    deviations = losses - baseline * losses.mean() / baseline.mean()
    standard_error = deviations.std() / math.sqrt(len(losses)) / baseline.mean()
    bearing = baseline.sum() ** 2 / (baseline**2).sum()
    skill = _own(subject, "skill")(losses, baseline, None)
    _expect_figure(skill and skill.margin, max(2 * standard_error, 3 / bearing))


@law("workflow", cases=grouped_losses)
def a_group_is_one_observation(subject: Evaluator, case: Losses) -> None:
    """With groups, skill and its margin are those of one row for each group, with its total loss.

    So more rows of the same entities cannot make a result seem surer.
    """
    losses, baseline, groups = case
    members = groups == np.unique(groups)[:, None]
    skill = _own(subject, "skill")
    expect_equal(skill(losses, baseline, groups), skill(members @ losses, members @ baseline, None))
