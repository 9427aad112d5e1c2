"""A file runs as it does in Python or Jupyter, and a failure is blamed on whoever caused it."""

import os
import subprocess
import sys
import time

import pytest
from nbformat.v4 import new_code_cell

from labelcheck.processes import ProcessClock
from labelcheck.script.running.sources import read_sources
from labelspec.fields import InputError
from script_runs import Lines, call, notebook, run, script

# Each cell, with the line and value of each of its marks.
CELLS = {
    "pip install --no-index nothing": [],
    "%pip install nothing\n!pip install nothing\n%matplotlib inline\n%load_ext autoreload": [],
    "from __future__ import annotations": [],
    "def f(a: Undefined): return a\nmark(f(1))": [(2, 1)],
    "\n\n6 * 7": [],
    "\n\nmark(_)": [(3, 42)],
    "import asyncio\nawait asyncio.sleep(0)\nmark(await asyncio.sleep(0, 2))": [(3, 2)],
    "%%capture log\n\nprint('x')\na = 'plain'\nmark(a)": [(5, "transformed")],
    "mark(log.stdout)": [(1, "x\n")],
    "1\nx = %time mark(3) + 1\nmark(x)": [(2, 3), (3, 4)],
    "\n%%time\nb = 'plain'\nmark(b)\n%time mark(5)\n9": [(4, "transformed"), (5, 5)],
    "mark(_)": [(1, 9)],
    "%timeit -n 100 -r 3 mark(6)\n%prun -s time mark(7)": [(1, 6), (2, 7)],
    "%%timeit\nmark(8)": [(2, 8)],
    "files = !ls\nname = 'made'\n!touch {name}\nimport os\nmark(os.path.exists(name))": [(5, True)],
    "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nmark(plt.get_fignums())": [
        (4, [])
    ],
    "plt.plot([1]);": [],
    "display(1)\nmark(plt.get_fignums())": [(2, [])],
    "import inspect\nmark(inspect.getsource(f))": [(2, "def f(a: Undefined): return a\n")],
}


def test_a_notebook_runs_as_in_jupyter(tmp_path):
    result = run(notebook(tmp_path, *CELLS))
    expected = [
        (f"a.ipynb, cell {cell}, line {line}", value)
        for cell, marks in enumerate(CELLS.values(), 2)
        for line, value in marks
    ]
    assert result.value == expected
    assert ("a.ipynb, cell 6, line 3", "42") in [(str(a), b.strip()) for a, b in result.output]


def test_the_users_other_files_are_watched(tmp_path):
    (tmp_path / "home").mkdir()
    for name in ("home/sibling.py", "home/ran.py", "above.py"):
        (tmp_path / name).write_text("a = 'plain'\nmark(a)")
    notebook(tmp_path / "home", "a = 'plain'\nmark(a)", name="other.ipynb")
    cells = "import sys; sys.path.append('..')\nimport sibling, above", "%run ran.py"
    result = run(notebook(tmp_path / "home", *cells, "%run other.ipynb\nmark(0)"))
    names = ["sibling.py", "above.py", "ran.py", "other.ipynb, cell 2"]
    assert result.value[:4] == [(f"{name}, line 2", "transformed") for name in names]
    assert result.value[4:] == [("a.ipynb, cell 4, line 2", 0)]


def test_a_script_runs_as_in_python(tmp_path):
    text = """import multiprocessing, pickle, sys, threading
class Own: pass
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    mark(type(pickle.loads(pickle.dumps(Own()))).__name__)
    print("score", sys.argv[1:])
    threading.Timer(0.2, lambda: mark("late")).start()
"""
    result = run(script(tmp_path, text))
    assert result.value == [("a.py, line 5", "Own"), ("a.py, line 7", "late")]
    assert [(place.line, text) for place, text in result.output] == [(6, "score"), (6, "[]")]


@pytest.mark.parametrize("end", ["stop()", "import sys; sys.exit(0)", "exit()"])
def test_a_run_may_end_early(tmp_path, end):
    tolerated = new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]})
    result = run(notebook(tmp_path, tolerated, "mark(1)", end, "mark(2)"))
    assert [value for _, value in result.value] == [1]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = 1\nopen('absent')", "a.py, line 2 fails by itself: FileNotFoundError"),
        ("x = 1\nprint 'a'", "a.py, line 2 fails by itself: SyntaxError"),
        ("import os\nos._exit(0)", "a.py ended its process with code 0"),
        ("import time\ntime.sleep(60)", r"within 1 seconds \(--timeout\); it was at a.py, line 2"),
        ("a = 'plain'\nassert a == 'plain'", "line 2 fails: AssertionError.* fault of labelbudget"),
        (["1", "\nx = 1\nprint 'a'"], "cell 3, line 3 fails by itself: SyntaxError"),
        (["%%capture\n1\n1 / 0"], "cell 2, line 3 fails by itself: ZeroDivisionError"),
        (["%nothing"], "cell 2, line 1 fails by itself: UsageError"),
    ],
)
def test_a_failure_names_its_place_and_whose_fault_it_is(tmp_path, code, cause):
    file = script(tmp_path, code) if isinstance(code, str) else notebook(tmp_path, *code)
    with pytest.raises(InputError, match=cause):
        run(file, seconds=1 if "sleep" in code else 60)


def test_a_file_that_is_no_notebook_is_bad_input(tmp_path):
    (tmp_path / "b.ipynb").write_text("[]")
    with pytest.raises(InputError, match="is not a notebook"):
        read_sources(tmp_path / "b.ipynb")


def test_data_is_also_looked_for_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "code").mkdir()
    (tmp_path / "data").write_text("found")
    monkeypatch.chdir(tmp_path)
    assert run(script(tmp_path / "code", "mark(open('data').read())")).value[0][1] == "found"


def five_runs(runner):
    return runner.run([Lines() for _ in range(5)])


def test_runs_do_not_see_each_other(tmp_path):
    text = "import os\nmark(os.listdir())\nopen('new', 'x').close()"
    results = call(five_runs, script(tmp_path, text))
    assert [result.value for result in results] == [[("a.py, line 2", ["a.py"])]] * 5


@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to a core")
def test_the_clock_does_not_count_waiting_for_a_core():
    spinners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(4)]
    try:
        for spinner in spinners:
            os.sched_setaffinity(spinner.pid, [min(os.sched_getaffinity(0))])
        clock, began = ProcessClock(spinners[0].pid), time.monotonic()
        for _ in range(5):
            time.sleep(0.2)
            seconds = clock.read()
        assert 0 < seconds < (time.monotonic() - began) / 2
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
