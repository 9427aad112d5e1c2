"""What the watchers need to know about the estimators of scikit-learn, XGBoost and LightGBM."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from labelcheck.script.records import Settings

_LISTS_OF_ESTIMATORS = {"steps", "transformers", "estimators", "transformer_list"}


def is_model(estimator: Any) -> bool:
    """Whether it learns to predict labels. A scaler or a clustering does not."""
    if steps := getattr(estimator, "steps", None):
        return is_model(steps[-1][1])
    ancestors = {ancestor.__name__ for ancestor in type(estimator).__mro__}
    if ancestors & {"ClassifierMixin", "RegressorMixin"}:
        return True
    return hasattr(estimator, "predict") and is_model(getattr(estimator, "estimator", None))


def is_search(estimator: Any) -> bool:
    return type(estimator).__name__.endswith("SearchCV")


def name_of(model: Any) -> str:
    steps = getattr(model, "steps", None)
    return name_of(steps[-1][1]) if steps else type(model).__name__


def shown(settings: Mapping[str, Any]) -> Settings:
    """As text, without memory addresses. An inner estimator's settings are listed by themselves."""
    return tuple(
        (name, _text(value))
        for name, value in settings.items()
        if name.rpartition("__")[2] not in _LISTS_OF_ESTIMATORS
    )


def _text(value: Any) -> str:
    if hasattr(value, "get_params"):
        return type(value).__name__
    return re.sub(r"0x\w+", "", repr(value.item() if isinstance(value, np.generic) else value))


def stopped_early(model: Any) -> bool:
    """XGBoost has a best round only after early stopping; LightGBM's is 0 without it."""
    if type(model).__module__.startswith("xgboost"):
        return hasattr(model, "best_iteration")
    return bool(getattr(model, "best_iteration_", getattr(model, "best_iteration", 0)))


def take_state(model: Any, fitted: Any) -> None:
    """The user's code may hold a pipeline's steps by themselves, so those stay the same objects."""
    if model is fitted or not hasattr(model, "__dict__"):
        return
    steps = vars(model).get("steps")
    vars(model).update(vars(fitted))
    if steps:
        for (_, step), (_, fitted_step) in zip(steps, fitted.steps, strict=True):
            take_state(step, fitted_step)
        model.steps = steps
