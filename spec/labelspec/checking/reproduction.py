"""A failure as a few lines of Python that rebuild its case exactly and call the law on it."""

import enum
import math
import sys
import sysconfig
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import attrs
import numpy as np

from labelspec.kind import kind_named
from labelspec.law import Law


def reproduction(law: Law, subject: Any, case: Any) -> str:
    script = _Script()
    kind = kind_named(law.kind)
    if kind.only_case:
        made = f"{script.name(kind.only_case)}({script.source(subject)}, {kind.timeout})"
    else:
        made = script.source(case)
    named = script.source(subject) if kind.load else script.name(subject)
    body = [
        f"case = {made}",
        f"{script.name(law.statement)}({named}, case)",
    ]
    paths = [f"sys.path.insert(0, {folder!r})" for folder in script.folders]
    return "\n".join([*["import sys"] * bool(paths), *paths, *sorted(script.imports), "", *body])


@attrs.define
class _Script:
    """Writes values as expressions, and gathers the imports that those need."""

    imports: set[str] = attrs.Factory(set)
    folders: dict[str, None] = attrs.Factory(dict)

    def source(self, value: Any, indent: str = "") -> str:
        if attrs.has(type(value)):
            inner = indent + "    "
            fields = [
                f"{inner}{field.alias}={self.source(getattr(value, field.name), inner)},\n"
                for field in attrs.fields(type(value))
                if field.init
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
        if isinstance(value, dict):
            pairs = (f"{self.source(key)}: {self.source(it, indent)}" for key, it in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list | tuple | set | frozenset):
            items = ", ".join(self.source(item, indent) for item in value)
            if hasattr(value, "_fields"):
                return f"{self.name(type(value))}({items})"
            if isinstance(value, tuple):
                return f"({items}{',' * (len(value) == 1)})"
            return f"[{items}]" if isinstance(value, list) else f"{type(value).__name__}([{items}])"
        if callable(value):
            return self.name(value)
        if value is not None and type(value).__module__ != "builtins":
            self.name(type(value))
        return repr(value)

    def array(self, array: Any) -> str:
        self.imports.add("import numpy as np")
        if not array.size:
            return f"np.empty({array.shape}, {str(array.dtype)!r})"
        cells = array.tolist()
        dtype = "" if np.array(cells).dtype == array.dtype else f", {str(array.dtype)!r}"
        return f"np.array({self.source(cells)}{dtype}){'[()]' * isinstance(array, np.generic)}"

    def name(self, thing: Any) -> str:
        """An expression for a module, or for something that a module holds."""
        if isinstance(thing, ModuleType):
            return self.member(thing, None)
        home = sys.modules.get(getattr(thing, "__module__", ""))
        for module in filter(None, [home, *reversed(sys.modules.copy().values())]):
            for name, value in getattr(module, "__dict__", {}).copy().items():
                if value is thing and not name.startswith("__"):
                    return self.member(module, name)
        if isinstance(thing, SimpleNamespace):
            members = ", ".join(f"{key}={self.source(it)}" for key, it in vars(thing).items())
            return f"{self.name(SimpleNamespace)}({members})"
        return "your_subject"

    def member(self, module: ModuleType, name: str | None) -> str:
        dotted, file = module.__name__, getattr(module, "__file__", None)
        if file and not dotted.startswith(("labelspec", "labelbudget")):
            path = Path(file).resolve()
            stem = path.parent if path.stem == "__init__" else path.with_suffix("")
            folder = stem.parents[dotted.count(".")]
            if not path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve()) and (
                folder.name != "site-packages"
            ):
                self.folders[str(folder)] = None
            if not (stem.name.isidentifier() and dotted.endswith(stem.name)):
                self.imports.add("import runpy")
                held = f"runpy.run_path({str(path)!r})"
                return f"{held}[{name!r}]" if name else f"{self.name(SimpleNamespace)}(**{held})"
        if dotted != "__main__":  # In a notebook the name is already there.
            self.imports.add(f"from {dotted} import {name}" if name else f"import {dotted}")
        return name or dotted
