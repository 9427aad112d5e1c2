"""A model on next month's rows: in a file, spelled as its table was, and as a list."""

import csv
import io
import pickle

import numpy as np
import pandas as pd
import pytest

from labelbudget import evaluate
from labelspec import InputError

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "id": [f"a{row}" for row in range(120)],
        "size": RNG.uniform(1, 9, 120).round(3),
        "home": RNG.choice(["own", "rent"], 120),
    }
)
FRAME["risk"] = np.where(FRAME["size"] + RNG.normal(size=120) > 5, "high", "low")
FRAME["grade"] = pd.cut(FRAME["size"] + RNG.normal(size=120), 3, labels=[*"abc"]).astype(str)
FRAME["loss"] = (RNG.normal(size=120) - FRAME["size"]).round(2)


def model_of(target, source=FRAME, **options):
    others = {"risk", "grade", "loss"} - {target}
    return evaluate(source, target, id="id", drop=others, techniques=["linear"], **options).model


def test_a_path_gives_what_its_frame_gives(tmp_path):
    model, rows = model_of("risk"), FRAME[["home", "size"]][::-1]
    rows.to_csv(tmp_path / "next.csv", index=False)
    rows.to_parquet(tmp_path / "next.parquet", index=False)
    for path in (tmp_path / "next.csv", str(tmp_path / "next.parquet")):
        assert np.array_equal(model.shares(path), model.shares(rows))


def test_the_model_remembers_its_tables_spelling_even_when_pickled():
    commas = FRAME.assign(size=FRAME["size"].map("{:.3f}".format).str.replace(".", ","))
    model = pickle.loads(pickle.dumps(model_of("risk", commas, decimal="comma")))
    assert np.array_equal(model.shares(commas), model_of("risk").shares(FRAME))


@pytest.mark.parametrize(
    ("change", "cause"), [({"size": np.nan}, "'size'"), ({"home": "boat"}, "'home'")]
)
def test_a_column_with_nothing_known_in_it_is_refused_but_one_such_row_is_not(change, cause):
    model = model_of("risk")
    with pytest.raises(InputError, match=cause):
        model.predict(FRAME.assign(**change))
    assert len(model.predict(FRAME[:1].assign(**change))) == 1


def test_a_matrix_of_another_width_is_refused():
    matrix = RNG.normal(size=(40, 3))
    model = evaluate(matrix[:, :2], matrix[:, 2], techniques=["linear"]).model
    with pytest.raises(InputError, match="3"):
        model.predict(matrix)


@pytest.mark.parametrize(
    ("target", "scores"),
    [("risk", ["score"]), ("grade", ["score_a", "score_b", "score_c"]), ("loss", [])],
)
def test_the_list_has_each_rows_prediction_and_scores(target, scores):
    model = model_of(target)
    listed = pd.read_csv(io.StringIO(model.to_csv(FRAME)))
    assert [*listed] == ["row", "predicted", *scores]
    assert listed.row.tolist() == [*range(1, 121)]
    assert listed.predicted.tolist() == pytest.approx(model.predict(FRAME).tolist())
    if scores:
        assert np.allclose(listed[scores], model.shares(FRAME)[:, -len(scores) :], atol=1e-6)


def test_the_command_lists_another_file_in_its_order_and_safely(tmp_path, command):
    FRAME[["id", "size", "home", "risk"]].to_csv(known := tmp_path / "known.csv", index=False)
    new = pd.DataFrame({"id": ["z", "=1+1", "a\x1b[2J"], "size": [9, 1, None], "home": "own"})
    new.to_csv(unknown := tmp_path / "new.csv", index=False)
    words = "evaluate", known, "--target", "risk", "--id", "id", "--technique", "linear"
    code, out, err = command(*words, "--predict", unknown)
    header, *rows = csv.reader(io.StringIO(out))
    assert (code, header) == (0, ["id", "predicted", "score"])
    assert [row[0] for row in rows] == ["z", "'=1+1", "a\\x1b[2J"]
    assert [row[1] for row in rows[:2]] == ["high", "low"]
    assert "Diagnosis" in err
    assert command(*words, "--predict", tmp_path / "absent.csv")[:2] == (2, "")
