import json
import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
from attrs import evolve
from sklearn.dummy import DummyClassifier

from benchmarks.intervals import covered, grouped_clumps, rare_clumps
from labelbudget import compare
from labelbudget.regimes.splitting import split_rows
from labelbudget.study.repeat import run_repeat
from labelbudget.tables import Table
from labelspec import BASELINE, Dataset, InputError, Reinforcement, TreeSettings, lesson
from labelspec.learners import FINAL
from labelspec.study import Arm, Difference, Plan
from real_tables import SETTLED_ON, load

REGIMES = ["supervised", "unsupervised", "semi-supervised", "reinforcement"]
OPTIONS = "--target", "Status", "--positive", "bad"


@pytest.fixture(scope="module")
def credit(tmp_path_factory):
    file = tmp_path_factory.mktemp("tables") / "credit.csv"
    load("credit_data")[0].to_csv(file, index=False)
    return file


@pytest.mark.parametrize("name", SETTLED_ON)
def test_a_real_table(name, tmp_path, command):
    frame, target, positive = load(name)
    frame.to_csv(file := tmp_path / "table.csv", index=False)
    repeats = 50 if name == "Caravan" else 8  # Its gain is small beside the luck of a draw.
    options = "--target", target, "--positive", positive, "--repeats", repeats, "--json"
    code, out, err = command("compare", file, *options)
    result = json.loads(out, parse_constant=pytest.fail)
    assert (code, result["rows"], [*result["regimes"]]) == (0, len(frame), REGIMES)
    assert f"Read {len(frame):,} rows" in err
    assert [it["labels"] for it in result["regimes"].values()] == [
        result["train_rows"],
        6,
        120,
        120,
    ]
    for regime in result["regimes"].values():
        assert (
            0
            <= regime["accuracy"]["low"]
            <= regime["accuracy"]["mean"]
            <= regime["accuracy"]["high"]
            <= 1
        )
    search = result["regimes"]["reinforcement"]
    assert search["against_control"]["found"]["verdict"] == "better"
    at_random = 120 * np.mean(frame[target] == positive)
    assert search["control"]["found"]["mean"] == pytest.approx(at_random, abs=at_random**0.5)


def test_sorting_a_file_by_its_label_moves_nothing():
    frame, target, positive = load("Default")
    orders = frame, frame.sort_values(target), frame.sort_values(target, ascending=False)
    first, *others = (compare(it, target=target, positive=positive, repeats=5) for it in orders)
    assert others == [first, first]


def test_the_lessons_tie_rule_does_follow_the_order():
    frame, target, positive = load("Default")
    found = []
    for ascending in True, False:
        rows = frame.sort_values(target, ascending=ascending)
        dataset = Dataset(rows[["balance", "income"]], rows[target] == positive)
        study = compare(dataset, regimes=[lesson.REINFORCEMENT], repeats=10)
        found.append(study["reinforcement"].found.mean)
    assert found[1] > 2 * found[0]


def test_held_out_cells_do_not_shape_the_encoding():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 3)), rng.integers(0, 2, 300)
    X[rng.random(X.shape) < 0.3] = np.nan
    changed = X.copy()
    changed[split_rows(300, 0.3, 7)[1]] += 100
    one, other = (run_repeat(Table.of(it, y), Plan(lesson.REGIMES), 7) for it in (X, changed))
    assert all((it.bought == other.attempts[arm].bought).all() for arm, it in one.attempts.items())


def test_every_kind_of_frame_gives_the_same_study():
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = np.where(X[:, 0] + X[:, 1] > 1, "yes", "no")
    columns = {"x0": X[:, 0], "x1": X[:, 1], "y": y}
    study = compare(X, target=y, positive="yes", repeats=3)
    for kind in pd.DataFrame, pl.DataFrame:
        assert compare(kind(columns), target="y", positive="yes", repeats=3) == study
    assert study.to_pandas().shape == study.to_polars().shape == (len(study.records()), 14)
    assert compare(X, target=y, **study.settings) == study


def test_the_settings_give_a_study_again_with_its_own_learner_and_regimes():
    own = {"learner": DummyClassifier(), "regimes": iter([Reinforcement(budget=20)])}
    study = compare(repeats=1, rule="mean", **own)
    assert compare(**study.settings).scores == study.scores
    json.dumps(study.to_json())


def test_a_commands_settings_say_how_its_file_was_read(credit, command):
    options = "--drop", "Age", "--budget", 12, "--repeats", 1, "--json"
    printed = json.loads(command("compare", credit, *OPTIONS, *options)[1])
    assert compare(credit, **printed["settings"]).to_json() == printed


def test_neighbouring_seeds_share_no_repeat():
    studies = (compare(repeats=2, seed=seed, regimes=[BASELINE]) for seed in (0, 1))
    assert len({(*one.held_out,) for study in studies for one in study.each_repeat}) == 4


def test_a_smaller_budget_on_the_curve_is_that_campaign_run_alone():
    campaign = compare(repeats=3).plan.regimes[-1]
    curve = compare(repeats=3, budgets=[50, 200]).curve("reinforcement")
    for scores in curve:
        alone = compare(repeats=3, regimes=[evolve(campaign, budget=scores.labels)], budgets=())
        assert alone["reinforcement"] == scores
    assert [scores.labels for scores in curve] == [50, 120, 200]


def test_net_return_and_fewest_labels():
    study = compare(repeats=10, aim="accuracy", accuracy=0.82, cost=10, worth=50)
    curve = study.curve("reinforcement")
    for scores in curve:
        assert study.net_return(scores).mean == 50 * scores.found.mean - 10 * scores.labels
    fewest = study.to_json()["regimes"]["reinforcement"]["fewest_labels"]
    assert fewest == min(it.labels for it in curve if it.accuracy.mean >= 0.82) > curve[0].labels
    assert study.fewest_labels(0.99, "reinforcement") is None
    assert "not reached" in str(study)


@pytest.mark.parametrize("population", [rare_clumps, grouped_clumps])
def test_the_interval_covers_the_populations_difference(population):
    shares, widths = covered(population, rows=200, tables=30, repeats=8)
    assert np.mean([*shares.values()]) >= 0.93
    assert min(shares.values()) >= 0.9
    assert np.median([*widths.values()]) < 3


def test_too_few_repeats_cannot_tell():
    study = compare(repeats=2)
    assert {it.verdict for it in study.differences.values()} == {"cannot tell"}
    assert study.to_json()["regimes"]["supervised"]["against_control"]["accuracy"]["low"] is None


def test_a_table_with_few_distinct_rows_gets_fewer_clusters():
    X = np.random.default_rng(0).integers(0, 2, (200, 2))
    study = compare(Dataset(X, X[:, 0]), repeats=3)
    assert study["unsupervised"].labels == study.scores[Arm("unsupervised", True)].labels == 4
    assert study["unsupervised"].accuracy.low == 1


def test_the_pretext_task_finds_a_signal_that_is_in_the_surprise():
    rng = np.random.default_rng(0)
    level, jump = rng.normal(50, 20, 1000), rng.random(1000) < 0.3
    series = {name: level + rng.normal(size=1000) for name in ("May", "June", "July")}
    series["July"] -= 8 * jump
    series["June"][::10] = np.nan
    options = {"target": "y", "positive": True, "repeats": 10}
    study = compare(series | {"y": jump}, series=["may", "june", "july"], **options)
    assert study.differences["self-supervised", "accuracy"].verdict == "better"
    with pytest.raises(InputError, match="did you mean 'June'"):
        compare(series | {"y": jump}, series=["May", "Jnue"], **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--target", "Stats", "--positive", "bad"), "no column is named 'Stats'"),
        (("--target", "Status", "--positive", "awful"), "'awful' is not in the target"),
        (("--target", "Status"), "--positive"),
        ((*OPTIONS, "--budget", 4000), "above the pool of 3,118"),
        ((*OPTIONS, "--budgets", "30,4000"), "above the pool"),
        ((*OPTIONS, "--budget", 0), "budget must be"),
        ((*OPTIONS, "--budget", "many"), "--budget"),
        ((*OPTIONS, "--repeats", 0), "repeats must be"),
        ((*OPTIONS, "--workers", 0), "workers must be"),
        ((*OPTIONS, "--cost", 5), "cost and worth"),
        ((*OPTIONS, "--accuracy", 85), "at most 1"),
        ((*OPTIONS, "--known", -1), "known must be"),
        ((*OPTIONS, "--known", 2000), "positives in train"),
        ((*OPTIONS, "--rule", "Incme"), "did you mean 'Income'"),
        ((*OPTIONS, "--rule", "Home"), "numbers, dates or two values"),
        ((*OPTIONS, "--lowest-first"), "rule must be given"),
    ],
)
def test_bad_input_names_its_cause(credit, command, options, cause):
    code, out, err = command("compare", credit, *options)
    assert (code, out) == (2, "")
    assert cause in err.splitlines()[-1]


def test_a_one_class_target_is_refused(tmp_path, command):
    (file := tmp_path / "one.csv").write_text("x,Status\n1.5,bad\n2.5,bad\n")
    code, _, err = command("compare", file, *OPTIONS)
    assert code == 2
    assert "only one class" in err


@pytest.mark.parametrize("positives", [1, 3])
def test_a_repeat_with_no_positive_does_not_flatter_balanced_accuracy(positives):
    X = np.random.default_rng(0).normal(size=(400, 2))
    study = compare(Dataset(X, np.arange(400) < positives), repeats=20)
    assert study["baseline"].balanced_accuracy.high == 0.5
    assert "say little" in str(study)


def test_numpy_arguments_give_plain_settings():
    X = np.random.default_rng(0).normal(size=(100, 2))
    numbers = {"repeats": np.int64(2), "cost": np.float32(2), "worth": np.int64(5)}
    study = compare(X, target=list((X.sum(axis=1) > 0) * 1), positive=np.int64(1), **numbers)
    settings = json.loads(json.dumps(study.to_json()))["settings"]
    assert "target" not in settings
    assert [settings[name] for name in ("positive", *numbers)] == [1, 2, 2, 5]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bugdet": 30}, "did you mean 'budget'"),
        ({"budgets": "30"}, "whole numbers"),
        ({"regimes": Reinforcement()}, "a list of regimes"),
        ({"regimes": [Reinforcement(positive=2)]}, "one of the 2 classes"),
        ({"regimes": [lesson.SUPERVISED], "known": 5}, "need a search"),
        ({"regimes": [Reinforcement().by_rule(9)]}, "one of 9, numbered from 0"),
        ({"regimes": [Reinforcement()] * 2}, "named apart"),
        ({"accuracy": "high"}, "accuracy must be"),
        ({"group": "region"}, "a table must be given"),
    ],
)
def test_a_bad_keyword_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        compare(**options)


def test_one_budget_and_no_series_need_no_list():
    assert compare(repeats=1, budgets=30, series=None) == compare(repeats=1, budgets=[30])


@pytest.mark.parametrize("learner", [None, TreeSettings(4, 5)])
def test_every_arm_but_the_baseline_ends_with_one_learner(learner):
    series = "reading_1", "reading_2"
    arms = compare(repeats=1, learner=learner, series=series, known=3, rule="drop").plan.arms
    assert {arm.learner for arm in arms.values() if arm != BASELINE} == {learner or FINAL}


@pytest.fixture(scope="module")
def flowers():
    species = np.repeat(["setosa", "versicolor", "virginica"], [15, 60, 75])
    return {
        "petal": np.random.default_rng(0).normal(size=150) + 9 * (species == "setosa"),
        "y": species,
    }


def test_a_campaign_of_ones_own_seeks_the_positive_class(flowers):
    everyone = Reinforcement(budget=105, batch=105)
    study = compare(flowers, target="y", positive="setosa", regimes=[everyone], repeats=3)
    assert 5 < study["reinforcement"].found.mean <= 15
    assert "is 'setosa': mean" in str(study)


def test_an_estimator_is_given_the_users_own_classes(flowers):
    constant = DummyClassifier(strategy="constant", constant="versicolor")
    study = compare(flowers, target="y", positive="setosa", learner=constant, repeats=1)
    predicted = study["supervised"].matrix.counts.sum(axis=1)
    assert dict(zip(study.classes, predicted, strict=True))["versicolor"] == 45


def test_with_groups_finds_count_distinct_groups(tmp_path, command):
    rng = np.random.default_rng(0)
    shop = np.repeat(np.arange(30), 10)
    columns = {"shop": shop, "x": rng.normal(size=300), "y": np.where(shop < 10, "bad", "ok")}
    pd.DataFrame(columns).to_csv(file := tmp_path / "shops.csv", index=False)
    options = "--target", "y", "--positive", "bad", "--group", "shop", "--repeats", 5, "--json"
    result = json.loads(command("compare", file, *options)[1])
    search = result["regimes"]["reinforcement"]
    assert 0 < search["control"]["found"]["high"] <= search["found"]["high"] <= 10
    assert result["group"] == "shop"
    assert "groups where y is 'bad'" in result["answer"][0]


def test_a_repeating_id_is_a_group_unless_rows_are_independent(tmp_path, command):
    rng = np.random.default_rng(0)
    shop = np.repeat(np.arange(100), 3)
    columns = {"shop_id": [f"S{n:05}" for n in shop], "x": rng.normal(size=300), "y": shop % 2}
    pd.DataFrame(columns).to_csv(file := tmp_path / "shops.csv", index=False)
    words = "compare", file, "--target", "y", "--positive", 1, "--repeats", 1, "--json"
    assert json.loads(command(*words)[1])["group"] == "shop_id"
    assert json.loads(command(*words, "--independent")[1])["group"] is None


def test_with_time_the_latest_rows_are_held_out():
    rng = np.random.default_rng(0)
    columns = {"day": np.arange(200), "x": rng.normal(size=200), "y": rng.random(200) < 0.5}
    study = compare(columns, target="y", positive=True, time="day", repeats=2)
    assert all(study.table.time[one.held_out].min() == 140 for one in study.each_repeat)
    assert "Held out by day" in str(study)


def test_known_cases_help_the_first_round_and_are_no_finds():
    cold, warm = (compare(budget=20, budgets=(), repeats=6, known=n) for n in (0, 20))
    assert warm["reinforcement"].found.mean > cold["reinforcement"].found.mean
    assert "from 20 known cases" in str(warm)
    for repeat in warm.each_repeat:
        for control in False, True:
            bought, _, known = repeat.attempts[Arm("reinforcement", control)]
            assert (len(bought), len({*known} - {*bought})) == (20, 20)


@pytest.mark.parametrize(("lowest_first", "verdict"), [(False, "worse"), (True, "better")])
def test_the_search_is_set_against_a_rule(lowest_first, verdict):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 12))
    dataset = Dataset(X, X[:, 0] + 0.1 * rng.normal(size=2000) > 1)
    search = Reinforcement(budget=60, batch=30)
    options = {"rule": "x0", "lowest_first": lowest_first, "budgets": (), "repeats": 8}
    study = compare(dataset, regimes=[search], **options)
    assert study.differences["reinforcement", "found_over_rule"].verdict == verdict
    assert (
        study.to_json()["regimes"]["reinforcement"]["against_rule"]["found"]["verdict"] == verdict
    )
    assert "your rule" in study.to_json()["answer"][1]


@pytest.mark.parametrize(
    ("worth", "says"),
    [
        (10, "Every budget tried loses money"),
        (20, "The best budget tried is 240 visits"),
        (1000, "a larger one may net more"),
    ],
)
def test_the_answer_comes_first(worth, says):
    study = compare(repeats=5, budgets=[240, 600], cost=10, worth=worth, regimes=[Reinforcement()])
    title, finds, budget, *_ = str(study).splitlines()
    assert title == "The answer"
    assert finds.startswith("Directed visits beat random visits")
    assert f"{study['reinforcement'].found.mean:.1f} rows where suspicion is 'suspicious'" in finds
    assert says in budget


@pytest.mark.parametrize(("mean", "margin"), [(-0.0003, 0.0001), (-0.01, 0.0099), (0.0004, 0)])
def test_what_shows_as_zero_is_no_verdict(mean, margin):
    assert Difference(mean, margin, 0.5).verdict == "cannot tell"


class Broken:
    def fit(self, X, y):
        raise RuntimeError("broken")

    def predict(self, X): ...


def test_no_thread_is_left_behind():
    before = {*threading.enumerate()}
    compare(repeats=4, workers=3)
    with pytest.raises(InputError, match="broken"):
        compare(repeats=50, workers=3, learner=Broken())
    assert {*threading.enumerate()} <= before
