"""Watches the calls that fit a model, predict with it and score it."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, Literal

import numpy as np
from attrs import Factory, evolve, frozen

from labelcheck.script.records import Fit, Key, Prediction, Score, Sighting
from labelcheck.script.snapshots import is_table, snapshot
from labelcheck.script.watching.estimators import (
    is_search,
    name_of,
    shown,
    stopped_early,
    take_state,
)
from labelcheck.script.watching.memos import Memos
from labelcheck.script.watching.spoiling import (
    spoil_search,
    spoiled_predictions,
    spoiled_scores,
)
from labelcheck.script.watching.tracing import Tracer, predictions_behind
from labelcheck.script.watching.watched import Call

_FIT = "_labelspec_fit"
"""An attribute that names a model's fit. It goes with the model through pickling and copying."""

_TABLES = "_labelspec_tables"
"""An attribute that holds what XGBoost's or LightGBM's own container was made of."""

_SEARCH_RESULTS = {"best_score_", "cv_results_"}
"""A search's folds count as scored only if the file looks at one of these."""


@frozen
class ModelCalls:
    tracer: Tracer
    memos: Memos

    _boosters: dict[str, list[Fit]] = Factory(dict)
    """The fits by library, to know a model again that was saved in the library's own format."""

    _outputs: dict[Key, tuple[int, ...]] = Factory(dict)

    def fit(self, call: Call) -> Any:
        model, X, y = call.owner, call.argument(0, "X"), call.argument(1, "y")
        features, labels = self.tracer.given(X, "features"), self.tracer.given(y, "labels")
        if not features:
            return call.run()
        self.tracer.fitted[id(model)] = self.tracer.place(), features  # It may transform too.
        weights = snapshot(call.keywords.get("sample_weight"))
        settings = model.get_params() | {"sample_weight": weights and hash(weights.digests)}
        fit = self._fitted(name_of(model), settings, features, labels)
        name: object = fit.key, fit.digest
        if is_search(model):
            fold = self._first_fold(model, model.cv, X, y, call.keywords.get("groups"), "search")
            name = fit.key, len(features.table)  # Its choice is another law's matter.
        state = self.memos.recall(name, lambda: (call.run(), model)[1], always=is_search(model))
        take_state(model, state)
        if is_search(model) and fold and fold.key in self.tracer.orders.spoiled:
            spoil_search(model)
        watched = call.keywords.get("eval_set")
        if watched and stopped_early(model):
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
        fit = self._fitted("Booster", settings, features, labels)
        booster = call.run()  # Not recalled, since it also fills in some of its arguments.
        watched = call.argument(3, "evals", "valid_sets")
        if watched and stopped_early(booster):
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
            self._outputs[prediction.key] = table.digests
        return made

    def display(self, call: Call) -> Any:
        if prediction := self._predicted(call, call.argument(0), call.argument(1)):
            self._scored(prediction.key)
        return call.run()

    def metric(self, call: Call) -> Any:
        tracer, given = self.tracer, [call.argument(0), call.argument(1)]
        keys = self._predictions_in(given)
        if tracer.orders.change:
            return self._score_as_before(call, keys)
        value = call.run()
        for key in keys:
            rows = tracer.recording.sightings[tracer.recording.predictions[key].rows]
            self._scored(key, value, is_whole=np.shape(given[0])[:1] == (len(rows.table),))
        return value

    def share(self, call: Call) -> Any:
        """The mean of `predicted == labels`, whose value may later be printed as the best."""
        tracer, value = self.tracer, call.run()
        hits = call.argument(0) if call.owner is None else call.owner
        latest = next(reversed(tracer.recording.predictions.values()), None)
        if not (latest and is_table(hits) and str(getattr(hits, "dtype", "")) == "bool"):
            return value
        place, rows = tracer.place(), tracer.recording.sightings[latest.rows].table
        compares = any(each.compares for each in tracer.statements if each.place == place)
        is_about_it = not tracer.at_hand() or latest.key in predictions_behind(tracer.at_hand())
        if compares and is_about_it and hits.shape == (len(rows),):
            self._scored(latest.key, value)
        return value

    def _predictions_in(self, given: list[Any]) -> list[Key]:
        """Those that the arguments are, or else those that the statement has to do with."""
        known = [table for table in map(self.tracer.known, given) if table and table.predictions]
        keys = predictions_behind(known or self.tracer.at_hand())
        if len(keys) > 1:
            columns = {
                digest for table in map(snapshot, given) if table for digest in table.digests
            }
            return [key for key in keys if columns & {*self._outputs[key]}] or [*keys]
        return [*keys]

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
        fit = self._fitted(name_of(model), model.get_params(), features, labels)
        prediction = self._record(
            Prediction(tracer.key("predict"), fit, rows.key, rows.key, within)
        )
        pieces = tracer.pieces.values()
        if within == "folds" or any(_SEARCH_RESULTS & piece.attributes for piece in pieces):
            self._scored(prediction.key)
        return prediction

    def _fitted(
        self, model: str, settings: Mapping[str, Any], features: Sighting, labels: Sighting | None
    ) -> Fit:
        listed = shown(settings)
        digest = hash((model, listed, features.table.digests, labels and labels.table.digests))
        fit = Fit(self.tracer.key("fit"), model, listed, features.key, _key(labels), digest)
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
