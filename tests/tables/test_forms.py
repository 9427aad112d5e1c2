"""One generated table reads the same in every form that it can be saved or held in."""

import csv
import datetime
import gzip
import io

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from labelbudget.tables import read_table

WORDS = st.text("aé€ ,;|\t\"'\n^", max_size=5).map(lambda word: f"w{word}x")
CELLS = {
    "fraction": st.floats(-1e9, 1e9).map(lambda x: float(f"{x:.12g}")) | st.just(1.5e-12),
    "whole; or | not": st.integers(-9999, 9999),
    "word, quoted": WORDS,
    "day": st.dates(datetime.date(1950, 1, 1), datetime.date(2050, 1, 1)),
    "moment": st.integers(0, 10**9).map(
        lambda seconds: datetime.datetime(2000, 1, 1) + datetime.timedelta(seconds=seconds)
    ),
}


@st.composite
def tables(draw):
    rows = draw(st.integers(2, 7))

    def column(cells):
        return draw(st.lists(st.none() | cells, min_size=rows - 1, max_size=rows - 1))

    features = {name: [draw(cells), *column(cells)] for name, cells in CELLS.items()}
    ids = [f"{row}{draw(WORDS)}" for row in range(rows)]
    labels = ["yes", *column(st.sampled_from(["yes", "no", "None"]))]
    return {"id": ids, **features, "bad": labels}


def as_text(columns, decimal=".", **dialect):
    def spelled(cell):
        return str(cell).replace(".", decimal) if isinstance(cell, float) else cell

    writer = csv.writer(text := io.StringIO(), **dialect)
    writer.writerows([columns, *zip(*(map(spelled, it) for it in columns.values()), strict=True)])
    return text.getvalue()


def forms(columns, folder):
    texts = {
        "commas.csv": as_text(columns).encode(),
        "quoted.csv": as_text(columns, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
        "european.csv": as_text(columns, ",", delimiter=";").encode("cp1252"),
        "tabs.txt": as_text(columns, delimiter="\t").encode("utf-16"),
        "bars.csv.gz": gzip.compress(as_text(columns, delimiter="|").encode()),
    }
    for name, data in texts.items():
        (folder / name).write_bytes(data)
    with xlsxwriter.Workbook(folder / "t.xlsx", {"default_date_format": "d/m/yy h:mm"}) as book:
        page = book.add_worksheet()
        for place, (name, cells) in enumerate(columns.items()):
            page.write_column(0, place, [name, *cells])
    polars, pandas = pl.DataFrame(columns), pd.DataFrame(columns)
    polars.write_parquet(folder / "t.parquet")
    yield from (folder / name for name in [*texts, "t.xlsx", "t.parquet"])
    yield from (polars, pandas, pandas.convert_dtypes(), pandas.astype({"bad": "category"}))
    yield polars.to_pandas(use_pyarrow_extension_array=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("forms")


@settings(max_examples=10, derandomize=True, deadline=None)
@given(tables())
def test_every_form_reads_the_same(folder, columns):
    options = {"target": "bad", "id": "id", "unvisited": True, "outcome": "None", "keep": [*CELLS]}
    expected = read_table(columns, **options)
    assert list(expected.ids) == columns["id"]
    for form in forms(columns, folder):
        named = {"decimal": "comma", "encoding": "cp1252"} if "european" in str(form) else {}
        assert read_table(form, **options, **named) == expected, form
