"""statsmodels, whose models are given their rows when they are made."""

from typing import Any

import numpy as np

from labelcheck.script.watching.adapters import estimators
from labelcheck.script.watching.adapters.call import Call, Callee, Handler
from labelcheck.script.watching.locating import Location
from labelcheck.script.watching.tracing import Tracer


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    if target.library != "statsmodels" or not tracer.tags.get(target.owner):
        return None
    if target.name in ("fit", "fit_regularized") and hasattr(target.owner, "endog"):
        return _fit
    if target.name.endswith(("predict", "prediction", "forecast")):
        # A formula picks its own columns, so the rest of the table is no input.
        is_formula = getattr(getattr(target.owner, "model", None), "formula", None)
        return _predict_unseen if is_formula else estimators.predict
    return None


def _fit(call: Call) -> Any:
    tracer, model = call.tracer, call.owner
    found = tracer.tags.get(model)
    assert found
    rows = found.node.ids
    if (visible := call.visible(rows)) is not None and len(rows) == len(model.endog):
        endog, exog = model.endog[visible], model.exog[visible]
        call.target.function = type(model)(endog, exog, **model._get_init_kwds()).fit
    inputs = []
    for table, kind in [(model.exog, "features"), (model.endog, "labels")]:
        if table is not None and len(table) == len(rows):
            table = tracer.table(call.site, np.array(table), [found], Location(rows, found), kind)
            inputs.append(tracer.given(call.site, table, kind)[1])
    results = call.run()
    estimators.record_fit(call, results, inputs or [found.node], rows, type(model).__name__)
    return results


def _predict_unseen(call: Call) -> Any:
    found = call.tracer.tags.get(call.get(0, "exog"))
    return estimators.record_prediction(call, call.owner, found and found.node, call.run())
