"""The laws, a module for each topic. A module that is put in this folder is found by itself."""

import difflib
import importlib
import pkgutil

from labelspec.fields import InputError
from labelspec.law import LAWS, Law


def catalogue() -> dict[str, Law]:
    """Every law by name: kind by kind, ours before the user's, each module's as it defines them.

    The modules are imported here and not with the package, so that the reproduction of a failure
    can import one law without Hypothesis.
    """
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)

    def place(law: Law) -> tuple[str, bool, str]:
        home = law.statement.__module__
        return law.kind, not home.startswith(__name__), home

    return {law.name: law for law in sorted(LAWS.values(), key=place)}


def law_named(name: str) -> Law:
    laws = catalogue()
    if name not in laws:
        close = difflib.get_close_matches(name, laws, n=1)
        guess = f"; did you mean {close[0]}?" if close else ""
        raise InputError(f"there is no law named {name!r}{guess}")
    return laws[name]
