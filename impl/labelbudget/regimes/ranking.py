"""From scores to a round: which rows may be in it, and in which order they go."""

import numpy as np

from labelbudget.learners.features import Features
from labelspec.fields import Floats, Ints
from labelspec.search import Lean

_GRID = 2**16  # On it sums are exact, so that no library's order of adding can settle a tie.


class Lineup:
    """Settles ties, and lets a group into a round only once."""

    def __init__(self, shuffled: Ints, ties: str, groups: Ints | None) -> None:
        self._shuffled = shuffled
        self.place = np.empty(len(shuffled))
        """Each row's place in one shuffle of them all."""

        self.place[shuffled] = np.arange(len(shuffled))
        self._ties = self.place if ties == "random" else np.arange(len(shuffled), dtype=float)
        self._groups = None if groups is None else np.unique_inverse(groups).inverse_indices

    def free(self, alone: Ints, with_groups: Ints) -> Ints:
        """The rows, shuffled, that are left without some alone and some with their groups."""
        groups = np.arange(len(self.place)) if self._groups is None else self._groups
        is_open = np.ones(len(groups), bool)
        is_open[groups[with_groups]] = False
        is_free = is_open[groups]
        is_free[alone] = False
        return self._shuffled[is_free[self._shuffled]]

    def leaders(self, scores: Floats, rows: Ints) -> Ints:
        """Those of the rows that are the best of their group among them."""
        if self._groups is not None:
            for key in (scores, -self._ties):
                highest = np.full(len(key), -np.inf)
                np.maximum.at(highest, self._groups[rows], key[rows])
                rows = rows[key[rows] == highest[self._groups[rows]]]
        return rows

    def best(self, scores: Floats, rows: Ints, count: int) -> Ints:
        """So many of the leaders, best first."""
        rows = self.leaders(scores, rows)
        own, count = scores[rows], min(count, len(rows))
        good: Ints = rows[own >= np.partition(own, -count)[-count]]
        return good[np.lexsort((self._ties[good], -scores[good]))[:count]]


def joined(first: Ints, then: Ints) -> Ints:
    """One list after another, with no row twice."""
    return np.append(first, then[~np.isin(then, first)])


def placed(features: Features, lean: Lean, rows: Ints) -> Floats:
    """Some rows, in the units in which distances are measured."""
    mean, scale = features.moments
    unit = np.where(np.isclose(scale**2, mean * (1 - mean)), lean.flag_unit, scale)
    cells = ((np.asarray(features.take(rows)) - mean) / unit).clip(-lean.clip, lean.clip)
    return np.asarray(np.round(cells / np.sqrt(2 * np.sum((scale / unit) ** 2)) * _GRID) / _GRID)


def spread(rows: Floats, known: Floats, scores: Floats, weight: float, count: int) -> Ints:
    """Take rows one by one, by score plus weighted distance from the nearest known or taken row."""

    def distances(others: Floats) -> Floats:
        lengths = (others**2).sum(axis=1, keepdims=True) + (rows**2).sum(axis=1)
        return np.asarray(np.sqrt(lengths - 2 * others @ rows.T))

    merits = scores + weight * distances(known).min(axis=0, initial=np.inf)
    merits_beside, taken = scores + weight * distances(rows), []
    for _ in range(min(count, len(rows))):
        taken.append(row := merits.argmax())
        merits = np.minimum(merits, merits_beside[row])
        merits[row] = -np.inf
    return np.array(taken, np.int64)
