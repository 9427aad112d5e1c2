"""The scores that a model computes as it is fitted, on an `eval_set` or `validation_data`."""

from collections.abc import Sequence

from labelcheck.script.records import MONITORED, Site, Traced
from labelcheck.script.watching.adapters import metrics
from labelcheck.script.watching.adapters.call import Call
from labelcheck.script.watching.locating import Operand
from labelcheck.script.watching.tracing import Arguments, Tracer
from labelspec.kinds.script import PredictEvent, ScoreEvent

_READERS = {"history", "best_score", "best_score_", "get_best_score"}
_READERS |= {"evals_result", "evals_result_", "get_evals_result"}


def record(call: Call, fit: Traced, others: Sequence[Operand]) -> None:
    """A score of the last features and labels among a fit's other arguments."""
    tracer, site = call.tracer, call.site
    tables = [it for it in others if it.node.is_table and it.name != "sample_weight"][-2:]
    packed: list[tuple[Traced, ...]] = [it.node.packed for it in others if len(it.node.packed) == 2]
    if len(tables) == 2 and len(tables[0].node.ids) == len(tables[1].node.ids):
        kinds = zip(tables, ("monitored", "labels"), strict=True)
        packed.append(tuple(tracer.given(site, it.value, kind)[1] for it, kind in kinds))
    if not packed:
        return
    features, labels = packed[-1]
    rows, predict = (
        tracer.join(features.ids, labels.ids),
        tracer.add(site, [features, fit], "predict"),
    )
    step = tracer.notes["monitored", fit.step] = tracer.add(site, [labels, predict], "score").step
    event = PredictEvent(predict.step, site.place, rows, fit.fits, (features.step,))
    tracer.recording.predicts[predict.step] = event
    fields = MONITORED, None, (predict.step,), labels.step
    tracer.recording.scores[step] = ScoreEvent(step, site.place, rows, *fields)
    history = getattr(call.results[-1], "history", None)  # Of Keras.
    figures = history.items() if isinstance(history, dict) else ()
    last = [values[-1] for name, values in figures if name.startswith("val_")]
    metrics.reported(tracer, step, last[0] if last else None, is_last=False)


def note_read(tracer: Tracer, site: Site, arguments: Arguments) -> None:
    found = tracer.tags.get(arguments[0][1]) if site.name in _READERS else None
    if found and (step := tracer.notes.get(("monitored", *found.node.fits[-1:]))):
        tracer.recording.read_monitors.add(step)
