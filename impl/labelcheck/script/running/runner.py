"""Runs a file in forked processes, side by side, after importing its libraries once."""

import importlib
import os
import pickle
import re
import select
import signal
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from attrs import define, evolve

from labelcheck.processes import ENDING_SIGNALS, ProcessClock, kill_tree
from labelcheck.script.running.child import NOT_CONFINED, Child, RunSetup
from labelcheck.script.running.run import Observer, RunResult
from labelcheck.script.running.sources import Source, read_sources
from labelcheck.text import plain
from labelspec.fields import InputError

SIDE_BY_SIDE = max(2, min(4, os.cpu_count() or 1))
"""How many runs are made at once."""

SECONDS_BETWEEN_TICKS = 0.2

_SAFE_TO_FORK = {
    *["numpy", "scipy", "pandas", "polars", "pyarrow", "matplotlib", "seaborn", "plotly", "joblib"],
    *["sklearn", "imblearn", "xgboost", "lightgbm", "catboost", "statsmodels", "optuna", "torch"],
    *["modAL", "skactiveml", "category_encoders", "numba"],
}
_IMPORT = re.compile(r"(?m)(?:^|;)[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*|[^\n;#]*)")


@define
class Runner:
    setup: RunSetup

    seconds: float
    """How long one run may take, not counting its waits for a core."""

    folder: Path
    """Where each run gets a folder of its own."""

    @classmethod
    def of(cls, file: Path, seconds: float, folder: Path, canary: Path | None) -> "Runner":
        file = file.parent.resolve() / file.name
        runner = cls(RunSetup(file, read_sources(file), file.parent, canary), seconds, folder)
        runner._import_libraries()
        return runner

    def for_file(self, file: Path) -> "Runner":
        """A runner for another file, in the same warm process."""
        return self.of(file, self.seconds, self.folder, self.setup.canary)

    @property
    def file(self) -> Path:
        return self.setup.file

    @property
    def sources(self) -> list[Source]:
        return self.setup.sources

    def _import_libraries(self) -> None:
        """Import now what every run would import. No code of the user's is run."""
        text = "\n".join(source.text for source in self.sources)
        if re.search(r"\.(plot|hist|boxplot)\b", text):  # pandas imports it when it first plots.
            text += "\nimport matplotlib.pyplot"
        for package, names in _IMPORT.findall(text):
            for name in re.findall(r"(?:^|[(,])\s*([\w.*]+)", names):
                for module in [package, f"{package}.{name}"] if package else [name]:
                    library = module.partition(".")[0]
                    is_shadowed = (self.file.parent / f"{library}.py").exists()
                    if library in _SAFE_TO_FORK and not is_shadowed:
                        with suppress(Exception):  # The file will meet the error at its own line.
                            importlib.import_module(module)
        if self.file.suffix == ".ipynb":
            importlib.import_module("labelcheck.script.running.notebook")

    def first(self, observer: Observer) -> RunResult:
        """The first run, which settles how later ones are set up. Raises if it cannot be made."""
        [result] = self.run([observer])
        if "FileNotFoundError" in result.error and Path.cwd() != self.setup.working_folder:
            result = self._try(evolve(self.setup, working_folder=Path.cwd()), observer) or result
        # Overlays cannot rename a folder, make one in `/`, or hold more than memory does.
        if result.was_refused or re.search(r"(?i)(errno|os error) (?!2\b)", result.error):
            result = self._try(evolve(self.setup, use_overlay=False), observer) or result
        if result.failure:
            raise InputError(self._blame(result))
        return result

    def run(self, observers: Sequence[Observer | None]) -> list[RunResult]:
        """One run for each observer. With None, the file runs unwatched."""
        waiting = deque(enumerate(observers))
        running: dict[int, tuple[_Process, ExitStack]] = {}
        results = {}
        with ExitStack() as everything:
            while waiting or running:
                while waiting and len(running) < SIDE_BY_SIDE:
                    number, observer = waiting.popleft()
                    stack = everything.enter_context(ExitStack())
                    running[number] = stack.enter_context(self._start(observer)), stack
                pipes = [process.pipe for process, _ in running.values()]
                select.select(pipes, [], [], SECONDS_BETWEEN_TICKS)
                for number, (process, stack) in [*running.items()]:
                    if result := process.poll(self.seconds):
                        results[number] = result
                        del running[number]
                        stack.close()
        return [results[number] for number in range(len(observers))]

    @contextmanager
    def _start(self, observer: Observer | None) -> Iterator["_Process"]:
        with tempfile.TemporaryDirectory(prefix="", dir=self.folder) as folder:
            child = Child(self.setup, Path(folder), observer)
            pipe, open_until_exit = os.pipe()
            sys.stderr.flush()
            # The child must not meet a signal while it still has our handlers.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)
            if (pid := os.fork()) == 0:
                child.main()
            try:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                os.close(open_until_exit)
                yield _Process(child, pid, pipe, ProcessClock(pid))
            finally:
                os.close(pipe)
                with suppress(ChildProcessError):
                    os.waitpid(pid, os.WNOHANG)  # Raises if it has ended and was waited for.
                    kill_tree(pid)
                with suppress(OSError):
                    os.killpg(pid, signal.SIGTERM)

    def _try(self, setup: RunSetup, observer: Observer) -> RunResult | None:
        """Keep the setup if the file runs under it, or gets as far as a refused write."""
        [result] = evolve(self, setup=setup).run([observer])
        if result.failure and not result.was_refused:
            return None
        self.setup = setup
        return result

    def _blame(self, result: RunResult) -> str:
        if result.timed_out or result.failure == NOT_CONFINED:
            return result.failure
        if result.was_refused and self.setup.canary:
            return (
                f"{result.failure}. The check refused a write outside its private copy of your "
                "files. Save through pandas, NumPy or open(), or pass --unconfined to allow it"
            )
        if result.error and not result.failed_at:
            return f"{result.failure}. This is a fault of labelbudget, not of the file"
        [unwatched] = self.run([None])
        if not unwatched.failure:
            return (
                f"{result.failure}. The file runs when it is not watched, so this is a fault of "
                "labelbudget, not of the file"
            )
        return unwatched.failure.replace(" fails: ", " fails by itself: ", 1)


@define
class _Process:
    child: Child
    pid: int

    pipe: int
    """Becomes readable when the process exits."""

    clock: ProcessClock

    def poll(self, seconds: float) -> RunResult | None:
        """None while it is still running."""
        name = plain(self.child.setup.file.name)
        ended, status = os.waitpid(self.pid, os.WNOHANG)
        if ended:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                result: RunResult = pickle.loads(self.child.result_file.read_bytes())
                return result
            code = os.waitstatus_to_exitcode(status)
            return RunResult(failure=f"{name} ended its process with code {code}")
        if select.select([self.pipe], [], [], 0)[0]:
            time.sleep(0.005)  # It closed the pipe, and is about to exit.
        if self.clock.read() <= seconds:
            return None
        failure = f"{name} did not end within {seconds:g} seconds (--timeout){self._last_place()}"
        return RunResult(failure=failure, timed_out=True)

    def _last_place(self) -> str:
        os.kill(self.pid, signal.SIGVTALRM)
        for _ in range(20):
            time.sleep(0.05)
            with suppress(OSError):
                if place := self.child.stack_file.read_text(encoding="utf-8"):
                    return f"; it was at {place}"
        return ""
