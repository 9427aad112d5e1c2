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

_HELD_UP = psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED
"""In these states, only the CPU time that a process gets is its own doing."""

_SLOWEST_PACE = 0.01
"""A clock never quite stands still, so that a process that stops itself is given up in the end."""

_LONGEST_STEP = 1
"""Seconds. A longer gap between two readings of a clock means that its reader was held up."""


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
    """The seconds that a process tree has run or slept, but not those that it was held up.

    It is held up while it waits for a core or for the disk, and while it is stopped.
    """

    def __init__(self, pid: int) -> None:
        self._pid, self._seconds = pid, 0.0
        self._wall, self._cpu = time.monotonic(), self._sample()[0]

    def read(self) -> float:
        """It samples the processes, so call it several times a second."""
        now, (cpu, is_held_up) = time.monotonic(), self._sample()
        passed = min(now - self._wall, _LONGEST_STEP)
        own = max(cpu - self._cpu, _SLOWEST_PACE * passed) if is_held_up else passed
        self._seconds += min(passed, own)
        self._wall, self._cpu = now, cpu
        return self._seconds

    def _sample(self) -> tuple[float, bool]:
        cpu, is_held_up = 0.0, False
        for process in process_tree(self._pid):
            with suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:4])
                is_held_up = is_held_up or _is_held_up(process)
        return cpu, is_held_up


def _is_held_up(process: psutil.Process) -> bool:
    # Linux gives the status of a process's first thread only, but takes any thread for a process.
    is_linux = sys.platform == "linux"
    threads = (psutil.Process(one.id) for one in process.threads()) if is_linux else [process]
    return any(thread.status() in _HELD_UP for thread in threads)
