"""Runs a file in forked processes, side by side, after importing its libraries once."""

import ast
import importlib
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import cast

from attrs import define, evolve

from labelcheck.script.one_run import Run
from labelcheck.script.reading import Piece, read
from labelcheck.script.records import Orders, Recording
from labelcheck.text import plain

SIDE_BY_SIDE = max(2, min(4, os.cpu_count() or 1))
"""How many runs are made at once."""

BUDGET = 5
"""How many times one run of the file, with its imports, a whole check may take."""

SHORTEST_RUN = 1.0
"""The seconds that Python takes to start and import scikit-learn, at the least."""

PATIENCE, LEAST_SECONDS = 3, 10
"""A further run is given up after this many times the first one's length, and this many seconds."""

_SAFE_TO_FORK = {"numpy", "scipy", "pandas", "polars", "pyarrow", "matplotlib", "seaborn", "plotly"}
_SAFE_TO_FORK |= {"sklearn", "imblearn", "xgboost", "lightgbm", "statsmodels", "joblib"}


@define
class Runs:
    file: Path
    pieces: list[Piece]

    seconds: float
    """How long the next run may take."""

    folder: Path
    """Where the runs keep their scratch copies."""

    start_in: Path
    first: Recording
    count: int = 0
    latest_length: float = 0
    deadline: float = 0

    @classmethod
    def of(cls, file: Path, seconds: float, folder: Path) -> "Runs":
        """Makes the first run."""
        began = time.monotonic()
        runs = cls(file, read(file), seconds, folder.resolve(), file.parent.resolve(), Recording())
        _say(f"{plain(file.name)} is run several times, with whatever else it does.")
        _import_libraries(runs.pieces)
        imported = time.monotonic()
        [runs.first] = runs._run("as it is written", [Orders()])
        if "FileNotFoundError" in runs.first.failure and Path.cwd() != runs.start_in:
            elsewhere = evolve(runs, start_in=Path.cwd())
            [elsewhere.first] = elsewhere._run("from the current folder, not its own", [Orders()])
            runs = runs if elsewhere.first.failure else elsewhere
        runs.seconds = min(seconds, max(LEAST_SECONDS, PATIENCE * runs.latest_length))
        runs.deadline = began + BUDGET * max(imported - began + runs.latest_length, SHORTEST_RUN)
        return runs

    @property
    def is_out_of_time(self) -> bool:
        """Whether one more run would pass the budget. The first try at each law is made anyway."""
        return time.monotonic() + self.latest_length > self.deadline

    def again(self, how: str, orders: Sequence[Orders]) -> list[Recording]:
        orders = [evolve(each, first=self.first) for each in orders]
        recordings = self._run(how, orders)
        if self.first.drawing and any(recording.failure for recording in recordings):
            self.first.drawing.clear()  # Later lines may need what those drew.
            return self._run(f"{how}, and with its plots", orders)
        return recordings

    @cached_property
    def unchanged(self) -> Recording:
        """Before a difference is blamed on anything, this shows whether it is chance."""
        return self.again("unchanged, to rule out chance", [Orders()])[0]

    def _run(self, how: str, orders: Sequence[Orders]) -> list[Recording]:
        started, fork = time.monotonic(), multiprocessing.get_context("fork")
        runs, processes = [], []
        try:
            for each in orders:
                self.count += 1
                _say(f"  run {self.count}: {how}")
                folder = Path(tempfile.mkdtemp(dir=self.folder))
                memos = self.folder / "memos"
                runs.append(Run(self.file, self.pieces, each, folder, memos, self.start_in))
                processes.append(fork.Process(target=runs[-1].start, args=[self.seconds]))
                processes[-1].start()
            for process in processes:
                process.join(max(0, started + self.seconds - time.monotonic()))
            self.latest_length = time.monotonic() - started
            return [self._recording(r, p.exitcode) for r, p in zip(runs, processes, strict=True)]
        finally:
            for process, run in zip(processes, runs, strict=False):
                with suppress(OSError):  # Whatever the run started goes with it.
                    os.killpg(cast(int, process.pid), signal.SIGTERM)
                process.kill()
                process.join()
                shutil.rmtree(run.folder, ignore_errors=True)

    def _recording(self, run: Run, exit_code: int | None) -> Recording:
        if run.result.exists():
            recording: Recording = pickle.loads(run.result.read_bytes())
            return recording
        name = plain(self.file.name)
        if exit_code is None:
            limit = f"{self.seconds:g} seconds (--timeout)"
            return Recording(failure=f"{name} did not end within {limit}{run.last_seen()}")
        return Recording(failure=f"{name} ended its process with code {exit_code}{run.last_seen()}")


def _say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def _import_libraries(pieces: list[Piece]) -> None:
    wanted = []
    for node in (node for piece in pieces for node in ast.walk(piece.tree)):
        if isinstance(node, ast.Import):
            wanted += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            wanted += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    for name in wanted:
        if name.partition(".")[0] in _SAFE_TO_FORK:
            with suppress(Exception):  # The file will meet the error itself, at its own line.
                importlib.import_module(name)
    if pieces and pieces[0].cell:
        importlib.import_module("IPython.core.interactiveshell")
