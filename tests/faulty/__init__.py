"""Subjects with one fault each, which show that every law can fail."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

_CAUGHT: list[tuple[str, Any]] = []


def caught_by(*laws: str) -> Callable[[Any], Any]:
    """Declare that each of these laws must find this subject in violation, not merely crashing.

    A law with `_answers` in its name is about crashing, so there a crash counts.
    """

    def register(subject: Any) -> Any:
        _CAUGHT.extend((law, subject) for law in laws)
        return subject

    return register


def faulty_subjects() -> list[tuple[str, Any]]:
    """Each law's name with a subject that it must catch, from every module in this folder."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return _CAUGHT
