"""Whom to visit next. A campaign in a study and the field loop both ask here."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from labelbudget.learners.committee import fit_committee
from labelbudget.learners.features import Features
from labelbudget.learners.fitting import fit
from labelbudget.learners.linear import squared_lengths
from labelbudget.learners.streams import VISITS, stream
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.ranking import Ranking, joined, placed, spread
from labelspec.fields import Floats, Ints
from labelspec.learners import Committee
from labelspec.regimes import ByRule, Reinforcement
from labelspec.search import Presumption

Scorer = Callable[[Features], Floats]


class Choice(NamedTuple):
    rows: Ints
    """In the order of choice, so that a shorter round is the start of a longer one."""

    scorer: Scorer | None = None
    """What scored them, if labels had a say."""


class Scout:
    """One campaign's chooser. It is shown the labels of visited rows, and no others."""

    def __init__(self, regime: Reinforcement | ByRule, pool: Pool, seed: int) -> None:
        self._regime, self._features = regime, pool.compact
        self._draws = stream(seed, VISITS, regime.streams)
        self._ranking = Ranking(self._draws.permutation(len(pool)), regime.ties, pool.groups)

    def choose(
        self,
        visited: Ints,
        labels: Ints,
        count: int,
        taken: ArrayLike = (),
        skipped: ArrayLike = (),
    ) -> Choice:
        """So many rows, or all that may be visited. The `taken` are in the round already."""
        regime, is_find = self._regime, labels == self._regime.positive
        free = self._ranking.free(np.append(visited, skipped), np.append(visited[is_find], taken))
        if not (count and len(free)):
            return Choice(free[:0])
        if isinstance(regime, ByRule):
            return Choice(self._ranking.best(_by_rule(regime, self._features), free, count))
        if regime.aim == "accuracy":
            if len(np.unique(labels)) < 2:
                return Choice(self._opening(regime, visited, labels, free, count))
            model = fit(regime.scout, self._features.take(visited), labels, self._draws)
            rows = self._ranking.best(_doubt(model, self._features), free, count)
            return Choice(rows, partial(_doubt, model))
        return self._search(regime, visited, is_find.astype(np.int64), free, count)

    def _search(
        self, regime: Reinforcement, visited: Ints, finds: Ints, free: Ints, count: int
    ) -> Choice:
        stand_ins = self._stand_ins(regime.presumption, visited, finds, free)
        seen, taught = self._with_cleared(visited, finds, stand_ins)
        if taught.all() or not taught.any():
            return Choice(self._opening(regime, visited, finds, free, count))
        scorer = partial(_chance, fit(regime.scout, seen, taught, self._draws))
        scores, curiosity = scorer(self._features), regime.curiosity
        if not curiosity or len(visited) >= curiosity.until:
            return Choice(self._ranking.best(scores, free, count), scorer)
        free = self._ranking.leaders(scores, free)
        best = self._ranking.best(scores, free, max(count, curiosity.best))
        shortlist = joined(best[: curiosity.best], free[: curiosity.others])
        rows = partial(placed, self._features, regime.lean)
        weight, visits = curiosity.weight / (1 + finds.sum()), min(count, curiosity.visits)
        first = spread(rows(shortlist), rows(visited), scores[shortlist], weight, visits)
        return Choice(joined(shortlist[first], best)[:count], scorer)

    def _opening(
        self, regime: Reinforcement, visited: Ints, labels: Ints, free: Ints, count: int
    ) -> Ints:
        """A draw, for want of two classes to learn from."""
        place, lean = self._ranking.place, regime.lean
        if regime.opening == "uniform":
            if len(visited) and isinstance(
                regime.scout, Committee
            ):  # The lesson's stream moves on.
                fit_committee(regime.scout, self._features.take(visited), labels, self._draws)
            return self._ranking.best(np.zeros(len(place)) if len(visited) else -place, free, count)
        weight = squared_lengths(self._features, lean.clip) ** lean.power
        weight += weight.mean() * (lean.later_even_share if len(visited) else lean.even_share)
        # A weighted draw without replacement, as a race: weight over an exponential wait.
        speed = weight / -np.log1p(-(place + 0.5) / len(place))
        drawn = self._ranking.best(speed, free, max(count, lean.drawn))
        if len(visited):
            return drawn[:count]
        rows = placed(self._features, lean, drawn[: lean.drawn])
        apart = drawn[spread(rows, rows[:0], np.zeros(len(rows)), 1, min(count, lean.spread))]
        evenly = self._ranking.leaders(speed, free)[::-1]  # The race favours the shuffle's start.
        wanted = len(apart) + lean.ordinary
        return joined(joined(apart, evenly[:wanted])[:wanted], drawn)[:count]

    def _stand_ins(
        self, presumption: Presumption | None, visited: Ints, finds: Ints, free: Ints
    ) -> Ints:
        """The unvisited rows that are taken for cleared in this round's fit."""
        found = int(finds.sum())
        if not (presumption and (count := presumption.count(found, len(finds) - found))):
            return free[:0]
        drawn = free[:count]
        doubter = fit(presumption.doubter, *self._with_cleared(visited, finds, drawn), self._draws)
        doubted = int(presumption.doubted * len(drawn))
        return drawn[
            np.argsort(-_chance(doubter, self._features.take(drawn)), stable=True)[doubted:]
        ]

    def _with_cleared(self, visited: Ints, finds: Ints, cleared: Ints) -> tuple[Features, Ints]:
        rows = self._features.take(np.append(visited, cleared))
        return rows, np.append(finds, np.zeros_like(cleared))


def _by_rule(rule: ByRule, features: Features) -> Floats:
    if rule.column is None:
        return np.zeros(len(features))
    scores = features.column(rule.column) * (1 if rule.descending else -1)
    return scores if rule.gap is None else np.where(features.column(rule.gap), -np.inf, scores)


def _chance(model: Any, rows: Features) -> Floats:
    return np.asarray(model.shares(rows)[:, 1])


def _doubt(model: Any, rows: Features) -> Floats:
    """How close the two likeliest classes are, from 0 to 1."""
    runner_up, best = np.partition(model.shares(rows), -2)[:, -2:].T
    return np.asarray(1 - (best - runner_up))
