"""Opening a model that any release pickled."""

import pickle
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from labelbudget.evaluation import format_1
from labelbudget.evaluation.predictor import Predictor, restore
from labelcheck.text import plain
from labelspec.fields import InputError


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if np.__version__.startswith("1."):  # It may have been pickled under NumPy 2.
            module = module.replace("numpy._core", "numpy.core")
        return format_1.STAND_INS.get(f"{module}.{name}") or super().find_class(module, name)


def load_model(path: str | PathLike[str]) -> Predictor:
    """Open the pickle of an `evaluate` result's model. A pickle can run code: trust its source."""
    try:
        with Path(path).expanduser().open("rb") as file:
            found = _Unpickler(file).load()
        found = restore(1, found) if isinstance(found, format_1.OldPredictor) else found
    except Exception as error:  # A file that is damaged, or no pickle, may raise anything.
        raise InputError(plain(f"{path} cannot be opened as a model: {error}")) from error
    if not isinstance(found, Predictor):
        holds = f"{path} holds an object of type {type(found).__name__}"
        raise InputError(plain(f"{holds}, not a model: pickle the `.model` of evaluate's result"))
    return found
