"""Subjects are taken as they are, or refused; their form is never a violation."""

import datetime
import json
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import model_selection as selection
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

import labelspec
from checking import check_here
from checking.sound import CROSS_VALIDATORS
from faulty.pipeline import UNPAID, UNSPLIT, nearest, nearest_bought, vote
from labelcheck.reproduction import reproduction
from labelspec import InputError
from labelspec.law import Violation

check = partial(check_here, examples=4, shrink=False)
GROUPS, AHEAD = "pipeline_keeps_groups_apart", "pipeline_never_looks_ahead"


def held_out_only(X, y, held_out):
    return nearest(X, y, ~held_out)[held_out]


def shares(X, y, held_out, random_state=None, neighbours=5):
    return vote(X, y, np.flatnonzero(~held_out), neighbours)


def other_names(features, target, test, n_labels=10, s=0):
    return nearest_bought(features, target, test, n_labels, s)


def numbers(X, y, held_out, seed):
    return X @ np.linalg.lstsq(X[~held_out], y[~held_out])[0]


def drops_held_out_groups(X, y, held_out, *, groups):
    return nearest(X, y, ~np.isin(groups, groups[held_out]))


def adds_yesterday(X, y, held_out, time):
    return nearest(np.column_stack([X, np.r_[0, 9 * y[:-1]], np.r_[0, X[:-1, 0]]]), y, ~held_out)


def wants_a_wide_frame(X, y, held_out):
    return held_out_only(X.iloc[:, range(12)].to_numpy(), y.to_numpy(), held_out)


@pytest.mark.parametrize(
    ("subject", "law"),
    [
        (held_out_only, "pipeline_predicts_known_classes"),
        (shares, "pipeline_gives_valid_scores"),
        (other_names, "pipeline_keeps_to_its_budget"),
        (numbers, "pipeline_gives_valid_scores"),
        (drops_held_out_groups, GROUPS),
        (adds_yesterday, AHEAD),
        (wants_a_wide_frame, UNSPLIT),
    ],
)
def test_a_sound_pipeline_of_any_form_gets_its_laws_and_keeps_them(subject, law):
    report = check(subject, "pipeline")
    assert report.ok, report
    assert report[law].status == "held"


def test_a_pipeline_that_predicts_one_class_shows_nothing_about_leaks():
    report = check(lambda X, y, held_out: 0 * y, "pipeline", only=[UNSPLIT], needs=["rows=2"])
    assert "the same for every row" in report[UNSPLIT].doubt


@pytest.mark.parametrize(
    ("kind", "subject", "cause"),
    [
        ("pipeline", lambda X, y: 0, "not a pipeline"),
        ("pipeline", lambda X, y, held_out, budget, seed, config: 0, "not a pipeline"),
        ("pipeline", lambda X, y, held_out: 0.93, "predictions must be"),
        ("pipeline", lambda X, y, held_out, budget, seed: y, "a pair"),
        ("pipeline", lambda X, y, held_out: X["age"], "give --data"),
        ("query", lambda X, labels, batch, seed: labels < 0, "row indices"),
        ("splitter", lambda n, fraction, seed: [np.arange(n) < 1] * 2, "row indices"),
        ("cv", Ridge(), "not a cv"),
    ],
)
def test_an_unsupported_form_is_refused(kind, subject, cause):
    with pytest.raises(InputError, match=cause):
        check(subject, kind)


@pytest.mark.parametrize("regressor", [Ridge(), DecisionTreeRegressor])
def test_a_regressor_is_a_learner(regressor):
    report = check(regressor, "learner", examples=2)
    assert report.ok, report
    assert report["learner_predicts_only_seen_classes"].status == "inapplicable"


@pytest.mark.parametrize("validator", CROSS_VALIDATORS, ids=lambda one: repr(one)[:24])
def test_scikit_learns_cross_validators_keep_what_they_promise(validator):
    report, name = check(validator, "cv", examples=2), type(validator).__name__
    assert report.ok, report
    assert report["cv_keeps_groups_apart"].applies == ("Group" in name)
    assert report["cv_never_trains_on_the_future"].applies == ("Time" in name)


def test_a_cross_validator_is_held_to_a_promise_on_request():
    asked = ["cv_keeps_groups_apart", "cv_never_trains_on_the_future"]
    assert check(selection.KFold(), "cv", also=asked).violated == asked


def _visits(rows=90):
    rng = np.random.default_rng(0)
    age = rng.normal(40, 9, rows).round(1)
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(int(at)) for at in rng.permutation(rows)]
    return {
        "when": [f"{day:%d/%m/%Y}" for day in days],
        "who": [f"p{number}" for number in rng.integers(15, size=rows)],
        "age\x1b[2J": [None if at % 6 == 0 else years for at, years in enumerate(age.tolist())],
        "town": rng.choice(["Ayr", "Bath\x1b[2J"], rows).tolist(),
        "ill": np.where(age + rng.normal(0, 5, rows) > 40, "yes", "no").tolist(),
    }


def fills_from_all_rows(X, y, held_out):
    assert {*X["town"]} <= {"Ayr", "Bath\x1b[2J"}
    age = X["age\x1b[2J"].to_numpy()
    return nearest(
        np.where(np.isnan(age), np.nanmean(age), age)[:, None], 1 * (y == "yes"), ~held_out
    )


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_subject_gets_the_users_own_frame_and_its_escapes_stay_text(frame):
    def subject(X, y, held_out):
        assert isinstance(X, frame)
        return fills_from_all_rows(X, y, held_out)

    report = check(
        subject, "pipeline", data=frame(_visits()), target="ill", only=[UNSPLIT], examples=None
    )
    assert r"age\x1b[2J" in str(report)
    assert "\x1b" not in str(report)
    assert "Ayr" in {row[3] for row in json.loads(report.to_json())["laws"][0]["case"]["X"]}
    verdict = report[UNSPLIT]
    with pytest.raises(Violation):
        exec(reproduction(verdict.law, fills_from_all_rows, verdict.failure.case), {})


def test_a_files_groups_and_time_reach_the_subject(tmp_path):
    pl.DataFrame(_visits()).write_csv(file := tmp_path / "visits.csv")

    def subject(X, y, held_out, groups, time):
        days = pd.to_datetime(X["when"], dayfirst=True)
        assert days.is_monotonic_increasing
        assert np.diff(time).min() > 0
        assert (groups == X["who"]).all()
        return np.r_[0, y[:-1]]

    options = {"data": file, "target": "ill", "group": "who", "time": "when"}
    report = check(subject, "pipeline", only=[AHEAD, UNPAID], **options)
    assert report.ok, report


def test_a_subject_gets_as_many_of_the_users_rows_as_it_needs():
    X = np.random.default_rng(0).normal(size=(3000, 2))

    def subject(X, y, held_out):
        assert len(X) > 2000
        return X[:, 0] * y[~held_out].mean()

    options = {"data": (X, X.sum(axis=1)), "only": [UNPAID], "examples": 2, "workers": 0}
    assert labelspec.check(subject, "pipeline", **options).ok


def test_a_score_that_is_nearly_always_whole_is_no_strange_class():
    def last_label_of_the_group(X, y, held_out, groups, time):
        return pd.Series(y).groupby(groups).shift().fillna(y[~held_out].mean())

    assert check(last_label_of_the_group, "pipeline", only=["pipeline_predicts_known_classes"]).ok


def test_a_cross_validator_may_take_its_groups_as_a_series_and_give_masks():
    class LeavesOut:
        def split(self, X, y=None, groups=None):
            return [(groups.ne(group), groups.eq(group)) for group in groups.unique()[:2]]

    report = check(LeavesOut, "cv", examples=5)
    assert report.ok, report
    assert report["cv_keeps_groups_apart"].status == "held"
