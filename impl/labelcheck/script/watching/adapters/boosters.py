"""The own interfaces of XGBoost, LightGBM and CatBoost. Their estimators need no adapter."""

from collections.abc import Iterator
from typing import Any

from labelcheck.script.watching.adapters import estimators, validation
from labelcheck.script.watching.adapters.call import Call, Callee, Handler
from labelcheck.script.watching.tracing import Tracer


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    if target.library not in ("xgboost", "lightgbm", "catboost"):
        return None
    if target.name in ("DMatrix", "QuantileDMatrix", "Dataset", "Pool"):
        return pack
    return {"train": _train, "cv": _cross_validate}.get(target.name)


def pack(call: Call) -> Any:
    """A data set that holds features and labels."""
    features = call.slot(0, "data")
    if features is None:
        return call.run()
    inputs, rows = estimators.training_inputs(call, features, call.slot(1, "label"))
    result = call.run()
    node = call.tracer.add(call.site, inputs, "pack", rows=rows, origin=inputs[0].origin)
    node.packed = tuple(inputs[:2])
    call.tracer.tags.set(result, node)
    return result


def _train(call: Call) -> Any:
    booster = call.run()
    if data := next((it.node for it in call.operands() if it.node.packed), None):
        rounds = call.get(2, "num_boost_round")
        settings = f"{call.get(0, 'params')} {rounds}"
        estimators.record_fit(call, booster, data.packed, data.ids, settings)
    return booster


def _cross_validate(call: Call) -> Any:
    data = next((it.node for it in call.operands() if len(it.node.packed) == 2), None)
    if not data:
        raise LookupError("its rows were not seen to be packed")
    if isinstance(call.keywords.get("folds"), Iterator):
        call.keywords["folds"] = [*call.keywords["folds"]]
    return validation.record_unseen_folds(call, data, call.keywords.get("folds"))
