"""The command and the pytest door, on files as a user would write them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from labelbudget.cli import main

MINE = """
import sys, warnings
import numpy as np

print("imported")

def sound(X, labels, batch, seed):
    from sibling import pool_of
    print("called")
    warnings.warn("careful")
    return pool_of(labels)[:batch]

def busy(X, labels, batch, seed):
    import joblib, threading, time
    threading.Thread(target=time.sleep, args=(999,)).start()
    joblib.Parallel(2)(joblib.delayed(abs)(number) for number in range(2))
    return sound(X, labels, batch, seed)

def positions(X, labels, batch, seed):
    return np.arange(batch)

def quits(X, labels, batch, seed):
    sys.exit(0)

def short(X, labels): ...
"""
MY_LAWS = '''
from labelspec.law import expect, law

@law("query")
def never_picks_row_zero(subject, case):
    """Row 0 is never picked. It is ours."""
    picks = case.answer(subject)
    expect(0 not in picks, observed=picks, expected="no 0")
'''


@pytest.fixture(autouse=True)
def folder(files, monkeypatch):
    monkeypatch.chdir(files)
    return files


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """One folder for all the tests, so that they share their workers."""
    tmp_path = tmp_path_factory.mktemp("mine")
    files = {
        "mine.py": MINE,
        "sibling.py": "def pool_of(labels): return (labels == -1).nonzero()[0]",
        "my_laws.py": MY_LAWS,
        "broken.py": "x = 1\nimport no_such_module",
        "quits.py": "raise SystemExit(0)",
        "table.csv": "a,b,t\n"
        + "".join(f"{i % 7},{i * i % 11},{'ny'[i % 2]}\n" for i in range(40)),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, timeout=120)


def run(line, *more):
    return main([*line.split(), *more])


def test_a_noisy_subject_with_threads_and_processes_passes_and_nothing_is_left_behind(folder):
    before = sorted(folder.rglob("*"))
    few = "--only=query_answers", "--examples=2"
    ran = python("-m", "labelbudget", "check", "mine.py:busy", "--as=query", *few)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "called" not in ran.stdout
    assert "imported" not in ran.stdout
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize("file", ["mine.py", "random.py", "my-file.py"])
def test_the_reproduction_runs_without_hypothesis(folder, capsys, file):
    (folder / "code").mkdir(exist_ok=True)
    (folder / "code" / file).write_text(MINE)
    line = f"check code/{file}:positions --as query --only query_picks_unlabelled_rows --json"
    assert run(line) == 1
    [entry] = json.loads(capsys.readouterr().out)["laws"]
    assert (entry["verdict"], entry["case"]["labels"][1:]) == ("violated", [-1])
    script = entry["reproduction"]
    blocked = "import random, sys; sys.modules['hypothesis'] = None\n"
    assert "Violation: observed" in python("-c", blocked + script).stderr


def test_a_subject_that_exits_is_a_violation(capsys):
    assert run("check mine.py:quits --as query --only query_answers") == 1
    assert "SystemExit" in capsys.readouterr().out


def test_an_unchecked_law_is_exit_2(capsys):
    assert run("check mine.py:sound --as query --only query_answers --needs rows=99999") == 2
    assert "unchecked" in capsys.readouterr().out


def test_a_waiver_and_a_table_from_the_command_line(capsys):
    line = "check mine.py:positions --as query --examples 20 --data table.csv --target t"
    assert run(line) == 1
    assert run(line, "--waive", "query_picks_unlabelled_rows=known, a=b") == 0
    assert "known, a=b" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check absent.py:f --as query", "no file absent.py"),
        ("check mine:sound --as query", "FILE.py:NAME"),
        ("check broken.py:f --as query", "line 2: ModuleNotFoundError"),
        ("check quits.py:f --as query", "SystemExit"),
        ("check mine.py:absent --as query", "defines no 'absent'"),
        ("check mine.py:short --as query", "not a query"),
        ("check mine.py:sound --as learner", "not a learner"),
        ("check mine.py:sound", "--as"),
        ("check mine.py:sound --as stopper", "one of cv,"),
        ("check --as script", "of our own"),
        ("check mine.py:sound --as query --waive query_answers", "a reason"),
        ("check mine.py:sound --as query --target t", "--data"),
        ("laws query_answer", "did you mean query_answers"),
    ],
)
def test_what_cannot_be_checked_is_exit_2_with_its_cause(capsys, line, cause):
    assert run(line) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert cause in printed.err


def test_a_users_law_is_run_listed_and_shown(capsys):
    assert run("check mine.py:sound --as query --laws my_laws.py --examples 30") == 1
    assert "violated   never_picks_row_zero" in capsys.readouterr().out
    assert run("laws") == 0
    assert "Row 0 is never picked." in capsys.readouterr().out
    assert run("laws never_picks_row_zero") == 0
    assert "picks = case.answer(subject)" in capsys.readouterr().out


def test_the_pytest_door_makes_one_test_per_law(folder):
    waive = {"query_picks_unlabelled_rows": "known", "query_answers": "needless"}
    (folder / "test_mine.py").write_text(
        "import labelspec, mine, my_laws\n"
        f"@labelspec.parametrize_with_laws(mine.positions, 'query', examples=20, waive={waive})\n"
        "def test_query(law): law()\n"
    )
    printed = python("-m", "pytest", "-v", "-o", "xfail_strict=true").stdout
    assert "[query_fills_the_batch] PASSED" in printed
    assert "[query_picks_unlabelled_rows] XFAIL" in printed
    assert "[query_answers] XPASS" in printed
    assert "[never_picks_row_zero] FAILED" in printed
    assert "To reproduce:" in printed
    assert not (folder / ".hypothesis").exists()


def test_the_catalogue_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "laws.md"
    generated = python("-m", "labelbudget", "laws", "--markdown").stdout
    assert page.read_text() == generated, "run: labelbudget laws --markdown > docs/laws.md"
