"""Times and ends a process together with all that it started."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

ENDING_SIGNALS = {each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGINT")}

_SET_CHILD_SUBREAPER = 36  # From linux/prctl.h.


class _Signalled(KeyboardInterrupt):
    """Not a `SystemExit`, which would be taken for a subject's own."""


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into `SystemExit`, so that `finally` blocks run, as on Ctrl-C.

    A handler that the program has set stays. A second signal does not cut the cleaning short.
    """
    is_main = threading.current_thread() is threading.main_thread()
    ours = [each for each in ENDING_SIGNALS if is_main and signal.getsignal(each) == signal.SIG_DFL]

    def handle_all(handler: Any) -> None:
        for each in ours:
            signal.signal(each, handler)

    def leave(number: int, frame: object) -> None:
        handle_all(lambda number, frame: None)
        raise _Signalled(number)

    handle_all(leave)
    try:
        yield
    except _Signalled as signalled:
        raise SystemExit(128 + signalled.args[0]) from None
    finally:
        handle_all(signal.SIG_DFL)


def exit_with_parent(parent: int) -> None:
    """Send SIGTERM to this process once its parent has ended, even by SIGKILL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def adopt_orphans() -> None:
    """On Linux, a descendant whose parent ends becomes our child, so that we can still end it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def process_tree(pid: int) -> list[psutil.Process]:
    """The process, if it exists, and then its descendants."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def kill_tree(pid: int) -> None:
    """End a process and its descendants. For our own pid, only the descendants.

    A pool's resource tracker ignores SIGTERM, and gets a moment to remove the pool's locks. The
    processes are not waited for, so that whoever started them can still read their exit codes.
    """
    alive = [process for process in process_tree(pid) if process.pid != os.getpid()]
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in alive:
            with suppress(psutil.Error):
                end(process)
        deadline = time.monotonic() + 1
        while (alive := [*filter(_is_alive, alive)]) and time.monotonic() < deadline:
            time.sleep(0.005)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class ProcessClock:
    """The seconds that a process tree has run or slept, but not those it waited for a core."""

    def __init__(self, pid: int) -> None:
        self._pid, self._seconds = pid, 0.0
        self._wall, self._cpu = time.monotonic(), self._sample()[0]

    def read(self) -> float:
        """It samples the processes, so call it several times a second."""
        now, (cpu, wants_core) = time.monotonic(), self._sample()
        passed = now - self._wall
        self._seconds += min(passed, max(0, cpu - self._cpu)) if wants_core else passed
        self._wall, self._cpu = now, cpu
        return self._seconds

    def _sample(self) -> tuple[float, bool]:
        cpu, wants_core = 0.0, False
        for process in process_tree(self._pid):
            with suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:4])
                wants_core = wants_core or _wants_core(process)
        return cpu, wants_core


def _wants_core(process: psutil.Process) -> bool:
    # Linux gives the status of a process's first thread only, but takes any thread for a process.
    is_linux = sys.platform == "linux"
    threads = (psutil.Process(one.id) for one in process.threads()) if is_linux else [process]
    return any(thread.status() == psutil.STATUS_RUNNING for thread in threads)
