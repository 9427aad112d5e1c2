"""Scores: the functions of `sklearn.metrics` and their like."""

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
from labelcheck.script.records import Origin, Site, Traced
from labelcheck.script.tables import as_array, is_table, length
from labelcheck.script.watching.adapters.call import Call, Callee, Handler, Slot
from labelcheck.script.watching.tracing import MOST_CELLS, Tracer
from labelspec.kinds.script import ScoreEvent

TABLES = {"classification_report", "confusion_matrix"}
"""The metrics that give a table. We report its accuracy."""

_MODULES = re.compile(r"(sklearn|imblearn)\.metrics|statsmodels\.tools\.eval_measures")
_TRUTHS = "y_true", "labels_true", "y1", "x1"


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
        tracer, call.site, name, truth, predicted, share_equal if name in TABLES else metric
    )
    if name in TABLES:
        set_value(tracer, step, share_equal(truth.values.to_numpy(), tables.as_vector(predicted)))
    if plan and step in plan.spoiled and plan.spoiled[step] is None:
        shuffled = np.random.default_rng(0).permutation(len(truth.ids))
        call[labels] = tables.take(call[labels], shuffled)
    is_computed = plan and (
        plan.spoiled.get(step, 0) is None or (plan.repair and step in plan.scores)
    )
    is_drawn = "Display" in str(call.owner) if isinstance(call.owner, type) else False
    result = compute() if is_computed or is_drawn else tracer.score(step, compute)
    return reported(tracer, step, result)


def emit(
    tracer: Tracer, site: Site, name: str, truth: Traced, predicted: Any, metric: Any = None
) -> int:
    recording = tracer.recording
    source = tracer.known(site, predicted).node
    steps = sorted(_predicts(tracer, predicted), key=lambda step: recording.nodes[step].time)
    if not steps and source.origin == Origin.LOST and not source.inputs:
        # A loop of plain Python made them, most likely from the last predictions of these rows.
        last = [*recording.predicts.values()][-1:]
        steps = [it.step for it in last if np.array_equal(it.rows, truth.ids)]
    node = tracer.add(site, [truth, *(recording.nodes[it] for it in steps[-1:]), source], "score")
    keep_predictions(tracer, node, predicted)
    for step in steps[-1:] if len(steps) == 1 else ():
        tracer.join(recording.nodes[step].ids, truth.ids)
    is_joined = steps or truth.origin == Origin.LOST
    rows = tracer.join(source.ids, truth.ids) if is_joined else truth.ids
    event = ScoreEvent(node.step, site.place, rows, name, None, tuple(steps), truth.step)
    recording.scores[node.step] = event
    with suppress(Exception):
        if metric and not tracer.plan:
            recording.metrics[node.step] = pickle.loads(pickle.dumps(metric))
    return node.step


def reported(tracer: Tracer, step: int, result: Any, is_last: bool = True) -> Any:
    """Note a score's value, after putting a spoiled one in its place if this run does so."""
    if type(result) is list and result and is_number(result[-1]):  # A loss, and then metrics.
        return [*result[:-1], reported(tracer, step, result[-1], is_last)]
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


def share_equal(labels: Any, predicted: Any) -> float:
    return float(np.mean(labels == np.ravel(predicted)))
