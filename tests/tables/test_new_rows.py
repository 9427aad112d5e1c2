"""New rows are read as the table was, or refused where that would give a wrong answer."""

import numpy as np
import pytest

from labelbudget.tables import Table, read_table
from labelbudget.tables.new_rows import read_new_rows
from labelspec.fields import InputError

ROWS = 12
COLUMNS = {
    "size": [f"1.{row:03},5" for row in range(ROWS)],
    "joined": [f"{row + 5}/02/2020" for row in range(ROWS)],
    "home": ["rent", "own", "own"] * 4,
    "rare": [0.5, 1.5, *[None] * (ROWS - 2)],
    "bad": ["yes", "no"] * 6,
}
TABLE = read_table(COLUMNS, target="bad", unvisited=True)


def test_a_file_gives_the_tables_values_and_its_own_ids(tmp_path):
    rows = zip(range(ROWS), *COLUMNS.values(), strict=True)
    lines = [";".join("" if cell is None else str(cell) for cell in row) for row in rows]
    (path := tmp_path / "new.csv").write_text(
        "\n".join(["April", "n;" + ";".join(COLUMNS), *lines])
    )
    new = read_new_rows(path, TABLE, id="N")
    np.testing.assert_array_equal(new.values, TABLE.values)
    assert (new.id_name, list(new.ids)) == ("n", [str(row) for row in range(ROWS)])


def test_one_row_takes_the_tables_spelling_and_may_have_a_gap_or_a_new_level():
    row = {"size": ["1.234"], "joined": ["01/07/2024"], "home": ["boat"], "rare": [None]}
    values = read_new_rows(row, TABLE).values
    np.testing.assert_allclose(values, [[-1, 2024.5, np.nan, 1234]], atol=0.01)


def test_a_given_spelling_is_kept():
    columns = {"x": ["1.234", "950"], "y": [0, 1]}
    table = read_table(columns, target="y", decimal="comma")
    assert read_new_rows(columns, table).values.tolist() == [[1234], [950]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"size": [None] * ROWS}, "'size' is blank in every new row"),
        ({"home": ["0", "1"] * 6}, "'0' in row 0, and no level that it had in training"),
        ({"size": ["big"] * ROWS}, "'size' must hold a number or a blank, not 'big' in row 0"),
        ({"joined": [3] * ROWS}, "'joined' must hold a date"),
    ],
)
def test_a_column_that_is_not_what_it_was_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        read_new_rows(COLUMNS | change, TABLE)


def test_a_column_that_was_mostly_blank_may_be_all_blank():
    assert np.isnan(read_new_rows(COLUMNS | {"rare": [None] * ROWS}, TABLE).values[:, 2]).all()


def test_a_matrix_has_the_width_that_it_had():
    matrix, labels = np.c_[np.arange(6) / 7, np.arange(6) / 9, np.ones(6)], np.arange(6) % 2
    whole = np.c_[matrix, labels]
    tables = (
        read_table(matrix, target=labels),
        Table.of(matrix, labels),
        read_table(whole, target=3),
    )
    for table in tables:
        np.testing.assert_array_equal(read_new_rows(matrix, table).values[:, :2], matrix[:, :2])
        for other in matrix[:, :2], np.c_[whole, labels]:
            with pytest.raises(InputError, match="width must be 3"):
                read_new_rows(other, table)
    assert len(read_new_rows(whole, tables[2]).values) == 6
