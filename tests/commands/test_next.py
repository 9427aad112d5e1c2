import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from labelbudget import next_visits
from labelspec import InputError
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


def test_fewer_rows_left_than_asked_for(command, tmp_path):
    visits, err = listed(command, tmp_path, ["yes", "no"] * 4 + [""] * 3)
    assert sorted(visits) == ["0008", "0009", "0010"]
    assert "Only 3 rows left" in err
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


@pytest.fixture
def shops():
    """A frame with no outcome yet, the truth, and the options that read it."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": rng.permutation(900) + 100,
            "plan": rng.choice(["monthly", "yearly", "prepaid"], 900),
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(999, size=900), "D"),
            "size": rng.normal(size=900).round(2),
            "found": None,
        }
    )
    truth = np.where((frame["plan"] == "monthly") & (frame["joined"] > "2021-09"), "yes", "no")
    return frame, truth, {"target": "found", "positive": "yes", "id": "id"}


def visit(frame, truth, rows):
    frame.loc[list(rows), "found"] = truth[list(rows)]


@pytest.mark.parametrize("cleared", [0, 5])
def test_known_cases_steer_the_first_list(shops, cleared):
    frame, truth, options = shops
    visit(
        frame,
        truth,
        [*np.flatnonzero(truth == "yes")[:20], *np.flatnonzero(truth == "no")[:cleared]],
    )
    assert (truth[list(next_visits(frame, **options).rows)] == "yes").sum() >= 17


def test_a_campaign_from_its_audit_to_its_end(shops):
    frame, truth, options = shops
    options["none_removed"] = True
    first = next_visits(frame, visits=60, audit=40, **options)
    assert first.remaining is None
    assert first.audit_rows == first.rows[20:]
    visit(frame, truth, first.rows)

    later = next_visits(frame, **options)
    left, unfound = later.remaining, (truth == "yes").sum() - (frame["found"] == "yes").sum()
    assert left.low <= unfound <= left.high
    assert left.audited >= 40
    assert f"{left.low} to {left.high} 'yes' (95% interval" in later.summary
    assert f"At least {int(100 * left.found / (left.found + left.high))}%" in later.summary
    assert f"About {left.visits_to_halve} more audit visits" in later.summary

    reseeded = next_visits(frame, seed=1, **options)
    assert reseeded.remaining is None
    assert "cannot be known" in reseeded.summary

    alone = next_visits(frame, **options | {"none_removed": False})
    assert alone.remaining is None
    assert "--none-removed" in alone.summary


@pytest.mark.parametrize("word", ["unkn", "Not checked", "open", "0"])
@pytest.mark.parametrize("blanks", [0, 3])
def test_a_word_for_unvisited_is_never_taken_for_a_visit(shops, word, blanks):
    frame, truth, options = shops
    frame["found"] = word
    visit(frame, truth, range(60))
    frame.loc[900 - blanks :, "found"] = None
    with pytest.raises(InputError, match="--blank"):
        next_visits(frame, none_removed=True, **options)
    assert len(next_visits(frame, blank=word, **options).rows) == 20


def test_a_rule_opens_half_of_the_first_list(shops, command, tmp_path):
    frame, _, _ = shops
    frame.loc[frame["size"].idxmin(), "size"] = None
    frame.to_csv(file := tmp_path / "shops.csv", index=False)
    code, out, err = command("next", file, *OPTIONS, "--rule", "size", "--lowest-first")
    sizes = frame.set_index("id")["size"][pd.read_csv(io.StringIO(out))["id"]]
    assert (code, [*sizes[:10]]) == (0, [*frame["size"].nsmallest(10)])
    assert "Your rule, 'size', has a say in 10 of 20 rows" in err
    assert "rule must be of numbers" in command("next", file, *OPTIONS, "--rule", "plan")[2]


def test_a_row_that_was_passed_over_does_not_end_the_audit(shops):
    frame, truth, options = shops
    first, *rest = next_visits(frame, visits=50, audit=50, **options).rows
    visit(frame, truth, rest)
    later = next_visits(frame, audit=1, none_removed=True, **options)
    assert (later.remaining.audited, later.remaining.undecided) == (49, 1)
    assert later.audit_rows == (first,)


@pytest.mark.parametrize("wrong", [{"audit": 21}, {"audit": -1}, {"audit": 0.5}, {"time": "size"}])
def test_what_cannot_be_honoured_is_refused(shops, wrong):
    frame, _, options = shops
    with pytest.raises(InputError, match=next(iter(wrong))):
        next_visits(frame, **options, **wrong)


def test_reasons_are_in_the_users_words(shops, command, tmp_path):
    frame, truth, _ = shops
    visit(frame, truth, range(200))
    frame.to_csv(file := tmp_path / "shops.csv", index=False)
    code, out, err = command("next", file, *OPTIONS, "--reasons", "--visits", 5, "--audit", 1)
    header, *rows, last = csv.reader(io.StringIO(out))
    assert (code, header, last[1:]) == (0, ["id", "score", "reasons"], ["", "audit"])
    for id, _, reasons in rows:
        joined = frame.set_index("id")["joined"][int(id)]
        assert {*reasons.split("; ")[:2]} == {"plan = monthly", f"joined = {joined:%Y-%m-%d}"}
    assert "driven most by plan, joined" in err or "driven most by joined, plan" in err


def test_reasons_are_found_among_many_columns():
    features = np.random.default_rng(0).normal(size=(400, 120))
    found = np.where(np.arange(400) < 200, np.where(features[:, 99] > 0.5, "yes", "no"), "")
    visits = next_visits(features, target=found, positive="yes", reasons=True)
    assert visits.drivers[0] == visits.reasons[0][0].column == "x99"


def test_skipped_rows_and_groups_with_a_find_are_not_listed(command, tmp_path):
    found = ["yes", "", "", "pending", "pending", "pending", "no", "", "", "", "", ""]
    frame = pd.DataFrame({"id": range(12), "shop": [*"aaabbbcccddd"], "found": found})
    frame.assign(size=np.sin(range(12))).to_csv(file := tmp_path / "shops.csv", index=False)
    code, out, err = command("next", file, *OPTIONS, "--group", "shop", "--skip", "pending")
    ids = pd.read_csv(io.StringIO(out))["id"]
    assert (code, sorted(frame["shop"][ids])) == (0, ["c", "d"])
    assert "Visited so far: 2, with 1 'yes' in 1 group." in err
    assert "Only 2 groups left" in err


@pytest.mark.parametrize("kind", [pl.Int32, pl.Float64, pl.String, pl.Date])
def test_ids_join_back_to_their_frame(kind):
    frame = pl.DataFrame({"id": range(50), "size": np.sin(range(50)), "found": [None] * 50})
    frame = frame.cast({"id": kind, "found": pl.String})
    options = {"target": "found", "positive": "yes", "id": "id"}
    visits = next_visits(frame, **options)
    assert visits.ids == (*frame["id"][list(visits.rows)],)
    assert len(visits.to_polars().join(frame, on="id")) == 20
    frame = frame.to_pandas()
    assert len(next_visits(frame, **options).to_pandas().merge(frame, on="id")) == 20
