"""The encoder learns from train rows only, and gives a finite matrix."""

import pickle

import numpy as np
import pytest

from labelbudget.tables import Column, Encoder, Table
from labelspec.fields import InputError

NAN = np.nan
TABLE = Table(
    np.array(
        [
            [30, 1, 0, 0, 5],
            [40, NAN, 1, 1, 6],
            [50, 7, 2, 0, 7],
            [60, 2, NAN, 1, 8],
            [NAN, 99, 3, 2, 9],
        ]
    ),
    (
        Column("age"),
        Column("pay"),
        Column("home", "category", ("boat", "own", "rent", "tent")),
        Column("car", "category", ("no", "yes", "two")),
        Column("years"),
    ),
    np.array([0, 1, 0, 1, 0]),
    classes=("good", "bad"),
)


def test_what_is_learned_comes_from_the_train_rows():
    encoder = Encoder.fit(TABLE, [0, 1, 2, 3])
    homes = ["home = boat", "home = own", "home = rent", "home is missing"]
    assert encoder.names == ("age", "pay", "pay is missing", *homes, "car = yes", "years")
    encoded = encoder.transform(TABLE, [4, 1, 3])
    assert encoded.tolist() == [
        [45, 99, 0, 0, 0, 0, 0, 0, 9],
        [40, 2, 1, 0, 1, 0, 0, 1, 6],
        [60, 2, 0, 0, 0, 0, 1, 1, 8],
    ]
    assert encoded.flags.f_contiguous
    assert encoder.transform(TABLE)[[4, 1, 3]].tolist() == encoded.tolist()
    assert encoder.starts == [0, 1, 3, 7, 8, 9]
    assert (encoder.flag(1), encoder.flag(0)) == (2, None)


def test_a_column_with_no_train_value_is_still_finite():
    assert np.isfinite(Encoder.fit(TABLE, [4]).transform(TABLE)).all()


def test_a_plain_table_is_not_copied():
    table = Table.of([[1, 2], [3, 4]], [0, 1])
    assert np.shares_memory(Encoder.fit(table).transform(table), table.values)


@pytest.mark.parametrize(("categories", "each"), [(1, 64), (8, 64), (16, 32)])
def test_only_the_commonest_levels_get_a_column(categories, each):
    codes = np.repeat(np.arange(100.0), np.arange(1, 101))
    levels = tuple(map(str, range(100)))
    columns = tuple(Column(f"c{place}", "category", levels) for place in range(categories))
    names = Encoder.fit(Table(np.tile(codes, (categories, 1)).T, columns, codes * 0)).names
    assert names == tuple(f"{it.name} = {level}" for it in columns for level in levels[-each:])


def test_names_stay_distinct():
    table = Table.of([[NAN, 1], [2, 3]], [0, 1], ["a", "a is missing"])
    assert Encoder.fit(table).names == ("a", "a is missing'", "a is missing")


def test_a_table_and_its_encoder_survive_pickling():
    table, encoder = pickle.loads(pickle.dumps((TABLE, Encoder.fit(TABLE))))
    assert table == TABLE
    assert not table.values.flags.writeable
    assert encoder.transform(table).tolist() == Encoder.fit(TABLE).transform(TABLE).tolist()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: Encoder.fit(TABLE, [5]), "row numbers below 5"),
        (lambda: Encoder.fit(TABLE).transform(TABLE, [-1]), "row numbers below 5"),
        (lambda: Encoder.fit(TABLE).transform(Table.of([[1]], [0])), "fitted on"),
        (lambda: Table.of([[np.inf]], [0]), "finite or NaN"),
        (lambda: Table.of([[1]], [0, 1]), "a vector of 1"),
        (lambda: Table.of([[1]], [2], classes=["a", "b"]), "a name for every label"),
    ],
)
def test_misuse(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()
