"""A study's threads, and the arithmetic that it does without SciPy."""

import threading

import joblib
import pytest
from scipy.special import stdtrit

from labelbudget import compare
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


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 19, 99, 10_000])
def test_the_critical_value_is_scipys(freedom):
    assert student_t(freedom, 0.95) == pytest.approx(stdtrit(freedom, 0.975), rel=1e-9)
