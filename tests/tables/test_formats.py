"""A file is read by its content, whatever its name, or is refused by the name of its format."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import sqlite3
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from labelbudget import read_table
from labelspec.fields import InputError

FRAME = pd.DataFrame(
    {
        "dose": [None if row == 3 else row % 7 / 2 for row in range(40)],
        "site": [["north", "south east", None, "north"][row % 4] for row in range(40)],
        "year": [2020 + row % 3 for row in range(40)],
        "y": [["no", "yes"][row % 5 < 2] for row in range(40)],
    }
)
CSV = FRAME.to_csv(index=False).encode()
LINES = "\n".join(map(json.dumps, FRAME.replace({None: np.nan}).to_dict("records"))).encode()


def read(source, **options):
    return read_table(source, target="y", **options)


def written(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def zipped(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("table.csv", CSV)


READ = {
    "text": lambda: CSV,
    "gzip": lambda: gzip.compress(CSV),
    "bzip2": lambda: bz2.compress(CSV),
    "xz": lambda: lzma.compress(CSV),
    "workbook": lambda: written(FRAME.to_excel, index=False, engine="xlsxwriter"),
    "parquet": lambda: written(FRAME.to_parquet),
    "json lines": lambda: FRAME.to_json(orient="records", lines=True).encode("utf-8-sig"),
    "json lines with NaN, compressed": lambda: gzip.compress(LINES),
}


@pytest.mark.parametrize("form", READ)
@pytest.mark.parametrize("name", ["table.csv", "table.xls"])
def test_a_format_is_told_by_its_content(form, name, tmp_path):
    (tmp_path / name).write_bytes(READ[form]())
    assert read(tmp_path / name) == read(FRAME)


def test_json_lines_may_lack_keys_and_have_long_ids(tmp_path):
    rows = [{"id": 10**18 + row, "y": row % 2} for row in range(200)]
    rows[-1] |= {"late": 1.5}
    (path := tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    table = read(path, id="id", unvisited=True, keep="late")
    assert (table.ids[1], table.values[-1, 0]) == ("1000000000000000001", 1.5)


REFUSED = {
    "Stata": lambda: written(FRAME.fillna({"site": ""}).to_stata),
    "a Stata": lambda: written(FRAME.fillna({"site": ""}).to_stata, version=118),
    "Feather": lambda: written(FRAME.to_feather),
    "pickle": lambda: pickle.dumps(FRAME),
    "NumPy": lambda: written(np.save, arr=np.eye(2)),
    "SQLite": lambda: (
        sqlite3.connect(":memory:").execute("create table t(y)").connection.serialize()
    ),
    "ZIP": lambda: written(zipped),
    "not JSON Lines": lambda: FRAME.to_json(orient="records", indent=1).encode(),
    "HTML": lambda: FRAME.to_html().encode(),
    "RIS": lambda: b"Provider: a library\r\n\r\nTY  - JOUR\r\nTI  - A, b\r\nER  -\r\n",
    "PubMed": lambda: b"\nPMID- 1\nTI  - A title\n",
    "BibTeX": lambda: b'% "made up"\n@Article{key,\n title = "A title"\n}\n',
    "R data": lambda: gzip.compress(b"X\n\0\0\0\3\0\4\3\1"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_another_format_is_refused_by_name(name, tmp_path):
    (tmp_path / "table.txt").write_bytes(REFUSED[name]())
    with pytest.raises(InputError, match=name):
        read(tmp_path / "table.txt")


@pytest.mark.parametrize("partitions", [["year"], ["year", "site"]])
def test_a_folder_of_parquet_files(partitions, tmp_path):
    folder = tmp_path / "run=7" / "table"
    folder.parent.mkdir()
    FRAME.to_parquet(folder, partition_cols=partitions, index=False)
    (folder / "_SUCCESS").touch()
    (folder / ".part.crc").write_text("0")
    assert read(folder) == read(FRAME)


def test_a_folders_files_are_in_order_of_name_and_alike(tmp_path):
    for part in range(20):
        FRAME[2 * part : 2 * part + 2].to_parquet(tmp_path / f"part.{part}.parquet", index=False)
    assert read(tmp_path, unvisited=True) == read(FRAME, unvisited=True)
    pl.DataFrame({"y": ["no"]}).write_parquet(tmp_path / "test.parquet")
    with pytest.raises(InputError, match=r"'test\.parquet' have different columns"):
        read(tmp_path)
    (tmp_path / "more.csv").write_bytes(CSV)
    with pytest.raises(InputError, match="not of Parquet files only"):
        read(tmp_path)


def test_two_sheets_that_name_the_target_need_the_option(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        codebook = book.add_worksheet("Codebook")
        for row, name in enumerate(["Variable", *FRAME]):
            codebook.write_row(row, 0, [name, f"About {name}"])
        pl.from_pandas(FRAME).write_excel(book, "Data")
    with pytest.raises(InputError, match=r"'Codebook', 'Data' .* --sheet"):
        read(path)
    assert read(path, sheet="Data") == read(FRAME)


@pytest.mark.parametrize("separator", "\t|")
@pytest.mark.parametrize(
    "notes",
    [
        ['"Bring keys', "plain", 'a 12" pipe'],
        ['"Opens', "plain", 'closes"'],
        ['"Hi" she said', '"', "c"],
    ],
)
def test_a_quote_in_unquoted_text_joins_no_rows(separator, notes, tmp_path):
    lines = [f"{note}{separator}yes{separator}{row}.5" for row, note in enumerate(notes)]
    (path := tmp_path / "t.tsv").write_text("\n".join([separator.join("nyx"), *lines]))
    assert list(read(path, id="n", unvisited=True).ids) == notes


@pytest.mark.parametrize("separator", "\t|,;")
def test_long_quoted_text_may_hold_anything(separator, tmp_path):
    prose = 'One; "two", |three|\tfour\n@article{five,\nTY  - six\r\n\n' * 300
    frame = FRAME.assign(note=[f"{row}: {prose}end" for row in range(len(FRAME))])
    frame.to_csv(path := tmp_path / "t.csv", sep=separator, index=False)
    assert read(path, id="note", unvisited=True) == read(frame, id="note", unvisited=True)


@pytest.mark.parametrize("mark", [":", "..", "...", "\N{HORIZONTAL ELLIPSIS}"])
def test_a_statistical_offices_mark_is_a_blank(mark):
    cells = ["1.5", mark, "2.5", mark, "4"]
    table = read({"x": cells[1:] + cells[:1], "y": cells}, task=None)
    assert table.target.tolist() == [4, 1.5, 2.5]
    assert np.isnan(table.values[1:]).all()


def test_a_month_and_a_day_are_no_month_of_a_year():
    assert read({"x": ["Mar 14", "Apr 02"] * 2, "y": [0, 0, 1, 1]}).columns[0].kind == "category"


def test_another_mark_among_a_targets_numbers_names_the_option():
    columns = {"x": [0.5, 3, 2], "y": ["1.5", "[x]", "2.5"]}
    with pytest.raises(InputError, match=r"--blank='\[x\]'"):
        read(columns, task="regression")
    assert len(read(columns, task="regression", blank="[x]")) == 2


@pytest.mark.parametrize(
    "date",
    [
        *("14-Sept-2024", "14 Sept. 2024", "Sept 14, 2024", "September 14th, 2024", "14SEP2024"),
        *("Sat, 14 Sep 2024 00:00:00 GMT", "14th of September 2024", "2024-Sep-14", "14/sept/24"),
    ],
)
def test_a_months_name_in_any_form(date):
    table = read({"x": [date, "2024-09-14", "1-Mar-2020"], "y": [0, 1, 0]}, unvisited=True)
    assert table.values[0, 0] == table.values[1, 0] == pytest.approx(2024.7, abs=0.01)
