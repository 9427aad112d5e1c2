"""Each command once, through each dependency. CI also runs this file on the lowest versions."""

import gzip
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

import labelbudget
from labelspec import InputError

ROWS = 300
OPTIONS = "--target", "sold", "--positive", "yes", "--id", "id"

SCRIPT = """\
%matplotlib inline
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

table = pd.read_csv("table.csv")
X, y = table[["size", "age"]], table["sold"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
print(LogisticRegression().fit({}).score(X_test, y_test))
"""


@pytest.fixture
def frame(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    size, words = rng.normal(size=ROWS).round(3), ["old", "new", "red", "blue", "roof", "door"]
    frame = pl.DataFrame(
        {
            "id": [f"h{row}" for row in range(ROWS)],
            "size": size,
            "age": rng.normal(40, 10, ROWS).round(1),
            "town": rng.choice(["Genève", "Bern", "Chur"], ROWS),
            "built": [f"{row % 28 + 1}-Sept-20{row % 20:02}" for row in rng.permutation(ROWS)],
            "note": [" ".join(rng.choice(words, 8)) for _ in range(ROWS)],
            "sold": np.where(size + rng.normal(size=ROWS) / 3 > 0.5, "yes", "no"),
        }
    )
    monkeypatch.chdir(tmp_path)
    frame.write_csv("table.csv")
    return frame


def test_each_source_gives_the_same_table(frame, tmp_path):
    frame.write_parquet("table.parquet")
    frame.write_excel("table.xlsx")
    frame.write_ndjson("table.jsonl")
    (tmp_path / "table.gz").write_bytes(gzip.compress(frame.write_csv().encode("cp1252")))
    expected = labelbudget.read_table(frame, target="sold", id="id")
    kinds = [column.kind for column in expected.columns]
    assert kinds == ["number", "date", "text", "number", "category"]
    for source in *tmp_path.glob("table.*"), pd.read_csv("table.csv"):
        assert labelbudget.read_table(source, target="sold", id="id") == expected, source


def test_compare_and_its_report(frame, command, tmp_path):
    code, _, err = command("compare", "table.csv", *OPTIONS, "--repeats", 3, "--report", "r.html")
    assert code == 0, err
    assert "<svg" in (tmp_path / "r.html").read_text()


def test_evaluate_and_predict(frame, command):
    code, out, err = command("evaluate", "table.csv", *OPTIONS, "--predict", "table.csv")
    assert code == 0, err
    assert (pl.read_csv(out.encode())["predicted"] == frame["sold"]).mean() > 0.8
    result = labelbudget.evaluate(
        frame.drop("note"), target="sold", techniques=[LogisticRegression()]
    )
    assert (result.model.predict(frame) == frame["sold"].to_numpy()).mean() > 0.8


def test_a_classifier_is_refused_for_a_number(frame):
    with pytest.raises(InputError, match="is a classifier"):
        labelbudget.evaluate(frame, target="size", techniques=[LogisticRegression()])


def test_next(frame, command):
    frame.with_columns(sold=pl.when(pl.int_range(ROWS) < 100).then("sold")).write_csv("table.csv")
    code, out, err = command("next", "table.csv", *OPTIONS, "--reasons", "--audit", 2)
    assert code == 0, err
    listed = frame.join(pl.read_csv(out.encode()), on="id")
    assert (listed["sold"] == "yes").sum() >= 14


def test_the_core_laws(command):
    code, out, err = command("check", "--profile", "lesson", "--examples", 3)
    assert code == 0, out + err


@pytest.mark.parametrize(("fitted", "status"), [("X_train, y_train", 0), ("X, y", 1)])
def test_a_notebook(fitted, status, frame, command, tmp_path):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [cell | {"source": SCRIPT.format(fitted)}]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    (tmp_path / "study.ipynb").write_text(json.dumps(notebook))
    code, out, err = command("check", "study.ipynb", "--as", "script")
    assert code == status, out + err
