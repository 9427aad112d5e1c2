"""A study in forked processes, as the command runs it."""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import nullcontext

import pytest

from labelbudget import compare
from labelbudget.study import workers
from labelbudget.study.forking import forking
from labelbudget.study.repeat import repeat_seeds
from labelspec.fields import InputError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def test_processes_give_the_study_that_threads_do_and_end_with_it():
    before = multiprocessing.active_children()
    with forking():
        study = compare(repeats=6, workers=2)
    assert study == compare(repeats=6, workers=2)
    assert {*multiprocessing.active_children()} <= {*before}


@pytest.mark.parametrize("allowed", [True, False])
def test_repeats_leave_this_process_only_where_forking_is_allowed(monkeypatch, allowed):
    here, run_repeat = [], workers.run_repeat
    monkeypatch.setattr(workers, "run_repeat", lambda *job: here.append(job) or run_repeat(*job))
    with forking() if allowed else nullcontext():
        compare(repeats=6, workers=2)
    assert len(here) == (0 if allowed else 6)


def test_a_repeats_error_is_raised_once(monkeypatch, capfd):
    def refuse(*_):
        raise InputError("no good")

    monkeypatch.setattr(workers, "run_repeat", refuse)
    with forking(), pytest.raises(InputError, match="no good"):
        compare(repeats=6, workers=2)
    assert not capfd.readouterr().err


def test_the_repeats_of_a_killed_worker_are_not_lost(monkeypatch):
    expected, parent, run_repeat = compare(repeats=6, workers=1), os.getpid(), workers.run_repeat
    fatal = repeat_seeds(expected.plan)[2]

    def dying(table, plan, seed):
        if seed == fatal and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return run_repeat(table, plan, seed)

    monkeypatch.setattr(workers, "run_repeat", dying)
    with forking():
        assert compare(repeats=6, workers=2) == expected


def test_workers_end_when_the_command_is_killed():
    code = """if True:
        import os
        from labelbudget.cli import script
        from labelbudget.study import workers

        run_repeat = workers.run_repeat
        workers.run_repeat = lambda *job: os.write(1, b".") and run_repeat(*job)
        script()
    """
    words = [sys.executable, "-c", code, "compare", "--workers", "2", "--repeats", "100000"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as command:
        assert command.stdout.read(10) == b"." * 10
        command.kill()
        # The pipes close only once every process that holds them has ended.
        assert command.communicate(timeout=60)[1] == b""
