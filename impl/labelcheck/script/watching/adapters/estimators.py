"""Anything with scikit-learn's `fit`, `predict` and `score`, whoever wrote it."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import joblib
import numpy as np
import pandas as pd

from labelcheck.script import tables
from labelcheck.script.records import NO_ROWS, Origin, Traced
from labelcheck.script.tables import find, is_table, length, row_hashes, take
from labelcheck.script.watching.adapters import metrics, monitors
from labelcheck.script.watching.adapters.call import Call, Callee, Handler, Slot, is_data
from labelcheck.script.watching.locating import Location, selection
from labelcheck.script.watching.tracing import Tracer
from labelspec.fields import Ints
from labelspec.kinds.script import FitEvent, PredictEvent

FEATURES = "X", "x", "data", "X_training", "raw_documents", "exog"
LABELS = "y", "Y", "label", "y_training"

_FITS = {"fit", "partial_fit", "fit_predict", "fit_transform", "teach", "train_on_batch"}
_PREDICTS = re.compile(r"(staged_|inplace_)?predict|decision_function|score_samples|forecast")
_VALIDATION_SHARE = 5


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    name, owner = target.name, target.owner
    if owner is None or isinstance(owner, type) or target.library in ("builtins", "numpy", "scipy"):
        return None
    if name == "fit_resample":
        return _resample
    if name in _FITS:
        return fit if is_model(owner) and name != "fit_transform" else _learn
    if name == "score" and hasattr(type(owner), "predict"):
        return _score
    return predict if _PREDICTS.match(name) else None


def is_model(estimator: Any) -> bool:
    return any(hasattr(estimator, it) for it in ("predict", "fit_predict", "decision_function"))


def name_of(model: Any) -> str:
    """Its class, or that of the estimator in a pipeline or behind a wrapper of results."""
    while steps := getattr(model, "__dict__", {}).get("steps"):
        model = steps[-1][1]
    is_wrapper = type(model).__name__.endswith("ResultsWrapper")
    return "model" if model is None else type(model.model if is_wrapper else model).__name__


def settings_of(model: Any) -> str:
    """A digest of a model as it is before a fit, with any fitted parts that it was handed."""
    if "sklearn" in sys.modules and hasattr(model, "get_params"):
        with suppress(Exception):
            return str(joblib.hash(sys.modules["sklearn"].clone(model)))
        with suppress(Exception):  # A lambda cannot be pickled.
            return str(joblib.hash(re.sub(r"0x\w+", "", repr(sorted(model.get_params().items())))))
    return type(model).__name__


def fit(call: Call, settings: str | None = None) -> Any:
    features = call.slot(0, *FEATURES)
    if features is None:
        return _fit_packed(call)
    if not _mend(call, features):
        return call.owner
    inputs, rows = training_inputs(call, features, call.slot(1, *LABELS))
    settings = settings or call.aside(settings_of, call.owner)
    result = call.run()
    record_fit(call, call.owner, inputs, rows, settings, is_continued=_continues(call))
    _probe(call, call[features])
    for _, step in vars(call.owner).get("steps", []):  # A pipeline fits its steps in place.
        if (found := call.tracer.tags.get(call.owner)) and call.tracer.tags.can_tag(step):
            call.tracer.tags.set(step, found.node)
    if call.target.name == "fit_predict":
        return record_prediction(call, call.owner, inputs[0], result)
    return result


def _probe(call: Call, features: Any) -> None:
    """Early stopping may move a model's probabilities, and yet none of its classes."""
    event = next(reversed(call.tracer.recording.fits.values()))
    if len(event.monitored) and hasattr(call.owner, "predict_proba"):
        with suppress(Exception):
            some = take(features, np.arange(min(length(features), 50)))
            call.tracer.recording.predictions[event.step] = call.aside(
                call.owner.predict_proba, some
            )


def _fit_packed(call: Call) -> Any:
    found = call.tracer.tags.get(call.get(0, *FEATURES))
    result = call.run()
    if found and (packed := found.node.packed):
        rows = call.tracer.join(packed[0].ids, packed[-1].ids)
        record_fit(call, call.owner, packed, rows, settings_of(call.owner), _continues(call))
    return result


def _continues(call: Call) -> bool:
    """Whether the model keeps what it learned from earlier fits."""
    if call.target.name == "teach":
        return not call.keywords.get("only_new")
    is_warm = vars(call.owner).get("warm_start") or {"xgb_model", "init_model"} & {*call.keywords}
    is_neural = call.target.is_of("keras", "tf_keras")
    return bool(is_warm or is_neural or call.target.name == "partial_fit")


def training_inputs(call: Call, features: Slot, labels: Slot | None) -> tuple[list[Traced], Ints]:
    """The tables that are fitted, and their rows, but for those without a label."""
    tracer, count = call.tracer, length(call[features])
    call[features], first = tracer.given(call.site, call[features], "features")
    inputs, rows = [first], first.ids
    if labels is not None and length(call[labels]) == count:
        call[labels], node = tracer.given(call.site, call[labels], "labels")
        inputs.append(node)
        rows = tracer.join(rows, node.ids)[pd.notna(node.values).to_numpy()]
    for slot in call.slots():
        is_weight = slot == 2 or "weight" in str(slot)
        if is_weight and is_table(call[slot]) and length(call[slot]) == count:
            inputs.append(tracer.given(call.site, call[slot], "weights")[1])
            inputs[-1].rows = first.rows
    return inputs, rows


def record_fit(
    call: Call,
    model: Any,
    inputs: Sequence[Traced],
    rows: Ints,
    settings: str,
    is_continued: bool = False,
) -> None:
    tracer, fitted = call.tracer, {node.parent for node in inputs}
    arguments = [it for it in call.operands() if it.node.step not in fitted]
    operands = [it.node for it in arguments]
    before = tracer.tags.get(model)
    earlier = before.node.fits if before and is_continued else ()
    others = [node.packed[0] if node.packed else node for node in operands]
    monitored = [node.ids for node in others if node.is_table and node.origin == inputs[0].origin]
    is_refit = before and before.node.fits and not is_continued
    upstream = [it for it in operands if not (is_refit and before and it is before.node)]
    node = tracer.add(call.site, [*inputs, *upstream], "fit", rows=rows, role="learns")
    node.fits, node.origin = (*earlier, node.step), inputs[0].origin
    tracer.recording.fits[node.step] = FitEvent(
        node.step,
        call.site.place,
        rows,
        name_of(model),
        settings,
        tuple(it.step for it in inputs),
        np.setdiff1d(np.concatenate([NO_ROWS, *monitored]), inputs[0].ids),
    )
    if model is not None:
        tracer.tags.set(model, node)
    if len(tracer.recording.fits[node.step].monitored) or len(monitored) > 1:
        monitors.record(call, node, arguments)
    tracer.reached(node.step)


def _mend(call: Call, features: Slot) -> bool:
    """Alter the call as a repair asks. False if nothing is left to fit."""
    if not (repair := call.repair):
        return True
    tracer, labels = call.tracer, call.slot(1, *LABELS)
    rows = tracer.known(call.site, call[features]).node.ids
    if (visible := call.visible(rows)) is not None:
        if not len(visible):
            return False
        call.select(visible, len(rows))
    if labels is not None and call.site.id in repair.revalidated:
        order = np.random.default_rng(0).permutation(count := length(call[features]))
        aside, kept = np.split(order, [count // _VALIDATION_SHARE])
        parts = [take(call[slot], aside) for slot in (features, labels)]
        for slot in {*call.slots()} - {features, labels}:
            call[slot] = _replaced(tracer, call[slot], parts, repair.held_out)
        call.select(kept, count)
    if labels is not None and (sampler := deferred_sampler(tracer, call[features])):
        call[features], call[labels] = call.untraced(
            sampler.fit_resample, call[features], call[labels]
        )
    return True


def _replaced(tracer: Tracer, value: Any, parts: list[Any], held_out: Ints) -> Any:
    """The argument, with other features and labels wherever it holds held-out ones."""
    if (found := tracer.tags.get(value)) and found.node.is_table:
        is_held_out = np.isin(found.node.ids, held_out).any()
        return parts[found.node.width != tables.width(parts[0])] if is_held_out else value
    if type(value) in (list, tuple):
        return type(value)(_replaced(tracer, it, parts, held_out) for it in value)
    return value


def predict(call: Call) -> Any:
    slot, node = call.slot(0, *FEATURES), None
    if slot is not None and is_table(call[slot]) | bool(call.tracer.tags.get(call[slot])):
        call[slot], node = call.tracer.given(call.site, call[slot], "predicted")
    elif (found := call.tracer.tags.get(call.get(0, *FEATURES))) and found.node.packed:
        node = found.node.packed[0]
    return record_prediction(call, call.owner, node, call.run())


def record_prediction(call: Call, model: Any, given: Traced | None, result: Any) -> Any:
    tracer, found = call.tracer, call.tracer.tags.get(model)
    inputs = [it for it in (given, found and found.node) if it]
    node = tracer.add(call.site, inputs, "predict")
    node.predicts = {None: frozenset([node.step])}
    if is_data(result):
        if inner := tracer.tags.get(result):  # The user's own `predict` called others.
            node.inputs += (inner.node.step,)
            node.predicts = {None: inner.node.all_predicts | {node.step}}
        node.is_table, node.width = True, tables.width(result)
        if given and len(given.ids) == length(result):
            node.rows, node.origin, node.parent = given.rows, given.origin, given.step
        else:
            node.rows = tracer.new_rows(node.step, length(result), Origin.LOST)
        metrics.keep_predictions(tracer, node, result)
    if tracer.tags.can_tag(result):
        tracer.tags.set(result, node)
    fits, rows = found.node.fits if found else (), node.ids
    steps = (given.step,) if given else ()
    if not found and hasattr(model, "get_params") and not call.target.is_the_users:
        tracer.recording.pretrained.add(node.step)
    tracer.recording.predicts[node.step] = PredictEvent(
        node.step, call.site.place, rows, fits, steps
    )
    tracer.reached(node.step)
    return result


def _score(call: Call) -> Any:
    features, labels = call.slot(0, *FEATURES), call.slot(1, *LABELS)
    if features is None or labels is None:
        return call.run()
    call[features], given = call.tracer.given(call.site, call[features], "predicted")
    metric = _default_metric(call.owner)
    if not metric or len(call.slots()) > 2:
        compute = call.run
    else:  # The same number as `score` gives, without predicting twice.
        compute = lambda: metric(call[labels], predicted)  # noqa: E731
    predicted = (call.untraced if metric else call.aside)(call.owner.predict, call[features])
    record_prediction(call, call.owner, given, predicted)
    return metrics.record_score(call, labels, predicted, "score", metric, compute)


def _default_metric(model: Any) -> Any:
    while steps := vars(model).get("steps"):
        model = steps[-1][1]
    if vars(model).get("scoring", "") is None and hasattr(model, "best_estimator_"):
        return _default_metric(model.best_estimator_)
    known = {"ClassifierMixin.score": "accuracy_score", "RegressorMixin.score": "r2_score"}
    name = known.get(getattr(type(model).score, "__qualname__", ""))
    return getattr(__import__("sklearn.metrics").metrics, name) if name else None


def _learn(call: Call) -> Any:
    """The fit of a transformer."""
    tracer, owner, slot = call.tracer, call.owner, call.slot(0, *FEATURES, "y", "texts")
    if slot is None or not tracer.tags.get(call[slot]):
        return call.run()
    table, operands = call[slot], [it.node for it in call.operands() if it.name != "owner"]
    source = tracer.known(call.site, table).node
    parts = [owner, *(owner.get_params().values() if hasattr(owner, "get_params") else ())]
    kinds = " ".join(type(part).__name__ for part in parts)
    positions = call.visible(source.ids)
    if not call.repair and re.search("SimpleImputer|Scaler", type(owner).__name__):
        positions = call.amplified(table, source.ids)
    if positions is None:
        result = call.run()
    else:
        if len(positions):  # Or else it is refitted on held-out rows, and keeps its earlier fit.
            call.select(positions, len(source.ids))
            call.untraced(owner.fit, *call.arguments, **call.keywords)
        result = call.untraced(owner.transform, table) if "transform" in call.target.name else owner
    role = "ranks" if hasattr(owner, "get_support") else "learns"
    role = "encodes" if re.search("(?<!Target)Encoder|Binarizer", kinds) else role
    node = tracer.add(call.site, operands, "fit", rows=source.rows, origin=source.origin, role=role)
    tracer.tags.set(owner, node)
    return result


def _resample(call: Call) -> Any:
    """Rows that a resampler makes up get new ids."""
    tracer, given = call.tracer, [call.get(0, "X"), call.get(1, "y")]
    sources = [tracer.known(call.site, table) for table in given]
    rows = tracer.join(sources[0].node.ids, sources[1].node.ids)

    def resample() -> tuple[Any, Ints]:
        made = call.run()
        kept = getattr(call.owner, "sample_indices_", None)
        return made, find(row_hashes(made[0]), row_hashes(given[0])) if kept is None else kept

    step = tracer.step(call.site, "resample")
    is_changed = [tracer.is_changed(call.site, table) for table in given]
    if call.repair and call.site.id in call.repair.deferred:
        tracer.notes["sampler", call.site.id] = call.owner
        positions = np.arange(len(rows))
        made = [take(table, positions) for table in given]
    elif call.repair:
        made, positions = resample()
    else:  # Changed labels would call for other rows.
        made, positions = tracer.replay(step, resample)
        made = [*map(_refreshed, made, given, [positions] * 2, is_changed)]
    is_real = positions >= 0
    ids = np.where(is_real, rows[positions], tracer.new_rows(step, len(positions), Origin.LOST))
    locations = [selection(it, positions) if is_real.all() else Location(ids, it) for it in sources]
    return tuple(
        tracer.table(call.site, table, [at.parent], at, "resampled", role="resamples")
        for table, at in zip(made, locations, strict=True)
    )


def _refreshed(made: Any, given: Any, positions: Ints, is_changed: bool) -> Any:
    """The first run's resampled table, with this run's values in its real rows."""
    if not is_changed or tables.library_of(made) == "scipy":
        return made
    columns = {
        at: np.where(
            positions >= 0, tables.column_of(given, at)[positions], tables.column_of(made, at)
        )
        for at in range(tables.width(made))
    }
    return tables.with_columns(made, columns)


def deferred_sampler(tracer: Tracer, table: Any) -> Any:
    """The resampler that a repair held back on this table's way here, if any."""
    found = tracer.tags.get(table)
    path = tracer.recording.row_path(found.node.step) if found else []
    samplers = (tracer.notes.get(("sampler", node.site.id)) for node in path)
    return next((sampler for sampler in samplers if sampler is not None), None)
