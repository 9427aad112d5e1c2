"""A private view of all files, in which a run may write anywhere and alter nothing.

The view is a folder that mirrors the root by symbolic links. A link gives way to a copy, or to a
folder of further links, when something is to be written at it or under it.
"""

import builtins
import io
import os
import re
import shutil
import sqlite3
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any

from attrs import Factory, define

COPIED_BYTES, COPIED_ENTRIES = 64 * 2**20, 500
"""How much of the file's own folder is copied beforehand. The rest is copied when written to."""

DEVICE = re.compile("/dev/(?!shm)|/proc/|/sys/")
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

_NATIVE = {"polars", "pyarrow", "xgboost", "lightgbm", "catboost", "duckdb", "h5py", "torch", "cv2"}
_NATIVE_WRITER = re.compile(
    r"(?i)(?!.*database).*(write|sink|save|dump|connect|file$|memory_map|output_stream)"
)
_NATIVE_READER = re.compile(r"(?i).*(read|scan|load|open|booster|matrix|dataset)")
_PATH_KEYWORD = re.compile(r"file|path|fname|fout|where|source|sink|dest|dir|workbook|database|^f$")


@define
class Scratch:
    root: Path

    entered: int = 0
    """The time on the files' clock when the run began. Copies keep their earlier times."""

    _state: threading.local = Factory(threading.local)

    def enter(self, folder: Path) -> Path:
        """Make the view, with a copy of this folder. From now on, paths lead into the view."""
        self.root.symlink_to("/")
        self.entered = self.root.lstat().st_mtime_ns
        copy = Path(self.for_writing(folder))
        waiting, room = deque(folder.iterdir()), COPIED_BYTES
        for _ in range(COPIED_ENTRIES):
            with suppress(OSError, IndexError):
                entry = waiting.popleft()
                is_aside = entry.name.startswith(".") or self.root.is_relative_to(entry)
                if entry.is_file() and entry.stat().st_size <= room:
                    room -= os.stat(self.for_writing(entry)).st_size
                elif entry.is_dir() and not (entry.is_symlink() or is_aside):
                    self.for_writing(entry)
                    waiting += entry.iterdir()
        self._redirect()
        return copy

    def for_reading(self, path: Any) -> Any:
        if not self._is_to_redirect(path) or not os.path.isabs(path):
            return path
        return self._in_view(path)

    def for_listing(self, path: Any) -> Any:
        """For what makes, moves or removes an entry, and so writes only to its folder."""
        if not self._is_to_redirect(path):
            return path
        self.for_writing(os.path.dirname(self._in_view(path)))
        return self._in_view(path)

    def for_writing(self, path: Any) -> Any:
        if not self._is_to_redirect(path):
            return path
        target = Path(self._in_view(path))
        with self._undirected():
            for step in [*reversed(target.parents), target]:
                if step.is_relative_to(self.root) and step.is_symlink():
                    _make_real(step)
        return str(target)

    def _for_writing_under(self, path: Any) -> Any:
        """A table may be written as a folder of files."""
        target = self.for_writing(path)
        for folder, subfolders, files in os.walk(target):
            for name in subfolders + files:
                self.for_writing(os.path.join(folder, name))
        return target

    def around_native(self, function: Any, library: str, name: str) -> Any:
        """Compiled code opens files by itself, so its paths are redirected as they are given."""
        if library not in _NATIVE or not (_NATIVE_WRITER.match(name) or _NATIVE_READER.match(name)):
            return function
        redirect = self._for_writing_under if _NATIVE_WRITER.match(name) else self.for_reading

        def path(value: Any) -> Any:
            is_local = isinstance(value, str | Path) and not re.match(r"\w*:|$", str(value))
            return redirect(os.path.expanduser(value)) if is_local else value

        def call(*arguments: Any, **keywords: Any) -> Any:
            named = [word for word in keywords if _PATH_KEYWORD.search(word)]
            first = next((at for at, a in enumerate(arguments) if isinstance(a, str | Path)), None)
            given = [path(a) if at == first else a for at, a in enumerate(arguments)]
            return function(*given, **keywords | {word: path(keywords[word]) for word in named})

        return call

    def _is_to_redirect(self, path: Any) -> bool:
        if getattr(self._state, "is_undirected", False):
            return False
        is_path = isinstance(path, str | bytes | os.PathLike) and os.fspath(path)
        return bool(is_path) and not DEVICE.match(os.path.abspath(os.fsdecode(path)))

    def _in_view(self, path: Any) -> str:
        absolute = os.path.abspath(os.fsdecode(path))
        return absolute if Path(absolute).is_relative_to(self.root) else f"{self.root}{absolute}"

    @contextmanager
    def _undirected(self) -> Iterator[None]:
        self._state.is_undirected = True
        try:
            yield
        finally:
            self._state.is_undirected = False

    def _redirect(self) -> None:
        for name in ["stat", "access", "listdir", "scandir"]:
            _patch(os, name, self.for_reading)
        for name in ["mkdir", "rmdir", "remove", "unlink"]:
            _patch(os, name, self.for_listing)
        for name in ["chdir", "chmod", "chown", "utime", "truncate"]:
            _patch(os, name, self.for_writing)
        for name in ["rename", "replace", "link"]:
            _patch(os, name, self.for_writing, self.for_listing)
        _patch(os, "symlink", self.for_reading, self.for_listing)
        _patch(shutil, "rmtree", self.for_writing)
        _patch(sqlite3, "connect", self._database)
        _patch(sqlite3.dbapi2, "connect", self._database)
        plain_open, plain_os_open = io.open, os.open

        def open_file(file: Any, mode: str = "r", *more: Any, **keywords: Any) -> Any:
            redirect = self.for_writing if {*mode} & {*"wax+"} else self.for_reading
            return plain_open(redirect(file), mode, *more, **keywords)

        def open_descriptor(path: Any, flags: int, *more: Any, **keywords: Any) -> int:
            if keywords.get("dir_fd") is None:
                path = self.for_writing(path) if flags & WRITING else self.for_reading(path)
            return plain_os_open(path, flags, *more, **keywords)

        builtins.open = io.open = open_file
        os.open = open_descriptor

    def _database(self, address: Any) -> Any:
        if found := re.fullmatch(r"file:(?://(?=/))?([^?:]+)(\?.*)?", str(address)):
            return f"file:{self.for_writing(found[1])}{found[2] or ''}"
        return address if ":memory:" in str(address) else self.for_writing(address)


def _make_real(link: Path) -> None:
    real = Path(os.path.realpath(link))
    if real.exists() and not (real.is_dir() or real.is_file()):
        return
    link.unlink()
    if real.is_file():
        shutil.copy2(real, link)
    elif real.is_dir():
        link.mkdir()
        with suppress(PermissionError):
            for name in os.listdir(real):
                os.symlink(real / name, link / name)


def _patch(module: Any, name: str, *redirects: Callable[[Any], Any]) -> None:
    """Redirect the paths that are a function's first arguments."""
    function = getattr(module, name)
    keywords = (
        ["src", "dst"] if len(redirects) == 2 else ["database" if name == "connect" else "path"]
    )

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        if any(word.endswith("dir_fd") and named[word] is not None for word in named):
            return function(*arguments, **named)
        given = list(arguments)
        for position, (redirect, word) in enumerate(zip(redirects, keywords, strict=True)):
            if position < len(given):
                given[position] = redirect(given[position])
            elif word in named:
                named[word] = redirect(named[word])
        return function(*given, **named)

    setattr(module, name, call)
