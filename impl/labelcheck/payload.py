"""Sends objects to a worker, with the state that they depend on.

cloudpickle sends lambdas, closures and a notebook's definitions whole. For the rest it sends only a
module's name, so the payload adds where the user's modules are, and how their variables now stand.
"""

import importlib
import io
import pickle
import sys
import uuid
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from types import FunctionType, ModuleType
from typing import Any, Self

import cloudpickle
import numpy as np
from attrs import Factory, field, frozen

from labelcheck.addresses import is_installed
from labelcheck.serving import Unsendable
from labelspec.law import LAWS, Law

OUR_PACKAGES = "labelspec", "labelminimal", "labelcheck", "labelbudget"
_DATA = type(None), int, float, str, tuple, list, set, dict, np.ndarray


def pickled(value: object) -> bytes:
    """The value as it leaves a worker. If it cannot be pickled, its description goes instead."""
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception:
        return pickle.dumps(repr(value))


def own_modules() -> dict[str, str]:
    """The file of each loaded module that is not a library's."""
    files = {
        name: getattr(module, "__dict__", {}).get("__file__")
        for name, module in sys.modules.copy().items()
    }
    return {
        name: file
        for name, file in files.items()
        if isinstance(file, str) and not is_installed(file) and not name.startswith("__")
    }


@frozen
class Payload:
    contents: bytes = field(eq=False)
    files: dict[str, str] = field(eq=False)

    variables: dict[tuple[str, str], bytes] = field(eq=False)
    """The value of each variable, by module and name, in the modules that the contents refer to."""

    label: uuid.UUID = Factory(uuid.uuid4)

    @classmethod
    def of(cls, contents: object) -> Self:
        pickler, files = _RecordingPickler(buffer := io.BytesIO()), own_modules()
        try:
            pickler.dump(contents)
        except Exception as error:
            raise Unsendable(repr(error)) from error
        return cls(buffer.getvalue(), files, _variables(pickler.modules, files))

    def open(self) -> Any:
        _FINDER.files.update(self.files)
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)
        try:
            for (module, name), value in self.variables.items():
                _set_variable(importlib.import_module(module), name, value)
            return pickle.loads(self.contents)
        except (Exception, SystemExit) as error:
            raise Unsendable(repr(error)) from error


class _RecordingPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Law) and _is_importable(value.statement):
            return _law_of, (value.statement,)  # Its strategies need not pickle.
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif _is_importable(value):
            self.modules.add(value.__module__)
        return super().reducer_override(value)


def _is_importable(value: object) -> bool:
    if not isinstance(value, FunctionType | type) or value.__module__ == "__main__":
        return False
    return getattr(sys.modules.get(value.__module__), value.__name__, None) is value


def _law_of(statement: FunctionType) -> Law:
    return LAWS[statement.__name__]


def _variables(modules: set[str], files: dict[str, str]) -> dict[tuple[str, str], bytes]:
    variables, theirs = {}, {name for name in files if not name.startswith(OUR_PACKAGES)}
    reached = sorted(modules & theirs)
    for module in reached:  # The list grows as it is walked.
        for name, value in vars(sys.modules[module]).copy().items():
            if isinstance(value, ModuleType):
                reached += {value.__name__} & theirs - {*reached}
            elif not (name.startswith("__") or isinstance(value, FunctionType | type)):
                with suppress(Exception):  # The worker's own import will make a lock or a socket.
                    variables[module, name] = cloudpickle.dumps(value)
    return variables


_CARRIED: set[tuple[str, str]] = set()


def _set_variable(module: ModuleType, name: str, value: bytes) -> None:
    """Set a module's variable in a worker as it stands in the checker.

    Settings and tables are replaced. Other objects stay, as their identity may matter.
    """
    current, place = getattr(module, name, None), (module.__name__, name)
    if isinstance(current, _DATA) or hasattr(type(current), "columns") or place in _CARRIED:
        with suppress(Exception):  # Then it keeps the value that its own import gave it.
            setattr(module, name, pickle.loads(value))
            _CARRIED.add(place)


@frozen(eq=False)
class _Finder:
    """Finds a module in the file that the sender has it from, on `sys.path` or not."""

    files: dict[str, str] = Factory(dict)

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        if name in self.files:
            return spec_from_file_location(name, self.files[name])
        if any(known.startswith(f"{name}.") for known in self.files):
            return PathFinder.find_spec(name, path) or ModuleSpec(name, None, is_package=True)
        return None


_FINDER = _Finder()
