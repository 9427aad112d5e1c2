"""Notebooks, files that fail, and the three doors."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from labelcheck import check, parametrize_with_laws
from labelspec.fields import InputError
from script_runs import notebook


def test_the_command_names_the_cell_and_line_of_a_leak(tmp_path):
    (tmp_path / "tools.py").write_text(
        "def centred(X):\n    X = X - X.mean(axis=0)\n    return X\n"
    )
    file = notebook(
        tmp_path,
        "%matplotlib inline\n%pip install nothing\n%precision 3\nfrom tools import centred\n"
        "from sklearn.datasets import load_iris\nfrom sklearn.naive_bayes import GaussianNB",
        "X, y = load_iris(return_X_y=True)\ndisplay(X)\nfiles = !ls\nX = centred(X)",
        "%%time\n\nmodel = GaussianNB().fit(X[::2], y[::2])\n%time model.score(X[1::2], y[1::2])",
        "\nGaussianNB().fit(X, y).score(X[1::2], y[1::2])",
    )
    command = [sys.executable, "-m", "labelbudget", "check", file, "--as", "script"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert "a.ipynb is run several times" in done.stderr
    assert "tools.py, line 2: X = X - X.mean(axis=0)" in done.stdout
    assert "that a.ipynb, cell 4, line 4 scores" in done.stdout
    assert "a.ipynb, cell 5, line 2: GaussianNB().fit(X, y)" in done.stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 1\nopen('absent')", "a.py, line 2 fails by itself: FileNotFoundError"),
        ("import os\nos._exit(3)", "ended its process with code 3"),
        ("import time\ntime.sleep(60)", r"within 1 seconds \(--timeout\); .* a.py, line 2"),
    ],
)
def test_a_file_that_does_not_end_well_is_bad_input(tmp_path, text, cause):
    (tmp_path / "a.py").write_text(text)
    with pytest.raises(InputError, match=cause):
        check(tmp_path / "a.py", "script", timeout=1 if "sleep" in text else None)


def test_a_file_that_cannot_be_read_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cell 3, line 2 fails by itself: SyntaxError"):
        check(notebook(tmp_path, "1", "x = 1\nprint 'a'"), "script")
    (tmp_path / "b.ipynb").write_text("[]")
    with pytest.raises(InputError, match="is not a notebook"):
        check(tmp_path / "b.ipynb", "script")
    with pytest.raises(InputError, match="there is no file"):
        check(str(tmp_path / "c.py"), "script")
    with pytest.raises(InputError, match=r"FILE\.py or a FILE\.ipynb"):
        check("a.py:run", "script")


@parametrize_with_laws(Path(__file__).parent / "sound.py", "script")
def test_a_sound_script_keeps_each_law(law):
    law()


LEAKY = Path(__file__).parent / "every_leak.py"


def test_the_report_opens_with_the_largest_leak_and_json_lists_every_score():
    report = check(LEAKY, "script")
    scores = json.loads(report.to_json())["scores"]
    assert [score["line"] for score in scores] == [18, 18, 19, 20, 25, 32, 43]
    copies = scores[-2]
    assert copies["checked"]
    assert copies["labels"] == 225
    assert copies["value"] > 0.9
    assert 0.35 < copies["without_leaks"] < 0.65  # Its labels are tosses of a coin.
    answer, _, title, largest, *_ = str(report).split("\n")
    assert answer == (
        f"line 32 reports {copies['value']:.3g}; "
        f"without the leaks, about {copies['without_leaks']:.3g}"
    )
    assert title == "Leaks, largest first:"
    assert largest.startswith("  line 31: ")


def test_a_declared_column_must_exist():
    with pytest.raises(InputError, match="--group: the loaded table has no column 'shop'"):
        check(LEAKY.with_name("sound.py"), "script", group="shop")
