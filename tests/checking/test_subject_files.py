"""A subject's file runs only in workers, whatever it defines, and no ending leaves a trace."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import labelbudget
from labelspec import InputError
from labelspec.kind import KINDS
from labelspec.law import LAWS

ALL_IN_ONE = '''
import os
from attrs import frozen
from labelspec.kind import Kind, takes
from labelspec.kinds.cases import Case
from labelspec.law import expect, law

with open(__file__ + ".pids", "a") as pids:
    print(os.getpid(), file=pids)

@frozen
class Rounds(Case):
    finds: list

Kind("stopper", "It stops.", case=lambda table, rng: Rounds(table.labels.tolist()),
     interface=takes("finds"), needs={"rounds=N": lambda case, n: len(case.finds) >= n})

@law("stopper")
def never_stops_on_a_find(subject, case):
    """A stopper goes on after a find."""
    assert isinstance(case, Rounds)
    expect(not (case.answer(subject) and case.finds[-1]), observed=True, expected=False)

def hasty(finds):
    return True
'''

SLEEPER = """
import os, subprocess, sys, tempfile, time

def query(X, labels, batch, seed):
    tempfile.mkdtemp()
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"])
    with open(__file__ + ".pids", "a") as pids:
        print(os.getpid(), child.pid, file=pids)
    time.sleep(99)
"""


def command(*words, **options):
    line = [sys.executable, "-m", "labelbudget", "check", *map(str, words)]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def test_a_kind_and_a_law_in_the_subjects_file_work_without_importing_it_here(tmp_path):
    (file := tmp_path / "all_in_one.py").write_text(ALL_IN_ONE)
    report = labelbudget.check(f"{file}:hasty", "stopper", needs=["rounds=3"], workers=1)
    assert report.violated == ["never_stops_on_a_find"]
    assert len(report["never_stops_on_a_find"].failure.case.finds) == 3
    reproduction = str(report).partition("To reproduce:\n")[2].rpartition("\n\n")[0]
    [pid] = (tmp_path / "all_in_one.py.pids").read_text().split()
    assert int(pid) != os.getpid()
    assert "stopper" not in KINDS
    assert "never_stops_on_a_find" not in LAWS
    script = "if True:\n" + reproduction
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Violation" in ran.stderr


@pytest.mark.parametrize("more", [[], ["--workers=0"], ["--laws=quits.py"]])
def test_an_exit_on_import_is_exit_2(tmp_path, more):
    (tmp_path / "quits.py").write_text("import labelspec, os\nos._exit(0)")
    process = command("quits.py:f", "--as=query", *more, cwd=tmp_path)
    assert b"could not" in process.communicate(timeout=120)[1]
    assert process.returncode == 2


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_leaves_no_process_and_no_folder(tmp_path, ending):
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    (scratch := tmp_path / "scratch").mkdir()
    process = command(
        f"{tmp_path}/sleeper.py:query",
        *["--as=query", "--workers=1"],
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),
    )
    pids = tmp_path / "sleeper.py.pids"
    while not (pids.exists() and pids.read_text()) and process.poll() is None:
        time.sleep(0.05)
    started = [psutil.Process(int(pid)) for pid in pids.read_text().split()]
    process.send_signal(ending)
    process.communicate(timeout=60)
    assert process.returncode == 128 + ending
    assert not [one for one in started if one.is_running() and one.status() != "zombie"]
    assert not [*scratch.iterdir()]


def test_a_sleeping_subject_is_caught(tmp_path):
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    report = labelbudget.check(f"{tmp_path}/sleeper.py:query", "query", timeout=0.5, workers=1)
    assert report.violated == ["query_answers"]
    assert "sleeper.py:9" in str(report)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs one core to compete for")
def test_waiting_for_a_core_does_not_count_against_the_time_limit():
    core = {min(os.sched_getaffinity(0))}
    # Linux may share a core out by session, whatever is nice. So there are several sessions.
    spin = [sys.executable, "-c", "while True: pass"]
    rivals = [subprocess.Popen(spin, start_new_session=True) for _ in range(5)]

    def starved(n, fraction, seed):
        if os.nice(0) < 19:
            os.sched_setaffinity(0, core)
            os.nice(19)
            until = time.monotonic() + 3
            while time.monotonic() < until:
                pass
            for pid in pids:
                os.kill(pid, signal.SIGKILL)
        return [0], [*range(1, n)]

    pids = [rival.pid for rival in rivals]
    try:
        for pid in pids:
            os.sched_setaffinity(pid, core)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("A_WORKER_OF_ITS_OWN", "1")
            options = {"only": ["splitter_answers"], "examples": 1, "timeout": 1.5, "workers": 1}
            assert labelbudget.check(starved, "splitter", **options).ok
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_a_stopped_worker_has_not_hung():
    def paused(n, fraction, seed):
        if os.environ.pop("YET_TO_BE_STOPPED", None):
            subprocess.run(["sh", "-c", "kill -STOP $PPID; sleep 3; kill -CONT $PPID"], check=True)
        return [0], [*range(1, n)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("YET_TO_BE_STOPPED", "1")
        options = {"only": ["splitter_answers"], "examples": 1, "timeout": 1.5, "workers": 1}
        assert labelbudget.check(paused, "splitter", **options).ok


def test_an_unknown_kind_is_refused_after_the_file_had_its_say(tmp_path):
    (file := tmp_path / "all_in_one.py").write_text(ALL_IN_ONE)
    with pytest.raises(InputError, match=r"one of .*stopper"):
        labelbudget.check(f"{file}:hasty", "stoper", workers=1)
