"""A verdict says what was tried, and whose mistake an exception is."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule
from sklearn.tree import DecisionTreeRegressor

import labelminimal
from checking import check_here as check
from checking.sound import farthest
from labelcheck import seeding
from labelspec import InputError, Kind, Reinforcement
from labelspec.law import LAWS, Strata, expect, given_that, law, showing, subjects_own
from labelspec.laws import catalogue
from labelspec.stateful import run_machine
from labelspec.strategies.implementation import run_cases


def _numbers(low):
    return lambda tables: st.integers(low, low + 99)


HUNDREDS = Strata(lambda profile: {"low": _numbers(0), "high": _numbers(100)})


@pytest.fixture
def kind():
    return Kind("number", "`f(n)` gives a number.", may_be_incomplete=True)


def test_a_verdict_names_the_strata_that_it_covered_and_those_that_the_subject_lacks(kind):
    @law(kind, cases=HUNDREDS, examples=30)
    def answers(subject, case):
        """It answers."""
        subject(case)

    def only_low(n):
        if n >= 100:
            raise NotImplementedError

    report = check(only_low, kind)
    assert "15 cases: low 15; not implemented: high" in str(report)
    assert json.loads(report.to_json())["laws"][0]["coverage"] == {"low": 15, "high": 0}


def test_a_stratum_that_is_implemented_but_untried_leaves_the_law_unchecked(kind):
    @law(kind, cases=HUNDREDS)
    def is_about_low_numbers(subject, case):
        """Something."""
        given_that(case < 100)

    assert check(abs, kind)["is_about_low_numbers"].doubt.startswith("high: 0 of")


def test_a_case_counts_once_however_often_it_is_drawn(kind):
    seen = []

    @law(kind, cases=lambda tables: st.integers().map(lambda n: n % 3))
    def has_three_cases(subject, case):
        """Something."""
        seen.append(case)

    verdict = check(abs, kind)["has_three_cases"]
    assert (verdict.status, verdict.cases, sorted(seen)) == ("held", 3, [0, 1, 2])


def test_a_law_about_a_part_that_the_subject_lacks_gives_no_verdict(kind):
    @law(kind)
    def its_oracle_sells(subject, case):
        """Something."""
        subjects_own(getattr(subject, "Oracle", None), "oracle")

    report = check(abs, kind)
    assert (report.ok, report.verdicts) == (True, ())
    assert "it has no oracle of its own" in str(report)
    assert check(abs, kind, only=["its_oracle_sells"]).unchecked == ["its_oracle_sells"]


def test_the_catalogue_opens_with_the_headline_invariants():
    sections = [one.section for one in catalogue().values()]
    assert sections[:4] == ["headline"] * 4
    assert [*dict.fromkeys(sections)] == ["headline", "core", "extensions", "outside"]


def test_a_profile_is_for_implementations_only():
    with pytest.raises(InputError, match="is for the kind implementation"):
        check(farthest, "query", profile="lesson")


def test_a_false_law_about_campaigns_shrinks_to_a_handful_of_rows():
    @law("implementation", cases=run_cases(Reinforcement))
    def a_second_round_finds_as_much(subject, case):
        """Something false."""
        ledger = case.run(subject).ledger
        given_that(len(ledger.rounds) > 1)
        first, second, *_ = np.split(ledger.labels, np.cumsum(ledger.rounds))
        expect(second.sum() >= first.sum(), observed=second, expected=first)

    [verdict] = check(
        labelminimal, "implementation", only=["a_second_round_finds_as_much"]
    ).verdicts
    assert verdict.failure.case.split.dataset.features.size <= 6


def test_a_crash_on_a_changed_table_shows_that_table(kind):
    @law(kind)
    def takes_a_scaled_table(subject, case):
        """Something."""
        with showing(given=(scaled := case.features * 0 + 4242)):
            subject(scaled)

    def fragile(X):
        raise OverflowError

    assert "4242" in check(fragile, kind)["takes_a_scaled_table"].failure.evidence["given"]


def test_a_stateful_law_shows_its_shortest_sequence(kind):
    class Counting(RuleBasedStateMachine):
        total = 0

        @rule()
        def add(self):
            self.total += 1
            expect(self.total < 3, observed=self.total, expected="under 3")

    @law(kind)
    def stays_small(subject, case):
        """Something."""
        run_machine(Counting, seed=0)

    evidence = check(abs, kind, shrink=False)["stays_small"].failure.evidence
    assert evidence["steps"].count("state.add()") == 3


@pytest.mark.parametrize("mistake", [lambda picks: picks.size, lambda picks: np.stack([])])
def test_an_exception_in_a_users_law_is_refused_at_its_line(mistake):
    @law("query")
    def has_a_mistake(subject, case):
        """Something."""
        mistake(case.answer(subject))

    line = mistake.__code__.co_firstlineno
    with pytest.raises(InputError, match=rf"test_verdicts.py, line {line}: the law has_a_mistake"):
        check(farthest, "query", only=["has_a_mistake"])


def raises_for_itself(X, labels, batch, seed):
    raise KeyError(batch)


def test_a_subjects_exception_or_a_failed_assert_in_a_users_law_is_a_violation():
    @law("query")
    def calls_it(subject, case):
        """Something."""
        assert subject(*case.arguments()) is None

    for subject in (raises_for_itself, farthest):
        assert check(subject, "query", only=["calls_it"], shrink=False).violated


@pytest.mark.parametrize(
    "claim",
    ["No gap, e.g. NaN, is left.", "Trees vs. Forests, i.e. `all`, agree.", "It has no stop"],
)
def test_a_claim_is_the_whole_first_sentence(claim):
    def statement(subject, case): ...

    statement.__doc__ = f"{claim}\n\nThe reason."
    law("query")(statement)
    assert (LAWS["statement"].claim, LAWS["statement"].why) == (claim, "The reason.")


@pytest.mark.parametrize("is_installed", [False, True])
def test_a_pipelines_own_error_is_not_excused_by_its_folder(tmp_path, monkeypatch, is_installed):
    (folder := tmp_path / "site-packages").mkdir()
    if is_installed:
        (folder / "mine-1.0.dist-info").mkdir()
    (folder / "mine.py").write_text(
        "def run(X, y, held_out):\n"
        "    if len(X) % 2:\n"
        "        raise ValueError('odd')\n"
        "    return X[:, 0]\n"
    )
    monkeypatch.setattr(sys, "path", [*sys.path])
    report = check(f"{folder}/mine.py:run", "pipeline", only=["pipeline_answers"], shrink=False)
    assert report.violated == ["pipeline_answers"]


def test_a_regressor_is_known_by_the_tag_of_older_scikit_learn():
    class Older:
        _estimator_type = "regressor"

        def fit(self, X, y):
            self.tree = DecisionTreeRegressor(random_state=0).fit(X, y)

        def predict(self, X):
            return self.tree.predict(X)

    report = check(Older, "learner", examples=3)
    assert report["learner_predicts_only_seen_classes"].status == "inapplicable"


def test_a_loop_that_buys_a_row_twice_is_not_given_ever_larger_tables():
    budgets = []

    def stuck(X, y, held_out, budget, seed):
        budgets.append(budget)
        return [np.argmin(held_out)] * budget, np.zeros(len(X), int)

    assert check(stuck, "pipeline", only=["pipeline_buys_each_row_once"]).violated
    assert max(budgets) < 200


def test_checking_survives_without_the_private_parts_of_hypothesis(monkeypatch):
    monkeypatch.setattr(seeding, "importlib", SimpleNamespace(import_module=lambda name: object()))
    assert check(farthest, "query", only=["query_answers"], examples=10).ok


def test_a_module_is_a_subject_by_its_name():
    name = "train_and_held_out_cover_the_data"
    assert check("labelminimal", "implementation", only=[name], workers=1).ok


def test_a_law_that_asks_for_an_impossible_change_is_at_fault():
    @law("implementation", cases=run_cases())
    def misspells_a_field(subject, case):
        """Something."""
        case.run(subject, bugdet=3)

    with pytest.raises(InputError, match="the law misspells_a_field could not be run"):
        check(labelminimal, "implementation", only=["misspells_a_field"])


def test_progress_is_shown_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    check(farthest, "query", only=["query_answers"], examples=1)
    assert "0/1 laws" in capsys.readouterr().err
