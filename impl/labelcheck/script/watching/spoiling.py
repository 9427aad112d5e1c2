"""Makes a model look bad, to see whether the file then reports another."""

from typing import Any

import numpy as np

from labelcheck.script.watching.changing import MOST_LEVELS


def spoiled_predictions(predictions: Any) -> Any:
    """The same values, on the wrong rows or classes."""
    values = np.asarray(predictions)
    if values.ndim > 1 and values.shape[1] > 1:
        return np.roll(values, 1, axis=1)
    levels, codes = np.unique(values, return_inverse=True)
    return (np.roll(levels, 1) if len(levels) <= MOST_LEVELS else levels[::-1])[codes]


def spoiled_scores(scores: Any) -> Any:
    """Lower, which in scikit-learn is always worse."""
    if isinstance(scores, dict):
        tested = [name for name in scores if name.startswith("test_")]
        return scores | {name: spoiled_scores(scores[name]) for name in tested}
    return scores - 10 * abs(scores) - 1


def spoil_search(search: Any) -> None:
    """Another candidate becomes the best."""
    best = getattr(search, "best_params_", None)
    others = [settings for settings in search.cv_results_["params"] if repr(settings) != repr(best)]
    if best and others:
        search.best_params_ = others[0]
        if hasattr(search, "best_estimator_"):
            plain = {name: v for name, v in others[0].items() if not hasattr(v, "get_params")}
            search.best_estimator_.set_params(**plain)
