"""A table once it is read: numbers, with what is needed to show them in the user's words."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from attrs import cmp_using, field, frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.tables.spelling import Spelling
from labelspec.data import Dataset
from labelspec.fields import UNKNOWN, Floats, Ints, Record, ints, require

Task = Literal["classification", "regression"]

_SAME_NUMBERS = cmp_using(
    eq=lambda a, b: a is b or np.array_equal(a, b, equal_nan=a is not None and b is not None)
)


@frozen
class Column:
    """A feature as the user knows it."""

    name: str

    kind: Literal["number", "date", "category"] = "number"
    """A date is held as a year with a fraction: 2024.5 is early July 2024."""

    levels: tuple[str, ...] = ()
    """A category's values. A cell holds its position in this list."""


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view, not a copy, since the matrix may fill much of the memory."""
    view = np.asfortranarray(array).view()
    view.flags.writeable = False
    return view


@frozen(unsafe_hash=False)
class Table(Record):
    """Features and a target, with nothing yet learned from any row."""

    values: Floats = field(converter=_read_only, eq=_SAME_NUMBERS, repr=False)
    """Rows by columns, column-major. NaN is a missing cell."""

    columns: tuple[Column, ...]

    target: NDArray[Any] = field(converter=_read_only, eq=_SAME_NUMBERS, repr=False)
    """Each row's position in `classes`, or -1 if it is unvisited. For regression, its number."""

    target_name: str = "target"

    task: Task = "classification"

    classes: tuple[str, ...] = ()
    """Sorted, but the positive class is last, whether or not a row has it."""

    ids: Any = field(default=None, eq=cmp_using(eq=np.array_equal), repr=False)
    """Each row's id, as a Polars series of text, or None."""

    id_name: str | None = None

    notes: tuple[str, ...] = field(default=(), eq=False)
    """How the table was read, in lines that are safe to print."""

    spelling: Spelling = field(default=Spelling(), eq=False)
    """How its source wrote numbers and dates, which new rows are taken to do too."""

    groups: Ints | None = field(default=None, eq=_SAME_NUMBERS, repr=False)
    """Each row's entity, numbered from 0, if rows are held out by entity."""

    time: Floats | None = field(default=None, eq=_SAME_NUMBERS, repr=False)
    """Each row's moment, if the latest rows are held out."""

    @cached_property
    def gaps(self) -> frozenset[int]:
        """The columns with a missing cell, found once so that no repeat has to look."""
        return frozenset(np.flatnonzero(np.isnan(self.values.min(axis=0, initial=0))).tolist())

    def __len__(self) -> int:
        return len(self.target)

    @classmethod
    def of(
        cls,
        features: ArrayLike,
        labels: ArrayLike,
        columns: Sequence[str] | None = None,
        classes: Sequence[str] | None = None,
    ) -> "Table":
        """Wrap a matrix and class codes as they are: nothing is inferred, moved or left out."""
        values, target = np.array(features, dtype=np.float64, order="F"), ints(labels)
        require(values.ndim == 2 and values.size, "features", "rows by columns", values.shape)
        require(not np.isinf(values).any(), "features", "finite or NaN", np.inf)
        rows, width = values.shape
        require(target.shape == (rows,), "labels", f"a vector of {rows}", target.shape)
        require(target.min() >= UNKNOWN, "labels", "at least -1", int(target.min()))
        if columns is None:
            columns = [f"x{column}" for column in range(width)]
        if classes is None:
            classes = [str(label) for label in range(target.max(initial=1) + 1)]
        require(len({*columns}) == len(columns) == width, "columns", f"{width} names", columns)
        require(target.max() < len(classes), "classes", "a name for every label", classes)
        return cls(values, tuple(map(Column, columns)), target, classes=tuple(classes))

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> "Table":
        return cls.of(dataset.features, dataset.labels, dataset.columns, dataset.classes)
