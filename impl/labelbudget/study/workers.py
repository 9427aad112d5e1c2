"""Runs a plan's repeats in parallel, and hands them over in order."""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import joblib

from labelbudget.study.repeat import repeat_seeds, run_repeat
from labelbudget.tables import Table
from labelspec.study import Plan, Repeat

WORKING_MEMORY = 2**30
"""Bytes. By default, no more repeats run at once than fit in this; one always does."""

BYTES_PER_ROW, BYTES_PER_CELL = 200, 24
"""What a running repeat holds at its peak, as measured."""


def default_workers(table: Table) -> int:
    each = len(table) * BYTES_PER_ROW + table.values.size * BYTES_PER_CELL
    return max(1, min(int(joblib.cpu_count()), WORKING_MEMORY // each))


@contextmanager
def repeats_of(table: Table, plan: Plan, workers: int | None) -> Iterator[Iterator[Repeat]]:
    """On threads, or on the joblib backend that the caller has set up. No thread outlives it."""
    run, seeds = partial(run_repeat, table, plan), repeat_seeds(plan)
    backend, _ = joblib.parallel.get_active_backend(prefer="threads")
    if isinstance(backend, joblib.parallel.ThreadingBackend):
        # Threads start at once and share the table, and the hot loops release the interpreter's
        # lock. Joblib's own are never joined, and can crash the interpreter as it ends.
        threads = ThreadPoolExecutor(workers or default_workers(table))
        try:
            yield threads.map(run, seeds)
        finally:
            threads.shutdown(cancel_futures=True)
    else:
        parallel = joblib.Parallel(workers or -1, return_as="generator")
        repeats = parallel(map(joblib.delayed(run), seeds))
        try:
            yield repeats
        finally:
            with warnings.catch_warnings(action="ignore"):  # After Ctrl-C, about those dropped.
                repeats.close()
