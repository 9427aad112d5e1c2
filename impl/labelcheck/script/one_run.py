"""One watched run of a file, in a process that was forked for it."""

import io
import itertools
import math
import os
import pickle
import random
import signal
import sys
import tempfile
import traceback
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

import numpy as np
from attrs import define, field

from labelcheck.script.reading import Piece, notebook_shell, read
from labelcheck.script.records import Orders
from labelcheck.script.safety.confinement import confine
from labelcheck.script.safety.scratch import Scratch
from labelcheck.script.watching.calls import Hooks
from labelcheck.script.watching.memos import Memos
from labelcheck.script.watching.rewriting import HOOK, Rewriter
from labelcheck.script.watching.tracing import Tracer
from labelcheck.text import plain

MOST_PRINTED = 200
"""How many pieces of output are kept for each line that prints."""


@define
class Run:
    file: Path
    pieces: list[Piece]
    orders: Orders

    folder: Path
    """Its own, and all that it may write to."""

    memos: Path

    start_in: Path
    """The working directory."""

    _tracer: Tracer = field(init=False)
    _scratch: Scratch = field(init=False)
    _output: Any = field(init=False)

    @property
    def result(self) -> Path:
        return self.folder / "recording"

    def last_seen(self) -> str:
        """Where a run was that did not end, as the end of a sentence."""
        note = self.folder / "place"
        place = note.read_text(encoding="utf-8").partition("\n")[0] if note.exists() else ""
        return place and f"; it was at or after {place}"

    def start(self, seconds: float) -> NoReturn:
        os.setsid()
        signal.alarm(math.ceil(min(2 * seconds + 1, 1e9)))  # In case nobody is left to end it.
        self._output = os.open(self.folder, os.O_RDONLY)
        note = os.open(self.folder / "place", os.O_WRONLY | os.O_CREAT)
        self._tracer = Tracer(
            self.orders, self._end, lambda place: os.pwrite(note, f"{place}\n".encode(), 0)
        )
        memos = Memos.open(self.memos, is_first=self.orders.first is None)
        self._scratch = Scratch(self.folder / "view")
        home = self._scratch.enter(self.file.parent.resolve())
        confine(self.folder)
        hooks = Hooks.of(self._tracer, self._scratch, memos)
        main = self._settle_in(home, hooks)
        try:
            for code in [self._compiled(piece, sys.argv[0]) for piece in self.pieces]:
                exec(code, main.__dict__)
        except BaseException as error:
            if not (isinstance(error, SystemExit) and not error.code):
                self._tracer.recording.failure = self._described(error)
        self._end()

    def _end(self) -> NoReturn:
        with open(os.open("part", os.O_WRONLY | os.O_CREAT, dir_fd=self._output), "wb") as part:
            pickle.dump(self._tracer.recording, part)
        os.rename("part", self.result.name, src_dir_fd=self._output, dst_dir_fd=self._output)
        os._exit(0)

    def _settle_in(self, home: Path, hooks: Hooks) -> ModuleType:
        """Make this process look as if it had been started for the file, with chance seeded."""
        os.chdir(self.start_in)
        temporary = tempfile.mkdtemp(dir=self._scratch.root)
        tempfile.tempdir = temporary
        os.environ.update(dict.fromkeys(["TMPDIR", "IPYTHONDIR", "JOBLIB_TEMP_FOLDER"], temporary))
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
        sys.stdout = _Listener(self._tracer)
        main = sys.modules["__main__"] = ModuleType("__main__")
        if self.file.suffix == ".ipynb":
            notebook_shell(main)
        sys.argv = [str(home / self.file.name)]
        sys.path.insert(0, str(home))
        main.__dict__.update({"__file__": sys.argv[0], HOOK: hooks})
        self._watch_siblings(hooks)
        _seed_everything()
        return main

    def _watch_siblings(self, hooks: Hooks) -> None:
        load = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            if not Path(loader.path).absolute().is_relative_to(self._scratch.root):
                return load(loader, module)
            module.__dict__[HOOK] = hooks
            [piece] = read(Path(loader.path))
            return exec(self._compiled(piece, loader.path), module.__dict__)

        SourceFileLoader.exec_module = exec_module  # type: ignore[assignment, method-assign]

    def _compiled(self, piece: Piece, path: str) -> CodeType:
        name = f"<cell {piece.cell}>" if piece.cell else path
        self._tracer.pieces[name] = piece
        left_out = self.orders.first.drawing if self.orders.first else ()
        return compile(Rewriter(piece, self._tracer.statements, left_out).rewritten(), name, "exec")

    def _described(self, error: BaseException) -> str:
        pieces = self._tracer.pieces
        places = [
            pieces[frame.f_code.co_filename].place(line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename in pieces
        ]
        cause = f"{type(error).__name__}: {error}".replace(str(self._scratch.root), "")
        where = places[-1] if places else plain(self.file.name)
        fails = "fails" if self.orders.first else "fails by itself"
        return f"{where} {fails}: {plain(cause.strip().splitlines()[0])}"


class _Listener(io.TextIOWrapper):
    """Standard output, which notes what each line of the file prints."""

    def __init__(self, tracer: Tracer) -> None:
        super().__init__(sys.stdout.buffer, "utf-8", "replace")
        self._tracer, self._replaced = tracer, sys.stdout

    def write(self, text: str) -> int:
        if self._tracer.is_watching and text.strip():
            printed = self._tracer.recording.printed.setdefault(self._tracer.place(), [])
            if len(printed) < MOST_PRINTED:
                printed.append(text)
        return len(text)


def _seed_everything() -> None:
    """Generators that are made without a seed get the same ones in every run."""
    seeds: Iterator[int] = itertools.count(1)
    random.seed(0)
    np.random.seed(0)
    np.random.bit_generator.randbits = lambda bits: next(seeds)  # type: ignore[attr-defined]
    seed = random.Random.seed

    def seed_or_count(generator: random.Random, a: Any = None, version: int = 2) -> None:
        seed(generator, next(seeds) if a is None else a, version)

    random.Random.seed = seed_or_count  # type: ignore[assignment, method-assign]
    if polars := sys.modules.get("polars"):
        polars.set_random_seed(0)
