import csv
import io

import numpy as np
import pytest

from labelbudget import next_visits
from real_tables import load

OPTIONS = "--target", "found", "--positive", "yes", "--id", "id"


def listed(command, tmp_path, labels, *options, ids=None):
    ids = ids or [f"{row:04}" for row in range(len(labels))]
    sizes = np.random.default_rng(0).normal(size=len(labels))
    with (file := tmp_path / "table.csv").open("w", newline="", encoding="utf-8") as text:
        csv.writer(text).writerows([("size", "id", "found"), *zip(sizes, ids, labels, strict=True)])
    code, out, err = command("next", file, *OPTIONS, *options)
    header, *rows = csv.reader(io.StringIO(out))
    assert (code, header) == (0, ["id", "score"])
    return dict(rows), err


@pytest.mark.parametrize("known", [[], ["no"] * 5])
def test_with_nothing_to_rank_by_the_list_is_drawn(command, tmp_path, known):
    labels = known + [""] * 50
    visits, err = listed(command, tmp_path, labels)
    assert len(visits) == 20
    assert {*visits} <= {f"{row:04}" for row in range(len(known), len(labels))}
    assert {*visits.values()} == {""}
    assert "drawn at random" in err
    assert visits.keys() != listed(command, tmp_path, labels, "--seed", 1)[0].keys()


@pytest.mark.parametrize("left", [0, 3])
def test_fewer_rows_left_than_asked_for(command, tmp_path, left):
    visits, err = listed(command, tmp_path, ["yes", "no"] * 4 + [""] * left)
    assert sorted(visits) == ["0008", "0009", "0010"][:left]
    assert f"Only {left} rows left" in err
    assert "not the population's rate" in err


def test_the_list_is_safe_in_a_spreadsheet_and_a_terminal(command, tmp_path):
    ids = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", "-7", "1234567890123456789", "a;=b", "\x1b[2Jx"]
    visits, _ = listed(command, tmp_path, [""] * len(ids), ids=ids)
    assert {*visits} == {*("'" + it for it in ids[:4]), *ids[4:7], "\\x1b[2Jx"}


@pytest.mark.parametrize("aim", ["finds", "accuracy"])
def test_the_field_loop(aim):
    frame, target, positive = load("HMDA")
    truth, frame[target] = frame[target].copy(), None
    for _ in range(6):
        visits = next_visits(frame, target=target, positive=positive, aim=aim)
        rows = list(visits.rows)
        assert frame.loc[rows, target].isna().sum() == 20
        frame.loc[rows, target] = truth[rows]
    assert list(visits.scores) == sorted(visits.scores, reverse=True)
    assert 0 <= visits.scores[-1] <= visits.scores[0] <= 1
    assert (frame[target] == positive).sum() > 2 * 120 * (truth == positive).mean()
    assert visits.to_polars().shape == (20, 2)
