import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from attrs import evolve

from benchmarks.intervals import covered, noise, signal
from labelbudget import compare
from labelbudget.regimes.splitting import split_rows
from labelbudget.study.repeat import Arm, run_repeat
from labelbudget.tables import Table
from labelspec import Dataset, InputError, lesson
from labelspec.study import Plan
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
    options = "--target", target, "--positive", positive, "--repeats", 20, "--json"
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
    assert one.rules == other.rules
    assert all((it.bought == other.trials[arm].bought).all() for arm, it in one.trials.items())


def test_every_kind_of_frame_gives_the_same_study():
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = np.where(X[:, 0] + X[:, 1] > 1, "yes", "no")
    columns = {"x0": X[:, 0], "x1": X[:, 1], "y": y}
    study = compare(X, target=y, positive="yes", repeats=3)
    for kind in pd.DataFrame, pl.DataFrame:
        assert compare(kind(columns), target="y", positive="yes", repeats=3) == study
    assert study.to_pandas().shape == study.to_polars().shape == (len(study.records()), 14)
    assert compare(X, target=y, **study.settings) == study


def test_neighbouring_seeds_share_no_repeat():
    first, second = (compare(repeats=2, seed=seed)["supervised"].accuracy for seed in (0, 1))
    assert not {first.low, first.high} & {second.low, second.high}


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


@pytest.mark.parametrize("population", [noise, signal])
def test_the_interval_covers_the_populations_difference(population):
    shares = covered(population, rows=200, tables=40, repeats=8)
    assert np.mean([*shares.values()]) >= 0.93
    assert min(shares.values()) >= 0.85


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
