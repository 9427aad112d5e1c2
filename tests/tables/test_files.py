"""However a table was saved, it reads as the clean file does, or the error names the cause."""

import datetime
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from labelbudget.tables import Column, read_table
from labelspec.fields import InputError

CLEAN = """\
id,weight,home,joined,bad
0007,1234.5,rent,2021-03-14,yes
0008,2.25,café,2020-12-01,no
1234567890123456789,,rent,2019-01-30,no
0010,-17,own,2022-07-04,yes
"""
COLUMNS = {
    "id": ["0007", "0008", "1234567890123456789", "0010"],
    "weight": [1234.5, 2.25, None, -17.0],
    "home": ["rent", "café", "rent", "own"],
    "joined": [datetime.date.fromisoformat(line.split(",")[3]) for line in CLEAN.splitlines()[1:]],
    "bad": ["yes", "no", "no", "yes"],
}
TABS = CLEAN.replace(",", "\t")
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(source, **options):
    return read_table(source, **{"target": "bad", "positive": "yes", "id": "id"} | options)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="table.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def clean(saved):
    return read(saved(CLEAN, name="clean.csv"))


def test_the_clean_file(saved):
    table = read(saved(CLEAN), unvisited=True)
    home = Column("home", "category", ("café", "own", "rent"))
    assert table.columns == (home, Column("joined", "date"), Column("weight"))
    expected = [[2, 2021.2, 1234.5], [0, 2020.92, 2.25], [2, 2019.08, np.nan], [1, 2022.5, -17]]
    np.testing.assert_allclose(table.values, expected, atol=0.01)
    assert table.values.flags.f_contiguous
    assert (table.classes, table.target.tolist()) == (("no", "yes"), [1, 0, 0, 1])
    assert list(table.ids) == COLUMNS["id"]
    assert table.notes == (
        "Read 4 rows, separated by commas",
        "Target bad: 2 'yes' (positive), 2 'no'",
        "Numbers: weight",
        "Dates, as years: joined",
        "Categories: home (3 levels)",
        "Missing cells: weight (1)",
    )


VARIANTS = {
    "tabs": TABS,
    "bars": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": EUROPEAN,
    "grouped thousands": EUROPEAN.replace("1234,5", "1.234,5"),
    "quoted thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "currency": CLEAN.replace("1234.5", "$1234.50").replace("-17", "($17)"),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "title": "Accounts that went bad, March\n\n" + EUROPEAN,
    "title that is the target": "bad,,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("yes\n", "yes\n\n,,,,\n  \n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "trailing separators": CLEAN.replace("yes\n", "yes,\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",rent", ', "rent"'),
    "target spellings": CLEAN.replace("04,yes", "04,yes.").replace("01,no", "01,no "),
    "n/a": CLEAN.replace(",,", ",n/a,"),
    "day first": CLEAN.replace("2021-03-14", "14/03/2021").replace("2020-12-01", "1.12.20"),
    "month first": CLEAN.replace("2021-03-14", "3/14/2021").replace("2020-12-01", "12/1/2020"),
    "month names": CLEAN.replace("2021-03-14", "14-Mar-2021").replace("12-01", "12-01T00:00:00"),
    "header again": CLEAN.replace("0010", "id,weight,home,joined,bad\n0010"),
    "totals": CLEAN + "Total,1219.75,,,\n",
    "footnote": CLEAN + ",,,,\nSource:,made up,,,see notes\n",
    "totals and a footnote": CLEAN + "Total,1219.75,,,\nMade up for a test,,,,\n",
    "second header": CLEAN.replace("bad\n", "bad\n,kg,Response,Date,Response\n"),
    "declared separator": "sep=^\n" + CLEAN.replace(",", "^"),
    "spaces": CLEAN.replace(",", " "),
    "lined up": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "other separators in the header": CLEAN.replace("\n", ",\n").replace("bad,", "bad,a;b|c"),
    "a very long cell": CLEAN.replace("rent", "rent" + " " * 140_000, 1),
    "equal twins": "".join(f"{line},{line.split(',')[2]}\n" for line in CLEAN.splitlines()),
    "row names": "".join(
        f"{row}\t{line}\n" if row else f"{line}\n" for row, line in enumerate(TABS.splitlines())
    ),
    "a spreadsheet error": CLEAN.replace(",,", ",#DIV/0!,"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_reads_as_the_clean_file(name, saved, clean):
    assert read(saved(VARIANTS[name])) == clean


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, saved, clean):
    assert read(saved(CLEAN, encoding)) == clean


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("words", [["été", "hiver", "Noël"], ["ÿ", "€", "Œé"], ["a", "b", "Ãé"]])
def test_a_few_accents_are_never_guessed_at(encoding, words, saved):
    rows = "".join(f"{word},{row}.5,\n" for row, word in enumerate(words))
    path = saved(f"id,x,bad\n{rows}", encoding)
    assert {*read(path, id=None, keep="id", unvisited=True).columns[0].levels} == {*words}


def test_text_that_starts_as_compressed_data_does(saved):
    table = read(saved("x^id^bad\n0.5^a^yes\n2^b^no\n"), separator="^")
    assert table.values.tolist() == [[0.5], [2]]


@pytest.mark.parametrize("rows", ["5.1,0,0,{}\n", "p,x,s,{}\n"])
@pytest.mark.parametrize("target", [-1, "3", "1"])
def test_a_file_with_no_header_needs_the_option(rows, target, saved):
    path = saved("".join(rows.format(row % 2) for row in range(8)) + "7.5,0,1,1\n")
    with pytest.raises(InputError, match="no header: give --no-header"):
        read_table(path, target=target)
    table = read_table(path, target="3", header=False)
    assert (len(table), table.target_name) == (9, "x3")


@pytest.mark.parametrize("names", ["0,1,2", "1990,2005,2010", "400.5,401.5,class"])
def test_numbers_may_name_columns(names, saved):
    path = saved(f"{names}\n1.5,3,0\n2.5,4,1\n")
    assert read_table(path, target=-1).target_name == names.split(",")[-1]


def test_a_class_may_have_the_name_of_its_column(saved):
    path = saved("sender,spam\nshop,spam\naunt,ham\n")
    assert read_table(path, target="spam").classes == ("ham", "spam")


@pytest.mark.parametrize("last", ["e,1 234,", "e,unknown,yes", "e,many,", "Acme and Sons,3,"])
def test_a_last_row_like_others_is_no_remark(last, saved):
    path = saved(f"id,x,bad\na,1,yes\nb,2,no\nc,many,no\nd,5,\nf,7,\n{last}\n")
    assert len(read(path, unvisited=True, keep="x")) == 6


def test_twins_that_differ_can_be_dropped(saved):
    path = saved("a,x,a,bad\n1,0.5,2,yes\n3,1.5,4,no\n")
    assert read(path, id=None, drop="a").columns == (Column("x"),)


@pytest.mark.parametrize("months", ["Jan-05 Jul-99", "2005-01 1999-07", "01/2005 7/1999"])
def test_a_month_of_a_year_is_a_date(months):
    table = read_table({"x": months.split(), "y": [0, 1]}, target="y", unvisited=True)
    assert table.columns == (Column("x", "date"),)
    assert table.values[:, 0] == pytest.approx([2005, 1999.5], abs=0.01)


DATE_NAMES = ["signup", "Date", "OrderDate", "paid_on", "day"]


@pytest.mark.parametrize("name", [*DATE_NAMES, "account", "meter", "candidate", "created_by"])
def test_a_spreadsheets_day_counts_are_told_from_ids_by_their_name(name):
    days, other = np.arange(20), {"x": np.arange(20) % 3 / 2, "y": np.arange(20) % 2}
    dates = {name: np.datetime64("2023-03-15") + days} if name in DATE_NAMES else {}
    assert read_table({name: 45_000 + days} | other, target="y") == read_table(
        dates | other, target="y"
    )


def test_odd_cells_far_down_are_read_as_near_ones(saved):
    rows = "".join(f"{row},{row % 7}.5,a{row % 3},{row % 2}\n" for row in range(30_000))
    path = saved(f"id,x,kind,bad\n{rows}last,n/a,é,1\n", "cp1252")
    table = read(path, positive=1, unvisited=True)
    assert table.columns == (Column("kind", "category", ("a0", "a1", "a2", "é")), Column("x"))
    assert np.flatnonzero(np.isnan(table.values[:, 1])).tolist() == [30_000]


def test_quotes_may_hold_separators_and_line_breaks(saved):
    path = saved('id,size,bad\na,"1,\n2",\nb,5" pipe,yes\nc,"say ""3""",\n')
    assert read(path, unvisited=True).columns[0].levels == ("1,\n2", '5" pipe', 'say "3"')


def test_a_workbook(tmp_path, clean):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"default_date_format": "d/m/yy"}) as book:
        hidden = book.add_worksheet("Last year")
        hidden.write_column(0, 0, ["bad", "yes", "no"])
        book.add_worksheet("Read me").write(0, 0, "Nothing here")
        page = book.add_worksheet("Accounts")
        page.write(1, 1, "A title")
        page.activate()
        hidden.hide()
        page.write_formula(6, 2, "=nope()", None, "#NAME?")
        for place, (name, cells) in enumerate(COLUMNS.items(), start=1):
            page.write_column(3, place, [name, *cells])
    table = read(tmp_path / "t.xlsx")
    assert table == clean == read(tmp_path / "t.xlsx", sheet="accounts")
    assert table.notes[0] == "Read 4 rows from sheet 'Accounts', header in row 4"
    with pytest.raises(InputError, match="did you mean 'Accounts'"):
        read(tmp_path / "t.xlsx", sheet="Acounts")


def test_words_among_a_workbooks_numbers_stay_as_they_are(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        page = book.add_worksheet()
        page.write_column(0, 0, ["x", 1.5e-12, "?", 1.234, 2])
        page.write_column(0, 1, ["y", 1, "None", "n/a", None])
    table = read_table(tmp_path / "t.xlsx", target="y", unvisited=True, outcome=["none", "n/a"])
    np.testing.assert_array_equal(table.values[:, 0], [1.5e-12, np.nan, 1.234, 2])
    assert (table.classes, table.target.tolist()) == (("1", "n/a", "None"), [0, 2, 1, -1])


@pytest.mark.skipif(not hasattr(pl, "Extension"), reason="This Polars refuses extension types")
def test_arrows_own_types(tmp_path):
    clock = pd.to_datetime(["2020-01-01 02:00", "2021-01-01 02:00"])
    frame = pd.DataFrame(
        {"at": clock.tz_localize("+05:30"), "period": clock.to_period("M"), "y": [0, 1]}
    )
    arrow = pa.table(frame).append_column("json", pa.array(["{}", "[1]"], pa.json_()))
    pq.write_table(arrow, tmp_path / "t.parquet")
    expected = read_table({"at": clock, "y": [0, 1]}, target="y").values[:, 0]
    for source in frame, tmp_path / "t.parquet":
        np.testing.assert_array_equal(read_table(source, target="y").values[:, 0], expected)
    for labels in pa.array(["a", None, "b"]), pa.chunked_array([[1, None], [0]]):
        assert len(read_table({"x": [0.5, 1, 2]}, target=labels)) == 2


def test_parquet_frames_and_dicts(tmp_path, clean):
    pl.DataFrame(COLUMNS).write_parquet(tmp_path / "t[1].parquet")
    frame = pd.DataFrame(COLUMNS).astype({"joined": "datetime64[s]", "home": "category"})
    for source in [tmp_path / "t[1].parquet", COLUMNS, pl.DataFrame(COLUMNS), frame]:
        assert read(source) == clean
    assert read(frame.convert_dtypes()) == read(frame.set_index("id")) == clean


@pytest.mark.parametrize("dtype", ["m8[s]", "duration[s][pyarrow]", object])
def test_durations_are_seconds(dtype):
    frame = pd.DataFrame({"wait": pd.to_timedelta(["1min", "90s"]).astype(dtype), "y": [0, 1]})
    assert read_table(frame, target="y").values.tolist() == [[60], [90]]


@pytest.mark.parametrize(
    "ids", [[7, 3], [" a", "b "], [1.5, 2.0], [(1, 2), "x"], pd.to_datetime(["2020", "2021"])]
)
def test_a_frames_ids_are_kept_as_they_are(ids):
    frame = pd.DataFrame({"id": ids, "x": [0.5, 1.5], "bad": ["yes", None]})
    for source in frame, frame.set_index("id"):
        own = read(source, unvisited=True).own_ids.to_list()
        assert [(type(cell), cell) for cell in own] == [(type(cell), cell) for cell in ids]


def test_an_id_that_a_float_has_rounded_is_refused():
    with pytest.raises(InputError, match="lost digits"):
        read(COLUMNS | {"id": np.array(COLUMNS["id"], float)})


def test_an_array_with_its_target_by_name_by_number_or_apart():
    matrix = np.array([[2.5, 7, 1], [0.5, 9, 0], [1.5, np.nan, 1]])
    tables = [read_table(matrix, target=target) for target in ("x2", 2, -1)]
    for table in [*tables, read_table(matrix[:, :2], target=[1, 0, 1])]:
        np.testing.assert_array_equal(table.values, [[0.5, 9], [1.5, np.nan], [2.5, 7]])
        assert (table.classes, table.target.tolist()) == (("0", "1"), [0, 1, 1])
    assert matrix[0, 0] == 2.5
    assert read_table(tables[0]) is tables[0]
    with pytest.raises(InputError, match="length must be 3, got 2"):
        read_table(matrix, target=[1, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("id,x,bad\n", "no rows"),
        ("% made up\n@relation t\n@data\n1,2,0\n", "Weka's ARFF"),
        ('[{"id": 1, "bad": "yes"}]', "is JSON"),
        ("id:x:bad\n1:2:yes\n", "give --separator"),
        ("id,x,bad\n,,\n", "no rows"),
        (CLEAN.replace(",no\n0010", "\n0010"), "line 4 has 4 cells but the header has 5"),
        (CLEAN.replace("own", "own,2"), "line 5 has 6 cells but the header has 5"),
        (CLEAN.replace("01,no", '01,"no'), "line 3 .* is a quote open"),
        (CLEAN.replace("0010", "0007"), "'0007' in row 5, a duplicate of the id '0007' in row 2"),
        (CLEAN.replace("0010", ""), "a blank in row 5, but each row needs an id"),
        (CLEAN.replace("home", "weight "), "columns 2 and 3 are both named"),
        (CLEAN.replace("2.25", "-inf"), "'-inf' in row 3, which is infinite"),
        (EUROPEAN.replace("2,25", "1e999"), "in row 3, which is infinite"),
        (EUROPEAN.replace("-17", "1.5"), "'1.5' in row 5, but other rows use the other decimal"),
        (CLEAN.replace("bad", "bed"), "no column is named 'bad'; did you mean 'bed'"),
        ("id,bad\n1,yes\n2,no\n", "no column is left to learn from"),
        ("bad\nyes\nno\n", "no column is named 'id'"),
    ],
)
def test_a_faulty_file(text, message, saved):
    with pytest.raises(InputError, match=message):
        read(saved(text))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv"])
def test_a_file_of_the_wrong_kind(name, tmp_path):
    with pytest.raises(InputError, match="there is no file"):
        read(tmp_path / name)
    (tmp_path / name).write_bytes(bytes(range(256)) * 4)
    with pytest.raises(InputError, match=r"cannot be read|is not text"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("cells", "option", "readings"),
    [
        (["1.234", "950"], "decimal", {"point": 1.234, "comma": 1234}),
        (["1,234", "950"], "decimal", {"point": 1234, "comma": 1.234}),
        (["01/07/2024", "02/02/2020"], "dates", {"day-first": 2024.5, "month-first": 2024.02}),
    ],
)
def test_what_could_be_read_two_ways_needs_an_option(cells, option, readings, saved):
    path = saved("id;x;bad\na;{};yes\nb;{};no\n".format(*cells))
    with pytest.raises(InputError, match=f"'{cells[0]}' in row 2, .* --{option}"):
        read(path)
    for choice, value in readings.items():
        table = read(path, unvisited=True, **{option: choice})
        assert table.values[0, 0] == pytest.approx(value, abs=0.01)


def test_other_columns_settle_the_decimal_mark(saved):
    table = read(saved("id;x;y;bad\na;1.234;0,5;yes\nb;950;2;no\n"), unvisited=True)
    assert table.values.tolist() == [[1234, 0.5], [950, 2]]


def test_only_reading_loads_polars_and_no_file_loads_pandas(saved, tmp_path):
    pl.DataFrame(COLUMNS).write_parquet(tmp_path / "t.parquet")
    pl.DataFrame(COLUMNS).write_excel(tmp_path / "t.xlsx")
    script = """
import sys
import labelbudget.cli.table_options
from labelbudget.tables import Encoder, Table, read_table
assert "polars" not in sys.modules
for path in sys.argv[1:]:
    read_table(path, target="bad", id="id")
assert "pandas" not in sys.modules
"""
    paths = [saved(CLEAN), tmp_path / "t.parquet", tmp_path / "t.xlsx"]
    run = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
