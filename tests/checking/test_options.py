"""Preconditions, waivers, a user's table and a user's laws."""

import random
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from checking import check_here as check
from checking.sound import farthest
from faulty import pipeline, query
from faulty.learner import Centroids
from labelcheck import tally
from labelspec import InputError
from labelspec.kind import Kind, kinds
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.law import given_that, law

ANSWERS, PICKS = "query_answers", "query_picks_unlabelled_rows"


@pytest.mark.parametrize(
    ("subject", "need"),
    [
        (query.needs_a_label, "labels=1"),
        (query.needs_a_second_class, "two-classes"),
        (query.divides_by_a_constant_column, "varying-columns"),
        (query.draws_by_distance_even_among_duplicates, "distinct-rows"),
        (query.cannot_take_the_last_rows, lambda case: case.batch < len(case.pool)),
    ],
)
def test_a_declared_precondition_is_respected(subject, need):
    assert check(subject, "query", only=[ANSWERS], needs=[need], examples=60).ok


@pytest.mark.parametrize("need", TABLE_NEEDS)
def test_every_precondition_leaves_enough_cases(need):
    subjects = {"query": farthest, "pipeline": pipeline.nearest_bought, "learner": Centroids}
    for kind, subject in subjects.items():
        only, needs = [f"{kind}_leaves_inputs_alone"], [need.replace("N", "2")]
        assert check(subject, kind, only=only, needs=needs, examples=3).ok


def test_a_precondition_does_not_hide_another_fault():
    report = check(query.gives_pool_positions, "query", only=[PICKS], needs=["two-classes"])
    assert len({*report[PICKS].failure.case.known}) == 2


def test_a_law_that_rarely_bites_is_unchecked():
    @law("splitter", examples=20)
    def speaks_of_one_size(subject, case):
        """Nothing."""
        given_that(case.n == 1234 and case.fraction == 0.25)

    report = check(lambda n, fraction, seed: ([], []), "splitter", only=["speaks_of_one_size"])
    assert report.unchecked == ["speaks_of_one_size"]
    assert not report


def test_a_waiver_excuses_its_law_and_a_needless_one_is_reported():
    waive = {PICKS: "a known fault", ANSWERS: "no longer true"}
    report = check(query.gives_pool_positions, "query", only=list(waive), waive=waive, examples=30)
    assert report.ok
    assert [verdict.status for verdict in report.verdicts] == ["held", "waived"]
    assert "a known fault" in str(report)
    assert "its waiver is not needed" in str(report)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"waive": {ANSWERS: " "}}, "must be a reason"),
        ({"waive": [ANSWERS]}, "a dict from law to reason"),
        ({"waive": {"query_answer": "typo"}}, "did you mean query_answers"),
        ({"waive": {"query_ignores_row_order": "opt-in"}}, "not among the laws being run"),
        ({"only": ["splitter_answers"]}, "not being checked"),
        ({"only": ANSWERS}, "must be a list"),
        ({"needs": ["luck"]}, "unknown precondition"),
        ({"needs": ["rows=N"]}, "unknown precondition"),
        ({"timeout": 0}, "above 0"),
        ({"exampels": 5}, "exampels"),
        ({"examples": 0}, "at least 1"),
        ({"data": ([[1.0]], [0])}, "rows|one"),
    ],
)
def test_impossible_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        check(farthest, "query", **options)


def test_cases_come_from_the_users_table():
    features = np.arange(10_000.0).reshape(-1, 2) + 0.5
    seen = []

    def spy(X, labels, batch, seed):
        seen.append(X)
        return query.first_rows(X, labels, batch, seed)

    assert check(spy, "query", only=[ANSWERS], data=(features, np.arange(5000) % 2), examples=30)
    assert all(np.isin(X, features).all() and len(X) <= 120 for X in seen)


def fits_a_line(X, y, held_out, budget, seed):
    """As a logistic regression would, it mostly names the larger class, but it costs far less."""
    bought = pipeline.sample(held_out, budget, seed)
    Z = np.c_[X - X[~held_out].mean(axis=0), np.ones(len(X))]
    return bought, Z @ np.linalg.lstsq(np.asarray_chkfinite(Z)[bought], y[bought])[0] > 0.5


def test_a_small_lopsided_frame_clears_sound_code_and_shows_a_leak():
    rng = np.random.default_rng(0)
    columns = {"age": rng.normal(40, 9, 30), "town": rng.choice(["a", "b"], 30)}
    frame = pd.DataFrame(columns | {"bad": np.arange(30) % 6 == 0})
    options = {"data": frame, "target": "bad", "examples": 10, "shrink": False}
    options["only"] = ["pipeline_answers", pipeline.UNPAID, pipeline.UNSPLIT]
    report = check(fits_a_line, "pipeline", **options)
    assert report.ok, report
    leaky = check(pipeline.scales_before_the_split, "pipeline", **options)
    assert leaky.violated == [pipeline.UNSPLIT]


class Lacking:
    """It has every function that a kind may ask for, and implements none."""

    def __call__(self, *arguments, **options):
        raise NotImplementedError

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return Lacking()


@pytest.mark.parametrize("kind", [name for name, kind in kinds().items() if kind.may_be_incomplete])
def test_no_law_holds_of_a_subject_that_implements_nothing(kind, monkeypatch):
    monkeypatch.setattr(tally, "FRUITLESS_TRIES", 2)
    report = check((Lacking(), Lacking()) if kind == "pair" else Lacking(), kind)
    statuses = {verdict.law.name: verdict.status for verdict in report.verdicts}
    assert {name: one for name, one in statuses.items() if one != "unchecked"} == {}


def test_a_search_that_is_cut_short_is_unchecked():
    def slow(X, labels, batch, seed):
        time.sleep(0.002)
        return farthest(X, labels, batch, seed)

    assert "cut short" in check(slow, "query", only=[ANSWERS], seconds=0.1)[ANSWERS].doubt


def test_a_failure_shows_the_table_that_the_law_used():
    tables, name = [], "query_has_no_seed_of_its_own"

    def spy(X, labels, batch, seed):
        tables.append((X.tobytes(), batch))
        return query.hard_codes_its_seed(X, labels, batch, seed)

    case = check(spy, "query", only=[name], shrink=False)[name].failure.case
    assert (case.X.tobytes(), case.batch) in tables


def test_a_mistake_in_a_law_is_not_taken_for_a_verdict():
    @law("query")
    def returns_its_claim(subject, case):
        """Something."""
        return False

    @law("query", cases=lambda tables: st.builds(lambda: 1 / 0))
    def has_broken_cases(subject, case):
        """Something."""

    for name in ("returns_its_claim", "has_broken_cases"):
        with pytest.raises(InputError, match=f"{name} could not be run"):
            check(farthest, "query", only=[name])


def test_a_law_needs_a_claim_a_kind_and_a_name_of_its_own():
    def query_answers(subject, case):
        """Something."""

    with pytest.raises(InputError, match="already a law"):
        law("query")(query_answers)
    with pytest.raises(InputError, match="kind"):
        law(query_answers)
    with pytest.raises(InputError, match="docstring"):
        law("query")(lambda subject, case: None)


def test_a_built_in_kind_cannot_be_replaced():
    with pytest.raises(InputError, match="built-in"):
        Kind("query", "Something else.")


def test_checking_leaves_the_global_generators_as_they_were():
    before = random.getstate(), np.random.get_state()[1].tolist()
    assert check(query.reseeds_the_global_generator, "query", examples=10).violated
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_a_module_that_lacks_functions_cannot_be_checked():
    with pytest.raises(InputError, match="it has no split_rows, fit_tree"):
        check(pytest, "implementation")
