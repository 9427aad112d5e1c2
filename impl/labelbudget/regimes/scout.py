"""Whom to visit next. A campaign in a study and the field loop both ask here."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from labelbudget.learners.committee import fit_committee
from labelbudget.learners.features import Features
from labelbudget.learners.fitting import fit
from labelbudget.learners.streams import VISITS, stream
from labelbudget.regimes.opening import first_round, later_round
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.ranking import Lineup, joined, placed, spread
from labelspec.fields import Floats, Ints
from labelspec.learners import Committee
from labelspec.regimes import ByRule, Reinforcement
from labelspec.search import Curiosity, Lean, Presumption

Scorer = Callable[[Features], Floats]

_NONE = np.zeros(0, np.int64)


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
        self._lineup = Lineup(self._draws.permutation(len(pool)), regime.ties, pool.groups)

    def choose(
        self, visited: Ints, labels: Ints, count: int, taken: Ints = _NONE, skipped: Ints = _NONE
    ) -> Choice:
        """So many rows, or all that may be visited. The `taken` are in the round already."""
        regime, features, lineup = self._regime, self._features, self._lineup
        is_find = labels == regime.positive
        free = lineup.free(np.append(visited, skipped), np.append(visited[is_find], taken))
        if not (count and len(free)):
            return Choice(_NONE)
        if isinstance(regime, ByRule):
            return Choice(lineup.best(_by_rule(regime, features), free, count))

        for_finds, rows = regime.aim == "finds", visited
        taught = is_find.astype(np.int64) if for_finds else labels
        if for_finds and regime.presumption:
            rows, taught = self._with_stand_ins(regime.presumption, visited, taught, free)
        if len(np.unique(taught)) < 2:
            return Choice(self._opening(regime, visited, taught, free, count))
        model = fit(regime.scout, features.take(rows), taught, self._draws)
        scorer = partial(_chance if for_finds else _doubt, model)
        scores, curiosity = scorer(features), regime.curiosity
        best, has_stand_ins = lineup.best(scores, free, count), len(rows) > len(visited)
        if for_finds and curiosity and not has_stand_ins and len(visited) < curiosity.until:
            first = self._curious(curiosity, regime.lean, scores, visited, is_find.sum(), free)
            best = joined(first, best)[:count]
        return Choice(best, scorer)

    def _curious(
        self, curiosity: Curiosity, lean: Lean, scores: Floats, seen: Ints, finds: int, free: Ints
    ) -> Ints:
        """The visits that go by score and distance together."""
        free = self._lineup.leaders(scores, free)
        best = self._lineup.best(scores, free, curiosity.best)
        shortlist = joined(best, free[: curiosity.others])
        rows, known = placed(self._features, lean, shortlist), placed(self._features, lean, seen)
        weight = curiosity.weight / (1 + finds)
        return shortlist[spread(rows, known, scores[shortlist], weight, curiosity.visits)]

    def _opening(
        self, regime: Reinforcement, visited: Ints, labels: Ints, free: Ints, count: int
    ) -> Ints:
        """A draw, for want of two classes to learn from."""
        features, lineup = self._features, self._lineup
        if regime.opening == "outlying":
            draw = later_round if len(visited) else first_round
            return draw(regime.lean, features, lineup, free, count)
        if not len(visited):
            return lineup.best(-lineup.place, free, count)
        if isinstance(regime.scout, Committee):  # It learns nothing, but the lesson's stream moves.
            fit_committee(regime.scout, features.take(visited), labels, self._draws)
        return lineup.best(np.zeros(len(features)), free, count)

    def _with_stand_ins(
        self, presumption: Presumption, visited: Ints, finds: Ints, free: Ints
    ) -> tuple[Ints, Ints]:
        """The rows to learn from and their labels, with unvisited rows taken for cleared ones."""
        found = int(finds.sum())
        drawn = free[: presumption.count(found, len(finds) - found)]
        if not len(drawn):
            return visited, finds
        rows, taught = np.append(visited, drawn), np.append(finds, np.zeros_like(drawn))
        doubter = fit(presumption.doubter, self._features.take(rows), taught, self._draws)
        likeliest_first = np.argsort(-_chance(doubter, self._features.take(drawn)), stable=True)
        doubted = len(visited) + likeliest_first[: int(presumption.doubted * len(drawn))]
        return np.delete(rows, doubted), np.delete(taught, doubted)


def _by_rule(rule: ByRule, features: Features) -> Floats:
    if rule.column is None:
        return np.zeros(len(features))
    scores = features.column(rule.column) * (1 if rule.descending else -1)
    return scores if rule.gap is None else np.where(features.column(rule.gap), -np.inf, scores)


def _chance(model: Any, rows: Features) -> Floats:
    return np.asarray(model.shares(rows)[:, 1])


def _doubt(model: Any, rows: Features) -> Floats:
    """How close the two likeliest classes are, from 0 to 1."""
    runner_up, best = np.sort(model.shares(rows))[:, -2:].T
    return np.asarray(1 - (best - runner_up))
