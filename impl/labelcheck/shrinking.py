"""Simpler versions of a failing case, the largest steps first.

Hypothesis shrinks the draws behind a table, and a larger table is only a size and a seed. Deleting
rows and columns of the table itself reaches the few that matter, in far fewer calls of the subject.
"""

from collections.abc import Iterator, Sized
from contextlib import suppress
from typing import Any

import attrs
import numpy as np
from attrs import evolve

from labelspec.data import Dataset, Split
from labelspec.fields import InputError

_COUNTS = "budget", "batch", "clusters", "seed"


def simpler_record(case: Any) -> Iterator[Any]:
    """The case with less of a table in it, or with a smaller budget, batch or seed."""
    if isinstance(case, Dataset):
        yield from (smaller for smaller, _ in _sub_tables(case))
    elif isinstance(case, Split):
        for dataset, kept in _sub_tables(case.dataset):
            sides = (np.flatnonzero(np.isin(kept, side)) for side in (case.train, case.held_out))
            with suppress(InputError):
                yield Split(dataset, *sides)
    elif attrs.has(type(case)) and getattr(case, "shrinks", True):
        for field in attrs.fields(type(case)):
            value = getattr(case, field.name)
            is_count = field.name in _COUNTS and isinstance(value, int)
            for simpler in fewer(value) if is_count else simpler_record(value):
                with suppress(InputError):
                    yield evolve(case, **{field.alias: simpler})


def _sub_tables(table: Dataset) -> Iterator[tuple[Dataset, Any]]:
    """Each with the rows that it keeps, of which there are two at least."""
    every = np.arange(len(table))
    for cut in cuts(table):
        if len(kept := np.delete(every, cut)) >= 2:
            parts = {
                name: getattr(table, name) for name in ("features", "labels", "groups", "time")
            }
            yield evolve(table, **{k: v[kept] for k, v in parts.items() if v is not None}), kept
    for cut in cuts(table.columns):
        columns = [name for at, name in enumerate(table.columns) if at not in cut]
        yield evolve(table, features=np.delete(table.features, cut, 1), columns=columns), every
    if (table.features % 1).any():
        yield evolve(table, features=table.features.round() + 0), every


def fewer(count: int) -> list[int]:
    return sorted({0, 1, count // 2, count - 1} & {*range(count)})


def cuts(items: Sized) -> Iterator[range]:
    """Each half, then each quarter, and so on down to each item."""
    size = len(items)
    while size := size // 2:
        yield from (range(at, min(at + size, len(items))) for at in range(0, len(items), size))
