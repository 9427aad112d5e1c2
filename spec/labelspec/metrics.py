"""How predictions are scored. A ratio with nothing to divide by is None: undefined, not 0."""

import math

import numpy as np
from attrs import field

from labelspec.fields import (
    Floats,
    Ints,
    by_value,
    finite,
    floats,
    ints,
    is_whole,
    require,
)
from labelspec.records import record

TOP = 10
"""Lift is measured on the highest-scored one in this many rows."""


def _ratio(part: float, total: float) -> float | None:
    return float(part / total) if total else None


def _root_mean_square(values: Floats) -> float:
    """Squares are taken in units of the largest value, so that they cannot vanish or overflow."""
    unit = float(np.abs(values).max())
    return unit and unit * math.sqrt(np.mean((values / unit) ** 2))


@record
class ConfusionMatrix:
    """Which classes were taken for which. The positive class is the last."""

    counts: Ints = field(converter=ints, eq=by_value)
    """`counts[predicted, true]`. This is the transpose of scikit-learn's."""

    def __attrs_post_init__(self) -> None:
        counts = self.counts
        is_square = counts.ndim == 2 and counts.shape == counts.T.shape
        is_tally = is_square and counts.any() and counts.min() >= 0
        require(is_tally, "ConfusionMatrix.counts", "a square of counts, not all 0", counts)

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def accuracy(self) -> float:
        """The share of rows that were predicted rightly."""
        return int(self.counts.trace()) / self.total

    @property
    def error_rate(self) -> float:
        """The share of rows that were predicted wrongly."""
        return (self.total - int(self.counts.trace())) / self.total

    def precision(self, label: int | None = None) -> float | None:
        """Of the rows predicted to be in a class, by default the positive, the share that are."""
        label = self._class(label)
        return _ratio(self.counts[label, label], self.counts[label, :].sum())

    def recall(self, label: int | None = None) -> float | None:
        """Of the rows in a class, by default the positive, the share predicted to be."""
        label = self._class(label)
        return _ratio(self.counts[label, label], self.counts[:, label].sum())

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that occur, in which a rare class counts as any other."""
        recalls = map(self.recall, range(len(self.counts)))
        return float(np.mean([recall for recall in recalls if recall is not None]))

    @property
    def has_both_sides(self) -> bool:
        """Whether positive rows occur, and others too. If not, balanced accuracy misleads."""
        return 0 < int(self.counts[:, -1].sum()) < self.total

    def _class(self, label: int | None) -> int:
        last = len(self.counts) - 1
        label = last if label is None else label
        require(is_whole(label) and label <= last, "label", f"a class from 0 to {last}", label)
        return label


@record
class Ranking:
    """How well scores put the positive rows first, whatever the threshold."""

    truth: Ints = field(converter=ints, eq=by_value)
    """1 for each positive row, and 0 for any other."""

    scores: Floats = field(converter=floats, validator=finite(1), eq=by_value)
    """Each row's score. Only their order counts, and tied rows come in every order alike."""

    def __attrs_post_init__(self) -> None:
        truth, rows = self.truth, len(self.scores)
        require(rows, "Ranking.scores", "at least 1 long", rows)
        is_marked = truth.shape == (rows,) and np.isin(truth, (0, 1)).all()
        require(is_marked, "Ranking.truth", f"a 0 or a 1 for each of {rows} scores", truth)

    @property
    def auc(self) -> float | None:
        """The chance that a positive row scores above another row. Chance itself gets 0.5."""
        rows, positives = self._by_score()
        others = rows - positives
        beaten = others.sum() - others.cumsum() + others / 2
        return _ratio(float(positives @ beaten), positives.sum() * others.sum())

    @property
    def lift(self) -> float | None:
        """The positives' share of the top tenth, rounded up, over their share of all rows."""
        rows, positives = self._by_score()
        top = math.ceil(len(self.truth) / TOP)
        taken = (top - (rows.cumsum() - rows)).clip(0, rows)
        return _ratio(float(taken @ (positives / rows)) / top, self.truth.mean())

    def _by_score(self) -> tuple[Ints, Ints]:
        """How many rows have each score, from the highest down, and how many are positive."""
        distinct, place = np.unique(-self.scores, return_inverse=True)
        return np.bincount(place), np.bincount(place[self.truth == 1], minlength=len(distinct))


@record
class Residuals:
    """How far the estimates of a number were from it."""

    truth: Floats = field(converter=floats, validator=finite(1), eq=by_value)
    """Each row's true value, y."""

    predicted: Floats = field(converter=floats, validator=finite(1), eq=by_value)
    """Each row's estimate, ŷ."""

    def __attrs_post_init__(self) -> None:
        rows, estimates = len(self.truth), len(self.predicted)
        require(rows, "Residuals.truth", "at least 1 long", rows)
        require(estimates == rows, "Residuals.predicted", f"{rows} long", estimates)

    @property
    def errors(self) -> Floats:
        """y - ŷ: positive where the estimate is too low."""
        return self.truth - self.predicted

    @property
    def mse(self) -> float:
        """The mean squared error, in the square of the target's unit."""
        return self.rmse * self.rmse

    @property
    def rmse(self) -> float:
        """The root of the mean squared error, in the target's unit."""
        return _root_mean_square(self.errors)

    @property
    def rmse_over_size(self) -> float | None:
        """RMSE as a share of the mean of |y|: 75,000 is 18% of 425,000 and 3% of 2,250,000."""
        return _ratio(self.rmse, np.abs(self.truth).mean())

    @property
    def rmse_over_spread(self) -> float | None:
        """RMSE as a share of y's standard deviation. At 1, the mean of y would do as well."""
        from_first = self.truth - self.truth[0]  # Exactly 0 throughout if y is constant.
        return _ratio(self.rmse, _root_mean_square(from_first - from_first.mean()))
