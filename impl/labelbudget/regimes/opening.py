"""An outlying opening: whom to visit while there is nothing to learn from."""

import numpy as np

from labelbudget.learners.features import Features
from labelbudget.learners.linear import squared_lengths
from labelbudget.regimes.ranking import Lineup, joined, placed, spread
from labelspec.fields import Floats, Ints
from labelspec.search import Lean


def first_round(lean: Lean, features: Features, lineup: Lineup, free: Ints, count: int) -> Ints:
    speeds = _race(lean, lean.even_share, features, lineup)
    free = lineup.leaders(speeds, free)
    drawn = lineup.best(speeds, free, max(count, lean.drawn))
    rows = placed(features, lean, drawn[: lean.drawn])
    apart = drawn[spread(rows, rows[:0], np.zeros(len(rows)), 1, lean.spread)]
    wanted = len(apart) + lean.ordinary
    ordinary = np.flip(free)[:wanted]  # The race favours the other end of the shuffle.
    return joined(joined(apart, ordinary)[:wanted], drawn)[:count]


def later_round(lean: Lean, features: Features, lineup: Lineup, free: Ints, count: int) -> Ints:
    return lineup.best(_race(lean, lean.later_even_share, features, lineup), free, count)


def _race(lean: Lean, even_share: float, features: Features, lineup: Lineup) -> Floats:
    """Weight over an exponential wait: the fastest rows are a weighted draw without replacement."""
    weights = squared_lengths(features, lean.clip) ** lean.power
    waits = -np.log1p(-(lineup.place + 0.5) / len(features))
    return np.asarray((weights + even_share * weights.mean()) / waits)
