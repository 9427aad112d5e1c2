"""A study runs on as many threads as joblib is configured for."""

import threading

import joblib
import pytest

from labelbudget import compare
from labelbudget.study import workers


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
