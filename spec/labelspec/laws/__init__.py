"""The laws, a module for each topic. Start with `core/headline.py`.

`core` is the lesson's part, `extensions` what we add to it, and `outside` is about other people's
code. A module that is put in one of these folders is found by itself.
"""

import difflib
import importlib
import pkgutil
from functools import cache
from types import MappingProxyType

from labelspec.fields import InputError
from labelspec.law import LAWS, Law

SECTIONS = MappingProxyType({
    "headline": "The headline invariants",
    "core": "Core: the lesson",
    "extensions": "Extensions",
    "outside": "Other people's code",
    "user": "Your laws",
})  # fmt: skip
"""The title of each `Law.section`, in the catalogue's order."""


def catalogue() -> dict[str, Law]:
    """Every law by name: section by section, then kind by kind, each module's as it defines them.

    The modules are imported here and not with the package, so that the reproduction of a failure
    can import one law without Hypothesis.
    """
    modules = _import_modules()

    def place(law: Law) -> tuple[int, str, int]:
        home = law.statement.__module__
        kind = "" if law.section in ("headline", "core") else law.kind
        return [*SECTIONS].index(law.section), kind, modules.get(home, 0)

    return {law.name: law for law in sorted(LAWS.values(), key=place)}


@cache
def _import_modules() -> dict[str, int]:
    """Each module's place: as `core.MODULES` lists them, then in alphabetical order."""
    first = getattr(importlib.import_module(f"{__name__}.core"), "MODULES", ())
    names = [f"{__name__}.core.{name}" for name in first]
    names += [module.name for module in pkgutil.walk_packages(__path__, f"{__name__}.")]
    return {importlib.import_module(name).__name__: names.index(name) for name in names}


def law_named(name: str) -> Law:
    laws = catalogue()
    if name not in laws:
        close = difflib.get_close_matches(name, laws, n=1)
        guess = f"; did you mean {close[0]}?" if close else ""
        raise InputError(f"there is no law named {name!r}{guess}")
    return laws[name]
