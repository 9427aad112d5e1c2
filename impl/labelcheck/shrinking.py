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
_BY_ROW = "X", "labels", "y", "held_out", "groups", "time"


def simpler_table_case(case: Any) -> Iterator[Any]:
    """For a `TableCase`: fewer rows or columns, a smaller budget or batch, or rounder cells."""
    fields = {
        name: one for name, one in attrs.asdict(case, recurse=False).items() if one is not None
    }
    for change in _table_changes(fields):
        candidate = evolve(case, **change).clamped()
        if candidate is not None and candidate != case:
            yield candidate


def _table_changes(fields: dict[str, Any]) -> Iterator[dict[str, Any]]:
    form = fields["form"]
    matrices = {name: fields[name] for name in ("X", "X_new") if name in fields}
    by_row = [name for name in _BY_ROW if name in fields]
    deletions = [
        (names, cut) for names in (by_row, ["X_new"]) for cut in cuts(fields.get(names[0], []))
    ]
    for names, cut in sorted(deletions, key=lambda pair: -len(pair[1])):
        yield {name: np.delete(fields[name], cut, axis=0) for name in names}
    for cut in cuts(fields["X"].T):
        kept = tuple(column for at, column in enumerate(form.columns) if at not in cut)
        narrower = {name: np.delete(matrix, cut, axis=1) for name, matrix in matrices.items()}
        yield narrower | {"form": evolve(form, columns=kept)}
    for name in ("batch", "budget"):
        if count := fields.get(name):
            yield from ({name: less} for less in fewer(count))
    if fields.get("seed"):
        yield {"seed": 0}
    yield {name: matrix.round() + 0 for name, matrix in matrices.items()}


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
