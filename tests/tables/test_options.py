"""Each option is honoured or refused, and a target that could be misread is asked about."""

import numpy as np
import pytest

from labelbudget.tables import Table, read_table
from labelspec.data import Dataset
from labelspec.fields import InputError

DATASET = Dataset([[1, 2], [3, 4], [5, 6]], [0, 1, 2], ["a", "b"], ["red", "green", "blue"])


def with_target(words, **options):
    return read_table({"x": np.arange(len(words)) / 7, "y": words}, target="y", **options)


@pytest.mark.parametrize("source", [DATASET, Table.from_dataset(DATASET)])
def test_a_table_that_is_read_already_can_be_amended(source):
    table = read_table(source, drop="A", positive="Red", target="target")
    assert table == Table.of([[2], [4], [6]], [2, 0, 1], ["b"], ["green", "blue", "red"])


@pytest.mark.parametrize("options", [{"drop": "shop"}, {"drop": "shop", "group": "shop"}])
def test_a_column_is_dropped_from_a_table_as_from_its_source(options):
    columns = {"shop": ["a", "b", "c"] * 8, "x": np.arange(24) / 7, "y": [0, 1, 1, None] * 6}
    late = read_table(read_table(columns, target="y"), **options)
    for table in late, read_table(columns, target="y", **options):
        assert [column.name for column in table.columns] == [*table.source_columns] == ["x"]
        assert table.unsettled.labelling.columns == table.columns
        assert "shop" in [table.group_name, *(key.column.name for key in table.unsettled.left_out)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "c"}, "no column is named 'c'"),
        ({"drop": ["a", "b"]}, "columns that can be spared"),
        ({"positive": "rde"}, "did you mean 'red'"),
        ({"target": "a"}, "target must be left out"),
        ({"id": "a"}, "id must be left out"),
        ({"skip": "red"}, "skip must be left out"),
        ({"decimal": "comma"}, "decimal must be left out"),
        ({"postive": "red"}, "no option 'postive'; did you mean 'positive'"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        read_table(DATASET, **options)


@pytest.mark.parametrize("word", ["Y", "yes - confirmed", "Yes?", "yse", "y (phone)", "TRUE"])
def test_another_spelling_of_a_find_is_asked_about(word):
    words, options = ["yes", "no", "maybe", word, ""], {"positive": "yes", "unvisited": True}
    with pytest.raises(InputError, match=r"as well as 'yes'.* --outcome"):
        with_target(words, **options)
    assert with_target(words, **options, outcome=word).target.tolist().count(3) == 1


@pytest.mark.parametrize(
    "words",
    [
        [">50K", "<=50K"],
        ["F", "VF"],
        ["east", "west"],
        ["Good", "Very good"],
        ["1", "1.5"],
        ["T", "Y", "A"],
    ],
)
def test_other_classes_are_not(words):
    table = with_target([*words, ""], positive=words[0], unvisited=True)
    assert not any("Warning" in note for note in table.notes)


def test_skipped_rows_are_neither_visited_nor_unvisited():
    words, skip = ["yes", "Pending", "", "moved away", "no"], ["pending", "moved away"]
    table = with_target(words, positive="yes", skip=skip, unvisited=True)
    assert table.target.tolist() == [1, -1, -1, -1, 0]
    assert table.skipped.tolist() == [False, True, False, True, False]
    assert "Not yet visited: 1 row where y is blank" in table.notes
    assert len(with_target(words, skip=skip)) == 2


@pytest.mark.parametrize(
    ("words", "options", "message", "fix", "labelled"),
    [
        (["NA", "EU", "AS"], {}, "--outcome='NA'", {"outcome": "NA"}, 3),
        ([0, 1, -1], {"unvisited": True}, "--blank='-1'", {"blank": -1}, 2),
    ],
)
def test_a_target_that_may_be_a_blank_needs_an_option(words, options, message, fix, labelled):
    with pytest.raises(InputError, match=message):
        with_target(words, **options)
    assert (with_target(words, **options, **fix).target >= 0).sum() == labelled


@pytest.mark.parametrize("words", [["", ""], ["yes", ""]])
def test_a_table_with_nothing_to_compare_points_to_next(words):
    with pytest.raises(InputError, match="`labelbudget next`"):
        with_target(words, positive="yes")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", [None, "classification", "regression"])
def test_an_infinite_label_is_refused(task):
    with pytest.raises(InputError, match="'inf' in row 2, which is infinite"):
        with_target([0, 1, np.inf], task=task)
