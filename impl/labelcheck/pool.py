"""Run searches on all cores, in workers that are kept from one check to the next."""

import io
import os
import pickle
import sys
import threading
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cache, partial

from attrs import evolve, frozen

from labelcheck import jobs
from labelcheck.addresses import OUR_FOLDERS, Address, is_installed
from labelcheck.definitions import Definitions
from labelcheck.payload import Payload, pickled
from labelcheck.runner import Search
from labelcheck.serving import Unsendable
from labelcheck.text import plain
from labelcheck.verdict import Failure, SearchResult, Verdict
from labelcheck.worker import Worker, WorkerHung, WorkerLost
from labelspec.fields import InputError
from labelspec.kind import Kind
from labelspec.strategies.records import REGIME_STRATEGIES

HUNG = "it hung"
"""The `crash` of a failure in which a call passed the time limit."""

LOADING_SECONDS = 30
"""The least time that a subject's file gets to load."""

IMPORTING_SECONDS = 600
"""The same for modules that this process has already loaded, which may have to be compiled."""

IDLE_SECONDS = 300
"""A worker that has had nothing to do for so long is ended."""


@frozen
class _Idle:
    surroundings: object
    state: jobs.WorkerState
    timer: threading.Timer


_IDLE: dict[Worker, _Idle] = {}
"""The waiting workers, oldest first."""

_LOCK = threading.RLock()


@cache
def cores() -> int:
    from loky import cpu_count  # Unlike os.cpu_count, it knows a container's quota.

    return int(cpu_count())


def definitions_in(
    address: Address, kind: Kind | None, workers: int, timeout: float
) -> Definitions:
    """What a subject's file defines. All the workers load it now, since each will need it."""
    try:
        payload = Payload.of([kind] if kind else [])
    except Unsendable:
        payload = Payload.of([])

    def load(stop: threading.Event) -> bytes:
        job = partial(jobs.define, payload, address)
        with _worker([address], payload, stop) as worker:
            try:
                return worker.call(job, lambda: max(timeout, LOADING_SECONDS), stop)
            except WorkerLost as loss:
                raise InputError(f"the subject could not be loaded: {loss}") from None

    with _threads(workers) as (threads, stop):
        first, *_ = threads.map(load, [stop] * workers)
    defined = pickle.loads(first)
    if not isinstance(defined, Definitions):
        raise InputError(f"the kinds in {address.file.name} cannot be pickled: give it as --laws")
    return defined


def verdicts(searches: Sequence[Search]) -> Generator[Verdict, None, None]:
    """The verdict of each search of one check, in order."""
    done, workers = 0, searches[0].workers
    if workers != 0 and not any(search.harness.kind.only_case for search in searches):
        try:
            with closing(_in_workers(searches, workers or cores())) as coming:
                for verdict in coming:
                    done += 1
                    yield verdict
        except Unsendable as cause:
            if any(isinstance(search.harness.subject, Address) for search in searches):
                raise InputError(
                    f"a law or a need cannot be sent to a worker ({plain(cause)}). With workers=0 "
                    "(--workers 0) the subject runs in this process."
                ) from cause
            warnings.warn(
                f"The subject or a law cannot be sent to a worker ({plain(cause)}), so it runs in "
                "this process with no time limit. Give it as FILE.py:NAME, or pass workers=0.",
                stacklevel=2,
            )
    yield from (search.run() for search in searches[done:])


def _in_workers(searches: Sequence[Search], workers: int) -> Generator[Verdict, None, None]:
    # A user's regime is registered by importing its module, which unpickling its class does.
    regimes = [*REGIME_STRATEGIES] if any(search.law.cases for search in searches) else []
    if any(regime.__module__ == "__main__" or "<" in regime.__qualname__ for regime in regimes):
        raise Unsendable("a regime is defined outside any module")
    payload = Payload.of((searches, regimes))
    subjects = [search.harness.subject for search in searches]
    addresses = [subject for subject in subjects if isinstance(subject, Address)]

    def run(place: int) -> SearchResult:
        timeout = searches[place].harness.timeout
        loading = max(timeout, LOADING_SECONDS if addresses else IMPORTING_SECONDS)
        with _worker(addresses, payload, stop) as worker:
            journal = worker.folder / jobs.JOURNAL
            journal.write_bytes(b"")
            job = partial(jobs.search, payload, place, worker.folder, os.getcwd())
            try:
                result = worker.call(
                    job, lambda: timeout if journal.stat().st_size else loading, stop
                )
            except WorkerLost as loss:
                return _from_journal(worker, loss)
            return evolve(result, failure=result.failure and _unpacked(result.failure))

    with _threads(workers) as (threads, stop):
        for place, result in enumerate(threads.map(run, range(len(searches)))):
            yield (verdict := searches[place].verdict(result))
            has_hung = result.failure and result.failure.crash == HUNG
            # Every other law would wait as long, or lose a new worker to the same probe.
            if verdict.status == "violated" and (has_hung or result.is_probe):
                how = "hung" if has_hung else "ended its process"
                doubt = f"not tried, as the subject {how} in {verdict.law.name}"
                yield from (one.verdict(SearchResult(doubt=doubt)) for one in searches[place + 1 :])
                return


def _unpacked(failure: Failure) -> Failure:
    return evolve(failure, case=pickle.loads(failure.case))


def _from_journal(worker: Worker, loss: WorkerLost) -> SearchResult:
    """The result of a search whose worker was lost: the case that it was trying has failed."""
    if not (written := worker.read(jobs.JOURNAL)):
        raise InputError(f"the subject could not be loaded: {loss}")
    so_far: SearchResult = pickle.load(entry := io.BytesIO(written))
    if so_far.failure:  # It was only being shrunk.
        return evolve(so_far, failure=_unpacked(so_far.failure))
    places = [
        f"  at {file}:{line}, in {function}"
        for file, line, function in worker.stack()
        if not (is_installed(file) or file.startswith((*OUR_FOLDERS, "<string>")))
    ]
    evidence = {"observed": "\n".join([str(loss), *places[:3]]), "expected": "an answer"}
    has_hung = isinstance(loss, WorkerHung)
    error = (TimeoutError if has_hung else ChildProcessError)(str(loss))
    failure = Failure(pickle.load(entry), evidence, HUNG if has_hung else str(loss), pickled(error))
    return evolve(so_far, failure=failure)


@contextmanager
def _threads(count: int) -> Iterator[tuple[ThreadPoolExecutor, threading.Event]]:
    """A thread for each worker, and the event that makes them give up when the block ends."""
    threads, stop = ThreadPoolExecutor(count), threading.Event()
    try:
        yield threads, stop
    finally:
        stop.set()
        threads.shutdown(cancel_futures=True)


@contextmanager
def _worker(addresses: list[Address], payload: Payload, stop: threading.Event) -> Iterator[Worker]:
    """An idle worker that is as good as a new one, or a new one. It is kept unless it is lost."""
    folders = {address.file.parent for address in addresses}
    environment = {**os.environ, "PYTEST_CURRENT_TEST": ""}
    surroundings = os.getpid(), os.getcwd(), [*sys.path], environment, folders, [*REGIME_STRATEGIES]
    with _LOCK:
        usable = (
            worker
            for worker, idle in reversed(_IDLE.items())
            if idle.surroundings == surroundings
            and idle.state.suits(payload, addresses)
            and worker.is_alive
        )
        if worker := next(usable, None):
            _IDLE.pop(worker).timer.cancel()
    worker = worker or Worker()
    try:
        yield worker
    finally:
        state = None
        if not worker.is_busy:
            with suppress(WorkerLost):
                state = worker.call(jobs.state, lambda: LOADING_SECONDS, stop)
        if state:
            _keep(worker, surroundings, state)
        else:
            worker.end()


def _keep(worker: Worker, surroundings: object, state: jobs.WorkerState) -> None:
    timer = threading.Timer(IDLE_SECONDS, _retire, [worker])
    timer.daemon = True
    with _LOCK:
        _IDLE[worker] = _Idle(surroundings, state, timer)
        timer.start()
        for oldest in [*_IDLE][: -cores()]:
            _retire(oldest)


def _retire(worker: Worker) -> None:
    with _LOCK:
        if idle := _IDLE.pop(worker, None):
            idle.timer.cancel()
            worker.end()
