"""A process in which searches run, and what can be told of one that dies or hangs."""

import faulthandler
import functools
import gc
import multiprocessing
import os
import pickle
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
import weakref
from contextlib import suppress
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import loky
from attrs import evolve
from loky.backend.context import LokyContext
from loky.process_executor import TerminatedWorkerError

from labelcheck.addresses import OUR_FOLDERS, is_installed
from labelcheck.payload import Payload, own_modules
from labelcheck.runner import Search
from labelcheck.verdict import Failure, SearchResult, pickled
from labelcheck.watchdog import SECONDS_BETWEEN_LOOKS, watchdog
from labelspec.fields import InputError

IDLE_SECONDS = 300
"""A worker that has had nothing to do for so long ends, and is started again when needed."""

HUNG = "it hung"
"""The `crash` of a failure in which a call passed the time limit."""

_SETTINGS = {
    # On tables this small, threads only wait for each other.
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    "OMP_WAIT_POLICY": "passive",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MPLBACKEND": "agg",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # loky would take a large import for a leak, and warn.
}


class Worker:
    """The checker's end. The process journals each case before trying it."""

    def __init__(self) -> None:
        self.is_alive = True
        self._sources: dict[str, tuple[str, int]] = {}
        self._folder = Path(tempfile.mkdtemp(prefix="labelspec-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._executor = loky.ProcessPoolExecutor(
            1,
            context=LokyContext(),  # By name it would be joblib's copy, once that is imported.
            timeout=IDLE_SECONDS,
            initializer=_settle_in,
            env=_SETTINGS,
        )

    def is_current(self, files: dict[str, str]) -> bool:
        """Whether the modules that it has imported are these, and unedited since."""
        return all(
            files.get(name, file) == file and _edited(file) == edited
            for name, (file, edited) in self._sources.items()
        )

    def search(
        self, search: Search, payload: Payload, place: int, stop: threading.Event
    ) -> SearchResult:
        """Run the search, which is at this place in the payload, unless told to stop."""
        journal, trace = self._folder / "journal", self._folder / "trace"
        journal.write_bytes(b"")
        trace.write_bytes(b"")
        loading = max(search.harness.timeout, search.harness.kind.timeout)
        job = self._executor.submit(_find, payload, place, os.getcwd(), loading, journal, trace)
        while not loky.wait([job], SECONDS_BETWEEN_LOOKS).done:
            if stop.is_set():
                self.end()
                return SearchResult(doubt="it was stopped")
            if trace.read_bytes().startswith(b"Timeout"):
                time.sleep(SECONDS_BETWEEN_LOOKS)  # The stack is still being written.
                self.end()
                limit = f"{search.harness.timeout if journal.stat().st_size else loading:g} s"
                return _last_words(journal, trace, HUNG, f"no answer in {limit} (see --timeout)")
        try:
            result: SearchResult = job.result()
        except TerminatedWorkerError as error:
            self.end()
            how = "".join(re.findall(r"\{(\w+\(-?\d+\))\}", str(error))) or "no exit code"
            return _last_words(journal, trace, how, f"the process ended, with {how}")
        finally:
            if self.is_alive:  # Also after a refusal, which the user may answer with an edit.
                self._sources = self._executor.submit(_sources).result() | self._sources
        return evolve(result, failure=result.failure and _unpacked(result.failure))

    def end(self) -> None:
        self.is_alive = False
        self._executor.shutdown(kill_workers=True)


def _edited(file: str) -> int:
    with suppress(OSError):
        return os.stat(file).st_mtime_ns
    return 0


def _unpacked(failure: Failure) -> Failure:
    return evolve(failure, case=pickle.loads(failure.case))


def _last_words(journal: Path, trace: Path, crash: str, observed: str) -> SearchResult:
    if not journal.stat().st_size:
        raise InputError(f"the subject could not be loaded: {observed}")
    with journal.open("rb") as entry:
        so_far: SearchResult = pickle.load(entry)
        case = pickle.load(entry)
    if so_far.failure:  # It was only being shrunk.
        return evolve(so_far, failure=_unpacked(so_far.failure))
    stack = re.findall(r'File "(.*)", line (\d+) in (.*)', trace.read_text(errors="replace"))
    places = [
        f"  at {file}:{line}, in {function}"
        for file, line, function in stack
        if not (is_installed(file) or file.startswith((*OUR_FOLDERS, "<string>")))
    ]
    evidence = {"observed": "\n".join([observed, *places[:3]]), "expected": "an answer"}
    error = TimeoutError(observed) if crash == HUNG else ChildProcessError(observed)
    return evolve(so_far, failure=Failure(case, evidence, crash, pickled(error)))


# The rest runs in the worker's process.


def _settle_in() -> None:
    """Nothing that a subject reads or writes reaches the checker's terminal."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace")
    sys.argv = sys.argv[:1]
    gc.set_threshold(50_000)  # Drawing cases makes many small objects, and few cycles.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The checker hears it too, and ends the worker.
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    # At exit Python would wait for any process or thread that a subject left running.
    Finalize(None, _end_children, exitpriority=0)
    Finalize(None, os._exit, args=(0,), exitpriority=-1000)


def _end_children() -> None:
    for child in multiprocessing.active_children():
        child.terminate()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


@functools.lru_cache(maxsize=1)
def _searches(payload: Payload) -> list[Search]:
    searches: list[Search] = payload.open()[0]
    return searches


def _find(
    payload: Payload, place: int, folder: str, loading: float, journal: Path, trace: Path
) -> SearchResult:
    os.chdir(folder)
    with journal.open("wb", buffering=0) as entry, trace.open("w") as stack:

        def note(so_far: SearchResult, case: Any) -> None:
            entry.seek(0)
            entry.write(pickle.dumps(_packed(so_far)) + pickled(case))

        faulthandler.enable(stack)
        faulthandler.dump_traceback_later(loading, file=stack)
        try:
            search = _searches(payload)[place]
            search.harness.loaded  # noqa: B018  Under the limit for loading.
            with watchdog(search.harness.timeout, stack):
                result = search.result(note)
        finally:
            faulthandler.cancel_dump_traceback_later()
            faulthandler.disable()
    return _packed(result)


def _sources() -> dict[str, tuple[str, int]]:
    return {name: (file, _edited(file)) for name, file in own_modules().items()}


def _packed(result: SearchResult) -> SearchResult:
    failure = result.failure
    return evolve(result, failure=failure and evolve(failure, case=pickled(failure.case)))
