"""Decides which of the user's calls are watched, and by what."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen

from labelcheck.script.safety.scratch import Scratch
from labelcheck.script.watching.data_calls import DataCalls
from labelcheck.script.watching.estimators import is_model
from labelcheck.script.watching.memos import Memos
from labelcheck.script.watching.model_calls import ModelCalls
from labelcheck.script.watching.rank_calls import median_or_mode, sort
from labelcheck.script.watching.tracing import Tracer
from labelcheck.script.watching.watched import Call

_LOADERS = re.compile(
    r"(pandas|polars)\S* (read|scan)_|numpy\S* (loadtxt|genfromtxt|load)$"
    r"|sklearn\.datasets\S* (load|fetch|make)_|seaborn\S* load_dataset"
)
_METRICS = re.compile(r"(sklearn|imblearn)\.metrics\.(?!pairwise|_scorer|cluster)\S* [a-z]")
_LIBRARIES = {"sklearn", "imblearn", "xgboost", "lightgbm", "joblib", "matplotlib", "seaborn"}
_LIBRARIES |= {"numpy", "pandas", "polars"}

MESH_POINTS = 50
"""How many points an axis of a mesh keeps after the first run. Changed rows would widen it."""

Watcher = Callable[[Call], Any]


class Unwatched:
    """The hooks as they are in a process that the file itself starts."""

    def traces(self, number: int) -> bool:
        return False

    def call(self, function: Any) -> Any:
        return function


@frozen
class Hooks:
    """What rewritten code calls."""

    traces: Callable[[int], bool]
    statement: Callable[[int], Any]
    tracer: Tracer
    scratch: Scratch
    data: DataCalls
    models: ModelCalls

    @classmethod
    def of(cls, tracer: Tracer, scratch: Scratch, memos: Memos) -> "Hooks":
        data, models = DataCalls(tracer, scratch), ModelCalls(tracer, memos)
        return cls(tracer.traces, tracer.statement, tracer, scratch, data, models)

    def __reduce__(self) -> tuple[Any, ...]:
        return Unwatched, ()

    def call(self, function: Any) -> Any:
        """The function, or one that calls it and takes note."""
        owner, name = getattr(function, "__self__", None), getattr(function, "__name__", None)
        module = "numpy" if isinstance(owner, np.ndarray) else getattr(function, "__module__", None)
        if not (isinstance(module, str) and isinstance(name, str)):
            return function
        direct = self.scratch.around_native(function, module.partition(".")[0], name)
        watcher = self._of_estimator(owner, name) or self._of_function(module, name)
        if not watcher or not self.tracer.is_watching:
            return direct

        def watched(*arguments: Any, **keywords: Any) -> Any:
            return watcher(Call(self.tracer, function, direct, owner, name, arguments, keywords))

        return watched

    def _of_estimator(self, owner: Any, name: str) -> Watcher | None:
        if name == "split" and hasattr(owner, "get_n_splits"):
            return self.data.folds
        if isinstance(owner, type) or not hasattr(type(owner), "get_params"):
            return None
        if name == "fit_resample":
            return self.data.resample
        if name in ("transform", "fit_transform") or (name == "fit" and not is_model(owner)):
            return self.data.transform
        if name in ("fit", "partial_fit") and is_model(owner):
            return self.models.fit
        if name in ("predict", "predict_proba", "decision_function", "score"):
            return self.models.predict
        return None

    def _of_function(self, module: str, name: str) -> Watcher | None:
        library = module.partition(".")[0]
        if library not in _LIBRARIES:
            return None
        if _LOADERS.match(f"{module} {name}"):
            return self.data.load
        match library, name:
            case "sklearn", "train_test_split":
                return self.data.split
            case "sklearn", "cross_val_score" | "cross_validate" | "cross_val_predict":
                return self.models.cross_validate
            case "sklearn", "from_estimator" if module.startswith("sklearn.metrics"):
                return self.models.display
            case "xgboost" | "lightgbm", "DMatrix" | "QuantileDMatrix" | "Dataset":
                return self.models.pack
            case "xgboost" | "lightgbm", "train":
                return self.models.train
            case "xgboost" | "lightgbm", "predict" | "inplace_predict":
                return self.models.predict
            case "pandas", "drop_duplicates" | "duplicated":
                return self.data.deduplicate
            case "pandas", "sort_values":
                return sort
            case "pandas", "median" | "mode":
                return median_or_mode
            case "numpy" | "pandas", "mean":
                return self.models.share
            case "numpy", "meshgrid" if self.tracer.orders.first:
                return _coarse_mesh
            case "joblib", "Parallel":
                return _in_this_process
            case "matplotlib", "use" | "switch_backend" | "pause" | "waitforbuttonpress":
                return lambda call: None
        return self.models.metric if _METRICS.match(f"{module} {name}") else None


def _in_this_process(call: Call) -> Any:
    """The user's own parallel loop runs here, where it can be watched."""
    return call.function(**call.keywords | {"n_jobs": 1})


def _coarse_mesh(call: Call) -> Any:
    axes = [axis[:: 1 + len(axis) // MESH_POINTS] for axis in call.arguments]
    return call.function(*axes, **call.keywords)
