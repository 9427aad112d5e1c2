"""The preconditions of the kinds whose cases hold a table."""

from collections.abc import Callable

import numpy as np

TABLE_NEEDS: dict[str, Callable[..., object]] = {
    "two-classes": lambda case: len({*case.known}) >= 2,
    "binary": lambda case: {*getattr(case, "y", case.known)} <= {0, 1},
    "no-class-gaps": lambda case: np.bincount(case.known).all(),
    "distinct-rows": lambda case: len(np.unique(case.X, axis=0)) == len(case.X),
    "varying-columns": lambda case: np.ptp(case.X, axis=0).all(),
    "non-negative": lambda case: case.X.min() >= 0,
    "rows=N": lambda case, n: len(case.X) >= n,
    "columns=N": lambda case, n: case.X.shape[1] >= n,
    "labels=N": lambda case, n: getattr(case, "budget", len(case.known)) >= n,
    "max-batch=N": lambda case, n: getattr(case, "batch", 1) <= n,
    "per-class=N": lambda case, n: min(np.unique_counts(case.known).counts, default=0) >= n,
}
