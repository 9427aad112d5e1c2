"""Laws of what we add to a campaign: other scouts, random ties, groups, known cases and rules."""

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.fields import Ints
from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import expect, expect_equal, given_that, law
from labelspec.outcome import Outcome
from labelspec.probes.scouts import NearestMean, RecordingScout
from labelspec.regimes import Reinforcement
from labelspec.strategies.campaigns import (
    alike,
    campaigns_on,
    grouped_campaigns,
    rule_cases,
    scattered,
)
from labelspec.strategies.implementation import run_cases


@law(
    "implementation",
    cases=run_cases(
        Reinforcement,
        scout=NearestMean(),
        batch=st.integers(1, 5),
        presumption=None,
        curiosity=None,
    ),
    examples=40,
)
def a_round_visits_the_best_scored_rows(subject: Implementation, case: RunCase) -> None:
    """Once two classes are known, a round with no curiosity visits the best scored unvisited rows.

    For finds, the score is the chance of the positive class against the rest. For accuracy, it is
    how close the two likeliest classes are.
    """
    ledger, X = case.run(subject).ledger, case.split.train_features
    for_finds = case.regime.aim == "finds"
    known = (ledger.labels == case.regime.positive).astype(int) if for_finds else ledger.labels
    starts = [start for start in np.cumsum(ledger.rounds[:-1]) if len({*known[:start]}) > 1]
    given_that(starts, "no round had two classes to learn from")
    for start in starts:
        chances = NearestMean().fit(X[ledger.rows[:start]], known[:start]).predict_proba(X)
        scores = chances[:, 1] if for_finds else -np.diff(np.sort(chances))[:, -1]
        visits = ledger.rows[start : start + case.regime.batch]
        best = np.sort(np.delete(scores, ledger.rows[:start]))[::-1][: len(visits)]
        expect(
            np.allclose(scores[visits], best), visits=visits, observed=scores[visits], expected=best
        )


@law(
    "implementation",
    cases=campaigns_on(
        alike,
        batch=4,
        budget=12,
        ties=st.sampled_from(["random", "first"]),
        opening=st.sampled_from(["uniform", "outlying"]),
        positive=st.integers(0, 2),
        scout=NearestMean(),
    ),
    examples=20,
)
def ties_are_broken_as_the_record_says(subject: Implementation, case: RunCase) -> None:
    """Rows that cannot be told apart are visited at random, unless `ties` is "first".

    With "first", the same table finds many or few depending on how its file was sorted.
    """
    first, later = np.split(case.run(subject).ledger.rows, [4])
    lowest = np.delete(np.arange(len(case.split.train)), first)[: len(later)]
    in_order = bool(np.array_equal(later, lowest))
    expected = lowest if case.regime.ties == "first" else "rows from all over the table"
    expect(in_order == (case.regime.ties == "first"), observed=later, expected=expected)


@law("implementation", cases=grouped_campaigns(), examples=50)
def a_group_is_visited_once_a_round_until_a_find(subject: Implementation, case: RunCase) -> None:
    """A round has one row each of as many groups as it can, and none of a group with a find.

    Otherwise a search finds one business twenty times over. A known case is a find in its group.
    """
    outcome, groups = case.run(subject), _groups(case)
    seen, left = outcome.known.tolist(), case.regime.budget
    for visits in _rounds(outcome):
        still_open, visited = {*groups[_eligible(case, seen)].tolist()}, groups[visits]
        size = min(case.regime.batch, left, len(still_open))
        fits = len({*visited} & still_open) == len(visited) == size
        expect(fits, after=seen, observed=visited, expected=f"{size} of the groups {still_open}")
        seen, left = seen + visits.tolist(), left - size


@law(
    "implementation",
    cases=campaigns_on(
        scattered,
        known_cases=st.integers(1, 9) | st.just(80),
        positive=st.integers(0, 1),
        budget=st.integers(30, 90),
        batch=30,
        scout=NearestMean(),
    ),
    examples=12,
)
def known_cases_are_a_free_draw_of_positives(subject: Implementation, case: RunCase) -> None:
    """A campaign starts with the positives that its record asks for, and does not count them.

    They are a draw, and its control starts from the same. The final model learns from them too.
    """
    regime, learner = case.regime, RecordingScout()
    positives = {*np.flatnonzero(case.split.train_labels == regime.positive).tolist()}
    outcome = case.run(subject, learner=learner)
    known, visits = outcome.known, outcome.ledger.rows
    count = min(regime.known_cases, len(positives))
    expect(
        len({*known} & positives) == len(known) == count,
        observed=known,
        expected=f"{count} of {positives}",
    )
    expect_equal(len({*visits} - {*known}), min(regime.budget, len(case.split.train) - len(known)))
    expect_equal(outcome.returns[-1], len({*visits} & positives))
    expect_equal(learner.taught(case.split.train_features)[-1].keys(), {*known, *visits})
    expect_equal(evolve(case, regime=regime.control()).run(subject).known, known, of="the control")
    others = [
        evolve(case, seed=case.seed + step).run(subject, budget=1).known for step in range(1, 7)
    ]
    expect(np.ptp(others, axis=0).any(), observed=others, expected="others for another seed")


@law("implementation", cases=rule_cases, examples=40)
def a_rule_visits_in_the_order_of_its_column(subject: Implementation, case: RunCase) -> None:
    """A rule visits the best row left of the best groups left, with filled-in values last.

    It is what a search has to beat.
    """
    rule, X, groups = case.regime, case.split.train_features, _groups(case)
    ranks = -X[:, rule.column] if rule.descending else X[:, rule.column]
    if rule.gap is not None:
        ranks = np.where(X[:, rule.gap], np.inf, ranks)
    outcome = case.run(subject)
    seen = outcome.known.tolist()
    for visits in _rounds(outcome):
        ranked = np.array(sorted(_eligible(case, seen), key=ranks.item), int)
        best = ranked[np.sort(np.unique(groups[ranked], return_index=True)[1])][: len(visits)]
        expect_equal(ranks[visits], ranks[best], visits=visits)
        if rule.ties == "first":
            expect_equal(visits, best)
        seen += visits.tolist()


def _rounds(outcome: Outcome) -> list[Ints]:
    """Each round's rows, and last an empty round: the campaign's end."""
    return np.split(outcome.ledger.rows, np.cumsum(outcome.ledger.rounds, dtype=int))


def _groups(case: RunCase) -> Ints:
    groups = case.split.dataset.groups
    return case.split.train if groups is None else groups[case.split.train]


def _eligible(case: RunCase, seen: list[int]) -> Ints:
    """The rows that are neither seen nor in a group with a find."""
    groups, is_positive = _groups(case), case.split.train_labels == case.regime.positive
    closed = np.isin(groups, [groups[row] for row in seen if is_positive[row]])
    return np.setdiff1d(np.flatnonzero(~closed), seen)
