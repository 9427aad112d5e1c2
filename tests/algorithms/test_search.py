"""The search's cold start, pseudo-negatives and exploration bonus."""

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from algorithms import for_all
from labelspec.data import Dataset
from labelspec.fields import Floats
from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import expect, expect_equal, given_that
from labelspec.probes.scouts import NearestMean, RecordingScout
from labelspec.search import Curiosity, Lean, Presumption
from labelspec.strategies.campaigns import (
    campaigns_on,
    rare,
    scattered,
)


def fruitless(rng):
    """No positives, and three sorts of row: many at the centre, some off it and fewer far off."""
    sorts = rng.choice([0, 1, 3], 1500, p=[0.6, 0.25, 0.15]) * rng.choice([-1, 1], 1500)
    return Dataset(sorts[:, None], np.zeros(1500, int))


_leans = st.builds(
    Lean,
    power=st.sampled_from([5, 1, 0.5, 2]),
    clip=st.sampled_from([3, 1]),
    even_share=st.sampled_from([0.4, 0, 1]),
    later_even_share=st.sampled_from([1.5, 0.5, 6]),
    spread=st.just(0),
    ordinary=st.just(0),
)
_openings = st.sampled_from(["outlying", "uniform", "outlying"])

_ROUNDING = 1e-3
"""Distances may be rounded by this much."""


@for_all(
    campaigns_on(fruitless, batch=30, budget=30, lean=_leans, opening=_openings),
    examples=12,
)
def test_the_opening_leans_as_the_record_says(subject, case):
    """A uniform opening favours no row, and an outlying one draws each by the lean's weight.

    Only a uniform opening is a fair sample.
    """
    _expect_a_draw(subject, case, case.regime.lean.even_share)


@for_all(campaigns_on(fruitless, batch=10, budget=40, lean=_leans), examples=12)
def test_a_fruitless_lean_is_given_up(subject, case):
    """If an outlying first round sees only one class, the draw goes on with the later even share.

    The positives may be at the very centre, which leaning would reach last.
    """
    _expect_a_draw(subject, case, case.regime.lean.later_even_share)


def _expect_a_draw(subject: Implementation, case: RunCase, even_share: float) -> None:
    """Over some seeds, the visits have their due of each sort of row, within five deviations."""
    regime, X = case.regime, case.split.train_features[:, 0]
    power = regime.lean.power if regime.opening == "outlying" else 0
    weights = np.minimum(abs(X - X.mean()) / X.std(), regime.lean.clip) ** (2 * power)
    weights += even_share * weights.mean()
    ledgers = [evolve(case, seed=case.seed + step).run(subject).ledger for step in range(15)]
    visits = np.concatenate([ledger.rows for ledger in ledgers])
    for sort in np.unique(sorts := abs(X)):
        share, due = np.mean(sorts[visits] == sort), weights[sorts == sort].sum() / weights.sum()
        margin = 5 * np.sqrt(due * (1 - due) / len(visits)) + 0.03  # Visited rows leave the draw.
        expect(abs(share - due) < margin, rows_at=sort, observed=share, expected=f"about {due}")
    expect(len({*visits}) > len(visits) / 4, observed=np.unique(visits), expected="a draw")


@for_all(
    campaigns_on(
        scattered,
        batch=st.integers(1, 16),
        budget=16,
        lean=st.builds(
            Lean, drawn=st.integers(1, 30), spread=st.integers(1, 12), ordinary=st.just(0)
        ),
        scout=NearestMean(),
    ),
    examples=25,
)
def test_the_first_round_is_spread_out(subject, case):
    """The first round starts as it is drawn, and goes on to the drawn row farthest from its visits.

    Twenty unusual rows that are all alike teach no more than one of them.
    """
    lean = case.regime.lean
    drawn = case.run(subject, lean=evolve(lean, spread=0), batch=30, budget=30).ledger.rows
    visits = case.run(subject).ledger.rows[: case.regime.batch]
    for turn, row in enumerate(visits):
        left = [other for other in drawn if other not in visits[:turn]]
        if 0 < turn < min(lean.spread, lean.drawn):
            distances = _distances(case, visits[:turn].tolist())
            _expect_the_best(row, distances, left[: lean.drawn - turn])
        else:
            expect_equal(row, left[0], visit=turn)


@for_all(
    campaigns_on(
        fruitless,
        batch=70,
        budget=70,
        lean=st.builds(
            Lean, even_share=st.just(0), spread=st.integers(0, 9), ordinary=st.integers(40, 55)
        ),
    ),
    examples=12,
)
def test_the_first_round_has_ordinary_rows_too(subject, case):
    """After its spread visits, a first round draws as many as its record says uniformly.

    Leaning and spreading both go to the edges, and the positives may be at the centre.
    """
    lean, visits = case.regime.lean, case.run(subject).ledger.rows
    at_centre = case.split.train_features[visits, 0] == 0
    spread, ordinary, rest = np.split(at_centre, [lean.spread, lean.spread + lean.ordinary])
    expect(not (spread.any() or rest.any()), observed=at_centre, expected="the others far off")
    expect(0.2 < ordinary.mean() < 1, observed=ordinary, expected="most at the centre, as most are")
    end = lean.spread + lean.ordinary
    drawn = case.run(subject, lean=evolve(lean, spread=0, ordinary=0)).ledger.rows
    last, led = visits[end - 2 : end], drawn[~np.isin(drawn, visits[: end - 2])][:2]
    expect((last != led).any(), observed=last, expected="uniform rows, not the lean's next two")


@for_all(
    campaigns_on(
        scattered,
        batch=st.integers(4, 9),
        budget=30,
        scout=NearestMean(),
        presumption=None,
        curiosity=st.builds(
            Curiosity,
            weight=st.sampled_from([2, 0.5, 9]),
            best=st.integers(1, 12),
            others=st.sampled_from([80, 0]),
            visits=st.integers(1, 9),
            until=st.sampled_from([100, 18, 24]),
        ),
    ),
    examples=25,
)
def test_curiosity_adds_a_bonus_for_distance(subject, case):
    """While few rows are known, visits go by score plus the bonus that `Curiosity` describes.

    The bonus shrinks with each find, so a search that is going well is left to go on.
    """
    curiosity, X = case.regime.curiosity, case.split.train_features
    ledger = case.run(subject).ledger
    starts = [start for start in np.cumsum(ledger.rounds[:-1]) if np.ptp(ledger.labels[:start])]
    given_that(starts, "no round had two classes to learn from")
    for start in starts:
        seen, labels = ledger.rows[:start].tolist(), ledger.labels[:start]
        scores = NearestMean().fit(X[seen], labels).predict_proba(X)[:, 1]
        ranked = [row for row in np.argsort(-scores) if row not in seen]
        shortlist = ranked if curiosity.others else ranked[: curiosity.best]
        curious = min(curiosity.visits, len(shortlist)) if start < curiosity.until else 0
        for turn, row in enumerate(ledger.rows[start : start + case.regime.batch]):
            bonus = curiosity.weight / (1 + labels.sum()) * _distances(case, seen)
            merits, among = (scores + bonus, shortlist) if turn < curious else (scores, ranked)
            _expect_the_best(row, merits, [other for other in among if other not in seen])
            seen.append(row)


@for_all(
    campaigns_on(
        rare,
        known_cases=st.sampled_from([12, 0, 3, 36]),
        batch=st.integers(2, 6),
        budget=24,
        presumption=st.builds(
            Presumption,
            rows=st.sampled_from([60, 8]),
            few=st.integers(1, 12),
            least=st.sampled_from([0, 20]),
            doubted=st.sampled_from([0.4, 0, 0.15]),
        ),
    ),
    examples=20,
)
def test_unvisited_rows_stand_in_for_cleared_ones(subject, case):
    """The scout is fitted on the known rows, and the stand-ins that `Presumption` describes.

    Once enough rows are cleared it learns from true labels alone.
    """
    presumption, scout, labels = case.regime.presumption, RecordingScout(), case.split.train_labels
    outcome = case.run(subject, scout=scout)
    lessons = iter(scout.taught(case.split.train_features))
    for start in np.cumsum([0, *outcome.ledger.rounds[:-1]]):
        known = {row: labels[row] for row in [*outcome.known, *outcome.ledger.rows[:start]]}
        finds = sum(known.values())
        drawn = presumption.count(finds, len(known) - finds)
        if finds and (drawn or finds < len(known)):
            lesson = next(lessons, {})
            stand_ins = [*lesson.keys() - known.keys()]
            expect_equal(lesson, known | dict.fromkeys(stand_ins, 0))
            expect_equal(len(stand_ins), drawn - int(presumption.doubted * drawn), of="stand-ins")
            if presumption.doubted * drawn >= 20 and finds >= 10:
                kept = labels[stand_ins].sum()
                expect(kept < 3, observed=f"{kept} positives stand in", expected="them doubted")


def _distances(case: RunCase, seen: list[int]) -> Floats:
    """Each row's from the nearest of those seen."""
    X, lean = case.split.train_features, case.regime.lean
    unit = np.where(np.isin(X, [0, 1]).all(axis=0), lean.flag_unit, X.std(axis=0))
    rows = ((X - X.mean(axis=0)) / unit).clip(-lean.clip, lean.clip)
    nearest = np.linalg.norm(rows[:, None] - rows[seen], axis=2).min(axis=1)
    return np.asarray(nearest / np.sqrt(2 * (X / unit).var(axis=0).sum()))


def _expect_the_best(row: int, merits: Floats, among: list[int]) -> None:
    best = among[merits[among].argmax()]
    as_good = row in among and merits[row] > merits[best] - _ROUNDING
    expect(as_good, observed=f"row {row}, at {merits[row]}", expected=f"{best}, at {merits[best]}")
