"""Campaigns run through worksheets, saved as spreadsheets save them."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from labelbudget import evaluate, next_visits, read_table
from labelspec import InputError

ROLES = {"target": "found", "positive": "yes", "id": "id"}
OPTIONS = "--target", "found", "--positive", "yes", "--id", "id"
ROWS = 900


@pytest.fixture
def shops(tmp_path, monkeypatch):
    """A table with no outcome yet, saved as shops.csv, and each id's true outcome."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": [f"{row:05}" for row in rng.permutation(ROWS)],
            "plan": rng.choice(["monthly", "yearly", "-5% off", "prépayé"], ROWS),
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(999, size=ROWS), "D"),
            "score": rng.normal(size=ROWS).round(2),
            "found": None,
        }
    )
    frame.to_csv("shops.csv", index=False)
    truth = np.where((frame["score"] > 0.3) & (frame["joined"] > "2021-06"), "yes", "no")
    return frame, pd.Series(truth, frame["id"])


def load(name):
    if name.endswith("xlsx"):
        return pd.read_excel(name, dtype=str, engine="openpyxl")
    return pd.read_csv(name, dtype=str)


def save(sheet, name):
    (sheet.to_excel if name.endswith("xlsx") else sheet.to_csv)(name, index=False)


def run_round(table, truth, name, results=(), **options):
    """Write a worksheet, and fill it in."""
    options = ROLES | {"visits": 80, "audit": 40} | options
    next_visits(table, worksheet=name, results=results, **options)
    sheet = load(name)
    sheet["found"] = truth[sheet["id"]].to_numpy()
    save(sheet, name)
    return sheet


def test_a_campaign_on_the_command_line(shops, command, tmp_path):
    frame, truth = shops
    frame.drop(columns="found").to_csv("shops.csv", index=False)
    before, results, finds = (tmp_path / "shops.csv").read_bytes(), [], []
    for name in "a.csv", "b.xlsx", "c.csv":
        given = ["--results", *results] if results else []
        words = "--visits", 50, "--audit", 20, "--worksheet", name, "--seed", len(results)
        code, out, _ = command("next", "shops.csv", *OPTIONS, *words, *given)
        sheet = load(name)
        assert (code, [*sheet["id"]]) == (0, [line.split(",")[0] for line in out.split()[1:]])
        assert [*sheet][:-1] == ["id", "found", "audit", "visit_score", "plan", "joined", "score"]
        save(sheet.assign(found=truth[sheet["id"]].to_numpy(), recovered=1), name)
        results.append(name)
        finds.append((truth[sheet["id"]] == "yes").sum())
    prices = "--cost", 10, "--worth", 100, "--report", "page.html"
    code, _, err = command("next", "shops.csv", *OPTIONS, *prices, "--results", *results)
    assert code == 0
    for number, count in enumerate(finds, 1):
        assert f"Round {number}: {count} finds in 50 visits" in err
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for words in "Not yet found: ", "The next round is likely to pay":
        assert words in err
        assert words in page
    assert (page.count("<svg"), "The search for found = yes" in page) == (2, True)
    assert "recovered" not in err
    assert (tmp_path / "shops.csv").read_bytes() == before


def in_german(sheet):
    """Semicolons, decimal commas, a code page, local dates, and ids turned into numbers."""
    sheet = sheet.astype({"id": int, "score": float})
    sheet["joined"] = pd.to_datetime(sheet["joined"]).dt.strftime("%d.%m.%Y")
    sheet.to_csv("saved.csv", sep=";", decimal=",", encoding="cp1252", index=False)
    return "saved.csv"


def as_workbook(sheet):
    sheet = sheet.astype({"id": int, "score": float, "joined": "datetime64[s]"})
    sheet["found"] = sheet["found"].str.upper() + " "
    sheet.to_excel("saved.xlsx", index=False, startrow=2)
    return "saved.xlsx"


def rearranged(sheet):
    sheet = sheet.sort_values("score")[sheet.columns[::-1]].assign(inspector="Jo", recovered=5)
    pd.concat([sheet, sheet[:5]]).to_csv("saved.txt", sep="\t", encoding="utf-16", index=False)
    return "saved.txt"


@pytest.mark.parametrize("resaved", [in_german, as_workbook, rearranged, lambda sheet: sheet])
@pytest.mark.parametrize("source", ["file", "frame", "comma"])
def test_rows_that_left_come_back_as_they_were(shops, resaved, source):
    frame, truth = shops
    sheet = run_round("shops.csv", truth, "round.csv")
    left = frame[~frame["id"].isin(sheet["id"][sheet["found"] == "yes"])]
    if source != "frame":
        dialect = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y"}
        left.to_csv("left.csv", index=False, **dialect if source == "comma" else {})
        left = "left.csv"
    states = ("shops.csv", "round.csv"), (left, resaved(sheet))
    whole, rejoined = (read_table(it, results=[own], unvisited=True, **ROLES) for it, own in states)
    assert rejoined.columns == whole.columns
    for part in "values", "target":
        cells = (getattr(it, part)[it.ids.arg_sort().to_numpy()] for it in (whole, rejoined))
        np.testing.assert_allclose(*cells)
    before, after = (next_visits(it, results=own, **ROLES) for it, own in states)
    assert (after.remaining, after.rounds) == (before.remaining, before.rounds)
    assert after.remaining.low > 0


@pytest.mark.parametrize(
    ("form", "damage"),
    [
        ("12345678901234{:05}", lambda id: f"{float(id):.5E}"),
        ("12345678901234{:05}", lambda id: id[:15] + "0000"),
        ("{}-2", lambda id: "02-Jan"),
        ("=A{}", str),
        ("Zoë\t{}", lambda id: id.encode("ascii", "replace").decode()),
    ],
)
def test_ids_survive_a_spreadsheet(shops, form, damage):
    frame, _ = shops
    frame["id"] = [*map(form.format, range(ROWS))]
    first = next_visits(frame, worksheet="round.csv", **ROLES)
    sheet = load("round.csv")
    sheet = sheet.assign(id=sheet["id"].map(damage), found=["yes", "no"] * 10)
    table = read_table(frame, results=sheet, **ROLES)
    assert {*table.ids.filter(table.target == 1)} == {*first.ids[::2]}


def test_a_plain_list_of_ids_and_outcomes_is_read(shops):
    frame, _ = shops
    results = {"id": [7, 8, 9], "found": ["yes", "no", ""]}
    visits = next_visits(frame, results=results, visits=ROWS, **ROLES)
    assert {*frame["id"]} - {*visits.ids} == {"00007", "00008", "00009"}
    with pytest.raises(InputError, match="'7777' in row 0 of worksheet 1 is not in the table"):
        next_visits(frame, results={"id": [7777], "found": ["yes"]}, **ROLES)


def test_users_text_stays_text(shops):
    frame, _ = shops
    cells = ["=1+1", "@SUM(A1)", "{=A1}", "http://example.com", "<r>x</r>", "0012"]
    frame = frame[:6].assign(id=cells, **{"=head": cells})
    for name in "round.xlsx", "round.csv":
        next_visits(frame, worksheet=name, **ROLES)
    header, *rows = openpyxl.load_workbook("round.xlsx").active.iter_rows()
    for column in 0, -2:
        assert {(row[column].value, row[column].data_type) for row in rows} == {
            (it, "s") for it in cells
        }
    assert (header[-2].value, header[-2].data_type) == ("=head", "s")
    assert {*load("round.csv")["'=head"]} == {"'=1+1", "'@SUM(A1)", *cells[2:]}


@pytest.mark.parametrize("name", ["shops.csv", "round.txt", "nowhere/round.csv"])
def test_a_bad_name_for_a_worksheet_is_refused(shops, command, tmp_path, name):
    before = (tmp_path / "shops.csv").read_bytes()
    code, out, err = command("next", "shops.csv", *OPTIONS, "--worksheet", name)
    assert (code, out, name.split("/")[0] in err) == (2, "", True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_a_mistake_in_the_results_is_named_with_its_place(shops):
    frame, truth = shops
    sheet = run_round("shops.csv", truth, "a.csv")
    id, row = sheet["id"][3], frame.index[frame["id"] == sheet["id"][3]][0]

    def refused(sheet, message, table="shops.csv"):
        save(sheet, "b.csv")
        with pytest.raises(InputError, match=message):
            next_visits(table, results=["a.csv", "b.csv"], **ROLES)

    refused(sheet[3:].assign(found="gone"), f"'{id}'.* row 5 of 'a.csv'.* row 2 of 'b.csv'")
    refused(sheet.assign(found="yse"), "in 'b.csv': .*'yse'")
    refused(sheet.assign(found="pending"), "in 'b.csv': .*row 2.*--skip")
    refused(sheet.drop(columns="found"), "in 'b.csv': target")
    refused(sheet.assign(id=sorted(sheet["id"])), "sort whole rows only")
    frame.assign(found=np.where(frame["id"] == id, "gone", "")).to_csv("typed.csv", index=False)
    refused(sheet, f"row 5 of 'a.csv'.* row {row + 2} of the table", "typed.csv")
    with pytest.raises(InputError, match="did you mean 'found'"):
        next_visits(frame, results="a.csv", **ROLES | {"target": "fuond"})


def test_a_missing_worksheet_does_not_narrow_the_interval(shops):
    """Its outcomes were typed into the table, from which its finds were then removed."""
    frame, truth = shops
    first = run_round(frame, truth, "a.csv", visits=400, audit=400)
    run_round(frame, truth, "b.csv", "a.csv")
    frame["found"] = frame["id"].map(first.set_index("id")["found"])
    visits = next_visits(frame[frame["found"] != "yes"], results="b.csv", **ROLES)
    unfound = (truth == "yes").sum() - (first["found"] == "yes").sum() - visits.remaining.found
    assert visits.remaining.low <= unfound <= visits.remaining.high
    assert "--results lacks round 1" in visits.summary


def test_a_campaign_runs_to_its_end(shops, tmp_path):
    frame, truth = shops
    run_round(frame, truth, "a.csv", visits=ROWS, audit=0)
    end = next_visits(frame, results="a.csv", worksheet="b.csv", reasons=True, **ROLES)
    assert (end.rows, end.remaining.high, end.remaining.share_found) == ((), 0, 1)
    assert (end.to_csv(), (tmp_path / "b.csv").exists()) == ("id,score,reasons\n", False)


def test_a_subscriber_with_several_rows_is_one_visit(shops):
    frame, truth = shops
    months = pd.concat([frame.assign(score=frame["score"] + step / 10) for step in range(3)])
    first = run_round(months, truth, "a.csv", group="id")
    left = months[~months["id"].isin(first["id"][first["found"] == "yes"])]
    for table in months, left:
        visits = next_visits(table, results="a.csv", group="id", visits=ROWS, **ROLES)
        assert sorted([*visits.ids, *first["id"]]) == sorted(frame["id"])
        assert visits.rounds[0].finds == visits.remaining.found == (first["found"] == "yes").sum()
        assert "Visited so far: 80," in visits.summary
        assert visits.remaining.doubtful == 0


def test_a_group_stays_closed_when_its_find_has_left(shops):
    frame, truth = shops
    frame["street"] = [f"{row // 3:04}" for row in range(ROWS)]
    sheet = run_round(frame, truth, "a.csv", group="street")
    found = sheet[sheet["found"] == "yes"]
    left, results = frame[~frame["id"].isin(found["id"])], sheet.astype({"street": int})
    visits = next_visits(left, results=results, group="street", visits=ROWS, **ROLES)
    assert {*left["street"].iloc[[*visits.rows]]} == {*frame["street"]} - {*found["street"]}


def test_evaluate_scores_on_the_worksheets_audit(shops, command):
    frame, truth = shops
    sheet = run_round(frame, truth, "a.xlsx", visits=200, audit=150)
    left = frame[~frame["id"].isin(sheet["id"][sheet["found"] == "yes"])]
    left.to_csv("left.csv", index=False)
    for words in ["evaluate"], ["compare", "--repeats", 2, "--workers", 1]:
        code, out, err = command(*words, "left.csv", *OPTIONS, "--audited", "--results", "a.xlsx")
        assert (code, "Only the 15" in out + err) == (0, True)
    run_round(frame, truth, "b.csv", "a.xlsx", visits=100, audit=0)
    with pytest.raises(InputError, match="targeted"):
        evaluate(frame, results=["a.xlsx", "b.csv"], **ROLES)


def test_a_departed_row_is_one_row_however_a_later_sheet_spells_its_id(shops):
    frame, truth = shops
    sheet = run_round(frame, truth, "a.csv")
    left = frame[~frame["id"].isin(sheet["id"])]
    by_hand = sheet[["id", "found"]].astype({"id": int})
    (past,) = next_visits(left, results=["a.csv", by_hand], **ROLES).rounds
    assert past.visits == len(sheet)


def test_a_rule_that_looks_like_a_row_number_needs_keep(shops):
    ranked = shops[0].assign(rank=np.arange(ROWS)[::-1] + 1)
    with pytest.raises(InputError, match="'rank' is left out: hold it in with --keep"):
        next_visits(ranked, rule="rank", **ROLES)
    assert (
        ROWS - 1 in next_visits(ranked, rule="rank", lowest_first=True, keep="rank", **ROLES).rows
    )
