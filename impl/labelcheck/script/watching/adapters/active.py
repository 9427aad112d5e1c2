"""modAL and scikit-activeml, whose learners are also fitted when they are made or queried."""

from typing import Any

from labelcheck.script.watching.adapters import estimators
from labelcheck.script.watching.adapters.call import Call, Callee, Handler
from labelcheck.script.watching.tracing import Tracer


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    if target.library == "modAL" and isinstance(target.function, type):
        return _make_learner
    if target.name == "query" and target.is_of("modAL", "skactiveml"):
        return _query
    return None


def _make_learner(call: Call) -> Any:
    features, labels = call.slot(2, "X_training"), call.slot(3, "y_training")
    if features is not None:
        inputs, rows = estimators.training_inputs(call, features, labels)
        estimators.record_fit(call, learner := call.run(), inputs, rows, "modAL")
        return learner
    members = [operand.node for operand in call.operands()]  # Those of a committee.
    fits = tuple(step for member in members for step in member.fits)
    call.tracer.tags.set(learner := call.run(), call.tracer.add(call.site, members, fits=fits))
    return learner


def _query(call: Call) -> Any:
    features, labels = call.slot(0, "X", "X_pool"), call.slot(1, "y")
    if features is None:
        return call.run()
    if labels is None:
        given = call.tracer.given(call.site, call[features], "queried")[1]
        estimators.record_prediction(call, call.owner, given, None)
    else:
        inputs, rows = estimators.training_inputs(call, features, labels)
        estimators.record_fit(call, None, inputs, rows, "query")
    return call.run()
