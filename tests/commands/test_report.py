import csv
from html.parser import HTMLParser
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from labelbudget import compare, evaluate

COLUMN, CLASS = "<script>alert(1)</script>\x1b[31m", '<img src=x onerror="y">$a$'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def table(tmp_path):
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    with (file := tmp_path / "table.csv").open("w", newline="") as text:
        rows = zip(x, np.where(x + noise > 0, CLASS, "no"), strict=True)
        csv.writer(text).writerows([(COLUMN, "y"), *rows])
    return file


@pytest.mark.parametrize(("name", "charts"), [("compare", 2), ("evaluate", 2), ("lesson", 2)])
def test_the_page_is_self_contained_and_text_stays_text(command, table, name, charts):
    options = () if name == "lesson" else (table, "--target", "y", "--positive", CLASS)
    if name == "compare":
        options += "--repeats", 5
    with matplotlib.rc_context({"text.usetex": True}):  # A user's setting, which needs LaTeX.
        code, out, err = command(name, *options, "--report", file := table.with_name("page.html"))
    page = Page(file.read_text(encoding="utf-8"))
    assert code == 0
    assert page.tags.count("svg") == charts
    assert not {"script", "img", "link"} & {*page.tags}
    assert all(link.startswith("#") for link in page.links)
    assert all(it in page.text for it in ("onfusion matrix", "Settings", f"labelbudget {name}"))
    assert "\x1b" not in out + err + page.text
    if options:
        assert f"true {CLASS}" in page.text
        assert "<script>alert(1)</script>" in page.text


def test_the_page_opens_with_its_question_and_answer(table):
    compare(table, target="y", positive="no", repeats=2).save_report(
        file := table.with_name("a.html")
    )
    text = file.read_text(encoding="utf-8")
    assert Page(text).text.count("Do directed visits find more rows where y is 'no'?") == 2
    assert (
        text.index("cannot tell whether directed visits")
        < text.index("<svg")
        < text.index("<table")
    )


def test_a_notebook_shows_tables(table):
    page = Page(compare(table, target="y", positive=CLASS, repeats=2)._repr_html_())
    assert "table" in page.tags
    assert CLASS in page.text


@pytest.mark.parametrize("name", ["table.csv", "other.csv", "link.html", "absent/page.html"])
def test_only_a_page_is_written_and_never_over_the_input(command, table, name):
    before = table.read_bytes()
    table.with_name("link.html").hardlink_to(table)
    options = "--target", "y", "--positive", "no", "--report", table.parent / name
    code, out, err = command("compare", table, *options)
    assert (code, out) == (2, "")
    assert "report" in err
    assert table.read_bytes() == before


def test_a_failed_write_leaves_the_old_page(command, tmp_path, monkeypatch):
    (file := tmp_path / "page.html").write_text("old")

    def disk_fills(path, text, encoding):
        path.write_bytes(text[:100].encode())
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_text", disk_fills)
    assert command("lesson", "--report", file)[0] == 2
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("page.html", "old")]


def test_an_evaluation_opens_with_its_answer_and_a_gains_curve(tmp_path):
    x = np.arange(1000) % 200 / 7
    result = evaluate({"x": x, "fraud": (x >= 180 / 7) * 1}, "fraud", techniques=["tree:1"])
    result.save_report(tmp_path / "page.html")
    opening = Page((tmp_path / "page.html").read_text().partition("<svg")[0]).text
    assert "How well can fraud be predicted?" in opening
    assert "ranks the rows where fraud is '1' with an AUC of 1.00" in opening
    assert "Its top tenth has 10.0 times as many" in opening
    assert "Cross-validation" not in opening
    gains = result.charts()[0]
    assert gains.title == "Gains: rows where fraud is '1'"
    assert [round(gains.lines[0].y[percent]) for percent in (0, 5, 10, 100)] == [0, 50, 100, 100]
