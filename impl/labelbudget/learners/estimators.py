"""Stand-ins for the tree: any scikit-learn estimator."""

import copy
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import Floats
from labelspec.learners import Estimator


@frozen
class FittedEstimator:
    estimator: Any
    slots: int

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


def fit_estimator(
    estimator: Estimator, features: ArrayLike, target: NDArray[Any], seed: int
) -> FittedEstimator:
    """Fit a fresh copy, with every `random_state` that was left unset taken from the seed."""
    clone = getattr(estimator, "__sklearn_clone__", None)
    fresh: Any = clone() if clone else copy.deepcopy(estimator)
    if hasattr(fresh, "get_params"):
        for name, value in fresh.get_params().items():
            if name.endswith("random_state") and value is None:
                fresh.set_params(**{name: seed % 2**32})
    fresh.fit(np.array(features), np.array(target))
    return FittedEstimator(fresh, 1 if target.dtype.kind == "f" else int(target.max()) + 1)
