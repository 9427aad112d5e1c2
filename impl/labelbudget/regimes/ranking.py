"""Choosing a round from scores: eligibility, tie-breaking, and diversity by distance."""

import numpy as np

from labelbudget.learners.features import Features
from labelspec.fields import Floats, Ints
from labelspec.search import Lean

_GRID = 2**16  # Sums are exact on it, so the order of addition cannot break a tie.


class Ranker:
    """Ranks rows by score, with seeded tie-breaking and at most one row of a group."""

    def __init__(self, shuffled: Ints, ties: str, groups: Ints | None) -> None:
        self._shuffled = shuffled
        self.position = np.empty(len(shuffled))
        """Each row's position in one random permutation of all rows."""

        self.position[shuffled] = np.arange(len(shuffled))
        self._ties = self.position if ties == "random" else np.arange(len(shuffled), dtype=float)
        self._groups = None if groups is None else np.unique(groups, return_inverse=True)[1]

    def eligible(self, exclude_rows: Ints, exclude_groups_of: Ints) -> Ints:
        """The other rows, in random order."""
        groups = np.arange(len(self.position)) if self._groups is None else self._groups
        is_open = np.ones(len(groups), bool)
        is_open[groups[exclude_groups_of]] = False
        is_eligible = is_open[groups]
        is_eligible[exclude_rows] = False
        return self._shuffled[is_eligible[self._shuffled]]

    def best_per_group(self, scores: Floats, rows: Ints) -> Ints:
        """Of these rows, the one with the highest score in each group."""
        if self._groups is not None:
            for key in (scores, -self._ties):
                highest = np.full(len(key), -np.inf)
                np.maximum.at(highest, self._groups[rows], key[rows])
                rows = rows[key[rows] == highest[self._groups[rows]]]
        return rows

    def top(self, scores: Floats, rows: Ints, count: int) -> Ints:
        """The `count` highest-scoring of these rows, one to a group, best first."""
        rows = self.best_per_group(scores, rows)
        own, count = scores[rows], min(count, len(rows))
        good: Ints = rows[own >= np.partition(own, -count)[-count]]
        return good[np.lexsort((self._ties[good], -scores[good]))[:count]]


def ordered_union(first: Ints, then: Ints) -> Ints:
    """One list after another, with no row twice."""
    return np.array([*dict.fromkeys([*first.tolist(), *then.tolist()])], np.int64)


def coordinates(features: Features, lean: Lean, rows: Ints) -> Floats:
    """These rows, standardised and clipped for measuring distances as `labelspec.search` says."""
    mean, scale = features.moments
    unit = np.where(np.isclose(scale**2, mean * (1 - mean)), lean.flag_unit, scale)
    cells = ((np.asarray(features.take(rows)) - mean) / unit).clip(-lean.clip, lean.clip)
    return np.asarray(np.round(cells / np.sqrt(2 * np.sum((scale / unit) ** 2)) * _GRID) / _GRID)


def diverse(rows: Floats, known: Floats, scores: Floats, weight: float, count: int) -> Ints:
    """Greedy selection by score plus weighted distance from the nearest known or selected row.

    With equal scores this is farthest-first traversal.
    """
    lengths, twice = (rows**2).sum(axis=1), 2 * rows
    to_known = (known**2).sum(axis=1, keepdims=True) - known @ twice.T
    nearest = lengths + to_known.min(axis=0, initial=np.inf)  # Distances are squared.
    scores, taken = scores.copy(), []
    for _ in range(min(count, len(rows))):
        taken.append(row := (scores + weight * np.sqrt(nearest)).argmax())
        nearest = np.minimum(nearest, lengths + lengths[row] - twice @ rows[row])
        scores[row] = -np.inf
    return np.array(taken, np.int64)
