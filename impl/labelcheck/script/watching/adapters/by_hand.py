"""Scores that no adapter knows: wherever else predictions are set against true labels."""

from collections import Counter
from typing import Any

import numpy as np

from labelcheck.script.records import BY_HAND, POSITION_BITS, Site, Traced
from labelcheck.script.tables import is_table
from labelcheck.script.watching.adapters.metrics import emit, is_number, reported, share_equal
from labelcheck.script.watching.locating import Operand
from labelcheck.script.watching.tracing import Arguments, Tracer
from labelspec.kinds.script import ScoreEvent

MOST_TURNS, MOST_TABLES = 3, 20

_OPERATORS = {"==", "!=", "-", "/", "eq", "equal", "subtract", "sub", "ne"}
_PAIRINGS = {"zip", "crosstab"}


def note_call(tracer: Tracer, site: Site) -> None:
    tracer.notes["scores before", site.id] = len(tracer.recording.scores)


def by_function(tracer: Tracer, site: Site, value: Any, arguments: Arguments) -> Any:
    """Any function that makes figures of predictions and their labels is a metric."""
    before = tracer.notes.get(("scores before", site.id))
    if before is None or not tracer.recording.predicts or site.name in _OPERATORS | _PAIRINGS:
        return value
    is_matrix = isinstance(value, np.ndarray) and value.shape == (2, 2)
    if not (is_number(value) or is_matrix or isinstance(value, tuple | dict)):
        return value
    operands = [it for it in tracer.operands(arguments) if it.node.is_table]
    if len(operands) != 2 or len(operands[0].node.ids) != len(operands[1].node.ids):
        return value
    labels, predicted = sorted(operands, key=lambda it: bool(it.node.predicts))
    inner = [*tracer.recording.scores.values()][before:]
    if any(it.value is not None or it.metric != BY_HAND for it in inner):
        return value
    if not _are_the_labels(tracer, labels.node, predicted.node):
        return value
    for score in inner:
        del tracer.recording.scores[score.step]
    step = emit(
        tracer, site, site.name, tracer.given(site, labels.value, "labels")[1], predicted.value
    )
    is_measured = tracer.plan and tracer.plan.repair
    return reported(tracer, step, value if is_measured else tracer.score(step, lambda: value))


def _are_the_labels(tracer: Tracer, column: Traced, predicted: Traced) -> bool:
    """Whether the column was cut from the one that the predictions' model was fitted to."""
    recording = tracer.recording

    def origins(step: int) -> set[object]:
        path = [node for node in recording.row_path(step) if node.width == 1]
        return {*(node.step for node in path), *(node.columns for node in path if node.columns)}

    fits = [fit for step in predicted.all_predicts for fit in recording.predicts[step].fits[-1:]]
    targets = [step for fit in fits for step in recording.fits[fit].inputs[1:2]]
    return not column.predicts and any(origins(column.step) & origins(it) for it in targets)


def by_arithmetic(tracer: Tracer, site: Site, value: Any, arguments: Arguments) -> Any:
    """Follow a comparison of labels with predictions, until it has become one number."""
    is_comparison = site.name in _OPERATORS | _PAIRINGS
    if not (is_comparison or tracer.notes.get("compared")):
        return value
    operands, found = tracer.operands(arguments), tracer.tags.get(value)
    if is_comparison and len(operands) == 1 and operands[0].node.predicts:
        # Labels that we lost sight of still make a score, which is then reported as unchecked.
        operands = [tracer.known(site, it) for _, it in arguments if is_table(it)]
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
            value = tracer.score(at, lambda: value)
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
    if site.name == "/" and not _are_the_labels(tracer, labels.node, predicted.node):
        return None
    if not predicted.node.predicts:
        if site.name in _PAIRINGS or predicted.node.width > 1 or _is_repeated(tracer, site, labels):
            return None
        is_predicted = [_is_from_other_rows(tracer, *pair) for pair in (operands, operands[::-1])]
        if is_predicted[0] == is_predicted[1]:
            return None
        predicted, labels = operands if is_predicted[0] else operands[::-1]
    tracer.notes["compared"] = True
    truth = tracer.given(site, labels.value, "labels")[1]
    metric = _mean_error if site.name in ("-", "/", "sub", "subtract") else share_equal
    metric = _share_unequal if site.name in ("!=", "ne") else metric
    return emit(tracer, site, BY_HAND, truth, predicted.value, metric)


def _is_repeated(tracer: Tracer, site: Site, column: Operand) -> bool:
    """Whether this line has often met these rows, as a training loop's has."""
    turns = tracer.notes.setdefault(("met", site.id), Counter())
    turns[rows := column.node.ids[[0, -1]].tobytes()] += 1
    return bool(turns[rows] > MOST_TURNS or len(turns) > MOST_TABLES)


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


def _share_unequal(labels: Any, predicted: Any) -> float:
    return 1 - share_equal(labels, predicted)


def _mean_error(labels: Any, predicted: Any) -> float:
    return float(np.mean(abs(labels - np.ravel(predicted))))
