"""Scores: the functions of `sklearn.metrics` and their like, and comparisons made by hand."""

import inspect
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from labelcheck.script import tables
from labelcheck.script.records import POSITION_BITS, Site, Traced
from labelcheck.script.tables import as_array, is_table, length
from labelcheck.script.watching.adapters.call import Call, Callee, Handler, Slot
from labelcheck.script.watching.locating import Operand
from labelcheck.script.watching.tracing import MOST_CELLS, Arguments, Tracer
from labelspec.kinds.script import ScoreEvent

BY_HAND = "by hand"

TABLES = {"classification_report", "confusion_matrix"}
"""The metrics that give a table. We report its accuracy."""

_MODULES = re.compile(r"(sklearn|imblearn)\.metrics|statsmodels\.tools\.eval_measures")
_TRUTHS = "y_true", "labels_true", "y1", "x1"
_OPERATORS = {"==", "!=", "-", "eq", "equal", "subtract", "sub", "ne"}
_PAIRINGS = {"zip", "crosstab", "corrcoef", "corr", "pearsonr", "spearmanr"}


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    return _metric if _MODULES.match(target.module) else None


def _metric(call: Call) -> Any:
    tracer, function = call.tracer, call.target.function
    parameters = [*inspect.signature(function).parameters, "", ""]
    if call.target.name == "from_estimator" or parameters[:2] == ["estimator", "X"]:
        return _display(call)
    labels, predicted = call.slot(0, parameters[0]), call.slot(1, parameters[1], "y_pred")
    if parameters[0] not in _TRUTHS or labels is None or predicted is None:
        return call.run()
    is_swapped = bool(_predicts(tracer, call[labels])) > bool(_predicts(tracer, call[predicted]))
    others = {key: it for key, it in call.keywords.items() if key not in (labels, predicted)}
    metric = partial(function, **others) if len(call.arguments) <= 2 else None
    if is_swapped:
        labels, predicted, metric = predicted, labels, metric and partial(_swapped, metric)
    return record_score(call, labels, call[predicted], call.target.name, metric, call.run)


def _swapped(metric: Callable[[Any, Any], Any], labels: Any, predicted: Any) -> Any:
    return metric(predicted, labels)


def _display(call: Call) -> Any:
    """A plot that predicts and scores by itself."""
    model, labels = call.get(0, "estimator"), call.slot(2, "y")
    if labels is None or not hasattr(model, "predict"):
        return call.run()
    predicted = call.rewatch(model.predict)(call.get(1, "X"))
    return record_score(call, labels, predicted, call.target.name, None, call.run)


def _predicts(tracer: Tracer, value: Any) -> frozenset[int]:
    return frozenset().union(*(it.node.all_predicts for it in tracer.operands([(None, value)])))


def keep_predictions(tracer: Tracer, node: Traced, predicted: Any) -> None:
    if length(predicted) * tables.width(predicted) <= MOST_CELLS // 10 or node.is_table is False:
        tracer.recording.predictions[node.step] = as_array(predicted).copy()


def record_score(
    call: Call,
    labels: Slot,
    predicted: Any,
    name: str,
    metric: Callable[[Any, Any], Any] | None,
    compute: Callable[[], Any],
) -> Any:
    tracer, plan = call.tracer, call.tracer.plan
    call[labels], truth = tracer.given(call.site, call[labels], "labels")
    step = emit(
        tracer, call.site, name, truth, predicted, _share_equal if name in TABLES else metric
    )
    if name in TABLES:
        set_value(tracer, step, _share_equal(truth.values.to_numpy(), tables.as_vector(predicted)))
    if plan and step in plan.spoiled and plan.spoiled[step] is None:
        shuffled = np.random.default_rng(0).permutation(len(truth.ids))
        call[labels] = tables.take(call[labels], shuffled)
    is_computed = plan and (
        plan.spoiled.get(step, 0) is None or (plan.repair and step in plan.scores)
    )
    is_drawn = "Display" in str(call.owner) if isinstance(call.owner, type) else False
    result = compute() if is_computed or is_drawn else tracer.replay(step, compute)
    return reported(tracer, step, result)


def emit(
    tracer: Tracer, site: Site, name: str, truth: Traced, predicted: Any, metric: Any = None
) -> int:
    recording = tracer.recording
    source = tracer.known(site, predicted).node
    steps = sorted(_predicts(tracer, predicted), key=lambda step: recording.nodes[step].time)
    node = tracer.add(site, [truth, source], "score")
    keep_predictions(tracer, node, predicted)
    for step in steps[-1:] if len(steps) == 1 else ():
        tracer.join(recording.nodes[step].ids, truth.ids)
    rows = tracer.join(source.ids, truth.ids) if steps else truth.ids
    event = ScoreEvent(node.step, site.place, rows, name, None, tuple(steps), truth.step)
    recording.scores[node.step] = event
    with suppress(Exception):
        if metric and not tracer.plan:
            recording.metrics[node.step] = pickle.loads(pickle.dumps(metric))
    return node.step


def reported(tracer: Tracer, step: int, result: Any, is_last: bool = True) -> Any:
    """Note a score's value, after putting a spoiled one in its place if this run does so."""
    if is_number(result):
        if tracer.plan and is_last and (spoiled := tracer.plan.spoiled.get(step)) is not None:
            result = result * 0 + spoiled
        set_value(tracer, step, result)
    if is_last:
        tracer.reached(step)
    return result


def set_value(tracer: Tracer, step: int, value: Any) -> None:
    number = float(value.detach() if hasattr(value, "detach") else value)
    scores = tracer.recording.scores
    scores[step] = evolve(scores[step], value=number if np.isfinite(number) else None)


def is_number(value: Any) -> bool:
    is_tensor = hasattr(type(value), "detach") and not is_table(value)
    return is_tensor or isinstance(value, float | np.floating | np.integer)


def by_hand(tracer: Tracer, site: Site, value: Any, arguments: Arguments) -> Any:
    """Follow a comparison of labels with predictions, until it has become one number."""
    is_comparison = site.name in _OPERATORS | _PAIRINGS
    if not (is_comparison or tracer.notes.get("compared")):
        return value
    operands, found = tracer.operands(arguments), tracer.tags.get(value)
    step = next((it.node.comparison for it in operands if it.node.comparison), None)
    if step is None and is_comparison:
        step = _compared(tracer, site, [it for it in operands if it.node.rows is not None])
    if step not in tracer.recording.scores or step is None:
        return value
    event = tracer.recording.scores[step]
    last = tracer.recording.reported_at.get(step)
    if is_number(value) and (last is None or _goes_on(tracer, site, operands, last)):
        at = tracer.recording.reported_at[step] = tracer.step(site, "number")
        plan = tracer.plan
        is_last = not plan or plan.first.reported_at.get(step) == at
        is_trained = getattr(value, "requires_grad", False)
        if is_last and not is_trained and (not plan or (not plan.repair and step in plan.scores)):
            value = tracer.replay(at, lambda: value)
        value = reported(tracer, step, value, is_last)
        tracer.notes["number", at] = site.place, value
        if found:
            tracer.tags.set(value, found.node)
    if found and found.node.site is site and (found.node.width <= 1 or event.place == site.place):
        found.node.comparison = step
    return value


def _goes_on(tracer: Tracer, site: Site, operands: list[Operand], last: int) -> bool:
    """Whether this step finishes the number, as a square root or a division by the count does."""
    place, value = tracer.notes["number", last]
    is_unfinished = place == site.place or not isinstance(value, float)
    return is_unfinished and any(operand.value is value for operand in operands)


def _compared(tracer: Tracer, site: Site, operands: list[Operand]) -> int | None:
    if len(operands) != 2 or len(operands[0].node.ids) != len(operands[1].node.ids):
        return None
    labels, predicted = sorted(operands, key=lambda it: bool(it.node.predicts))
    if not (labels.node.is_table and predicted.node.is_table):
        _compared_one_by_one(tracer, site, labels.node, predicted.node)
        return None
    if labels.node.predicts or (labels.node.width > 1 and not predicted.node.predicts):
        return None
    if not predicted.node.predicts:
        if tracer.turn(site) > 3 or site.name in _PAIRINGS or predicted.node.width > 1:
            return None
        is_predicted = [_is_from_other_rows(tracer, *pair) for pair in (operands, operands[::-1])]
        if is_predicted[0] == is_predicted[1]:
            return None
        predicted, labels = operands if is_predicted[0] else operands[::-1]
    tracer.notes["compared"] = True
    truth = tracer.given(site, labels.value, "labels")[1]
    metric = _mean_error if site.name in ("-", "sub", "subtract") else _share_equal
    metric = _share_unequal if site.name in ("!=", "ne") else metric
    return emit(tracer, site, BY_HAND, truth, predicted.value, metric)


def _compared_one_by_one(tracer: Tracer, site: Site, label: Traced, predicted: Traced) -> None:
    """A loop over `predicted[i] == labels[i]` scores the tables that it indexes."""
    nodes, key = tracer.recording.nodes, ("looped", site.id, predicted.all_predicts)
    is_one_row = len(label.ids) == 1 and label.parent is not None and predicted.predicts
    if not is_one_row or label.predicts or key in tracer.notes:
        return
    tracer.notes[key] = True
    assert label.parent is not None
    truth, steps = nodes[label.parent], tuple(predicted.all_predicts)
    node = tracer.add(site, [truth, predicted], "score")
    event = ScoreEvent(node.step, site.place, truth.ids, BY_HAND, None, steps, truth.step)
    tracer.recording.scores[node.step] = event


def _is_from_other_rows(tracer: Tracer, column: Operand, labels: Operand) -> bool:
    """Whether a column was computed from rows other than the labels', as a prediction is."""
    rows, recording = labels.node.ids, tracer.recording
    if all(node.positions is None for node in recording.row_path(labels.node.step)):
        return False
    if column.node.origin < labels.node.origin:
        return True
    return any(
        node.is_table
        and len(node.ids) > 1
        and node.ids[0] >> POSITION_BITS == rows[0] >> POSITION_BITS
        and not np.isin(rows[[0, len(rows) // 2, -1]], node.ids).any()
        for node in recording.ancestors([column.node.step])
    )


def _share_equal(labels: Any, predicted: Any) -> float:
    return float(np.mean(labels == np.ravel(predicted)))


def _share_unequal(labels: Any, predicted: Any) -> float:
    return 1 - _share_equal(labels, predicted)


def _mean_error(labels: Any, predicted: Any) -> float:
    return float(np.mean(abs(labels - np.ravel(predicted))))
