"""The steps, in order: partition, choose inside train, fit the winner, score the test rows."""

from typing import Any

import numpy as np
from attrs import evolve, fields_dict

from labelbudget.evaluation.predictor import Predictor
from labelbudget.evaluation.result import Candidate, Evaluation, Scorecard
from labelbudget.evaluation.scoring import balanced_losses, decisions, losses
from labelbudget.evaluation.techniques import Training, estimate
from labelbudget.holdout import settle
from labelbudget.regimes.scoring import confusion
from labelbudget.regimes.splitting import fold_rows, split_rows
from labelbudget.tables import OPTIONS, Table, read_table
from labelbudget.tables.table import Task
from labelcheck.text import check_keywords
from labelspec.diagnosis import Diagnosis, Skill, skill
from labelspec.fields import UNKNOWN, Floats, InputError, Ints, require
from labelspec.learners import Estimator, estimator_type
from labelspec.metrics import Ranking, Residuals
from labelspec.workflow import THRESHOLD, Workflow, spelled

CHOICES = (*fields_dict(Workflow),)
READING = (*sorted({*OPTIONS} - {"unvisited"}),)

_TIE = 1e-12
"""Losses this close differ only by rounding. A number's is in units of its range, squared."""


def evaluate(
    source: Any, target: Any = None, *, task: Task | None = None, **options: Any
) -> Evaluation:
    """Choose a supervised model by cross-validation, fit it, and score it on rows kept apart.

    `source` and `target` are as for `read_table`. The task is inferred unless given. `options` are
    the fields of `labelspec.Workflow`, such as `techniques`, `held_out`, `threshold` and `seed`,
    and those of `read_table`, such as `positive`, `group` and `time`.
    """
    check_keywords(options, CHOICES + READING)
    workflow = Workflow(**{name: options.pop(name) for name in CHOICES if name in options})
    table = read_table(source, target=target, task=task, **options)
    if table.classes and UNKNOWN in table.target:
        raise InputError("every row needs a target, and this table has unvisited rows")
    workflow = _with_defaults(workflow, table)

    share = workflow.share(len(table))
    table, holding_out = settle(table, share, workflow.seed, stratify=workflow.stratify)
    strata = table.target if workflow.stratify else None
    train, test = split_rows(
        len(table), share, workflow.seed, strata, groups=table.groups, time=table.time
    )
    require(len(train) > 1, "the number of train rows", "at least 2", len(train))
    workflow = evolve(workflow, held_out=share, folds=min(workflow.folds, len(train)))
    unit = float(np.ptp(table.target[train])) or 1.0

    folds = _folds(workflow, table, train)
    candidates, best = _cross_validate(workflow, table, folds, unit)
    training = Training.of(workflow, table, train)
    winner, baseline = training.fit(workflow.techniques[best]), training.fit("baseline")

    def estimated(rows: Ints) -> tuple[Floats, Floats]:
        features, classes = training.encoder.encode(table, rows), len(table.classes)
        return estimate(winner, features, classes), estimate(baseline, features, classes)

    (on_train, train_baseline), (on_test, by_baseline) = estimated(train), estimated(test)
    train_skill, train_balanced = _skills(workflow, table, train, on_train, train_baseline, unit)
    test_skill, test_balanced = _skills(workflow, table, test, on_test, by_baseline, unit)
    balanced = Diagnosis(train_balanced, test_balanced) if table.classes else None
    truth = table.target[test]
    named = {"target": target} if isinstance(target, str | int) else {}
    return Evaluation(
        table=table,
        reading=named | {"task": table.task} | options,
        workflow=workflow,
        holding_out=holding_out,
        train_rows=train,
        test_rows=test,
        folds=len(folds),
        candidates=candidates,
        winner=candidates[best].name,
        model=Predictor.of(winner, training),
        train=_scorecard(table.target[train], on_train, workflow.threshold),
        test=_scorecard(truth, on_test, workflow.threshold),
        baseline=_scorecard(truth, by_baseline, None),
        ranking=Ranking(truth == len(table.classes) - 1, on_test[:, -1]) if table.classes else None,
        diagnosis=Diagnosis(train_skill, test_skill, balanced),
    )


def _with_defaults(workflow: Workflow, table: Table) -> Workflow:
    """Fill in the defaults that depend on the target, and refuse options that do not suit it."""
    classes, threshold, metric = len(table.classes), workflow.threshold, workflow.metric
    estimators: list[Any] = [each for each in workflow.techniques if isinstance(each, Estimator)]
    for estimator in estimators:
        kind = estimator_type(estimator)
        if kind == ("regressor" if classes else "classifier"):
            raise InputError(f"{spelled(estimator)} is a {kind}, and the task is {table.task}")
    scoreless = [each for each in estimators if classes and not hasattr(each, "predict_proba")]
    if threshold is not None and classes != 2:
        found = f"{classes} classes" if classes else "a number"
        raise InputError(f"a threshold needs a target of two classes, and this one is {found}")
    if threshold not in (None, THRESHOLD) and scoreless:
        raise InputError(
            f"a threshold needs scores, and {spelled(scoreless[0])} has no predict_proba"
        )
    require(classes or metric != "error-rate", "metric", "'squared-error' for regression", metric)
    return evolve(
        workflow,
        stratify=workflow.stratify and classes > 0,
        metric=metric or ("error-rate" if scoreless else "squared-error"),
        threshold=THRESHOLD if classes == 2 and threshold is None else threshold,
    )


def _among(values: Any, rows: Ints) -> Any:
    return None if values is None else values[rows]


def _folds(workflow: Workflow, table: Table, train: Ints) -> list[tuple[Ints, Ints]]:
    """Each fold's seen and unseen rows, split as train was from test."""
    strata = table.target[train] if table.classes else None
    groups, time = _among(table.groups, train), _among(table.time, train)
    try:
        folds = fold_rows(
            len(train), workflow.folds, workflow.seed, strata, groups=groups, time=time
        )
    except InputError as error:
        raise InputError(f"too little is left in train to cross-validate: {error}") from error
    return [(train[seen], train[unseen]) for seen, unseen in folds]


def _cross_validate(
    workflow: Workflow, table: Table, folds: list[tuple[Ints, Ints]], unit: float
) -> tuple[tuple[Candidate, ...], int]:
    """Each technique's losses on train rows that it was not fitted on, and the winner's place."""
    totals = np.zeros((len(workflow.techniques), 2))
    for seen, unseen in folds:
        truth = table.target[unseen]
        estimated = Training.of(workflow, table, seen).estimates(unseen)
        for total, estimates in zip(totals, estimated, strict=True):
            total[0] += losses(estimates, truth, "squared-error", unit).sum()
            total[1] += np.count_nonzero(decisions(estimates) != truth)
    squared, wrong = totals.T / sum(len(unseen) for _, unseen in folds)
    loss = wrong if workflow.metric == "error-rate" else squared
    names = map(spelled, workflow.techniques)
    if table.classes:
        candidates = map(Candidate, names, squared.tolist(), wrong.tolist())
    else:
        candidates = map(Candidate, names, (squared * unit**2).tolist())
    return (*candidates,), int(np.argmax(loss <= loss.min() + _TIE))


def _skills(
    workflow: Workflow, table: Table, rows: Ints, estimates: Floats, baseline: Floats, unit: float
) -> tuple[Skill | None, Skill | None]:
    """The skill of these rows' estimates: as the rows are, and with the classes balanced."""
    truth, groups, metric = table.target[rows], _among(table.groups, rows), workflow.metric
    if table.classes and truth.min() == truth.max():
        return None, None
    ours, plain = (losses(each, truth, metric, unit) for each in (estimates, baseline))
    unweighted = skill(ours, plain, groups)
    if not table.classes:
        return unweighted, None
    ours, plain = (balanced_losses(each, baseline, truth) for each in (estimates, baseline))
    return unweighted, skill(ours, plain, groups)


def _scorecard(truth: Any, estimates: Floats, threshold: float | None) -> Scorecard:
    if estimates.ndim == 1:
        return Residuals(truth, estimates)
    return confusion(truth, decisions(estimates, threshold), estimates.shape[1])
