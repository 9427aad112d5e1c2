"""Whatever a subject does to its process, the checker's goes on."""

import ctypes
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import pytest

from checking import check_here
from faulty import query
from labelspec import InputError, Kind, check
from labelspec.law import expect, law

ANSWERS, PICKS = "query_answers", "query_picks_unlabelled_rows"
FEW = {"only": [ANSWERS], "examples": 10, "workers": 1}
OFFSET = 0


def first_rows(X, labels, batch, seed):
    return (labels == -1).nonzero()[0][:batch] + OFFSET


@pytest.mark.parametrize(
    ("end", "observed"),
    [
        (lambda: os._exit(0), "EXIT(0)"),
        (lambda: ctypes.string_at(0), "SIGSEGV"),
        (lambda: re.match("(a+)+$", "a" * 99 + "b"), "no answer in 0.5 s"),  # It holds the GIL.
    ],
    ids=["exit", "crash", "hang"],
)
def test_the_end_of_a_worker_is_a_violation_with_its_case(end, observed):
    def subject(X, labels, batch, seed):
        return end() if batch == 5 else (labels == -1).nonzero()[0][:batch]

    timeout = 0.5 if "answer" in observed else None
    only = [ANSWERS, PICKS] if timeout else [ANSWERS]
    report = check(subject, "query", only=only, timeout=timeout, workers=1)
    assert report.violated == [ANSWERS]
    assert report.unchecked == only[1:]
    assert report[ANSWERS].failure.case.batch == 5
    assert observed in str(report)


def test_an_exit_on_the_first_table_is_blamed_on_one_law():
    report = check(lambda X, y, held_out: os._exit(0), "pipeline", workers=1)
    assert report.violated == ["pipeline_answers"]
    assert "ended its process" in report["pipeline_keeps_to_its_budget"].doubt


def test_the_time_limit_is_for_each_call_and_not_for_each_case():
    @law("query", examples=1)
    def is_patient(subject, case):
        """It can be called often."""
        for _ in range(30):
            subject(*case.arguments())

    slow = lambda X, labels, batch, seed: sleep(0.05) or [0]  # noqa: E731
    assert check(slow, "query", only=["is_patient"], timeout=1).ok


def test_nothing_that_a_subject_writes_gets_out_and_threads_leave_stdout_alone(capfd):
    def noisy(X, labels, batch, seed):
        print("print")
        os.write(2, b"descriptor")
        subprocess.run(["echo", "child"], stdout=sys.stdout, check=True)
        return (labels == -1).nonzero()[0][:batch]

    stdout = sys.stdout
    with ThreadPoolExecutor(2) as threads:
        checks = [threads.submit(check, noisy, "query", **FEW) for _ in range(2)]
        while not all(one.done() for one in checks):
            assert sys.stdout is stdout
            sleep(0.01)
    assert all(one.result().ok for one in checks)
    assert capfd.readouterr() == ("", "")


def test_a_worker_sees_a_modules_variables_as_they_now_stand(monkeypatch):
    options = FEW | {"only": [PICKS], "shrink": False}
    assert check(first_rows, "query", **options).ok
    monkeypatch.setitem(globals(), "OFFSET", 1000)
    assert check(first_rows, "query", **options).violated == [PICKS]


def test_a_seed_gives_the_same_case_in_a_worker_as_here():
    options = {"only": ["query_fills_the_batch"], "shrink": False, "seed": 5}
    [there], [here] = (
        way(query.shortlists_only_ten, "query", **options).verdicts for way in (check, check_here)
    )
    assert (there.cases, there.failure.case) == (here.cases, here.failure.case)


def test_a_kind_and_a_law_that_are_defined_on_the_spot_go_to_a_worker():
    kind = Kind("counter", "`f(table)` gives a count.", needs={"rows=N": lambda t, n: len(t) >= n})

    @law(kind)
    def counts_every_row(subject, case):
        """It counts the rows."""
        expect(subject(case) == len(case), observed=os.getpid(), expected=len(case))

    failure = check(lambda table: 2, kind, needs=["rows=4"])["counts_every_row"].failure
    assert len(failure.case) == 4
    assert failure.error.evidence["observed"] != os.getpid()


def test_a_subject_that_cannot_be_sent_is_still_checked():
    lock = threading.Lock()
    with pytest.warns(UserWarning, match="no time limit"):
        assert check(lambda *case: lock and first_rows(*case), "query", **FEW).ok


def test_an_edited_sibling_is_imported_afresh_and_an_exit_on_import_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text("from sibling import f")
    (tmp_path / "sibling.py").write_text("def f(X, labels, batch, seed): return [0]")
    assert check(f"{tmp_path}/mine.py:f", "query", **FEW).ok
    (tmp_path / "sibling.py").write_text("import os; os._exit(0)")
    with pytest.raises(InputError, match=r"could not be loaded.*EXIT"):
        check(f"{tmp_path}/mine.py:f", "query", **FEW)
