"""Notebooks, files that fail, and the three doors."""

import subprocess
import sys
from itertools import filterfalse
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from labelcheck import check, parametrize_with_laws
from labelcheck.script.reading import read
from labelspec.fields import InputError
from scripts.forms import LEAKY, SOUND, UNSETTLED, needs_peers


def notebook(folder, *cells):
    file = folder / "analysis.ipynb"
    nbformat.write(new_notebook(cells=[new_markdown_cell("# A"), *map(new_code_cell, cells)]), file)
    return file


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
    assert "analysis.ipynb is run several times" in done.stderr
    assert "tools.py, line 2: X = X - X.mean(axis=0)" in done.stdout
    assert "held out for analysis.ipynb, cell 4, line 4" in done.stdout
    assert "analysis.ipynb, cell 5, line 2: GaussianNB().fit(X, y)" in done.stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 1\nopen('absent')", "a.py, line 2 fails by itself: FileNotFoundError"),
        (
            "import os\nos._exit(3)",
            "ended its process with code 3; it was at or after a.py, line 2",
        ),
        ("import time\ntime.sleep(60)", r"within 1 seconds \(--timeout\); .* a.py, line 2"),
    ],
)
def test_a_file_that_does_not_end_well_is_bad_input(tmp_path, text, cause):
    (tmp_path / "a.py").write_text(text)
    with pytest.raises(InputError, match=cause):
        check(tmp_path / "a.py", "script", timeout=1 if "sleep" in text else None)


def test_a_file_that_cannot_be_read_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cell 3, line 2 fails by itself: SyntaxError"):
        read(notebook(tmp_path, "1", "x = 1\nprint 'a'"))
    (tmp_path / "b.ipynb").write_text("[]")
    with pytest.raises(InputError, match="is not a notebook"):
        read(tmp_path / "b.ipynb")
    with pytest.raises(InputError, match="there is no file"):
        check(str(tmp_path / "c.py"), "script")
    with pytest.raises(InputError, match=r"FILE\.py or a FILE\.ipynb"):
        check("a.py:run", "script")


@parametrize_with_laws(Path(__file__).parent / "sound.py", "script")
def test_a_sound_script_keeps_each_law(law):
    law()


def test_a_share_of_the_forms():
    """`python -m scripts.measure` judges them all."""
    names = [*list(LEAKY)[4::13], *list(SOUND)[2::13], *list(UNSETTLED)[1:4:2]]
    command = [sys.executable, "-m", "scripts.measure", *filterfalse(needs_peers, names)]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
