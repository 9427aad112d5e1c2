"""Whom to visit next. The reinforcement regime and the field loop both ask here."""

import numpy as np
from numpy.typing import ArrayLike

from labelbudget.learners.committee import fit_committee
from labelbudget.learners.features import as_features
from labelbudget.learners.fitting import fit
from labelbudget.learners.linear import squared_lengths
from labelbudget.learners.streams import VISITS, stream
from labelspec.fields import Floats, Ints
from labelspec.learners import Committee
from labelspec.regimes import Reinforcement


class Scout:
    """One campaign's chooser. It is shown the labels of visited rows, and no others."""

    def __init__(self, regime: Reinforcement, features: ArrayLike, seed: int) -> None:
        self._regime, self._features = regime, (features := as_features(features))
        self._draws = stream(seed, VISITS, regime.streams)
        self._place = np.empty(len(features))  # Each row's place in one shuffle of them all.
        self._place[self._draws.permutation(len(features))] = np.arange(len(features))

    def choose(self, visited: Ints, labels: Ints, count: int) -> tuple[Ints, Floats | None]:
        """The best unvisited rows, best first, with their scores if labels had a say in them."""
        regime = self._regime
        known = labels if regime.aim == "accuracy" else (labels == regime.positive).astype(np.int64)
        informed = len(known) > 0 and known.min() < known.max()
        if not informed and regime.opening == "outlying":
            scores = self._outlying(first=not len(known))
        else:
            scores = self._scores(visited, known) if len(known) else -self._place
        scores[visited] = -np.inf
        good = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        ties = good if regime.ties == "first" else self._place[good]
        chosen = good[np.lexsort((ties, -scores[good]))[:count]]
        return chosen, scores[chosen] if informed else None

    def _scores(self, visited: Ints, known: Ints) -> Floats:
        scout, seen = self._regime.scout, self._features.take(visited)
        if isinstance(scout, Committee):  # Even on one class, as the lesson's stream moves on.
            shares = fit_committee(scout, seen, known, self._draws).shares(self._features).T
        else:
            shares = fit(scout, seen, known, self._draws).shares(self._features).T
        if known.min() == known.max():
            return np.zeros(len(self._features))
        if self._regime.aim == "finds":
            return np.array(shares[1])
        runner_up, best = np.zeros((2, len(self._features)))
        for share in shares:
            runner_up, best = (
                np.maximum(runner_up, np.minimum(best, share)),
                np.maximum(best, share),
            )
        return np.asarray(1 - (best - runner_up))

    def _outlying(self, first: bool) -> Floats:
        """A weighted draw without replacement, as a race: weight over an exponential wait."""
        lean = self._regime.lean
        weight = squared_lengths(self._features, lean.clip) ** lean.power
        weight += weight.mean() * (lean.even_share if first else lean.later_even_share)
        return np.asarray(weight / -np.log1p(-(self._place + 0.5) / len(weight)))
