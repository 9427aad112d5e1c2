"""A table once it is read: numbers, with what is needed to show them in the user's words."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from attrs import cmp_using, evolve, field, frozen
from numpy.typing import ArrayLike, NDArray

from labelbudget.tables.spelling import Spelling
from labelcheck.text import Names, folded, quoted
from labelspec.data import Dataset, check_table, numbered_classes, numbered_columns
from labelspec.fields import UNKNOWN, Floats, InputError, Ints, ints, require
from labelspec.records import rebuilt_from_fields

if TYPE_CHECKING:
    from labelbudget.learners.text.corpus import Corpus

Task = Literal["classification", "regression"]

LARGEST = 1e150
"""No cell is further from 0 than this, so that sums of squares stay finite."""

_SAME_NUMBERS = cmp_using(
    eq=lambda a, b: a is b or np.array_equal(a, b, equal_nan=a is not None and b is not None)
)


@frozen
class Column:
    """A feature as the user knows it."""

    name: str

    kind: Literal["number", "date", "category", "text"] = "number"
    """A date is held as a year with a fraction: 2024.5 is early July 2024. Free text is held as a
    position in the table's `corpus`, so equal cells have equal values."""

    levels: tuple[str, ...] = ()
    """A category's values. A cell holds its position in this list."""

    whether_filled: bool = field(default=False, repr=False)
    """Whether the source's cells count only as blank (0) or filled (1)."""

    written: str | None = field(default=None, eq=False, repr=False)
    """The decimal mark or the date order that its cells showed, which new rows share."""

    blank_share: float = field(default=0.0, eq=False, repr=False)
    """The share of its cells that were missing, against which new rows are held."""


@frozen(eq=False)
class Key:
    """A column, perhaps no feature, that may be the rows' group or time."""

    column: Column

    values: Floats
    """One for each of the table's rows. NaN is a blank."""

    is_code: bool = False
    """Whether it is too varied for a category, and its cells have digits, as ids do."""


@frozen(eq=False)
class Unsettled:
    """What `labelbudget.holdout.settle` needs, beyond the table, to choose a split."""

    left_out: tuple[Key, ...]
    """The columns that are no features."""

    labelling: "Table | None"
    """All of the source's rows, classed by whether they have a target, if that may matter."""

    places: Ints
    """Where each of the table's rows is among the source's, those with no target included."""

    ids: Any
    """The ids of all the source's rows, or else their places."""

    skipped: NDArray[np.bool_] | None
    """Which of the source's rows a campaign passed over."""

    declared: bool = False
    """Whether the user said how rows are to be held out."""

    audited: bool = False
    """Whether only the rows of a campaign's audit are wanted."""


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view, not a copy, since the matrix may fill much of the memory."""
    view = np.asfortranarray(array).view()
    view.flags.writeable = False
    return view


@frozen(unsafe_hash=False)
class Table:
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
    """Each row's entity, as a number from 0 up, if rows are held out by entity."""

    time: Floats | None = field(default=None, eq=_SAME_NUMBERS, repr=False)
    """Each row's moment, if the latest rows are held out."""

    skipped: NDArray[np.bool_] | None = field(default=None, eq=_SAME_NUMBERS, repr=False)
    """The rows that are neither visited nor to be listed. Their target is -1."""

    own_ids: Any = field(default=None, eq=False, repr=False)
    """The ids as a frame holds them, to join back on, as a Polars series. None for text."""

    group_name: str | None = field(default=None, eq=False)

    time_name: str | None = field(default=None, eq=False)

    source_columns: tuple[str, ...] = field(default=(), eq=False)
    """The source's columns in its own order, less those given another role or dropped."""

    unsettled: Unsettled | None = field(default=None, eq=False, repr=False)
    """None once it is settled which rows may be scored, and how they are held out."""

    corpus: "Corpus | None" = field(default=None, repr=False)
    """The texts of its free-text columns, if it has any."""

    __reduce__ = rebuilt_from_fields

    @cached_property
    def gaps(self) -> frozenset[int]:
        """The columns with a missing cell, found once so that no repeat has to look."""
        return frozenset(np.flatnonzero(np.isnan(self.values.min(axis=0, initial=0))).tolist())

    def __len__(self) -> int:
        return len(self.target)

    def ordered_column(self, name: object, role: str) -> int:
        """The place of a column whose values have an order, as two levels do."""
        in_use = [column.name for column in self.columns]
        if folded(name) in {*map(folded, self.source_columns)} - {*map(folded, in_use)}:
            raise InputError(f"{role}: column {quoted(name)} is left out: hold it in with --keep")
        place = Names(in_use, "column in use").find(name, role)
        column = self.columns[place]
        is_ordered = len(column.levels) <= 2 and column.kind != "text"
        require(is_ordered, role, "of numbers, dates or two values", column.name)
        return place

    def take(self, rows: Ints) -> "Table":
        """These rows, as a table with nothing left to settle."""
        by_row = "target", "ids", "groups", "time", "skipped", "own_ids"
        parts = {name: getattr(self, name) for name in by_row}
        taken = {name: cells[rows] for name, cells in parts.items() if cells is not None}
        return evolve(self, values=self.values.T.take(rows, axis=1).T, unsettled=None, **taken)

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
        columns = numbered_columns(values) if columns is None else columns
        classes = numbered_classes(target) if classes is None else classes
        check_table("Table", values, target, columns, classes)
        huge = values[np.abs(values) > LARGEST][:1].tolist()
        require(not huge, "Table.features", f"finite or NaN, and within {LARGEST:g} of 0", huge)
        require(target.min() >= UNKNOWN, "Table.labels", "at least -1", int(target.min()))
        names, spelling = tuple(map(Column, columns)), Spelling(widths=(len(columns),))
        return cls(values, names, target, classes=tuple(classes), spelling=spelling)

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> "Table":
        table = cls.of(dataset.features, dataset.labels, dataset.columns, dataset.classes)
        return evolve(table, groups=dataset.groups, time=dataset.time)
