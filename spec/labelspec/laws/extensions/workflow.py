"""Laws of the supervised workflow: its least squares, its partition, and how it picks a winner."""

from typing import Any

import numpy as np
from attrs import asdict, evolve

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints
from labelspec.kinds.workflow import EvaluationResult, Evaluator, optional
from labelspec.law import expect, expect_close, expect_equal, given_that, law
from labelspec.strategies.workflow import (
    evaluations,
    evaluations_in_groups,
    evaluations_in_time,
    group_noise,
    regressions,
    rows_to_remember,
)
from labelspec.tree import TreeSettings
from labelspec.workflow import Workflow

Job = tuple[Dataset, Workflow]


def _evaluate(
    subject: Evaluator, table: Dataset, workflow: Workflow, **more: Any
) -> EvaluationResult:
    return subject.evaluate(table, **asdict(workflow, recurse=False) | more)


def _by_name(table: Dataset) -> Any:
    return dict(zip(table.columns, table.features.T, strict=True))


def _predicted(result: EvaluationResult, table: Dataset) -> Ints:
    return np.array([table.classes.index(name) for name in result.model.predict(_by_name(table))])


def _shares(result: EvaluationResult, table: Dataset) -> Floats:
    return np.asarray(optional(result.model, "shares")(_by_name(table)))


def _decision(shares: Floats, threshold: float | None = None) -> int:
    if len(shares) == 2:
        return int(shares[1] >= (0.5 if threshold is None else threshold))
    return int(shares.argmax())


def _loss(shares: Floats, label: int, metric: str | None) -> float:
    if metric == "error-rate":
        return float(_decision(shares) != label)
    return float(np.sum((shares - np.eye(len(shares))[label]) ** 2) / 2)


def _class_shares(table: Dataset, rows: Ints) -> Floats:
    """What the baseline says of every row, if it is fitted on these."""
    return np.bincount(table.labels[rows], minlength=len(table.classes)) / len(rows)


@law("workflow", cases=regressions)
def residuals_are_orthogonal_to_features(subject: Evaluator, case: tuple[Floats, Floats]) -> None:
    """Least-squares residuals sum to 0 and are orthogonal to every column, collinear or not.

    Were they not, moving along that column would lower the squared error.
    """
    features, target = case
    errors = target - subject.least_squares(features, target).predict(features)
    columns = np.column_stack([np.ones(len(target)), features])
    rounding = 1e-7 * np.linalg.norm(columns, axis=0) * np.linalg.norm(target)
    expect(np.all(abs(errors @ columns) <= rounding), observed=errors @ columns, expected="zeros")


@law("workflow", cases=evaluations, examples=40)
def partition_holds_out_its_share(subject: Evaluator, case: Job) -> None:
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


@law("workflow", cases=evaluations_in_groups, examples=20)
def no_group_is_in_train_and_test(subject: Evaluator, case: Job) -> None:
    """If rows come in groups, no group has rows both in train and in test."""
    result, groups = _evaluate(subject, *case), np.asarray(case[0].groups)
    expect_equal({*groups[result.train_rows]} & {*groups[result.test_rows]}, set())


@law("workflow", cases=evaluations_in_time, examples=20)
def latest_rows_are_the_test(subject: Evaluator, case: Job) -> None:
    """If rows have a time, no test row is earlier than a train row."""
    result, time = _evaluate(subject, *case), np.asarray(case[0].time)
    first, last = time[result.test_rows].min(), time[result.train_rows].max()
    expect(first >= last, observed=first, expected=f"{last} or later")


@law("workflow", cases=group_noise, examples=20)
def remembering_a_group_wins_nothing(subject: Evaluator, case: Job) -> None:
    """A technique gains nothing, in the folds or the test, from a number that belongs to a group.

    Each group, or each moment, has a number of its own as its target. A deep tree can store them
    all, and with rows held out at random it would be nearly always right.
    """
    result = _evaluate(subject, *case, task="regression")
    errors = result.candidates[0].squared_error, result.test.mse
    expect(min(errors) > 0.999, observed=errors, expected="every estimate out by 1 or more")


@law("workflow", cases=evaluations, examples=40)
def winner_has_the_lowest_loss(subject: Evaluator, case: Job) -> None:
    """No technique has a lower cross-validated loss than the winner."""
    result = _evaluate(subject, *case)
    loss = (case[1].metric or "squared-error").replace("-", "_")
    losses = {candidate.name: getattr(candidate, loss) for candidate in result.candidates}
    lowest = min(losses.values())
    expect(losses[result.winner] <= lowest + 1e-9, observed=result.winner, expected=losses)


@law("workflow", cases=evaluations, examples=40)
def loss_is_the_mean_over_unseen_rows(subject: Evaluator, case: Job) -> None:
    """A technique's losses are the means of each train row's, as predicted from the other folds.

    With a fold for each row, the baseline's can be worked out by hand. For classes, a row's squared
    error is half the squared distance from the predicted shares to its class: the Brier score.
    """
    table, workflow = case
    alone = evolve(workflow, techniques=["baseline"], folds=len(table), held_out=0.5)
    result = _evaluate(subject, table, alone)
    train = result.train_rows
    for metric in ("squared-error", "error-rate"):
        losses = [
            _loss(_class_shares(table, train[train != row]), table.labels[row], metric)
            for row in train
        ]
        reported = getattr(result.candidates[0], metric.replace("-", "_"))
        expect_close(reported, np.mean(losses), metric=metric)


@law("workflow", cases=evaluations, examples=40)
def loss_of_a_number_is_in_its_unit(subject: Evaluator, case: Job) -> None:
    """For a number, a technique's loss is its mean squared error on unseen rows."""
    table, workflow = case
    alone = Workflow(techniques=["baseline"], folds=len(table), held_out=0.5, seed=workflow.seed)
    result = _evaluate(subject, table, alone, task="regression")
    truth = table.labels[result.train_rows]
    others = (truth.sum() - truth) / (len(truth) - 1)
    expect_close(result.candidates[0].squared_error, np.mean((truth - others) ** 2))


@law("workflow", cases=rows_to_remember, examples=20)
def techniques_are_judged_on_unseen_rows(subject: Evaluator, case: Job) -> None:
    """A technique gains nothing in model selection by remembering the rows that it was fitted on.

    Each row has a number of its own as its target. A deep tree can store them all, yet is wrong
    on any row that it has not seen. Scoring on fitted rows is resubstitution, not validation.
    """
    error = _evaluate(subject, *case, task="regression").candidates[0].squared_error
    expect(error > 0.999, observed=error, expected="every estimate out by 1 or more")


@law("workflow", cases=evaluations, examples=40)
def held_out_rows_cannot_change_the_winner(subject: Evaluator, case: Job) -> None:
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
def reported_score_is_the_models(subject: Evaluator, case: Job) -> None:
    """The test score is what the model that is handed back scores on the test rows."""
    table, _ = case
    result = _evaluate(subject, *case)
    truth, predicted = table.labels[result.test_rows], _predicted(result, table)[result.test_rows]
    expect_equal(result.test.counts, subject.confusion(truth, predicted, len(table.classes)).counts)


@law("workflow", cases=evaluations, examples=40)
def predicted_class_follows_the_shares(subject: Evaluator, case: Job) -> None:
    """Of two classes the threshold decides, and of more the first with the largest share."""
    table, workflow = case
    result = _evaluate(subject, *case)
    decided = [_decision(shares, workflow.threshold) for shares in _shares(result, table)]
    expect_equal(_predicted(result, table), decided)


@law("workflow", cases=evaluations, examples=40)
def reported_ranking_is_the_models(subject: Evaluator, case: Job) -> None:
    """AUC and lift are of the test rows, scored by the model's share for the positive class."""
    table, _ = case
    result = _evaluate(subject, *case)
    ranking, test = optional(result, "ranking"), result.test_rows
    expect_equal(ranking.truth, table.labels[test] == len(table.classes) - 1)
    expect_close(ranking.scores, _shares(result, table)[test, -1])


@law("workflow", cases=evaluations, examples=40)
def reported_skill_is_the_models(subject: Evaluator, case: Job) -> None:
    """On each side, skill sets the model's loss against that of the baseline fitted on train.

    The threshold has no part in it. A side with only one class allows no such comparison.
    """
    table, workflow = case
    result = _evaluate(subject, *case)
    diagnosis, baseline = optional(result, "diagnosis"), _class_shares(table, result.train_rows)
    shares, labels = _shares(result, table), table.labels
    for skill, rows in (diagnosis.train, result.train_rows), (diagnosis.test, result.test_rows):
        if len({*labels[rows]}) == 1:
            expect_equal(skill, None)
            continue
        loss = sum(_loss(shares[row], labels[row], workflow.metric) for row in rows)
        plain = sum(_loss(baseline, labels[row], workflow.metric) for row in rows)
        expect_close(skill.value, 1 - loss / plain)


@law("workflow", cases=evaluations, examples=40)
def threshold_cannot_change_the_winner(subject: Evaluator, case: Job) -> None:
    """The threshold has no say in which technique wins.

    So results at two thresholds show one model's trade between missed positives and false alarms.
    """
    given_that(len(case[0].classes) == 2, "there were more than two classes")
    lax, strict = (_evaluate(subject, *case, threshold=threshold) for threshold in (0.1, 0.9))
    expect_equal(lax.candidates, strict.candidates)
    expect_equal(lax.winner, strict.winner)


@law("workflow", cases=evaluations, examples=40)
def evaluation_repeats_with_its_seed(subject: Evaluator, case: Job) -> None:
    """The same table and settings give the same partition, losses and predictions."""
    first, second = _evaluate(subject, *case), _evaluate(subject, *case)
    expect_equal(second.test_rows, first.test_rows)
    expect_equal(second.candidates, first.candidates)
    expect_equal(_predicted(second, case[0]), _predicted(first, case[0]))


@law("workflow", cases=evaluations, examples=40)
def predicting_teaches_the_model_nothing(subject: Evaluator, case: Job) -> None:
    """A fitted model gives the same answers whatever it has been asked in between.

    It changes only when it is fitted again.
    """
    table, _ = case
    result = _evaluate(subject, *case)
    before = _predicted(result, table)
    _predicted(result, evolve(table, features=100 - 7 * table.features))
    expect_equal(_predicted(result, table), before)


@law("workflow", cases=evaluations, examples=20)
def a_trees_loss_ignores_its_rivals(subject: Evaluator, case: Job) -> None:
    """A tree has the same cross-validated loss whether or not a deeper one is tried beside it.

    Work that is shared between candidates must not change their results.
    """
    tree = TreeSettings(depth=1, min_size=1)
    alone, beside = (
        _evaluate(subject, *case, techniques=[tree, *rivals], metric=None).candidates[0]
        for rivals in ([], [evolve(tree, depth=4)])
    )
    expect_close(beside.squared_error, alone.squared_error)
