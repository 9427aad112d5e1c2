"""Run Hypothesis so that a seed fixes its cases, and so that it leaves nothing behind."""

import importlib
import os
import random
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from unittest import mock

import hypothesis
import numpy as np
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

from labelspec.stateful import search_settings

_ONE_AT_A_TIME = threading.RLock()


def run_seeded(
    test: Callable[[Any], None],
    cases: hypothesis.strategies.SearchStrategy[Any],
    examples: int,
    seed: int,
) -> None:
    """Call the test on so many cases, whatever settings profile the user has loaded."""
    hypothesis.seed(seed)(search_settings(examples)(hypothesis.given(cases)(test)))()


@contextmanager
def isolated_hypothesis() -> Iterator[None]:
    """No warning or `.hypothesis` folder escapes, and the global generators are put back."""
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"), ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(set_hypothesis_home_dir, _home())
        set_hypothesis_home_dir(stack.enter_context(tempfile.TemporaryDirectory()))
        with suppress(ImportError, AttributeError):
            _stop_harvesting_constants(stack)
        yield


def _home() -> str | None:
    """Where Hypothesis now keeps its files. None, its default, if it cannot say."""
    with suppress(TypeError, AttributeError):
        return os.fspath(storage_directory(intent_to_write=False).path)
    return None


def _stop_harvesting_constants(stack: ExitStack) -> None:
    """Hypothesis draws constants from the source of loaded modules, and has no setting against it.

    This uses its private names. If they are gone, every law is still tried, but the cases of a seed
    then depend on which modules are loaded.
    """
    providers: Any = importlib.import_module("hypothesis.internal.conjecture.providers")
    stack.enter_context(mock.patch.object(providers, "_get_local_constants", providers.Constants))
    providers.CONSTANTS_CACHE.cache.clear()
