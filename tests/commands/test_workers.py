"""A study's threads, and the arithmetic that it does without SciPy."""

import threading

import joblib
import polars as pl
import pytest
from scipy.special import stdtrit

from labelbudget import compare, read_table
from labelbudget.study import workers
from labelbudget.study.paired import student_t


@pytest.mark.parametrize("backend", [{}, {"backend": "threading"}, {"backend": "loky"}])
def test_one_job_means_one_thread(monkeypatch, backend):
    threads, run_repeat = set(), workers.run_repeat

    def noted(*arguments):
        threads.add(threading.get_ident())
        return run_repeat(*arguments)

    monkeypatch.setattr(workers, "run_repeat", noted)
    with joblib.parallel_config(n_jobs=1, **backend):
        compare(repeats=6)
    assert len(threads) == 1


def test_free_text_counts_towards_a_repeats_memory(monkeypatch):
    notes = [" ".join(f"word{row * n % 97}" for n in range(40)) + f" {row}" for row in range(90)]
    table = read_table(pl.DataFrame({"note": notes, "y": [0, 1] * 45}), target="y")
    monkeypatch.setattr(workers.loky, "cpu_count", lambda: 8)
    monkeypatch.setattr(workers, "WORKING_MEMORY", table.corpus.counts.nnz * workers.BYTES_PER_TERM)
    assert workers.default_workers(table) == 1


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 19, 99, 10_000])
def test_the_critical_value_is_scipys(freedom):
    assert student_t(freedom, 0.95) == pytest.approx(stdtrit(freedom, 0.975), rel=1e-9)
