"""The checker's end of a worker process: calls under a time limit, and cleaning up after it."""

import os
import pickle
import queue
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from labelcheck.processes import ProcessClock, kill_tree
from labelcheck.watchdog import HEARTBEAT, SECONDS_BETWEEN_BEATS, STACK_SIGNAL, TRACE

Result = TypeVar("Result")

_START = (
    "import sys; folder, parent, *sys.path[:] = sys.argv[1:];"
    "from labelcheck.serving import serve; serve(folder, int(parent))"
)
_ENVIRONMENT = {
    # On tables this small, threads only wait for each other.
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    "OMP_WAIT_POLICY": "passive",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MPLBACKEND": "agg",
}


class WorkerLost(Exception):
    """The process ended during a call, or was ended. The message says how."""


class WorkerHung(WorkerLost):
    """It passed the time limit."""


class Worker:
    """A Python process with a temporary folder of its own. Both go when it is ended or dropped."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="labelcheck-"))
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, self.folder, str(os.getpid()), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT | {"TMPDIR": str(self.folder)},
            start_new_session=True,
        )
        self.end = weakref.finalize(self, _end, self._process, self.folder, os.getpid())
        self.is_busy = False
        self._replies: queue.SimpleQueue[tuple[bool, Any] | None] = queue.SimpleQueue()
        reading = self._process.stdout, self._replies
        threading.Thread(target=_read_replies, args=reading, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(
        self, function: Callable[[], Result], limit: Callable[[], float], stop: threading.Event
    ) -> Result:
        """The result of a picklable function there, or its exception.

        `limit` gives the seconds that may now pass without a heartbeat.
        """
        assert self._process.stdin
        self.is_busy = True
        with suppress(OSError):  # It has ended, which the loop below reports.
            pickle.dump(function, self._process.stdin)
            self._process.stdin.flush()
        beat, clock = None, None
        while True:
            with suppress(queue.Empty):
                if reply := self._replies.get(timeout=2 * SECONDS_BETWEEN_BEATS):
                    break
            if stop.is_set() or not self.is_alive:
                raise WorkerLost(f"the process ended, with {_ending(self._process.poll())}")
            if beat != (beat := self.read(HEARTBEAT)):
                clock = None
            elif (clock := clock or ProcessClock(self._process.pid)).read() > limit():
                self._dump_stack()
                raise WorkerHung(f"no answer in {limit():g} s (see --timeout)")
        self.is_busy = False
        succeeded, value = reply
        if not succeeded:
            raise value
        return value  # type: ignore[no-any-return]

    def read(self, name: str) -> bytes:
        """A file that the process keeps in its folder."""
        with suppress(FileNotFoundError):
            return (self.folder / name).read_bytes()
        return b""

    def stack(self) -> list[tuple[str, str, str]]:
        """The file, line and function of each frame when it hung or crashed, innermost first."""
        trace = self.read(TRACE).decode(errors="replace")
        return re.findall(r'File "(.*)", line (\d+) in (.*)', trace)

    def _dump_stack(self) -> None:
        if STACK_SIGNAL:
            self._process.send_signal(STACK_SIGNAL)
            deadline = time.monotonic() + 5
            while not self.read(TRACE) and time.monotonic() < deadline:
                time.sleep(SECONDS_BETWEEN_BEATS)
            time.sleep(SECONDS_BETWEEN_BEATS)  # It may still be writing.


def _read_replies(pipe: IO[bytes], replies: queue.SimpleQueue[Any]) -> None:
    with pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(None)


def _ending(code: int | None) -> str:
    if code is not None and code < 0:
        return f"{signal.Signals(-code).name}({code})"
    return f"EXIT({code})"


def _end(process: subprocess.Popen[bytes], folder: Path, owner: int) -> None:
    if os.getpid() != owner:  # A forked copy of the checker is exiting.
        return
    if process.poll() is None:
        kill_tree(process.pid)
    with suppress(OSError, AttributeError):  # What a dead worker started is left in its group.
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    with suppress(OSError):
        assert process.stdin
        process.stdin.close()
    shutil.rmtree(folder, ignore_errors=True)
