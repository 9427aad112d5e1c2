"""The cold start: until two classes are known, sample rows with a bias towards outliers."""

import numpy as np

from labelbudget.learners.features import Features
from labelbudget.learners.linear import squared_lengths
from labelbudget.regimes.ranking import Ranker, coordinates, diverse, ordered_union
from labelspec.fields import Floats, Ints
from labelspec.search import Lean


def first_round(lean: Lean, features: Features, ranker: Ranker, eligible: Ints, count: int) -> Ints:
    """Outliers that are far apart, then a few uniform rows, then the rest of the weighted draw."""
    keys = _sampling_keys(lean, lean.even_share, features, ranker)
    eligible = ranker.best_per_group(keys, eligible)
    drawn = ranker.top(keys, eligible, max(count, lean.drawn))
    rows = coordinates(features, lean, drawn[: lean.drawn])
    apart = drawn[diverse(rows, rows[:0], np.zeros(len(rows)), 1, lean.spread)]
    wanted = len(apart) + lean.ordinary
    ordinary = np.flip(eligible)[:wanted]  # The keys favour the other end of the shuffle.
    return ordered_union(ordered_union(apart, ordinary)[:wanted], drawn)[:count]


def later_round(lean: Lean, features: Features, ranker: Ranker, eligible: Ints, count: int) -> Ints:
    """A weighted draw that is nearer to uniform, since the outliers showed only one class."""
    keys = _sampling_keys(lean, lean.later_even_share, features, ranker)
    return ranker.top(keys, eligible, count)


def _sampling_keys(lean: Lean, even_share: float, features: Features, ranker: Ranker) -> Floats:
    """Efraimidis-Spirakis keys: the largest give a weighted sample without replacement.

    A key is the row's weight over an exponential variate.
    """
    weights = squared_lengths(features, lean.clip) ** lean.power
    variates = -np.log1p(-(ranker.position + 0.5) / len(features))
    return np.asarray((weights + even_share * weights.mean()) / variates)
