"""Which columns become features, what the target means, and in what order it all comes."""

import argparse
import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labelbudget.cli import table_options
from labelbudget.tables import Table, plain, read_table
from labelbudget.tables.assembly import _canonical_order
from labelbudget.tables.new_rows import read_new_rows
from labelspec.fields import InputError

ROWS = 200
rng = np.random.default_rng(0)
BAD = rng.random(ROWS) < 0.3
NOISE = rng.normal(size=ROWS)
VISITED = np.arange(ROWS) % 4 == 0


def beside(name, cells, target=BAD, **options):
    """Whether the column is used beside an innocent one, and the notes."""
    table = read_table({"noise": NOISE, name: cells, "y": target}, target="y", **options)
    return name in [column.name for column in table.columns], "\n".join(table.notes)


def with_target(words, **options):
    return read_table({"x": NOISE[: len(words)], "y": words}, target="y", **options)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", np.arange(ROWS), "a row number or an id"),
        ("n", rng.permutation(3 * ROWS)[:ROWS], "a row number or an id"),
        ("Unnamed: 0", rng.permutation(10**5)[:ROWS], "a row number or an id"),
        ("customerId", rng.integers(0, 100, ROWS), "a row number or an id"),
        ("phone", rng.integers(2 * 10**9, 10**10, ROWS), "a row number or an id"),
        ("caller", [f"Ann Lee {row % 150}" for row in range(ROWS)], "an id or a name"),
        ("country", ["NL"] * ROWS, "the same in every row"),
        ("fax", [None] * ROWS, "empty"),
        ("copy", BAD, "a copy or recoding of the target"),
        ("score", np.where(NOISE > 1, np.nan, 5 - 3 * BAD), "a copy or recoding of the target"),
        ("state", np.where(BAD, "closed", "open"), "a copy or recoding of the target"),
        ("loss", np.where(BAD, NOISE, np.nan), "blank for some classes only"),
    ],
)
def test_a_column_is_left_out_unless_kept(name, cells, reason):
    used, notes = beside(name, cells)
    assert not used
    assert f"Left out, {reason}" in notes
    used, notes = beside(name, cells, keep=name.upper())
    assert used
    assert f"Kept as asked, though {reason}" in notes


@pytest.mark.parametrize(
    "cells",
    [
        rng.permutation(10**5)[:ROWS],
        np.arange(ROWS) / 7,
        rng.integers(18, 90, ROWS),
        BAD + NOISE,
        [datetime.date(2020, 1, 1) + datetime.timedelta(row) for row in range(ROWS)],
        [f"state {row % 50}" for row in range(ROWS)],
    ],
)
def test_a_measurement_stays_without_remark(cells):
    used, notes = beside("paid", cells)
    assert used
    assert "Warning" not in notes


@pytest.mark.parametrize(
    "cells", [20 * BAD + NOISE, np.char.add(np.where(BAD, "a", "b"), (NOISE > 0).astype(str))]
)
def test_a_column_that_separates_the_classes_stays_with_a_warning(cells):
    used, notes = beside("sign", cells)
    assert used
    assert "sign alone all but gives the target away" in notes


def test_a_match_on_a_handful_of_rows_may_be_luck():
    assert beside("flag", BAD, np.where(np.arange(ROWS) < 6, BAD, None), unvisited=True)[0]


def test_a_recoding_of_a_number_target():
    price = np.exp(rng.normal(size=ROWS))
    assert not beside("log", np.log(price), price, task=None)[0]
    used, notes = beside("guess", np.log(price) + NOISE / 50, price, task=None)
    assert used
    assert "guess alone all but gives" in notes


@pytest.mark.parametrize("cells", [np.where(VISITED, NOISE, np.nan), VISITED])
def test_a_record_of_the_visit_is_left_out(cells):
    used, notes = beside("visit", cells, np.where(VISITED, BAD, None), unvisited=True)
    assert not used
    assert "filled in for visited rows only: visit" in notes


def test_of_mostly_blank_text_it_is_kept_whether_it_is_filled():
    cabin = [f"C{row}" if row % 5 == 0 else None for row in range(ROWS)]
    table = read_table({"cabin": cabin, "y": BAD}, target="y", unvisited=True)
    assert table.values[:, 0].tolist() == [row % 5 == 0 for row in range(ROWS)]
    assert "Mostly blank, so used as filled or not: cabin" in table.notes
    new_rows = read_new_rows({"cabin": ["D9", "", "C0", None]}, table)
    assert new_rows.values[:, 0].tolist() == [1, 0, 1, 0]


def test_mostly_blank_text_may_still_give_the_target_away():
    remarks = np.array([f"remark {row}" for row in range(ROWS)])
    assert not beside("why", np.where(BAD, remarks, None))[0]
    assert not beside("why", np.where(BAD & (NOISE > 0), remarks, None))[0]
    seen = np.where(VISITED & (NOISE > 0), remarks, None)
    assert not beside("seen", seen, np.where(VISITED, BAD, None), unvisited=True)[0]


def test_values_near_the_largest_float_are_refused():
    with pytest.raises(InputError, match=r"within 1e\+150 of 0"):
        Table.of(np.nan_to_num([[np.inf], [0]]), [0, 1])


def test_words_among_numbers():
    cells = [str(row % 30) for row in range(ROWS - 1)]
    assert (
        "x are taken as missing: 1 unreadable, such as '1O' in row 199"
        in beside("x", [*cells, "1O"])[1]
    )
    assert "Categories: x (4 levels)" in beside("x", ["1", "2", "3", "4+"] * 50)[1]


@pytest.mark.parametrize(
    ("words", "positive", "classes"),
    [
        (["yes", "YES ", "no", "Yes", "yes"], "Yes", ("no", "yes")),
        (["1.0", "1", "0", "1", "1"], 1.0, ("0", "1")),
        (np.array([0.0, 0.0, 1.0, 0.0, 0.0]), "0", ("1", "0")),
        (["TRUE", "TRUE", "FALSE", "true", "TRUE"], True, ("FALSE", "TRUE")),
        (["+", "+", "-", "+", "+"], "+", ("-", "+")),
    ],
)
def test_the_positive_class_is_matched_as_cells_are_and_comes_last(words, positive, classes):
    table = with_target(words, positive=positive, unvisited=True)
    assert (table.classes, table.target.tolist()) == (classes, [1, 1, 0, 1, 1])


def test_only_the_exact_name_tells_apart_columns_that_differ_in_case():
    columns = {"Class": ["a", "b"], "class": ["c", "d"]}
    assert read_table(columns, target="class").classes == ("c", "d")
    with pytest.raises(InputError, match="could be 'Class' or 'class'"):
        read_table(columns, target="CLASS")


def test_classes_are_sorted_as_people_sort_them():
    assert with_target([10, -1, 2, -3, 2]).classes == ("-3", "-1", "2", "10")


def test_rows_without_a_target_are_left_out_and_counted():
    table = with_target(["minor", "", "none", "n/a", None, "minor"])
    assert (len(table), table.classes) == (3, ("minor", "none"))
    assert "Left out: 3 rows where y is blank or 'n/a'" in table.notes


@pytest.mark.parametrize(
    ("words", "options", "classes", "codes"),
    [
        (["", None, "NA"], {}, ("fraud",), [-1, -1, -1]),
        (["", "no fraud", "minor"], {}, ("minor", "no fraud", "fraud"), [-1, 1, 0]),
        (["?", "none", "fraud"], {"blank": "?", "outcome": "None"}, ("none", "fraud"), [-1, 0, 1]),
        (["", "0", "1"], {"positive": 2}, ("0", "1", "2"), [-1, 0, 1]),
        (["", "no", ""], {"positive": "yes"}, ("no", "yes"), [-1, 0, -1]),
        (["", "type 1", ""], {"positive": "type 2"}, ("type 1", "type 2"), [-1, 0, -1]),
    ],
)
def test_unvisited_rows_stay_in_place(words, options, classes, codes):
    table = with_target(words, unvisited=True, **{"positive": "fraud"} | options)
    assert (table.classes, table.target.tolist()) == (classes, codes)
    assert table.values[:, 0].tolist() == NOISE[:3].tolist()


def test_a_slip_among_the_labels_is_pointed_out():
    table = with_target(["fraud", "fruad", "ok"], positive="fraud")
    assert "Warning: 'fruad' is not counted as 'fraud'" in table.notes


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (["a", "a", ""], {}, "only one class, 'a'"),
        (["", "NA"], {}, "blank or 'NA' in every row"),
        (
            ["good", "bad"],
            {"positive": "bda"},
            "'bda' is not in the target 'y'; did you mean 'bad'",
        ),
        (NOISE, {}, "200 different values in 200 rows"),
        (["yes", "y", "no"], {"positive": "yes"}, "has 'y' as well as 'yes'"),
        (["yes", "no", ""], {"positive": "yse", "unvisited": True}, "did you mean 'yes'"),
        (["yes", "no", ""], {"positive": 1, "unvisited": True}, "found 'no', 'yes'"),
        (["fraud", ""], {"positive": "fruad", "unvisited": True}, "did you mean 'fraud'"),
        (["yes", "n/a"], {"positive": "yes", "unvisited": True}, "'n/a' in row 1, .* --blank"),
        (["yes", "None"], {"positive": "yes", "unvisited": True}, "--outcome='None'"),
        (["1", "2", "many"], {"task": "regression"}, "'many' in row 2, but regression needs"),
        ([1, 2, np.inf], {"task": "regression"}, "infinite"),
        ([2, 2], {"task": "regression"}, "the same in every row"),
        (["a", "b"], {"drop": "Y"}, "two roles"),
        (["a", "b"], {"drop": "xx"}, "drop: no column is named 'xx'; did you mean 'x'"),
        (["a", "b"], {"decimal": "dot"}, "decimal must be 'point' or 'comma'"),
    ],
)
def test_a_target_or_a_request_that_cannot_be_used(words, options, message):
    with pytest.raises(InputError, match=message):
        with_target(words, **options)


@pytest.mark.parametrize(
    ("words", "task"),
    [
        (np.arange(ROWS) % 20, "classification"),
        (np.arange(ROWS) % 21, "regression"),
        ([0.5, 1.5], "classification"),
        ([0.5, 1.5, 2], "regression"),
        (["a", "b", "c"], "classification"),
    ],
)
def test_the_task_is_inferred(words, task):
    assert with_target(words, task=None).task == task


def test_neither_row_order_nor_column_order_matters():
    columns = {
        "x10": rng.integers(0, 3, ROWS),
        "X2": np.where(NOISE > 1, np.nan, NOISE.round()),
        "kind": rng.choice(["a", "A", "b", ""], ROWS),
        "row": np.arange(ROWS),
        "y": BAD,
    }
    order = rng.permutation(ROWS)
    table = read_table(columns, target="y")
    assert table == read_table({it: columns[it][order] for it in reversed(columns)}, target="y")
    assert [column.name for column in table.columns] == ["kind", "X2", "x10"]
    with_ids = read_table(columns, target="y", id="row")
    assert with_ids.target.tolist() == BAD[[int(row) for row in with_ids.ids]].tolist()


@given(st.lists(st.tuples(*[st.sampled_from([-1.0, 0.0, 2.0, np.nan])] * 3), min_size=1))
def test_the_canonical_order_is_lexicographic(rows):
    matrix = np.array(rows)
    expected = matrix[np.lexsort(matrix.T[::-1])]
    np.testing.assert_array_equal(matrix[_canonical_order([*matrix.T])], expected)


def test_user_text_cannot_act_on_a_terminal():
    assert plain("é\x1b[2J\n\u202e") == "é\\x1b[2J\\n\\u202e"
    assert "\\x1b[2J" in beside("\x1b[2J", NOISE)[1]
    with pytest.raises(InputError, match=r"found 'a\\x07', 'b'"):
        with_target(["a\a", "b"], positive="other")


def test_the_command_line_options(tmp_path, capsys):
    (tmp_path / "t.txt").write_text("n:a:b:y\nk:1,500:5:?\nl:2,250:6:yes\n")
    parser = argparse.ArgumentParser()
    table_options.declare(parser)
    words = "--target y --id n --drop b --blank ? --separator : --decimal comma"
    options = parser.parse_args([str(tmp_path / "t.txt"), *words.split()])
    table = table_options.read(options, positive="yes", unvisited=True)
    assert (table.values.tolist(), table.target.tolist()) == ([[1.5], [2.25]], [-1, 0])
    assert capsys.readouterr() == ("", "\n".join(table.notes) + "\n")


def test_a_match_with_the_target_stays_if_it_is_the_only_column():
    table = read_table({"x": NOISE, "y": 2 * NOISE + 1}, target="y", task=None)
    assert [column.name for column in table.columns] == ["x"]
    assert "the only usable column, x, is a copy or recoding of the target" in table.notes[-1]


def test_a_number_code_that_all_but_tells_is_pointed_out():
    code = np.where(BAD & (np.arange(ROWS) % 16 > 0), 4, np.array([1, 2, 5])[np.arange(ROWS) % 3])
    table = read_table({"severity": code, "x": NOISE, "bad": BAD}, target="bad")
    assert "severity alone all but gives the target away" in table.notes[-1]


def test_zero_padded_account_numbers_are_no_feature(tmp_path):
    accounts = np.random.default_rng(0).choice(10**8, ROWS, replace=False)
    rows = (f"{it:08},{x},{bad}" for it, x, bad in zip(accounts, NOISE, BAD, strict=True))
    (file := tmp_path / "table.csv").write_text("\n".join(["account,x,bad", *rows]))
    assert [column.name for column in read_table(file, target="bad").columns] == ["x"]


@pytest.mark.parametrize(
    "rentals",
    [
        np.where(BAD, 0, (400 + 50 * NOISE).round()),
        np.where(BAD, 0, np.exp(3 + NOISE).round() + 1),
        np.where(BAD, 0, 1 + np.arange(ROWS) % 9),
        np.where(BAD, np.arange(ROWS) % 4, (400 + 50 * NOISE).round()),
    ],
)
@pytest.mark.parametrize("cells", [np.where(BAD, "No", "Yes"), 1 - BAD])
def test_a_switch_that_turns_a_count_off_is_no_copy_of_it(rentals, cells):
    assert beside("open", cells, rentals, task=None)[0]


@pytest.mark.parametrize("cuts", [[0], [-1, 0, 1]])
def test_a_band_of_a_number_target_is_left_out(cuts):
    price = rng.normal(size=ROWS)
    assert not beside("band", np.digitize(price, cuts), price, task=None)[0]


@pytest.mark.parametrize("options", [{"positive": "ill"}, {}])
@pytest.mark.parametrize("third", ["invalid", "other"])
@pytest.mark.parametrize("theirs", [45, 27])
def test_a_rare_third_class_does_not_silence_the_warning(options, third, theirs):
    rare = np.arange(ROWS) < 8
    result = np.where(rare, third, np.where(BAD, "ill", "negative"))
    cycles = np.where(rare, theirs, np.where(BAD, 27 + 3 * NOISE, 45))
    assert "cycles alone all but gives" in beside("cycles", cycles, result, **options)[1]


@pytest.mark.parametrize("first", [202401010000000001, 8 * 10**18])
@pytest.mark.parametrize("kind", [int, str])
@pytest.mark.parametrize("repeats", [1, 40])
def test_numbers_too_long_to_be_measured_are_ids(first, kind, repeats):
    used, notes = beside("w", [kind(first + row // repeats) for row in range(ROWS)])
    assert not used
    assert "a row number or an id: w" in notes


def test_an_id_with_more_values_than_rows_to_a_value_is_no_feature():
    assert not beside("record_id", np.arange(ROWS) // 5)[0]
    assert beside("plan_id", np.arange(ROWS) % 8)[0]
