"""Runs a plan's repeats in parallel, and hands them over in order."""

import sys
import warnings
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import islice

import loky
from threadpoolctl import threadpool_limits

from labelbudget.study.forking import RunRepeat, in_forks, may_fork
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
    return max(1, min(int(loky.cpu_count()), WORKING_MEMORY // each))


def repeats_of(
    table: Table, plan: Plan, workers: int | None
) -> AbstractContextManager[Iterator[Repeat]]:
    """On our own workers, which end with it, or on the joblib backend that the caller set up."""
    run, seeds = partial(run_repeat, table, plan), repeat_seeds(plan)
    if joblib := sys.modules.get("joblib"):  # Nobody has configured it without importing it.
        backend, _ = joblib.parallel.get_active_backend(prefer="threads")
        workers = workers or joblib.parallel.get_active_backend()[1]  # A preference would hide it.
        if not isinstance(backend, joblib.parallel.ThreadingBackend):
            parallel = joblib.Parallel(workers or -1, return_as="generator")
            return _closed_quietly(parallel(map(joblib.delayed(run), seeds)))
        workers = workers and backend.effective_n_jobs(workers)
    return _on_workers(run, seeds, min(workers or default_workers(table), len(seeds)))


@contextmanager
def _on_workers(run: RunRepeat, seeds: list[int], workers: int) -> Iterator[Iterator[Repeat]]:
    start = in_forks if workers > 1 and may_fork.get() else _on_threads
    # Idle BLAS threads spin, and take a worker's core.
    with threadpool_limits(1, "blas"), start(run, seeds, workers) as repeats:
        yield repeats


@contextmanager
def _on_threads(run: RunRepeat, seeds: list[int], workers: int) -> Iterator[Iterator[Repeat]]:
    """Threads start at once and share the table, and the hot loops release the GIL.

    Joblib's own threads are never joined, and can crash the interpreter as it ends.
    """
    threads = ThreadPoolExecutor(workers)
    try:
        yield _in_order((threads.submit(run, seed) for seed in seeds), LOOK_AHEAD * workers)
    finally:
        threads.shutdown(cancel_futures=True)


@contextmanager
def _closed_quietly(repeats: Generator[Repeat, None, None]) -> Iterator[Iterator[Repeat]]:
    try:
        yield repeats
    finally:
        with warnings.catch_warnings(action="ignore"):  # After Ctrl-C, about the repeats dropped.
            repeats.close()


def _in_order(futures: Iterator[Future[Repeat]], ahead: int) -> Iterator[Repeat]:
    pending = deque(islice(futures, ahead))
    while pending:
        yield pending.popleft().result()
        pending.extend(islice(futures, 1))
