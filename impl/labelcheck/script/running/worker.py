"""A fresh process that forks the runs of one check, and leaves nothing behind however it ends."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from shutil import rmtree
from typing import Any, TypeVar

from labelcheck.processes import (
    ENDING_SIGNALS,
    adopt_orphans,
    exit_on_signals,
    exit_with_parent,
    kill_tree,
)
from labelcheck.script.running.confinement import sandbox_command
from labelcheck.script.running.runner import SIDE_BY_SIDE, Runner
from labelcheck.text import plain
from labelspec.fields import InputError

T = TypeVar("T")

_CORES_A_RUN = str(max(1, (os.cpu_count() or 1) // SIDE_BY_SIDE))
_THREADS = dict.fromkeys(["OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], _CORES_A_RUN)
"""Runs share the cores. The first gets no more threads, since their number alters rounding."""

_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "OMP_WAIT_POLICY": "passive",  # Spinning threads would slow the runs beside them.
    # No window opens.
    "MPLBACKEND": "agg",
    "PLOTLY_RENDERER": "json",
    "QT_QPA_PLATFORM": "offscreen",
    "BROWSER": "true",
    "DISPLAY": "",
    "WAYLAND_DISPLAY": "",
}


def in_worker(
    function: Callable[..., T],
    file: Path,
    seconds: float,
    *arguments: Any,
    unconfined: bool = False,
) -> T:
    """Call `function(runner, *arguments)` in a fresh process, with a `Runner` for the file."""
    if os.name != "posix":
        raise InputError("checking a script needs Linux or macOS; on Windows, use WSL")
    with exit_on_signals(), tempfile.TemporaryDirectory(prefix="labelbudget-") as name:
        folder = Path(name).resolve()
        (folder / "runs").mkdir()
        (folder / "canary").touch()
        task = function, file, seconds, arguments, unconfined
        (folder / "task").write_bytes(pickle.dumps(task))
        sandbox = [] if unconfined else sandbox_command(folder / "runs")
        start = f"from {__name__} import main; main()"
        with subprocess.Popen(
            [*sandbox, sys.executable, "-B", "-P", "-c", start, str(folder), str(os.getpid())],
            env=_THREADS | os.environ | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        ) as worker:
            try:
                worker.wait()
            finally:
                worker.terminate()
                worker.wait()
        if worker.returncode:
            raise InputError(
                f"the process that checks {plain(file.name)} ended with code {worker.returncode}. "
                "This is a fault of labelbudget, not of the file"
            )
        result: T | InputError = pickle.loads((folder / "runs" / "result").read_bytes())
    if isinstance(result, InputError):
        raise result
    return result


def main() -> None:
    folder, parent = Path(sys.argv[1]), int(sys.argv[2])
    warnings.simplefilter("ignore")
    adopt_orphans()
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    with exit_on_signals():
        try:
            exit_with_parent(parent)
            (folder / "runs" / "result").write_bytes(pickle.dumps(_perform(folder)))
        finally:
            kill_tree(os.getpid())
            if os.getppid() != parent:
                rmtree(folder, ignore_errors=True)
    os._exit(0)  # Unloading the libraries would take a noticeable time.


def _perform(folder: Path) -> object:
    function, file, seconds, arguments, unconfined = pickle.loads((folder / "task").read_bytes())
    try:
        canary = None if unconfined else folder / "canary"
        return function(Runner.of(file, seconds, folder / "runs", canary), *arguments)
    except InputError as error:
        return error
