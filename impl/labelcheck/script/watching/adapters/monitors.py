"""The scores that a model computes as it is fitted, on an `eval_set` or `validation_data`."""

from collections.abc import Sequence
from typing import Any

from labelcheck.script.records import Site, Traced
from labelcheck.script.watching.adapters import metrics
from labelcheck.script.watching.adapters.call import Call
from labelcheck.script.watching.locating import Operand
from labelcheck.script.watching.tracing import Arguments, Tracer
from labelspec.kinds.script import PredictEvent, ScoreEvent

_READERS = {"history", "best_score", "best_score_", "get_best_score"}
_READERS |= {"evals_result", "evals_result_", "get_evals_result"}


def note_monitored(call: Call, fit: Traced, others: Sequence[Operand]) -> None:
    """Keep the last features and labels among a fit's other arguments."""
    tables = [it for it in others if it.node.is_table and it.name != "sample_weight"][-2:]
    packed: list[tuple[Traced, ...]] = [it.node.packed for it in others if len(it.node.packed) == 2]
    if len(tables) == 2 and len(tables[0].node.ids) == len(tables[1].node.ids):
        kinds = zip(tables, ("monitored", "labels"), strict=True)
        packed.append(tuple(call.tracer.given(call.site, it.value, kind)[1] for it, kind in kinds))
    if packed:
        call.tracer.notes["monitored", fit.step] = packed[-1]


def note_reported(tracer: Tracer, site: Site, value: Any, arguments: Arguments) -> None:
    """Such a score counts once the script looks at it."""
    found = tracer.tags.get(arguments[0][1]) if site.name in _READERS else None
    if not found or not found.node.fits:
        return
    fits, recording = found.node.fits, tracer.recording
    if monitored := tracer.notes.pop(("monitored", fits[-1]), None):
        features, labels = monitored
        rows = tracer.join(features.ids, labels.ids)
        predict = tracer.add(site, [features, recording.nodes[fits[-1]]], "predict")
        step = tracer.add(site, [labels, predict], "score").step
        event = PredictEvent(predict.step, site.place, rows, fits, (features.step,))
        recording.predicts[predict.step] = event
        fields = site.name, None, (predict.step,), labels.step
        recording.scores[step] = ScoreEvent(step, site.place, rows, *fields)
        metrics.reported(tracer, step, value)
