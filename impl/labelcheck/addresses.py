"""Importing a user's file with its siblings, and leaving their folder as it was."""

import importlib.util
import os
import sys
import sysconfig
import threading
import traceback
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, Self
from unittest import mock

from attrs import field, frozen

import labelspec
from labelcheck.text import plain
from labelspec.fields import InputError
from labelspec.probes.errors import is_library_file

OUR_FOLDERS = str(Path(__file__).parent), *labelspec.__path__
_STANDARD_LIBRARY = sysconfig.get_path("stdlib"), "<frozen"


def is_installed(file: str) -> bool:
    """Whether the file is Python's or a library's, and so not one that the user is working on."""
    return file.startswith(_STANDARD_LIBRARY) or is_library_file(file)


@frozen
class Address:
    """Where a subject is. It stands in for one that only a worker is to import."""

    file: Path

    name: str
    """What the file calls it. Empty for the module itself."""

    module: str = ""
    """Its dotted name, if it is imported by that. The file is then its top package's."""

    occasion: uuid.UUID = field(factory=uuid.uuid4, repr=False)
    """Tells one check from the next, for which the file is run afresh."""

    @classmethod
    def of(cls, text: str) -> Self:
        """FILE.py or an importable module's name, with or without :NAME."""
        file, _, name = (text, "", "") if text.endswith(".py") else text.rpartition(":")
        if file.endswith(".py"):
            if not Path(file).is_file():
                raise InputError(f"there is no file {plain(file)}")
            return cls(Path(file).resolve(), name)
        module, _, name = text.partition(":")
        parts = module.split(".")
        # Looking for a submodule would import its package.
        if not (all(map(str.isidentifier, parts)) and (spec := importlib.util.find_spec(parts[0]))):
            raise InputError(f"expected FILE.py:NAME or an importable module, got {text!r}")
        return cls(Path(spec.origin or module), name, module)

    @property
    def module_name(self) -> str:
        if self.module:
            return self.module
        name = self.file.stem.replace(".", "_")
        while name in sys.modules and getattr(sys.modules[name], "__file__", "") != str(self.file):
            name += "_"  # A file named random.py must not displace the module.
        return name

    def load(self) -> Any:
        """Run the file. Its folder stays on `sys.path`, as it may import its siblings late."""
        module = self._module()
        if self.name and not hasattr(module, self.name):
            raise InputError(plain(f"{self.module or self.file.name} defines no {self.name!r}"))
        return getattr(module, self.name) if self.name else module

    def load_here(self) -> Any:
        """The same in the checker's own process, which the file may not end by `os._exit`."""
        with mock.patch.object(os, "_exit", partial(_refuse_exit, os._exit, os.getpid())):
            return self.load()

    @contextmanager
    def loaded(self) -> Iterator[Any]:
        """The same, but the folder leaves `sys.path` when the block ends."""
        try:
            yield self.load_here()
        finally:
            if not self.module:
                sys.path.remove(str(self.file.parent))

    def _module(self) -> ModuleType:
        try:
            with _quiet_import():
                return importlib.import_module(self.module) if self.module else self._run_file()
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {at.lineno}" for at in frames if at.filename == str(self.file)]
            place = self.module or self.file.name + "".join(lines[-1:])
            cause = f"{place}: {type(error).__name__}: {error}"
            raise InputError(f"could not import {plain(cause)}") from error

    def _run_file(self) -> ModuleType:
        sys.path.insert(0, str(self.file.parent))
        spec = importlib.util.spec_from_file_location(self.module_name, self.file)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[spec.name]
            raise
        return module


def _refuse_exit(real: Callable[[int], None], checker: int, code: int) -> None:
    if os.getpid() == checker:  # A forked child may end itself.
        raise SystemExit(code)
    real(code)


_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def _quiet_import() -> Iterator[None]:
    """A file that loads in this block sees none of our arguments, and leaves no bytecode."""
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        before = sys.argv, sys.dont_write_bytecode
        sys.argv, sys.dont_write_bytecode = sys.argv[:1], True
        try:
            yield
        finally:
            sys.argv, sys.dont_write_bytecode = before
