"""Importing a user's file with its siblings, and leaving their folder as it was."""

import importlib.util
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from labelspec.fields import InputError


@contextmanager
def loader() -> Iterator[Callable[[str], Any]]:
    """Gives a function from "FILE.py:NAME" to that object, or from "FILE.py" to the module.

    The file's siblings can be imported until the block ends, since a subject may import them late.
    """
    before = sys.path.copy(), sys.argv, sys.dont_write_bytecode
    sys.argv, sys.dont_write_bytecode = sys.argv[:1], True
    try:
        yield _load
    finally:
        sys.path[:], sys.argv, sys.dont_write_bytecode = before


def _load(address: str) -> Any:
    file, _, name = (address, "", "") if address.endswith(".py") else address.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"expected FILE.py:NAME, got {address!r}")
    module = _import(Path(file))
    if name and not hasattr(module, name):
        raise InputError(f"{file} defines no {name!r}")
    return getattr(module, name) if name else module


def _import(file: Path) -> ModuleType:
    if not file.is_file():
        raise InputError(f"there is no file {file}")
    path, name = file.resolve(), file.stem.replace(".", "_")
    sys.path.insert(0, str(path.parent))
    while name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(path):
        name += "_"  # A file named random.py must not displace the module.
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        with redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore"):
            spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"could not import {file}{''.join(lines[-1:])}: {cause}") from error
    return module
