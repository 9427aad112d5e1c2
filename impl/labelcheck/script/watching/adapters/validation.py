"""scikit-learn's splits, cross-validation and searches."""

import importlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from labelcheck.script.records import Site, Traced
from labelcheck.script.tables import length, take
from labelcheck.script.watching.adapters import estimators, metrics
from labelcheck.script.watching.adapters.call import Call, Callee, Handler, is_data
from labelcheck.script.watching.locating import selection
from labelcheck.script.watching.tracing import Arguments, Tracer
from labelspec.fields import Ints
from labelspec.kinds.script import FitEvent, PredictEvent, ScoreEvent, SplitEvent

Folds = list[tuple[Ints, Ints]]

MOST_FOLDS = 10
"""Later folds are recorded only if their two sides overlap."""


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    name, is_sklearn = target.name, target.library == "sklearn"
    if is_sklearn and name == "train_test_split":
        return _split
    if is_sklearn and name in ("shuffle", "resample"):
        return _shuffle
    if name == "split" and hasattr(target.owner, "get_n_splits"):
        return _folds
    if is_sklearn and name in ("cross_val_score", "cross_validate", "cross_val_predict"):
        return _cross_validate
    if is_sklearn and name in ("learning_curve", "validation_curve", "permutation_importance"):
        return _diagnose
    return _search if name == "fit" and "BaseSearchCV" in str(type(target.owner).__mro__) else None


def _split(call: Call) -> Any:
    tracer, given = call.tracer, [*call.arguments]
    if not given or not all(map(is_data, given)):
        return call.run()
    sources = [tracer.known(call.site, table) for table in given]
    parts: list[Any] = []

    def split() -> Any:
        call.arguments.append(np.arange(length(given[0])))
        parts.extend(call.run()[:-2])
        call.results.append(parts)
        return call.results[0][-2:]

    # Changed labels would move a stratified split, and with it everything.
    step = tracer.step(call.site, f"split {length(given[0])}")
    sides = split() if tracer.plan and tracer.plan.spoiled else tracer.replay(step, split)
    parts = parts or [take(table, side) for table in given for side in sides]
    rows = sources[0].node.ids
    for source in sources[1:2]:
        rows = tracer.join(rows, source.node.ids)
    tracer.recording.splits[step] = SplitEvent(
        step, call.site.place, rows[sides[1]], rows[sides[0]]
    )
    for at, part in enumerate(parts):
        source, role = sources[at // 2], ["train", "held out"][at % 2]
        location = selection(source, sides[at % 2])
        parts[at] = tracer.table(call.site, part, [source], location, role, role=role)
    return parts


def _shuffle(call: Call) -> Any:
    tracer, given = call.tracer, [*call.arguments]
    if not given or not all(map(is_data, given)):
        return call.run()
    call.arguments.append(np.arange(length(given[0])))
    *parts, positions = call.run()
    call.results.append(parts if len(parts) > 1 else parts[0])
    for at, source in enumerate(tracer.known(call.site, table) for table in given):
        parts[at] = tracer.table(call.site, parts[at], [source], selection(source, positions))
    return parts if len(parts) > 1 else parts[0]


def _folds(call: Call) -> Any:
    table = call.get(0, "X")
    step = call.tracer.step(call.site, f"folds {length(table) if is_data(table) else 0}")
    return (fold for fold in call.tracer.replay(step, lambda: call.untraced(list, call.run())))


def _diagnose(call: Call) -> Any:
    """A curve or a ranking is mostly just plotted. It is redone if it leads to a score."""
    tracer, plan = call.tracer, call.tracer.plan
    step = tracer.step(call.site, "replay")
    is_used = plan and any(plan.first.nodes[it].site.id == call.site.id for it in plan.followed)
    return call.run() if is_used else tracer.score(step, call.run)


def _sklearn(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    return getattr(importlib.import_module(f"sklearn.{module}"), attribute)


def _folds_of(call: Call, model: Any, cv: Any, X: Any, y: Any) -> Folds:
    def split() -> Folds:
        is_classifier = model is not None and _sklearn("base.is_classifier")(model)
        splitter = _sklearn("model_selection.check_cv")(cv, y, classifier=is_classifier)
        rows = np.arange(length(X))
        return [(rows[a], rows[b]) for a, b in splitter.split(X, y, call.keywords.get("groups"))]

    folds: Folds = call.tracer.replay(call.tracer.step(call.site, f"folds {length(X)}"), split)
    return folds


def _record_folds(
    call: Call, model: Any, inputs: Sequence[Traced], rows: Ints, folds: Folds, settings: str
) -> list[Traced]:
    """A fit and a prediction for each fold. The library keeps a fold's two sides apart."""
    tracer, place, nodes = call.tracer, call.site.place, []
    upstream = [it.node for it in tracer.operands([(None, model)]) if not it.node.fits]
    steps = tuple(node.step for node in inputs)
    for number, (train, test) in enumerate(folds):
        if number < MOST_FOLDS or np.isin(rows[test], rows[train]).any():
            fit = tracer.add(call.site, [*inputs, *upstream], "fold fit").step
            nodes.append(node := tracer.add(call.site, [tracer.recording.nodes[fit]], "fold"))
            event = FitEvent(fit, place, rows[train], estimators.name_of(model), settings, steps)
            tracer.recording.fits[fit] = event
            predict = PredictEvent(node.step, place, rows[test], (fit,), steps[:1])
            tracer.recording.predicts[node.step] = predict
    return nodes


def _given(call: Call, features: Any, labels: Any) -> tuple[list[Traced], Ints]:
    inputs = []
    for slot, kind in [(features, "predicted"), (labels, "labels")]:
        call[slot], node = call.tracer.given(call.site, call[slot], kind)
        inputs.append(node)
    return inputs, call.tracer.join(inputs[0].ids, inputs[1].ids)


def _score_event(call: Call, labels: Traced, folds: list[Traced], name: str) -> ScoreEvent:
    node = call.tracer.add(call.site, folds, "score")
    rows = np.concatenate([call.tracer.recording.predicts[it.step].rows for it in folds])
    steps = tuple(fold.step for fold in folds)
    return ScoreEvent(node.step, call.site.place, rows, name, None, steps, labels.step)


def _cross_validate(call: Call) -> Any:
    tracer, model, plan = call.tracer, call.get(0, "estimator"), call.tracer.plan
    features, labels = call.slot(1, "X"), call.slot(2, "y")
    if features is None or labels is None:
        return call.run()
    sampler = estimators.deferred_sampler(tracer, call[features])
    inputs, rows = _given(call, features, labels)
    folds = _folds_of(call, model, call.keywords.get("cv"), call[features], call[labels])
    call.keywords["cv"] = folds
    nodes = _record_folds(call, model, inputs, rows, folds, estimators.settings_of(model))
    if call.target.name == "cross_val_predict":
        if sampler is not None:
            call[0 if call.arguments else "estimator"] = _after(sampler, model)
        source = tracer.known(call.site, call[labels])
        predicts = {None: frozenset(node.step for node in nodes)}
        operands = [source._replace(node=node) for node in nodes]
        location = selection(source, np.arange(len(rows)))._replace(positions=None)
        return tracer.table(call.site, call.run(), [source, *operands], location, predicts=predicts)
    event = _score_event(call, inputs[1], nodes, call.target.name)
    tracer.recording.scores[event.step] = event
    if plan and plan.repair and event.step in plan.scores:
        scoring = call.keywords.get("scoring")
        _score_repaired(
            call, event, _after(sampler, model), call[features], call[labels], rows, scoring
        )
    result = tracer.score(event.step, call.run)
    tests = [key for key in result if key.startswith("test_")] if isinstance(result, dict) else []
    if plan and (spoiled := plan.spoiled.get(event.step)) is not None:
        for scores in [result[key] for key in tests] or [result]:
            scores[:] = spoiled
    if event.step not in tracer.recording.folds:
        _set_folds(tracer, event.step, result[tests[0]] if tests else result)
    tracer.reached(event.step)
    return result


def record_unseen_folds(call: Call, data: Traced, cv: Any) -> Any:
    """Cross-validation that does not show its folds. Unless they are given, random ones will do."""
    labels = data.packed[1]
    cv = cv or _sklearn("model_selection.KFold")(shuffle=True, random_state=0)
    folds = call.aside(_folds_of, call, None, cv, data.ids, labels.values)
    event = _score_event(
        call,
        labels,
        _record_folds(call, None, data.packed, data.ids, folds, "cv"),
        "cv",
    )
    call.tracer.recording.scores[event.step], call.tracer.recording.folds[event.step] = event, []
    return metrics.reported(call.tracer, event.step, call.tracer.score(event.step, call.run))


def _set_folds(tracer: Tracer, step: int, scores: Any) -> None:
    tracer.recording.folds[step] = [float(score) for score in scores]
    metrics.set_value(tracer, step, np.mean(scores))


def _after(sampler: Any, model: Any) -> Any:
    if sampler is None:
        return model
    steps = [("sampler", sampler), *vars(model).get("steps", [("model", model)])]
    return importlib.import_module("imblearn.pipeline").Pipeline(steps)


def _score_repaired(
    call: Call, event: ScoreEvent, model: Any, X: Any, y: Any, rows: Ints, scoring: Any
) -> None:
    """Score the one fold that the repair holds out, against its true labels."""
    assert call.repair
    if isinstance(scoring, list | tuple | dict):
        scoring = next(iter(scoring.values() if isinstance(scoring, dict) else scoring))
    is_held_out = np.isin(rows, call.repair.held_out)
    test = np.flatnonzero(is_held_out)[np.unique(rows[is_held_out], return_index=True)[1]]
    validate = _sklearn("model_selection.cross_val_score")
    folds = [(np.flatnonzero(~is_held_out), test)]
    _set_folds(
        call.tracer, event.step, call.untraced(validate, model, X, y, cv=folds, scoring=scoring)
    )


def _search(call: Call) -> Any:
    """Later runs refit the first run's winner, or with scores spoiled another candidate."""
    tracer, search, plan = call.tracer, call.owner, call.tracer.plan
    features, labels = call.slot(0, "X"), call.slot(1, "y")
    if features is None or labels is None or not search.refit:
        return estimators.fit(call)
    sampler = estimators.deferred_sampler(tracer, call[features])
    inputs, rows = _given(call, features, labels)
    X, y, settings = call[features], call[labels], estimators.settings_of(search.estimator)
    cv = search.cv if hasattr(search.cv, "split") or isinstance(search.cv, int | list) else None
    folds = call.aside(_folds_of, call, search.estimator, cv, X, y)
    nodes = _record_folds(call, search, inputs, rows, folds, settings)
    event = _score_event(call, inputs[1], nodes, "best_score_")
    is_changed = tracer.is_changed(call.site, X) | tracer.is_changed(call.site, y)
    is_redone = call.visible(rows) is not None or (plan and plan.computes_scores and is_changed)
    if plan and event.step in plan.first.results and not is_redone:
        vars(search).update(tracer.replay(event.step, dict))
        # An unseeded refit draws where the candidates left off, so it cannot be made again.
        is_kept = not (
            is_changed or plan.repair or event.step in plan.spoiled or len(call.slots()) > 2
        )
        if event.step in plan.spoiled:
            tried = search.cv_results_["params"]
            others = (it for it in tried if repr(it) != repr(search.best_params_))
            search.best_params_ = next(others, search.best_params_)
        clone = _sklearn("base.clone")
        best = clone(search.estimator).set_params(**clone(search.best_params_, safe=False))
        if plan.repair and event.step in plan.scores:
            tracer.recording.scores[event.step] = event
            _score_repaired(call, event, _after(sampler, best), X, y, rows, search.scoring)
            del tracer.recording.scores[event.step]

        def refit(*arguments: Any, groups: Any = None, **keywords: Any) -> Any:
            if not is_kept:
                search.best_estimator_ = best.fit(*arguments, **keywords)
            return search

        call.target.function = refit
        estimators.fit(call, f"{settings} {search.best_params_}")
    else:
        estimators.fit(call, settings)
        if not plan:
            fitted = {key: it for key, it in vars(search).items() if key.endswith("_")}
            tracer.replay(event.step, lambda: fitted)
        step = next(reversed(tracer.recording.fits))
        settings = f"{settings} {search.best_params_}"
        tracer.recording.fits[step] = evolve(tracer.recording.fits[step], settings=settings)
    tracer.recording.searches[event.step] = rows
    tracer.notes["search", id(search)] = event
    return search


def note_reported(tracer: Tracer, site: Site, arguments: Arguments) -> None:
    """A search's own score counts once the script looks at it."""
    if site.name not in ("best_score_", "cv_results_"):
        return
    search = arguments[0][1]
    if event := tracer.notes.pop(("search", id(search)), None):
        tracer.recording.scores[event.step] = evolve(event, place=site.place)
        columns = [key for key in search.cv_results_ if key.startswith("split") and "_test_" in key]
        scores = [
            search.cv_results_[key][search.best_index_] for key in columns[: search.n_splits_]
        ]
        _set_folds(tracer, event.step, tracer.recording.folds.get(event.step, scores))
        tracer.reached(event.step)
