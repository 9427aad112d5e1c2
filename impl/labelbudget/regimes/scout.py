"""The query strategy: which rows to visit next, for a simulated campaign and for `next`."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from labelbudget.learners.features import Features, Scorer
from labelbudget.learners.fitting import fit
from labelbudget.learners.streams import VISITS, stream
from labelbudget.regimes.opening import first_round, later_round
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.ranking import Ranker, coordinates, diverse, ordered_union
from labelspec.fields import Floats, Ints
from labelspec.regimes import ByRule, Reinforcement
from labelspec.search import Curiosity, Lean, Presumption

_NONE = np.zeros(0, np.int64)


class Choice(NamedTuple):
    rows: Ints
    """In the order of choice, so that a shorter round is the start of a longer one."""

    scorer: Scorer | None = None
    """The fitted model's scoring function. None if the rows were drawn or ranked by a rule."""


class Scout:
    """Selects each round of one campaign. It sees the labels of visited rows only."""

    def __init__(self, regime: Reinforcement | ByRule, pool: Pool, seed: int) -> None:
        self._regime, self._features = regime, pool.compact
        self._columns = pool.compact.without_text()
        self._draws = stream(seed, VISITS, regime.streams)
        self._ranker = Ranker(self._draws.permutation(len(pool)), regime.ties, pool.groups)

    def choose(
        self, visited: Ints, labels: Ints, count: int, taken: Ints = _NONE, skipped: Ints = _NONE
    ) -> Choice:
        """The next `count` rows, or all that are eligible.

        `taken` are already in the round, which excludes their groups too. `skipped` exclude only
        themselves.
        """
        regime, features, ranker = self._regime, self._features, self._ranker
        is_find = labels == regime.positive
        eligible = ranker.eligible(np.append(visited, skipped), np.append(visited[is_find], taken))
        if not (count and len(eligible)):
            return Choice(_NONE)
        if isinstance(regime, ByRule):
            return Choice(ranker.top(_by_rule(regime, features), eligible, count))
        if features.text and regime.aim == "finds":
            return self._with_text(regime, visited, labels, eligible, count)
        return self._by_model(regime, features, visited, labels, eligible, count)

    def _with_text(
        self, regime: Reinforcement, visited: Ints, labels: Ints, eligible: Ints, count: int
    ) -> Choice:
        """A search for finds by the text, by the other columns, or by a blend of the two."""
        from labelbudget.regimes.text_search import blended, text_leads, text_scorer, text_share

        features, is_find = self._features, labels == regime.positive
        if not is_find.any():
            opening = features if text_leads(features) else self._columns
            return self._by_model(regime, opening, visited, labels, eligible, count)
        share, choice = text_share(features, visited, is_find), Choice(_NONE)
        if share < 1:
            choice = self._by_model(regime, self._columns, visited, labels, eligible, count)
        if not share:
            return choice
        scorer = text_scorer(features, visited, is_find, eligible)
        if choice.scorer:
            scorer = blended(scorer, choice.scorer, share, features, eligible)
        return Choice(self._ranker.top(scorer(features), eligible, count), scorer)

    def _by_model(
        self, regime: Reinforcement, features: Features, visited: Ints, labels: Ints,
        eligible: Ints, count: int,
    ) -> Choice:  # fmt: skip
        """The rows that a fitted model ranks highest, or a cold-start draw before two classes."""
        ranker, is_find = self._ranker, labels == regime.positive
        for_finds, rows = regime.aim == "finds", visited
        targets = is_find.astype(np.int64) if for_finds else labels
        if for_finds and regime.presumption:
            rows, targets = self._with_pseudo_negatives(
                regime.presumption, visited, targets, eligible
            )
        has_two_classes = len(np.unique(targets)) > 1
        if regime.opening == "outlying" and not has_two_classes:
            draw = later_round if len(visited) else first_round
            return Choice(draw(regime.lean, features.dense(), ranker, eligible, count))
        if not len(visited):
            return Choice(ranker.top(-ranker.position, eligible, count))
        model = fit(regime.scout, features.take(rows), targets, self._draws)
        scorer = partial(_probability if for_finds else _uncertainty, model)
        scores, curiosity = scorer(features), regime.curiosity
        best, has_pseudo_negatives = ranker.top(scores, eligible, count), len(rows) > len(visited)
        if not has_two_classes:  # The model scores all rows alike, so `ties` chose them.
            return Choice(best)
        if for_finds and curiosity and not has_pseudo_negatives and len(visited) < curiosity.until:
            first = self._exploring(
                curiosity, regime.lean, scores, visited, is_find.sum(), eligible
            )
            best = ordered_union(first, best)[:count]
        return Choice(best, scorer)

    def _exploring(
        self,
        curiosity: Curiosity,
        lean: Lean,
        scores: Floats,
        seen: Ints,
        finds: int,
        eligible: Ints,
    ) -> Ints:
        """Exploration: select from a shortlist by score plus a bonus for distance from `seen`."""
        eligible = self._ranker.best_per_group(scores, eligible)
        best = self._ranker.top(scores, eligible, curiosity.best)
        shortlist = ordered_union(best, eligible[: curiosity.others])
        points = coordinates(self._columns, lean, np.append(shortlist, seen))
        rows, known = points[: len(shortlist)], points[len(shortlist) :]
        weight = curiosity.weight / (1 + finds)
        return shortlist[diverse(rows, known, scores[shortlist], weight, curiosity.visits)]

    def _with_pseudo_negatives(
        self, presumption: Presumption, visited: Ints, finds: Ints, eligible: Ints
    ) -> tuple[Ints, Ints]:
        """Positive-unlabelled learning: add random unlabelled rows as negatives, until enough real
        ones exist. Gives the rows to fit on and their labels."""
        found = int(finds.sum())
        drawn = eligible[: presumption.count(found, len(finds) - found)]
        if not len(drawn):
            return visited, finds
        rows, targets = np.append(visited, drawn), np.append(finds, np.zeros_like(drawn))
        doubter = fit(presumption.doubter, self._columns.take(rows), targets, self._draws)
        likeliest_first = np.argsort(
            -_probability(doubter, self._columns.take(drawn)), kind="stable"
        )
        doubted = len(visited) + likeliest_first[: int(presumption.doubted * len(drawn))]
        return np.delete(rows, doubted), np.delete(targets, doubted)


def _by_rule(rule: ByRule, features: Features) -> Floats:
    if rule.column is None:
        return np.zeros(len(features))
    scores = features.column(rule.column) * (1 if rule.descending else -1)
    return scores if rule.gap is None else np.where(features.column(rule.gap), -np.inf, scores)


def _probability(model: Any, rows: Features) -> Floats:
    return np.asarray(_padded(model.shares(rows))[:, 1])


def _uncertainty(model: Any, rows: Features) -> Floats:
    """Margin sampling: 1 less the margin between the two likeliest classes."""
    runner_up, best = np.sort(_padded(model.shares(rows)))[:, -2:].T
    return np.asarray(1 - (best - runner_up))


def _padded(shares: Floats) -> Floats:
    """Add a column for class 1, which a model that has seen only class 0 lacks."""
    return shares if shares.shape[1] > 1 else np.pad(shares, [(0, 0), (0, 1)])
