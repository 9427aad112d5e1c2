"""Preconditions: what a subject may declare that it needs of a case."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from labelspec.fields import InputError

Need = str | Callable[[Any], object]

NEEDS: dict[str, Callable[[Any, int], object]] = {
    "two-classes": lambda case, _: len({*case.known}) >= 2,
    "binary": lambda case, _: {*getattr(case, "y", case.known)} <= {0, 1},
    "no-class-gaps": lambda case, _: np.bincount(case.known).all(),
    "distinct-rows": lambda case, _: len(np.unique(case.X, axis=0)) == len(case.X),
    "varying-columns": lambda case, _: np.ptp(case.X, axis=0).all(),
    "non-negative": lambda case, _: case.X.min() >= 0,
    "rows=N": lambda case, n: (case.n if hasattr(case, "n") else len(case.X)) >= n,
    "columns=N": lambda case, n: case.X.shape[1] >= n,
    "labels=N": lambda case, n: getattr(case, "budget", len(case.known)) >= n,
    "max-batch=N": lambda case, n: getattr(case, "batch", 1) <= n,
    "per-class=N": lambda case, n: min(np.unique_counts(case.known).counts, default=0) >= n,
}


def precondition(need: Need, kind: str) -> Callable[[Any], object]:
    """A test of cases, given as one or by name."""
    if callable(need):
        return need
    name = re.sub(r"=\d+$", "=N", need)
    if name not in NEEDS or need.endswith("=N"):
        raise InputError(f"unknown precondition {need!r}; there are: {', '.join(NEEDS)}")
    if kind not in ("query", "pipeline", "learner") and (kind, name) != ("splitter", "rows=N"):
        raise InputError(f"the precondition {need!r} does not apply to the kind {kind}")
    least = int(need.partition("=")[2] or 0)
    return lambda case: NEEDS[name](case, least)
