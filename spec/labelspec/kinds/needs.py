"""The preconditions of the kinds whose cases hold a table."""

from collections import Counter
from collections.abc import Callable, Mapping
from types import MappingProxyType

import numpy as np

TABLE_NEEDS: Mapping[str, Callable[..., object]] = MappingProxyType(
    {
        "two-classes": lambda case: len({*case.known}) >= 2,
        "binary": lambda case: {*case.y} <= {0, 1},
        "no-class-gaps": lambda case: np.bincount(case.known).all(),
        "distinct-rows": lambda case: len(np.unique(case.X, axis=0)) == len(case.X),
        "varying-columns": lambda case: (
            np.nanmax(case.X, axis=0) > np.nanmin(case.X, axis=0)
        ).all(),
        "non-negative": lambda case: not (case.X < 0).any(),
        "no-gaps": lambda case: not np.isnan(case.X).any(),
        "rows=N": lambda case, n: len(case.X) >= n,
        "columns=N": lambda case, n: case.X.shape[1] >= n,
        "labels=N": lambda case, n: (getattr(case, "budget", None) or len(case.known)) >= n,
        "max-batch=N": lambda case, n: getattr(case, "batch", 1) <= n,
        "per-class=N": lambda case, n: min(Counter(case.known).values(), default=0) >= n,
    }
)
