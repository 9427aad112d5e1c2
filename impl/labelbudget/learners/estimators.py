"""Fitting a user's scikit-learn estimator in place of one of our learners."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import Floats
from labelspec.learners import Estimator
from labelspec.workflow import spelled


@frozen(repr=False)
class FittedEstimator:
    estimator: Any
    slots: int
    """One more than the highest class that it was fitted on."""

    def predict(self, features: ArrayLike, /) -> NDArray[Any]:
        return np.asarray(self.estimator.predict(np.array(features)))

    def shares(self, features: ArrayLike, /) -> Floats:
        """Rows by classes: its probabilities or, if it has none, 1 for the class predicted."""
        if not hasattr(self.estimator, "predict_proba"):
            return np.eye(self.slots).take(self.predict(features), axis=0)
        known = self.estimator.predict_proba(np.array(features))
        shares = np.zeros((len(known), self.slots))
        shares[:, self.estimator.classes_] = known
        return shares

    def __repr__(self) -> str:
        return spelled(self.estimator)


def fit_estimator(
    estimator: Estimator, features: ArrayLike, target: NDArray[Any], seed: int
) -> FittedEstimator:
    """Fit a fresh copy, with every `random_state` that was left unset taken from the seed."""
    fresh = unfitted(estimator)
    for part in parts(fresh):
        if getattr(part, "random_state", seed) is None:
            part.random_state = seed % 2**32
    fresh.fit(np.array(features), np.array(target))
    return FittedEstimator(fresh, 1 if target.dtype.kind == "f" else int(target.max()) + 1)


def unfitted(estimator: Estimator) -> Any:
    clone = getattr(estimator, "__sklearn_clone__", None)
    return clone() if clone else copy.deepcopy(estimator)


def parts(whole: Any) -> Iterator[Any]:
    """An estimator and, recursively, its parameters: a pipeline's steps, a grid, a `cv`."""
    yield whole
    if hasattr(whole, "get_params") and not isinstance(whole, type):
        whole = whole.get_params()
    if isinstance(whole, Mapping):
        whole = [*whole.values()]
    if isinstance(whole, list | tuple):
        for part in whole:
            yield from parts(part)
