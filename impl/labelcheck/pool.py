"""Run searches on all cores, in workers that are kept from one check to the next."""

import os
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import loky

from labelcheck.addresses import Address
from labelcheck.payload import Payload, Unsendable
from labelcheck.runner import Search
from labelcheck.text import plain
from labelcheck.verdict import SearchResult, Verdict
from labelcheck.worker import HUNG, Worker
from labelspec.strategies.records import REGIME_STRATEGIES

_IDLE: dict[Worker, object] = {}
"""Each waiting worker, oldest first, with the surroundings in which it was started."""

_LOCK = threading.Lock()


def verdicts(searches: Sequence[Search]) -> Iterator[Verdict]:
    """The verdict of each search of one check, in order."""
    done, workers = 0, searches[0].workers
    if workers != 0 and not any(search.harness.kind.only_case for search in searches):
        try:
            for verdict in _apart(searches, workers or loky.cpu_count()):
                done += 1
                yield verdict
        except Unsendable as cause:
            warnings.warn(
                f"The subject or a law cannot be sent to a worker ({plain(cause)}), so it runs in "
                "this process with no time limit. Give it as FILE.py:NAME, or pass workers=0.",
                stacklevel=2,
            )
    yield from (search.run() for search in searches[done:])


def _apart(searches: Sequence[Search], workers: int) -> Iterator[Verdict]:
    # A user's regime is registered by importing its module, which unpickling its class does.
    regimes = [regime for regime in REGIME_STRATEGIES if any(map(_draws_cases, searches))]
    if any(regime.__module__ == "__main__" or "<" in regime.__qualname__ for regime in regimes):
        raise Unsendable("a regime is defined outside any module")
    payload, stop = Payload.of((searches, regimes)), threading.Event()
    surroundings = _surroundings(searches)

    def run(place: int) -> SearchResult:
        with _worker(surroundings, payload) as worker:
            return worker.search(searches[place], payload, place, stop)

    threads = ThreadPoolExecutor(workers)
    try:
        for place, result in enumerate(threads.map(run, range(len(searches)))):
            yield (verdict := searches[place].verdict(result))
            has_hung = result.failure and result.failure.crash == HUNG
            # Every other law would wait as long, or lose a new worker to the same trial.
            if verdict.status == "violated" and (has_hung or result.is_probe):
                how = "hung" if has_hung else "ended its process"
                untried = SearchResult(
                    doubt=f"not tried, as the subject {how} in {verdict.law.name}"
                )
                yield from (search.verdict(untried) for search in searches[place + 1 :])
                return
    finally:
        stop.set()
        threads.shutdown(cancel_futures=True)


def _draws_cases(search: Search) -> bool:
    return search.law.cases is not None


def _surroundings(searches: Sequence[Search]) -> object:
    """All that a new process would take from this one, and that a check leaves in a worker."""
    subjects = [search.harness.subject for search in searches]
    folders = {subject.file.parent for subject in subjects if isinstance(subject, Address)}
    environment = {**os.environ, "PYTEST_CURRENT_TEST": ""}
    return os.getpid(), os.getcwd(), [*sys.path], environment, folders, [*REGIME_STRATEGIES]


@contextmanager
def _worker(surroundings: object, payload: Payload) -> Iterator[Worker]:
    with _LOCK:
        fit = [worker for worker, started_in in _IDLE.items() if started_in == surroundings]
        worker = next((one for one in fit[::-1] if one.is_current(payload.files)), None) or Worker()
        _IDLE.pop(worker, None)
    try:
        yield worker
    finally:
        with _LOCK:
            if worker.is_alive:
                _IDLE[worker] = surroundings
            for oldest in [*_IDLE][: -loky.cpu_count()]:
                del _IDLE[oldest]  # loky ends a process whose executor is dropped.
