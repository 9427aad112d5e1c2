"""Watches the calls that fit a model, predict with it and score it."""

import copy
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, Literal

import numpy as np
from attrs import Factory, evolve, frozen

from labelspec.probes.script.memos import Memos
from labelspec.probes.script.records import Fit, Key, Prediction, Score, Sighting
from labelspec.probes.script.snapshots import snapshot
from labelspec.probes.script.spoiling import spoil_search, spoiled_predictions, spoiled_scores
from labelspec.probes.script.tracing import Tracer
from labelspec.probes.script.watched import Call

_FIT = "_labelspec_fit"
"""An attribute that names a model's fit. It goes with the model through pickling and copying."""

_TABLES = "_labelspec_tables"
"""An attribute that holds what XGBoost's or LightGBM's own container was made of."""

_SEARCH_RESULTS = {"best_score_", "cv_results_"}
"""A search's folds count as scored only if the file looks at one of these."""


def is_model(estimator: Any) -> bool:
    """Whether it learns to predict labels. A scaler or a clustering does not."""
    while inner := getattr(estimator, "steps", None):
        estimator = inner[-1][1]
    if _is_search(estimator):
        return is_model(estimator.estimator)
    return any(re.match("(Classifier|Regressor)Mixin", c.__name__) for c in type(estimator).__mro__)


def _is_search(estimator: Any) -> bool:
    return type(estimator).__name__.endswith("SearchCV")


@frozen
class ModelCalls:
    tracer: Tracer
    memos: Memos

    _boosters: dict[str, list[Fit]] = Factory(dict)
    """The fits by library, to know a model again that was saved in the library's own format."""

    def fit(self, call: Call) -> Any:
        model, X, y = call.owner, call.argument(0, "X"), call.argument(1, "y")
        features, labels = self.tracer.given(X, "features"), self.tracer.given(y, "labels")
        if not features:
            return call.run()
        fit = self._fitted(model, _settings(model), features, labels, call.keywords)
        name: object = fit.key, fit.digest
        if _is_search(model):
            fold = self._first_fold(model, model.cv, X, y, call.keywords.get("groups"), "search")
            name = fit.key, len(features.table)  # Its choice is another law's matter.
        state = self.memos.recall(name, lambda: (call.run(), model)[1], always=_is_search(model))
        _take_state(model, state)
        if _is_search(model) and fold and fold.key in self.tracer.orders.spoiled:
            spoil_search(model)
        watched = call.keywords.get("eval_set")
        if watched and _stopped_early(model):
            last = watched if isinstance(watched, tuple) else watched[-1]
            fit = self._stopped(fit, self.tracer.given(last[0], "watched"))
        for fitted in [model, getattr(model, "best_estimator_", model)]:
            self._mark(fitted, fit)
        return model

    def pack(self, call: Call) -> Any:
        features = self.tracer.given(call.argument(0), "features")
        labels = self.tracer.given(call.argument(1), "labels")
        packed = call.run()
        setattr(packed, _TABLES, (features, labels))
        return packed

    def train(self, call: Call) -> Any:
        features, labels = getattr(call.argument(1), _TABLES, (None, None))
        if not features:
            return call.run()
        settings = {**dict(call.argument(0) or {}), "rounds": call.argument(2)}
        fit = self._fitted("Booster", _shown(settings), features, labels)
        booster = call.run()  # Not recalled, since it also fills in some of its arguments.
        watched = call.argument(3, "evals", "valid_sets")
        if watched and _stopped_early(booster):
            last = watched[-1] if isinstance(watched, list | tuple) else watched
            last = last[0] if isinstance(last, tuple) else last
            fit = self._stopped(fit, getattr(last, _TABLES, [None])[0])
        self._mark(booster, fit)
        return booster

    def predict(self, call: Call) -> Any:
        is_score = call.name == "score"
        prediction = self._predicted(call, call.owner, call.argument(0, "X"))
        if not prediction:
            return call.run()
        rows = self.tracer.recording.sightings[prediction.rows]
        if is_score and self.tracer.orders.change:
            return self._score_as_before(call, [prediction.key])
        name = prediction.key, prediction.fit.digest, rows.table.digests
        made = self.memos.recall(name, call.run)
        if prediction.key in self.tracer.orders.spoiled:
            made = spoiled_scores(made) if is_score else spoiled_predictions(made)
        if is_score:
            self._scored(prediction.key, made)
        elif (table := snapshot(made)) and len(table) == len(rows.table):
            more = {"positions": np.arange(len(table)), "predictions": (prediction.key,)}
            sighting = self.tracer.note(self.tracer.key("predicted"), table, [rows], **more)
            self.tracer.remember(made, sighting)
        return made

    def display(self, call: Call) -> Any:
        if prediction := self._predicted(call, call.argument(0), call.argument(1)):
            self._scored(prediction.key)
        return call.run()

    def metric(self, call: Call) -> Any:
        tracer, given = self.tracer, [call.argument(0), call.argument(1)]
        known = [table for table in map(tracer.known, given) if table and table.predictions]
        keys = dict.fromkeys(
            key for table in known or tracer.at_hand() for key in table.predictions
        )
        if tracer.orders.change:
            return self._score_as_before(call, list(keys))
        value = call.run()
        for key in keys:
            rows = tracer.recording.sightings[tracer.recording.predictions[key].rows]
            self._scored(key, value, is_whole=np.shape(given[0])[:1] == (len(rows.table),))
        return value

    def _score_as_before(self, call: Call, predictions: list[Key]) -> Any:
        """So that what is chosen by a score stays chosen while rows are changed."""
        keys = [self.tracer.key("score") for _ in predictions]
        first = self.tracer.orders.first
        for score in first.scores if first and keys else []:
            if score.key == keys[0] and score.value is not None:
                return np.float64(score.value)
        return call.run()

    def cross_validate(self, call: Call) -> Any:
        model, X, y = call.argument(0), call.argument(1), call.argument(2)
        cv = call.keywords.get("cv")
        if isinstance(cv, Iterator):
            cv = call.keywords["cv"] = list(cv)
        fold = self._first_fold(model, cv, X, y, call.keywords.get("groups"), "folds")
        if not fold:
            return call.run()
        name = fold.key, fold.fit.settings, np.shape(y)
        made = self.memos.recall(name, call.run, always=True)
        if fold.key not in self.tracer.orders.spoiled:
            return made
        return spoiled_predictions(made) if call.name.endswith("predict") else spoiled_scores(made)

    def _first_fold(
        self, model: Any, cv: Any, X: Any, y: Any, groups: Any, within: Literal["folds", "search"]
    ) -> Prediction | None:
        """All folds are cut from one table, so what holds of the first holds of the others."""
        from sklearn.base import is_classifier
        from sklearn.model_selection import check_cv

        tracer, first = self.tracer, self.tracer.orders.first
        tables = [tracer.given(X, "folded"), tracer.given(y, "folded labels")]
        if not tables[0] or not tables[1] or isinstance(cv, Iterator):
            return None
        key = tracer.key(f"folds of {len(tables[0].table)}")
        if first and key in first.splits:
            [sides] = first.splits[key]
        else:
            generator = np.random.get_state()
            try:
                splitter = check_cv(copy.deepcopy(cv), y, classifier=is_classifier(model))
                sides = next(iter(splitter.split(X, y, groups)))
            except Exception:  # The library will say what is wrong, in its own words.
                return None
            finally:
                np.random.set_state(generator)
        train, held_out = (np.arange(len(tables[0].table))[side] for side in sides)
        tracer.recording.splits[key] = [(train, held_out)]
        features, labels, rows = (
            tracer.note(tracer.key("fold"), table.table.take(side), [table], positions=side)
            for table, side in [(tables[0], train), (tables[1], train), (tables[0], held_out)]
        )
        fit = self._fitted(model, _settings(model), features, labels)
        prediction = self._record(
            Prediction(tracer.key("predict"), fit, rows.key, rows.key, within)
        )
        pieces = tracer.pieces.values()
        if within == "folds" or any(_SEARCH_RESULTS & piece.attributes for piece in pieces):
            self._scored(prediction.key)
        return prediction

    def _fitted(
        self,
        model: Any,
        settings: tuple[tuple[str, str], ...],
        features: Sighting,
        labels: Sighting | None,
        keywords: Mapping[str, Any] = {},
    ) -> Fit:
        weights = snapshot(keywords.get("sample_weight"))
        if weights:
            settings += (("sample_weight", f"<{hash(weights.digests):x}>"),)
        tables = [table.table.digests for table in [features, labels] if table]
        name = model if isinstance(model, str) else _name(model)
        digest = hash((name, settings, *tables))
        fit = Fit(self.tracer.key("fit"), name, settings, features.key, _key(labels), digest)
        self.tracer.recording.fits[fit.key] = fit
        return fit

    def _stopped(self, fit: Fit, rows: Sighting | None) -> Fit:
        fit = self.tracer.recording.fits[fit.key] = evolve(fit, stopped_on=_key(rows))
        return fit

    def _mark(self, model: Any, fit: Fit) -> None:
        setattr(model, _FIT, fit.key)
        if (library := type(model).__module__.partition(".")[0]) in ("xgboost", "lightgbm"):
            self._boosters.setdefault(library, []).append(fit)

    def _predicted(self, call: Call, model: Any, X: Any) -> Prediction | None:
        fit = self.tracer.recording.fits.get(vars(model).get(_FIT))
        same_library = set(self._boosters.get(type(model).__module__.partition(".")[0], []))
        if not fit and len(same_library) == 1:
            [fit] = same_library
        if not fit:
            return None
        rows = vars(X)[_TABLES][0] if hasattr(X, _TABLES) else self.tracer.given(X, "rows")
        if not rows:
            return None
        reached, pipeline = rows, getattr(model, "best_estimator_", model)
        if len(getattr(pipeline, "steps", ())) > 1:
            with suppress(Exception):  # Its steps may not transform, or not these rows.
                table = snapshot(call.unwatched(pipeline[:-1].transform, X))
                if table and len(table) == len(rows.table):
                    key, positions = self.tracer.key("reached"), np.arange(len(table))
                    reached = self.tracer.note(key, table, [rows], positions=positions)
        return self._record(Prediction(self.tracer.key("predict"), fit, rows.key, reached.key))

    def _record(self, prediction: Prediction) -> Prediction:
        self.tracer.recording.predictions[prediction.key] = prediction
        if prediction.key == self.tracer.orders.until:
            self.tracer.stop()
        return prediction

    def _scored(self, prediction: Key, value: object = None, is_whole: bool = True) -> None:
        number = float(value) if isinstance(value, Real) else None
        score = Score(self.tracer.key("score"), prediction, number, is_whole)
        self.tracer.recording.scores.append(score)


def _key(table: Sighting | None) -> Key | None:
    return table.key if table else None


def _name(model: Any) -> str:
    steps = getattr(model, "steps", None)
    return _name(steps[-1][1]) if steps else type(model).__name__


def _settings(model: Any) -> tuple[tuple[str, str], ...]:
    return _shown(model.get_params())


def _shown(settings: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    """As text, without memory addresses. An inner estimator's settings are listed by themselves."""

    def text(value: Any) -> str:
        if hasattr(value, "get_params"):
            return type(value).__name__
        if isinstance(value, np.generic):
            value = value.item()
        return re.sub(r"0x\w+", "", repr(value))

    listed = {"steps", "transformers", "estimators", "transformer_list"}
    return tuple((k, text(v)) for k, v in settings.items() if k.rpartition("__")[2] not in listed)


def _stopped_early(model: Any) -> bool:
    """XGBoost has a best round only after early stopping; LightGBM's is 0 without it."""
    if type(model).__module__.startswith("xgboost"):
        return hasattr(model, "best_iteration")
    return bool(getattr(model, "best_iteration_", getattr(model, "best_iteration", 0)))


def _take_state(model: Any, fitted: Any) -> None:
    """The user's code may hold a pipeline's steps by themselves, so those are kept."""
    if model is fitted or not hasattr(model, "__dict__"):
        return
    steps = vars(model).get("steps")
    vars(model).update(vars(fitted))
    if steps:
        for (_, step), (_, fitted_step) in zip(steps, fitted.steps, strict=True):
            _take_state(step, fitted_step)
        model.steps = steps
