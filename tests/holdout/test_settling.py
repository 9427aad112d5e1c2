"""What is held out, and what is refused, with little or nothing declared."""

import numpy as np
import pytest

from labelbudget import evaluate, read_table
from labelbudget.holdout import settle
from labelbudget.regimes.audit import audit_order
from labelbudget.regimes.splitting import split_rows
from labelspec.fields import InputError

ROWS, SHARE = 600, 0.3
rng = np.random.default_rng(0)
ROW = np.arange(ROWS)
WHO, WHEN = np.divmod(ROW, 15)
NAMES = np.char.add("e", WHO.astype(str))
NOISE, OTHER = rng.normal(size=(2, ROWS))
MARKS = {name: rng.normal(size=40)[WHO] + rng.normal(size=ROWS) / 50 for name in ("a", "b")}
"""Columns by which an entity can be recognised."""
COIN = rng.integers(0, 2, 40)[WHO]
DAYS = np.datetime64("2020-01-01") + ROW
DRIFT = np.sin(ROW / 40) + ROW / 200 + NOISE / 5
SIGNAL = NOISE + OTHER / 2 > 0.8


def settled(columns, **options):
    return settle(read_table(columns, target="y", task=None, **options), SHARE, 0)


def found(columns, **options):
    table = settled(columns, **options).table
    return table.group_name, table.time_name


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"w": NAMES, "x": NOISE}, {}),
        ({"w": NAMES, **MARKS}, {"drop": "w"}),
        ({"w": 7 * WHO + 100, **MARKS}, {}),
        ({"w": 7 * WHO + 100, **MARKS}, {"drop": "w"}),
        ({"w": np.where(ROW % 10, NAMES, None), **MARKS}, {}),
        ({"w": NAMES, "a": MARKS["a"], "y": MARKS["b"]}, {}),
        ({"w": NAMES, "on": DAYS[WHEN], **MARKS}, {}),
    ],
)
def test_an_entity_is_found(columns, options):
    assert found({"y": COIN} | columns, **options) == ("w", None)


def test_a_few_entities_are_found_if_their_name_says_so():
    site = WHO % 8
    assert found({"site": site, "x": NOISE, "y": np.array([0, 1, 1, 0, 1, 0, 0, 1])[site]})[0]


def test_a_panels_entity_is_found_by_its_one_row_an_occasion():
    rat, week = np.divmod(ROW[:180], 12)
    weight = 5 * week + 30 * np.sqrt(rat) + np.sin(rat) * 9 + NOISE[:180]
    assert found({"rat": rat, "week": week, "x": OTHER[:180], "y": weight}) == ("rat", None)


def test_a_part_of_a_date_is_no_panels_entity():
    columns = {"week": ROW[:210] // 7, "wday": ROW[:210] % 7, "x": NOISE[:210]}
    assert found(columns | {"y": np.sin(ROW[:210] % 7) + OTHER[:210] / 9})[0] is None


@pytest.mark.parametrize("seed", range(4))
def test_a_date_beside_a_steady_signal_is_no_time(seed):
    a, b, day = np.random.default_rng(seed).uniform(-2, 2, (3, ROWS))
    columns = {"a": a, "b": b, "on": DAYS, "visit_day": day, "y": np.sin(2 * a) + (b > 0)}
    assert found(columns) == (None, None)


def test_a_year_that_comes_before_the_rows_own_is_no_time():
    years = {"yearVeh": 1960 + ROW // 20, "yearacc": 1995 + ROW % 6}
    assert found(years | {"x": OTHER, "y": DRIFT})[1] is None


@pytest.mark.parametrize(
    ("name", "cells"),
    [("on", DAYS), ("day", ROW), ("visit_day", ROW // 2), ("fyear", 1990 + ROW // 20)],
)
def test_a_time_is_found(name, cells):
    assert found({name: cells, "x": OTHER, "y": DRIFT}) == (None, name)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"w": NAMES, "on": DAYS, "y": SIGNAL}, {}),
        ({"plan": np.char.add("p", (WHO % 12).astype(str)), "y": WHO % 12 % 3 + OTHER / 2}, {}),
        ({"age": 20 + WHO, "y": np.sin(WHO / 6) + OTHER / 9}, {}),
        (
            {"score": (9 * NOISE + OTHER).round(), "y": (9 * NOISE + OTHER).round() > 9},
            {"drop": "score"},
        ),
        ({"date_of_birth": DAYS, "y": DRIFT}, {}),
        ({"cups_per_day": ROW / 50, "cook_time": ROW / 9, "y": DRIFT}, {}),
        (
            {
                "job": [f"{chr(97 + row % 20)}{chr(97 + row // 20 % 20)}er" for row in ROW],
                "y": SIGNAL,
            },
            {},
        ),
        ({"blank": np.where(ROW, np.nan, 1), "y": SIGNAL}, {}),
        ({"Unnamed: 0": ROW % 300, "y": SIGNAL}, {}),
        ({"w": NAMES, "y": COIN}, {"independent": True}),
    ],
)
def test_independent_rows_keep_their_random_split(columns, options):
    table, said = settled({"x": NOISE} | columns, **options)
    assert (table.groups, table.time, said) == (None, None, ())


@pytest.mark.parametrize("ids", [ROW // 3, np.char.add("c", (ROW // 6).astype(str))])
@pytest.mark.parametrize("options", [{}, {"drop": "customer_id"}])
def test_repeating_ids_are_groups_whatever_the_target(ids, options):
    table, said = settled({"customer_id": ids, "x": NOISE, "y": SIGNAL}, **options)
    assert table.groups.max() + 1 == len({*ids})
    assert [column.name for column in table.columns] == ["x"]
    assert "The ids in customer_id repeat" in said


@pytest.mark.parametrize(
    ("name", "spell", "is_id"),
    [
        ("caseid", str, True),
        ("USUBJID", str, True),
        ("hhid", str, True),
        ("crash", lambda n: f"{2 + n % 9}:{n // 9}:1", True),
        ("crash", lambda n: f"{n % 20}-{n // 20}-7-1", True),
        ("lipid", str, False),
        ("amount_paid", str, False),
        ("bp", lambda n: f"{100 + n % 20}/{60 + n // 20}", False),
        ("arrival", lambda n: f"{n % 20:02}:{n // 20:02}:00", False),
    ],
)
def test_ids_are_told_from_measurements(name, spell, is_id):
    cells = [spell(number) for number in ROW * 2 // 3]
    assert found({name: cells, "x": NOISE, "y": SIGNAL})[0] == (name if is_id else None)


def test_a_value_that_most_rows_have_names_no_entity():
    ids = np.where(ROW < 400, 0, ROW // 2)
    assert settled({"card_id": ids, "x": NOISE, "y": SIGNAL}).table.groups.max() + 1 == 400 + 100


def test_neither_the_files_order_nor_a_held_out_target_changes_what_is_said():
    columns = {"w": NAMES, "x": MARKS["a"].round(), "y": COIN}
    table, said = settled(columns, drop="w")
    assert "AUC 0." in said[1]
    assert said[1].endswith("at random")
    order = rng.permutation(ROWS)
    again, same = settled({name: cells[order] for name, cells in columns.items()}, drop="w")
    assert (again, same) == (table, said)

    x = np.sort(NOISE)  # The table's own order.
    flipped = np.where(np.isin(ROW, split_rows(ROWS, SHARE, 0)[1]), 1 - COIN, COIN)
    assert (
        settled({"a": x, "w": NAMES, "y": COIN}).said
        == settled({"a": x, "w": NAMES, "y": flipped}).said
    )


def test_an_entitys_noise_earns_no_skill_by_default():
    columns = {"w": NAMES, **MARKS, "y": COIN}
    assert evaluate(columns, "y", drop="w", independent=True).test.accuracy > 0.9
    assert evaluate(columns, "y", drop="w").test.accuracy < 0.8


def test_declared_columns_may_be_dropped_blank_or_text():
    columns = {"w": np.where(ROW < 3, None, NAMES), "x": NOISE, "y": SIGNAL}
    columns["q"] = np.array([f"{2000 + when // 4}Q{when % 4 + 1}" for when in WHEN])
    table = read_table(columns, target="y", group="W", time="q", drop=["w", "q"], unvisited=True)
    assert table.groups.tolist() == [0, 1, 2, *(WHO[3:] + 3)]
    assert table.time.tolist() == WHEN.tolist()


def test_a_table_can_be_declared_after_it_is_read():
    table = read_table({"w": NAMES, "x": NOISE, "y": COIN}, target="y")
    assert read_table(table, group="w").groups.max() == 39
    assert settle(read_table(table, independent=True), SHARE, 0).said == ()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "y"}, "'y' has two roles"),
        ({"group": "ww"}, "group: no column is named 'ww'"),
        ({"group": "same"}, "'same' needs two different values"),
        ({"group": "w", "independent": True}, "--independent says"),
        ({"time": "month"}, "'month' must hold dates or numbers"),
        ({"time": "gappy"}, "'gappy' gives no moment for 1 row"),
    ],
)
def test_a_declaration_that_cannot_be_used(options, message):
    columns = {"w": NAMES, "same": ROW * 0, "gappy": np.where(ROW, NOISE, np.nan), "y": COIN}
    with pytest.raises(InputError, match=message):
        settled(columns | {"month": np.where(ROW % 2, "May", "June")}, **options)


def partly(labelled, **more):
    return {"id": ROW, "x": NOISE, "w": NAMES, "y": np.where(labelled, SIGNAL, None), **more}


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (partly(NOISE > 0.6), "'x'"),
        (partly(NOISE * OTHER > 0, z=OTHER), "'.'"),
        (partly(ROW % 3 == 0, area=np.array(["N", "S", "W"])[ROW % 3]), "'area'"),
    ],
)
def test_targeted_labels_are_refused_unless_only_such_rows_matter(columns, cause):
    with pytest.raises(InputError, match=f"targeted.* most by {cause}.*--audited.*--labelled-only"):
        settled(columns)
    assert settled(columns, labelled_only=True).said == ()


@pytest.mark.parametrize("count", [40, 300])
def test_a_uniformly_labelled_part_is_as_if_alone(count):
    labelled = rng.permutation(ROWS) < count
    columns = partly(labelled, hours=np.where(labelled, OTHER, np.nan))
    assert settled(columns) == settled({name: cells[labelled] for name, cells in columns.items()})


def test_the_latest_rows_may_be_blank_if_time_is_declared():
    assert found(partly(ROW < 400, w=OTHER, on=DAYS), time="on") == (None, "on")


def test_the_audited_rows_of_a_campaign_can_be_used():
    order = audit_order(ROW.astype(str), 0)
    visited = np.isin(ROW, order[:80]) | (NOISE > 1)
    visited[order[80]] = False
    table, said = settled(partly(visited), id="id", audited=True)
    assert {*map(int, table.ids)} == {*order[:80]}
    assert said == ("Only the 80 audited rows are used",)
    with pytest.raises(InputError, match="the same --id and --seed"):
        settled(partly(NOISE > 0.6), id="id", audited=True)
