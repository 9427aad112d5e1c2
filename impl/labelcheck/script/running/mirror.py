"""A private copy-on-write view of the files, for systems that allow no overlay mount.

The view is a folder that mirrors the root by placeholders: symbolic links to the real entries.
File functions are patched to use the view, and replace a placeholder by a copy before they write.
This only lets a script finish. It is the operating system that protects the real files.

Every Python process that the run starts loads this file, so it imports only the standard library.
"""

import inspect
import io
import os
import pkgutil
import re
import shutil
import sqlite3
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

COPIED_BYTES, COPIED_ENTRIES = 64 * 2**20, 100
"""How much of the working folder is copied at the start, for programs that we cannot patch."""

_DEVICE = re.compile("/dev/(?!shm)|/proc/|/sys/")
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# These open files in compiled code. Each of their readers and writers takes a path first.
_COMPILED = [
    *["pyarrow.parquet", "pyarrow.feather", "pyarrow.csv", "pyarrow.dataset", "pyarrow.orc"],
    *["polars", "polars.DataFrame", "polars.LazyFrame", "pandas.DataFrame", "torch"],
    *["lightgbm.Booster", "xgboost.Booster", "catboost.CatBoost"],
]
_WRITER = re.compile(r"(write|sink)_(?!database|clipboard).*|save(_model)?|to_parquet")
_READER = re.compile(r"(read|scan)_(?!database).*|load(_model)?|dataset")
_PATH_PARAMETER = re.compile(r"^[01f]$|file(name)?$|path|fname|where|source|dest|_dir$")

_SITE_CUSTOMIZE = """import runpy, sys
runpy.run_path({file!r})["Mirror"]({root!r}).patch()
sys.path.remove({folder!r})
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
"""


def enter_mirror(store: Path, folders: list[Path]) -> list[Path]:
    """Make a view in `store` and use it from now on. Returns where these folders are in it."""
    mirror = Mirror(str(store / "view"))
    os.symlink("/", mirror.root)
    for folder in dict.fromkeys(folders):
        mirror.copy_ahead(folder)
    startup = store / "startup"
    startup.mkdir()
    code = _SITE_CUSTOMIZE.format(file=__file__, root=mirror.root, folder=str(startup))
    (startup / "sitecustomize.py").write_text(code, encoding="utf-8")
    paths = filter(None, [str(startup), os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join(paths)
    copies = [Path(mirror.for_writing(folder)) for folder in folders]
    mirror.patch()
    return copies


class Mirror:
    """Each `for_` method takes the path that a script gave, and returns the one to use."""

    def __init__(self, root: str) -> None:
        self.root, self._store = root, os.path.dirname(root)
        self._lock, self._state = threading.Lock(), threading.local()

    def for_reading(self, path: Any) -> Any:
        return self._redirect(path, lambda inside: inside if os.path.isabs(path) else path)

    def for_writing(self, path: Any) -> Any:
        return self._redirect(path, self._copy_up)

    def for_entry(self, path: Any) -> Any:
        """For what makes or removes an entry, and so changes only its folder."""
        return self._redirect(
            path, lambda inside: f"{self._copy_up(os.path.dirname(inside))}/{Path(inside).name}"
        )

    def for_lstat(self, path: Any) -> Any:
        """A placeholder must pass for the file or folder that it stands for."""
        return self._redirect(path, lambda inside: self._real_entry(inside) or inside)

    def for_walking(self, path: Any) -> Any:
        """Subfolders are made real, because `rglob` and `os.walk` do not follow links."""

        def expand(inside: str) -> None:
            if os.path.isdir(inside):
                for entry in os.scandir(self._copy_up(inside)):
                    if self._real_entry(entry.path) and os.path.isdir(entry):
                        self._copy_up(entry.path)

        self._redirect(path, expand)
        return self.for_reading(path)

    def for_database(self, address: Any) -> Any:
        if found := re.fullmatch(r"file:(?://(?=/))?([^?:]+)(\?.*)?", str(address)):
            return f"file:{self.for_writing(found[1])}{found[2] or ''}"
        return address if ":memory:" in str(address) else self.for_writing(address)

    def for_table(self, path: Any) -> Any:
        """A table may be written as a folder of files."""
        self.copy_ahead(path)
        return self.for_writing(path)

    def copy_ahead(self, folder: Path) -> None:
        waiting, room = deque([Path(folder)]), COPIED_BYTES
        for _ in range(COPIED_ENTRIES):
            with suppress(OSError, IndexError):
                entry = waiting.popleft()
                if entry.is_file() and entry.stat().st_size <= room:
                    room -= os.stat(self.for_writing(entry)).st_size
                elif entry.is_dir() and entry != Path(self._store).parent:
                    self.for_writing(entry)
                    waiting += (child for child in entry.iterdir() if child.name[0] != ".")

    def patch(self) -> None:
        redirects: dict[str, list[Callable[[Any], Any]]] = {
            "stat access listdir listxattr getxattr": [self.for_reading],
            "lstat readlink": [self.for_lstat],
            "scandir": [self.for_walking],
            "mkdir rmdir remove unlink": [self.for_entry],
            "chdir chmod chown utime truncate setxattr": [self.for_writing],
            "rename replace link": [self.for_writing, self.for_entry],
            "symlink": [self.for_reading, self.for_entry],
        }
        for names, functions in redirects.items():
            for name in filter(vars(os).__contains__, names.split()):
                _patch(os, name, functions)
        for module in (sqlite3, sqlite3.dbapi2):
            _patch(module, "connect", [self.for_database])
        self._patch_open()
        for name in _COMPILED:
            if name.partition(".")[0] in sys.modules:
                with suppress(ImportError, AttributeError):
                    self._patch_compiled(pkgutil.resolve_name(name))

    def _patch_open(self) -> None:
        io_open, os_open = io.open, os.open

        def open_file(file: Any, mode: str = "r", *more: Any, **keywords: Any) -> Any:
            redirect = self.for_writing if {*mode} & {*"wax+"} else self.for_reading
            return io_open(redirect(file), mode, *more, **keywords)

        def open_descriptor(path: Any, flags: int, *more: Any, **keywords: Any) -> int:
            if keywords.get("dir_fd") is None:
                path = self.for_writing(path) if flags & _WRITE_FLAGS else self.for_walking(path)
            return os_open(path, flags, *more, **keywords)

        os.open = open_descriptor
        # Besides `builtins`, modules such as `bz2` hold `open`, as does a table of NumPy's.
        holders = [vars(module) for module in [*sys.modules.values()] if inspect.ismodule(module)]
        if datasource := sys.modules.get("numpy.lib._datasource"):
            holders.append(datasource._file_openers._file_openers)
        for names in holders:
            names.update({key: open_file for key, value in names.items() if value is io_open})

    def _patch_compiled(self, owner: Any) -> None:
        def wrap(function: Any, redirect: Callable[[Any], Any]) -> Any:
            @wraps(function)
            def call(*arguments: Any, **keywords: Any) -> Any:
                given: dict[Any, Any] = dict(enumerate(arguments)) | keywords
                for key, value in given.items():
                    if isinstance(value, str | Path) and _PATH_PARAMETER.search(str(key)):
                        if "://" not in str(value):
                            given[key] = redirect(os.path.expanduser(value))
                        break
                positional = [given.pop(place) for place in range(len(arguments))]
                return function(*positional, **given)

            return call

        for name, function in [*vars(owner).items()]:
            if inspect.isroutine(function) and _WRITER.fullmatch(name):
                setattr(owner, name, wrap(function, self.for_table))
            elif inspect.isroutine(function) and _READER.fullmatch(name):
                setattr(owner, name, wrap(function, self.for_reading))

    def _redirect(self, path: Any, action: Callable[[str], Any]) -> Any:
        """Apply the action to the path's place in the view, with the patches switched off."""
        is_path = isinstance(path, str | bytes | os.PathLike) and os.fspath(path)
        if not is_path or getattr(self._state, "is_busy", False):
            return path
        absolute = os.path.abspath(os.fsdecode(path))
        is_inside = f"{absolute}/".startswith(f"{self._store}/")
        if _DEVICE.match(absolute) or (is_inside and not absolute.startswith(self.root)):
            return path
        self._state.is_busy = True
        try:
            return action(absolute if is_inside else f"{self.root}{absolute}".rstrip("/"))
        finally:
            self._state.is_busy = False

    def _real_entry(self, inside: str) -> str | None:
        """What this placeholder stands for. None if it is not one."""
        with suppress(OSError):
            if (target := os.readlink(inside)) == (inside.removeprefix(self.root) or "/"):
                return target
        return None

    def _copy_up(self, inside: str) -> str:
        """Replace each placeholder along the path, and follow the user's own links."""
        if inside != self.root:
            if not inside.startswith(self.root):
                return inside
            inside = f"{self._copy_up(os.path.dirname(inside))}/{os.path.basename(inside)}"
        with self._lock:
            if real := self._real_entry(inside):
                self._copy(real, inside)
                return inside
        if not os.path.islink(inside):
            return inside
        target = os.path.join(os.path.dirname(inside), os.readlink(inside))
        return self._copy_up(os.path.normpath(target))

    def _copy(self, real: str, inside: str) -> None:
        """The copy is moved into place whole, because other processes share the view."""
        copy = f"{self._store}/copy{os.getpid()}"
        if os.path.isfile(real):
            os.replace(shutil.copy2(real, copy), inside)
        elif os.path.isdir(real):
            os.mkdir(copy)
            with suppress(PermissionError):
                for entry in os.scandir(real):
                    target = entry.path
                    if entry.is_symlink():
                        target = os.readlink(entry)
                        target = f"{self.root}{target}" if os.path.isabs(target) else target
                    os.symlink(target, f"{copy}/{entry.name}")
            try:
                os.unlink(inside)
                os.rename(copy, inside)
            except OSError:  # Another process was first.
                shutil.rmtree(copy)


def _patch(module: Any, name: str, redirects: list[Callable[[Any], Any]]) -> None:
    """Redirect the paths that are a function's first arguments."""
    function = getattr(module, name)
    keywords = ["src", "dst"] if redirects[1:] else ["database" if name == "connect" else "path"]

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
    for supporters in (os.supports_follow_symlinks, os.supports_dir_fd, os.supports_fd):
        if function in supporters:
            supporters.add(call)
