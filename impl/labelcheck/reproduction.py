"""A failure as a few lines of Python that rebuild its case exactly and call the law on it."""

import enum
import math
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import attrs
import numpy as np

from labelcheck.addresses import Address, is_installed
from labelcheck.payload import OUR_PACKAGES
from labelspec.kind import KINDS
from labelspec.law import Law


def reproduction(law: Law, subject: Any, case: Any, files: Mapping[str, str] = {}) -> str:
    """`case` may be a `partial` that makes it. `files` are modules that only workers loaded."""
    script = _Script(files)
    kind = KINDS.get(law.kind)
    made = script.call(case) if isinstance(case, partial) else script.source(case)
    if _uses_environment(law.statement) or _uses_environment(type(case)):
        script.imports.add("import labelcheck.environment")
    named = script.source(subject) if kind and kind.load else script.name(subject)
    body = [
        f"case = {made}",
        f"{script.name(law.statement)}({named}, case)",
    ]
    paths = [f"sys.path.insert(0, {folder!r})" for folder in script.folders]
    if paths:
        paths.insert(0, "import sys")
    return "\n".join([*paths, *sorted(script.imports), "", *body])


def _uses_environment(definition: Any) -> bool:
    """Whether its module imports from `labelspec.environment`."""
    names = getattr(sys.modules.get(definition.__module__), "__dict__", {})
    return any(getattr(one, "__module__", "") == "labelspec.environment" for one in names.values())


def _is_unset(record: Any, field: "attrs.Attribute[Any]") -> bool:
    """Whether it is a case's optional field at its default, which need not be written."""
    value = getattr(record, field.name)
    return field.kw_only and type(value) is type(field.default) and bool(value == field.default)


@attrs.define
class _Script:
    """Writes values as expressions, and gathers the imports that those need."""

    files: Mapping[str, str]
    imports: set[str] = attrs.Factory(set)
    folders: dict[str, None] = attrs.Factory(dict)

    def source(self, value: Any, indent: str = "") -> str:
        if attrs.has(type(value)):
            inner = indent + "    "
            fields = [
                f"{inner}{field.alias}={self.source(getattr(value, field.name), inner)},\n"
                for field in attrs.fields(type(value))
                if field.init and not _is_unset(value, field)
            ]
            return f"{self.name(type(value))}(\n{''.join(fields)}{indent})"
        if isinstance(value, np.ndarray | np.generic):
            return self.array(value)
        if isinstance(value, Path):
            self.imports.add("from pathlib import Path")
            return f"Path({str(value)!r})"
        if isinstance(value, enum.Enum):
            return f"{self.name(type(value))}.{value.name}"
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if isinstance(value, Mapping):
            pairs = (f"{self.source(key)}: {self.source(value[key], indent)}" for key in value)
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list | tuple | set | frozenset):
            items = ", ".join(self.source(item, indent) for item in value)
            if hasattr(value, "_fields"):
                return f"{self.name(type(value))}({items})"
            if isinstance(value, tuple):
                return f"({items},)" if len(value) == 1 else f"({items})"
            return f"[{items}]" if isinstance(value, list) else f"{type(value).__name__}([{items}])"
        if callable(value):
            return self.name(value)
        if type(value).__module__ == "datetime":  # Its repr names the module.
            self.imports.add("import datetime, zoneinfo")
        elif value is not None and type(value).__module__ != "builtins":
            self.name(type(value))
        return repr(value)

    def call(self, call: partial[Any]) -> str:
        keywords = [f"{name}={self.source(value)}" for name, value in call.keywords.items()]
        return f"{self.name(call.func)}({', '.join([*map(self.source, call.args), *keywords])})"

    def array(self, array: Any) -> str:
        self.imports.add("import numpy as np")
        if not array.size:
            return f"np.empty({array.shape}, {str(array.dtype)!r})"
        cells = array.tolist()
        dtype = "" if np.array(cells).dtype == array.dtype else f", {str(array.dtype)!r}"
        written = f"np.array({self.source(cells)}{dtype})"
        return f"{written}[()]" if isinstance(array, np.generic) else written

    def name(self, thing: Any) -> str:
        """An expression for a module, or for something that a module holds."""
        if isinstance(thing, Address):
            return self.member(
                thing.module_name, None if thing.module else str(thing.file), thing.name
            )
        if isinstance(thing, ModuleType):
            return self.member(thing.__name__, getattr(thing, "__file__", None), "")
        if file := self.files.get(getattr(thing, "__module__", "")):
            return self.member(thing.__module__, file, thing.__name__)
        home = sys.modules.get(getattr(thing, "__module__", ""))
        for module in filter(None, [home, *reversed(sys.modules.copy().values())]):
            for name, value in getattr(module, "__dict__", {}).copy().items():
                if value is thing and not name.startswith("__"):
                    return self.member(module.__name__, getattr(module, "__file__", None), name)
        if isinstance(thing, SimpleNamespace):
            members = ", ".join(f"{key}={self.source(one)}" for key, one in vars(thing).items())
            return f"{self.name(SimpleNamespace)}({members})"
        return "your_subject"

    def member(self, dotted: str, file: str | None, name: str) -> str:
        if file and not dotted.startswith(OUR_PACKAGES):
            path = Path(file).resolve()
            stem = path.parent if path.stem == "__init__" else path.with_suffix("")
            folder = stem.parents[min(dotted.count("."), len(stem.parents) - 1)]
            if not is_installed(file):
                self.folders[str(folder)] = None
            if not (stem.name.isidentifier() and dotted.endswith(stem.name)):
                self.imports.add("import runpy")
                held = f"runpy.run_path({str(path)!r})"
                return f"{held}[{name!r}]" if name else f"{self.name(SimpleNamespace)}(**{held})"
        if dotted != "__main__":  # In a notebook the name is already there.
            self.imports.add(f"from {dotted} import {name}" if name else f"import {dotted}")
        return name or dotted
