"""Somebody else's split, put to the trials that `evaluate` uses."""

import numpy as np
import pytest

from labelbudget.holdout import find_leaks
from labelspec.fields import InputError

rng = np.random.default_rng(0)
ROW = np.arange(600)
AT_RANDOM = np.split(rng.permutation(ROW), [450])
IN_ORDER = np.split(ROW, [450])
WHO = ROW // 15
MARKS = {name: rng.normal(size=40)[WHO] + rng.normal(size=600) / 10 for name in "abcd"}
NOISE = dict(zip("abcd", rng.normal(size=(4, 600)), strict=True))
COIN, SIGNAL = rng.integers(0, 2, 600), NOISE["a"] + rng.normal(size=600) > 0
DAYS = np.datetime64("2021-01-01") + ROW

COPIES = {name: cells[ROW // 3] for name, cells in (NOISE | {"y": COIN}).items()}
PATIENTS = MARKS | {"patient_id": WHO, "y": COIN[WHO]}
SERIES = {"date": DAYS, "volume": NOISE["a"], "y": np.cumsum(NOISE["b"] + 0.1)}


def found(columns, split=AT_RANDOM, **options):
    return [(leak.kind, leak.column) for leak in find_leaks(columns, "y", *split, **options)]


@pytest.mark.parametrize(
    ("columns", "features", "leak"),
    [
        (COPIES, None, ("copies", None)),
        (PATIENTS, [*"abcd"], ("entity", "patient_id")),
        (MARKS | {"y": COIN[WHO]}, None, ("copies", None)),
        (SERIES, None, ("time", "date")),
        (SERIES, ["y"], ("time", "date")),
    ],
)
def test_dependent_rows_leak_unless_the_split_respects_them(columns, features, leak):
    assert found(columns, features=features) == [leak]
    assert found(columns, IN_ORDER, features=features) == []
    assert found(columns, features=features, independent=True) == []


def test_a_leak_is_told_by_the_sources_rows():
    columns = PATIENTS | {"y": np.where(ROW == 7, None, PATIENTS["y"])}
    (leak,) = find_leaks(columns, "y", *AT_RANDOM)
    assert len({*zip(np.delete(leak.groups, 7), np.delete(WHO, 7), strict=True)}) == 40
    assert {*leak.rows} == {*AT_RANDOM[1]} - {7}
    assert leak.before > 0.95 > 0.75 > leak.after
    assert "share their 'patient_id' with a train row: a quick model has AUC" in str(leak)
    (leak,) = find_leaks(SERIES, "y", *AT_RANDOM)
    assert (np.diff(leak.order) > 0).all()


def test_the_target_recoded_leaks_if_the_model_reads_it():
    columns = NOISE | {"living": np.where(SIGNAL, "yes", "no"), "same": ROW * 0, "y": SIGNAL}
    assert found(columns) == found(columns, features=["a", "living"]) == [("recoded", "living")]
    assert found(columns, features=["living"]) == [("recoded", "living")]
    assert found(columns, features=["a"]) == []


def test_what_does_not_move_the_score_leaks_only_if_it_is_declared():
    columns = NOISE | {"customer_id": WHO, "date": DAYS, "y": SIGNAL}
    assert found(columns) == []
    assert found(columns, group="customer_id") == [("entity", "customer_id")]
    assert found(columns, time="date", features=["a"]) == [("time", "date")]
    assert found(columns, IN_ORDER, group="customer_id", time="date") == []
    with pytest.raises(InputError, match="no column is named 'shop'"):
        found(columns, group="shop")


def test_a_matrix_and_a_vector_will_do():
    X = np.column_stack([COPIES[name] for name in "abcd"])
    assert [leak.kind for leak in find_leaks(X, COPIES["y"], *AT_RANDOM)] == ["copies"]


def test_a_telling_column_of_few_values_is_no_leak():
    area, year = ROW % 9, 1970 + ROW // 50
    near = {name: cells / 2 + area for name, cells in NOISE.items()}
    assert found(near | {"area": np.char.add("a", area.astype(str)), "y": area % 3}) == []
    assert found(NOISE | {"year": year, "y": year + NOISE["a"] + NOISE["b"]}) == []


def test_a_panel_may_be_split_by_either_its_entity_or_its_time():
    week = ROW % 15
    sales = 3 * MARKS["a"] + week / 2 + NOISE["a"] / 3
    panel = MARKS | {"store_id": WHO, "date": DAYS[7 * week], "y": sales + 3 * COIN[WHO]}
    assert found(panel)
    assert found(panel, (ROW[week < 11], ROW[week >= 11])) == found(panel, IN_ORDER) == []
