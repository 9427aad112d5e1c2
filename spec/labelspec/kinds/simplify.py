"""Simpler versions of a case with a table.

Hypothesis shrinks the draws behind a table, and a larger table is only a size and a seed. Taking
the table itself apart reaches the few rows that matter, in far fewer calls of the subject.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import asdict, evolve

from labelspec.data import Dataset

_BY_ROW = "X", "labels", "y", "held_out", "groups", "time"


def simpler(case: Any) -> Iterator[Any]:
    """Possible cases that are one step simpler, the boldest steps first."""
    fields = {name: one for name, one in asdict(case, recurse=False).items() if one is not None}
    for change in _changes(fields):
        candidate = evolve(case, **change).within_means()
        if candidate is not None and candidate != case:
            yield candidate


def shorter(table: Dataset) -> Iterator[Dataset]:
    """The table with some rows left out, and two at least left in."""
    for cut in _cuts(table):
        if len(table) - len(cut) >= 2:
            features, labels = (np.delete(one, cut, 0) for one in (table.features, table.labels))
            yield evolve(table, features=features, labels=labels)


def _changes(fields: dict[str, Any]) -> Iterator[dict[str, Any]]:
    form = fields["form"]
    matrices = {name: fields[name] for name in ("X", "X_new") if name in fields}
    by_row = [name for name in _BY_ROW if name in fields]
    cuts = [
        (names, cut) for names in (by_row, ["X_new"]) for cut in _cuts(fields.get(names[0], []))
    ]
    for names, cut in sorted(cuts, key=lambda pair: -len(pair[1])):
        yield {name: np.delete(fields[name], cut, axis=0) for name in names}
    for cut in _cuts(fields["X"].T):
        kept = tuple(column for at, column in enumerate(form.columns) if at not in cut)
        narrower = {name: np.delete(matrix, cut, axis=1) for name, matrix in matrices.items()}
        yield narrower | {"form": evolve(form, columns=kept)}
    for name in ("batch", "budget"):
        if count := fields.get(name):
            yield from ({name: fewer} for fewer in sorted({1, count // 2, count - 1}))
    if fields.get("seed"):
        yield {"seed": 0}
    yield {name: matrix.round() + 0 for name, matrix in matrices.items()}


def _cuts(items: Any) -> Iterator[range]:
    """Each half, then each quarter, and so on down to each item."""
    size = len(items)
    while size := size // 2:
        yield from (range(at, min(at + size, len(items))) for at in range(0, len(items), size))
