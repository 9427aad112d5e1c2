"""The self-supervised regime's pretext task: forecast the last value of a series."""

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.features import Features, TakesFeatures, as_features
from labelbudget.learners.linear import least_squares
from labelspec.fields import Floats, Ints, by_value, require
from labelspec.outcome import Model
from labelspec.regimes import SelfSupervised


def _series(regime: SelfSupervised, rows: Features) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """The earlier values by column, the last value, and whether a row's series is complete."""
    named = (*regime.series, *regime.gaps)
    require(max(named) < rows.width, "series and gaps", f"among {rows.width} columns", named)
    *earlier, last = map(rows.column, regime.series)
    flags = np.reshape([*map(rows.column, regime.gaps)], (-1, len(rows)))
    return np.array(earlier), last, np.asarray(~flags.any(axis=0))


def fit_pretext(regime: SelfSupervised, rows: Features) -> Floats:
    """Least-squares weights on the earlier values, then a constant. 0 with no complete series."""
    earlier, last, complete = _series(regime, rows)
    if not complete.any():
        return np.zeros(len(regime.series))
    line = least_squares(earlier.T[complete], last[complete])
    return np.append(line.weights, line.intercept)


def extend(regime: SelfSupervised, pretext: Floats, rows: Features) -> Features:
    """The rows, with the forecast and its residual as two more columns."""
    earlier, last, complete = _series(regime, rows)
    forecast = pretext[-1] + sum(map(np.multiply, pretext, earlier))
    return rows.with_columns(forecast, np.where(complete, last - forecast, 0))


@frozen
class Extended(TakesFeatures):
    """A model that is shown the two extra columns."""

    regime: SelfSupervised
    pretext: Floats = field(eq=by_value)
    model: Model

    def predict(self, features: ArrayLike, /) -> Ints:
        return self.model.predict(extend(self.regime, self.pretext, as_features(features)))
