"""The self-supervised regime's pretext task: forecast the last value of a series."""

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from labelbudget.learners.matrices import as_columns, standardise
from labelspec.fields import Floats, Ints, by_value, require
from labelspec.outcome import Model
from labelspec.regimes import SelfSupervised


def _is_whole(regime: SelfSupervised, columns: Floats) -> np.ndarray:
    return np.asarray(~columns[list(regime.gaps)].any(axis=0))


def fit_pretext(regime: SelfSupervised, columns: Floats) -> Floats:
    """Least-squares weights on the earlier values, then a constant. All 0 if no series is whole."""
    named = (*regime.series, *regime.gaps)
    require(max(named) < len(columns), "series and gaps", f"among {len(columns)} columns", named)
    series = columns[list(regime.series)][:, _is_whole(regime, columns)]
    if not series.size:
        return np.zeros(len(series))
    mean, scale, scaled = standardise(series)
    products = np.einsum("ik,jk->ij", scaled, scaled)
    weights = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1], rcond=1e-12)[0]
    weights *= scale[-1] / scale[:-1]
    return np.append(weights, mean[-1] - weights @ mean[:-1])


def extend(regime: SelfSupervised, pretext: Floats, features: ArrayLike) -> Floats:
    """The rows, with the forecast and the surprise as two more columns."""
    columns = as_columns(features)
    *earlier, last = columns[list(regime.series)]
    forecast = pretext[-1] + sum(map(np.multiply, pretext, earlier))
    return np.vstack([columns, forecast, (last - forecast) * _is_whole(regime, columns)]).T


@frozen
class Extended:
    """A model that is shown the two extra columns."""

    regime: SelfSupervised
    pretext: Floats = field(eq=by_value)
    model: Model

    def predict(self, features: ArrayLike, /) -> Ints:
        return self.model.predict(extend(self.regime, self.pretext, features))
