"""The steps, in order: partition, choose inside train, fit the winner, score the test rows."""

import inspect
from typing import Any

import numpy as np
from attrs import evolve, fields_dict

from labelbudget.evaluation.predictor import Predictor
from labelbudget.evaluation.result import Candidate, Evaluation, Scores
from labelbudget.evaluation.scoring import decisions, losses
from labelbudget.evaluation.techniques import Fitted, Scaled, estimate, estimate_by_each, fit
from labelbudget.learners.streams import MIXING, stream
from labelbudget.regimes.scoring import confusion
from labelbudget.regimes.splitting import split_rows
from labelbudget.tables import Encoder, Table, read_table
from labelbudget.tables.table import Task
from labelspec.data import Dataset
from labelspec.diagnosis import Diagnosis, Skill, skill
from labelspec.fields import Floats, InputError, Ints, require
from labelspec.learners import Estimator
from labelspec.metrics import Residuals
from labelspec.text import suggestion
from labelspec.workflow import MUCH_DATA, Workflow, spelled

CHOICES = (*fields_dict(Workflow),)
READING = (*sorted({*inspect.signature(read_table).parameters} - {"source", "unvisited"}),)

_TIE = 1e-12
"""Losses this close differ only by rounding. A number's is in units of its range, squared."""


def evaluate(
    source: Any, target: Any = None, *, task: Task | None = None, **options: Any
) -> Evaluation:
    """Choose a supervised model by cross-validation, fit it, and score it on rows kept apart.

    `source` and `target` are as for `read_table`; a `Table` or a `Dataset` is taken as it is. The
    task is inferred unless given. `options` are the fields of `labelspec.Workflow`, such as
    `techniques`, `held_out`, `threshold` and `seed`, and those of `read_table`, such as `positive`.
    """
    for name in options.keys() - {*CHOICES, *READING}:
        raise InputError(f"there is no option {name!r}; {suggestion(name, CHOICES + READING)}")
    workflow = Workflow(**{name: options.pop(name) for name in CHOICES if name in options})
    table = _read(source, target, task, options)
    workflow = _settled(workflow, table)
    strata = table.target if workflow.stratify else None
    train, test = split_rows(len(table), workflow.held_out or 0, workflow.seed, strata)
    require(len(train) > 1, "the number of train rows", "at least 2", len(train))
    workflow = evolve(workflow, folds=min(workflow.folds, len(train)))
    unit = float(np.ptp(table.target[train])) or 1.0

    candidates, best = _cross_validate(workflow, table, train, unit)
    encoder, classes = Encoder.fit(table, train), len(table.classes)
    features = encoder.transform(table, train)
    winner, baseline = (
        fit(technique, features, table.target[train], classes, workflow)
        for technique in (workflow.techniques[best], "baseline")
    )

    def scored(encoded: Floats, truth: Any) -> tuple[Scores, Scores, Skill | None]:
        ours, plain = (estimate(model, encoded, classes) for model in (winner, baseline))
        gained = skill(*(losses(it, truth, workflow.metric, unit) for it in (ours, plain)))
        gained = None if classes and truth.min() == truth.max() else gained
        return _score(truth, ours, workflow.threshold), _score(truth, plain, None), gained

    on_train, _, train_skill = scored(features, table.target[train])
    on_test, on_baseline, test_skill = scored(encoder.transform(table, test), table.target[test])
    named = {"target": target} if isinstance(target, str | int) else {}
    return Evaluation(
        table=table,
        reading=named | {"task": table.task} | options,
        workflow=workflow,
        train_rows=train,
        test_rows=test,
        candidates=candidates,
        winner=candidates[best].name,
        model=_predictor(winner, encoder, table, features, workflow.threshold),
        train=on_train,
        test=on_test,
        baseline=on_baseline,
        diagnosis=Diagnosis(train_skill, test_skill),
    )


def _read(source: Any, target: Any, task: Task | None, options: dict[str, Any]) -> Table:
    if isinstance(source, Dataset):
        source = Table.from_dataset(source)
        if task == "regression":
            source = evolve(source, target=source.target * 1.0, task=task, classes=())
    table = read_table(source, target=target, task=task, **options)
    require(task in (None, table.task), "task", f"{table.task!r}, as the table was read", task)
    if table.classes and table.target.min() < 0:
        raise InputError("every row needs a target, and this table has unvisited rows")
    return table


def _settled(workflow: Workflow, table: Table) -> Workflow:
    """The workflow with nothing left open, or the reason why it does not suit this table."""
    classes, threshold, metric = len(table.classes), workflow.threshold, workflow.metric
    estimators = [it for it in workflow.techniques if isinstance(it, Estimator)]
    for it in estimators:
        kind = it.__sklearn_tags__().estimator_type if hasattr(it, "__sklearn_tags__") else None
        if kind == ("regressor" if classes else "classifier"):
            raise InputError(f"{spelled(it)} is a {kind}, and the task is {table.task}")
    blunt = [it for it in estimators if classes and not hasattr(it, "predict_proba")]
    if threshold is not None and classes != 2:
        found = f"{classes} classes" if classes else "a number"
        raise InputError(f"a threshold needs a target of two classes, and this one is {found}")
    if threshold not in (None, 0.5) and blunt:
        raise InputError(f"a threshold needs scores, and {spelled(blunt[0])} has no predict_proba")
    require(classes or metric != "error-rate", "metric", "'squared-error' for regression", metric)
    return evolve(
        workflow,
        held_out=workflow.held_out or (0.2 if len(table) >= MUCH_DATA else 0.4),
        stratify=workflow.stratify and classes > 0,
        metric=metric or ("error-rate" if blunt else "squared-error"),
        threshold=0.5 if classes == 2 and threshold is None else threshold,
    )


def _cross_validate(
    workflow: Workflow, table: Table, train: Ints, unit: float
) -> tuple[tuple[Candidate, ...], int]:
    """Each technique's scores on train rows that it was not fitted on, and the winner's place."""
    classes, count = len(table.classes), workflow.folds
    dealt = train[stream(workflow.seed, MIXING).permutation(len(train))]
    if classes:
        dealt = dealt[np.argsort(table.target[dealt], kind="stable")]
    squared, wrong = np.zeros((2, len(workflow.techniques)))
    for fold in range(count):
        seen, unseen = np.sort(np.delete(dealt, np.s_[fold::count])), np.sort(dealt[fold::count])
        encoder, truth = Encoder.fit(table, seen), table.target[unseen]
        features, asked = encoder.transform(table, seen), encoder.transform(table, unseen)
        each = estimate_by_each(workflow, features, table.target[seen], classes, asked)
        for place, estimates in enumerate(each):
            squared[place] += losses(estimates, truth, "squared-error", unit).sum()
            wrong[place] += np.count_nonzero(decisions(estimates) != truth)
    squared, wrong = squared / len(train), wrong / len(train)
    loss = wrong if workflow.metric == "error-rate" else squared
    candidates = (
        Candidate(spelled(it), error, rate) if classes else Candidate(spelled(it), error * unit**2)
        for it, error, rate in zip(
            workflow.techniques, squared.tolist(), wrong.tolist(), strict=True
        )
    )
    return (*candidates,), int(np.argmax(loss <= loss.min() + _TIE))


def _score(truth: Any, estimates: Floats, threshold: float | None) -> Scores:
    if estimates.ndim == 1:
        return Residuals(truth, estimates)
    return confusion(truth, decisions(estimates, threshold), estimates.shape[1])


def _predictor(
    model: Fitted, encoder: Encoder, table: Table, features: Floats, threshold: float | None
) -> Predictor:
    if not isinstance(model, Scaled):
        names: dict[str, Any] = {"classes": table.classes} if table.classes else {}
        model = evolve(model, columns=encoder.names, **names)
    medians = np.median(features, axis=0)
    fills = {
        index: float(medians[encoder.starts[index]])
        for index, column in enumerate(table.columns)
        if column.kind != "category" and index not in table.gaps
    }
    blank = evolve(table, values=table.values[:0].copy(), target=table.target[:0].copy(), ids=None)
    return Predictor(model, encoder, threshold, blank, fills)
