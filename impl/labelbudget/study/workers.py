"""Runs a plan's repeats in parallel, and hands them over in order."""

import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice

import joblib
from threadpoolctl import threadpool_limits

from labelbudget.study.repeat import repeat_seeds, run_repeat
from labelbudget.tables import Table
from labelspec.study import Plan, Repeat

WORKING_MEMORY = 2**30
"""Bytes. By default, no more repeats run at once than fit in this; one always does."""

BYTES_PER_ROW, BYTES_PER_CELL, BYTES_PER_TERM = 120, 14, 24
"""What a running repeat holds at its peak, as measured."""

LOOK_AHEAD = 3
"""Repeats under way or waiting to be added up, for each worker. With no limit they pile up."""


def default_workers(table: Table) -> int:
    each = len(table) * BYTES_PER_ROW + table.values.size * BYTES_PER_CELL
    each += table.corpus.counts.nnz * BYTES_PER_TERM if table.corpus else 0
    return max(1, min(int(joblib.cpu_count()), WORKING_MEMORY // each))


@contextmanager
def repeats_of(table: Table, plan: Plan, workers: int | None) -> Iterator[Iterator[Repeat]]:
    """On threads, or on the joblib backend that the caller has set up. No thread outlives it."""
    run, seeds = partial(run_repeat, table, plan), repeat_seeds(plan)
    backend, _ = joblib.parallel.get_active_backend(prefer="threads")
    _, configured = joblib.parallel.get_active_backend()  # A preference would overwrite n_jobs.
    if isinstance(backend, joblib.parallel.ThreadingBackend):
        # Threads start at once and share the table, and the hot loops release the interpreter's
        # lock. Joblib's own are never joined, and can crash the interpreter as it ends.
        workers = backend.effective_n_jobs(workers or configured or default_workers(table))
        threads = ThreadPoolExecutor(workers)
        try:
            with threadpool_limits(1, "blas"):  # Its idle threads spin, and take a worker's core.
                yield _in_order((threads.submit(run, seed) for seed in seeds), LOOK_AHEAD * workers)
        finally:
            threads.shutdown(cancel_futures=True)
    else:
        parallel = joblib.Parallel(workers or configured or -1, return_as="generator")
        repeats = parallel(map(joblib.delayed(run), seeds))
        try:
            yield repeats
        finally:
            with warnings.catch_warnings(action="ignore"):  # After Ctrl-C, about those dropped.
                repeats.close()


def _in_order(futures: Iterator[Future[Repeat]], ahead: int) -> Iterator[Repeat]:
    pending = deque(islice(futures, ahead))
    while pending:
        yield pending.popleft().result()
        pending.extend(islice(futures, 1))
