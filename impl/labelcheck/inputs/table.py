"""A table with its groups, time and form, and how a user's table is converted to one."""

import datetime
import re
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from labelcheck.text import quoted
from labelspec.data import Dataset
from labelspec.fields import Floats, InputError, Ints, require
from labelspec.kinds.forms import Form, FrameColumn, Library

MOST_CODES = 20
"""A column or a target of whole numbers is taken for categories, if it has no more values."""

RAREST_SHARE = 0.15
"""A sample gives a rare class about this share of its rows, so that a model can learn it."""

_NAMES_AN_ID = re.compile(r"(?i:(^|[\W_])id)$|[a-z]I[Dd]$")


@frozen(eq=False)
class InputTable:
    X: Floats
    """NaN is a gap."""

    y: NDArray[Any]
    """Classes as integers from 0, or numbers as floats."""

    form: Form = Form()
    groups: Ints | None = None

    time: NDArray[Any] | None = None
    """Where there is one, the rows are in its order."""

    source: Dataset | None = None
    """The dataset that these rows are, if they came as one."""

    def __len__(self) -> int:
        return len(self.y)

    @property
    def has_classes(self) -> bool:
        return self.y.dtype.kind != "f"

    @classmethod
    def of_dataset(cls, dataset: Dataset) -> Self:
        rows = cls(dataset.features, dataset.labels, Form(), dataset.groups, dataset.time)
        return evolve(rows.in_order(), source=dataset)

    @classmethod
    def of(cls, X: Any, y: Any) -> list[Self]:
        """A frame as it is and as a matrix, or a matrix alone."""
        target, labels = _target(y)
        require(len(X) == len(target), "y", f"{len(X)} long, as X is", len(target))
        if hasattr(X, "columns"):
            require(
                0 < len(X.columns) == len({*X.columns}), "X's columns", "distinct", [*X.columns]
            )
            library: Library = "pandas" if hasattr(X, "iloc") else "polars"
            frame = cls.of_columns({name: X[name] for name in X.columns}, target, library=library)
            frame = evolve(frame, form=evolve(frame.form, labels=labels))
            return [frame, evolve(frame, form=Form(labels=labels))]
        matrix = np.asarray(X)
        require(matrix.ndim == 2 and matrix.size, "X", "rows by columns", matrix.shape)
        require(matrix.dtype.kind in "biuf", "X", "numbers, or a frame", matrix.dtype)
        return [cls(matrix.astype(np.float64), target, Form(labels=labels))]

    @classmethod
    def of_columns(
        cls,
        series: Mapping[Any, Any],
        y: NDArray[Any],
        *,
        library: Library,
        group: Any = None,
        time: Any = None,
        moments: Floats | None = None,
    ) -> Self:
        """`group` and `time` name columns. A time that is text comes with its `moments`."""
        roles = {group: "groups", time: "time"}
        columns = {name: _column(name, cells, roles.get(name)) for name, cells in series.items()}
        keys: dict[str, Any] = {}
        if group is not None:  # A row with no entity is one of its own.
            keys["groups"] = np.unique(columns[group][1], return_inverse=True, equal_nan=False)[1]
        if time is not None:
            column, cells = columns[time]
            if any(isinstance(level, str) for level in column.levels):
                require(moments is not None, f"the time {quoted(time)}", "dates", column.levels[0])
                columns[time] = (
                    evolve(column, role="id"),
                    cells,
                )  # The subject is given their ranks.
                cells = np.asarray(moments)
            keys["time"] = np.searchsorted(np.unique(cells), cells) + 0 * cells
        form = Form(library=library, columns=tuple(column for column, _ in columns.values()))
        X = np.column_stack([cells for _, cells in columns.values()])
        return cls(X, y, form, **keys).in_order()

    def in_order(self) -> Self:
        if self.time is None:
            return self
        return self.take(np.argsort(self.time, kind="stable")[: (~np.isnan(self.time)).sum()])

    def take(self, rows: NDArray[Any]) -> Self:
        X, columns = self.X[rows], [*self.form.columns]
        for at, column in enumerate(columns):
            columns[at], X[:, at] = column.among(X[:, at])
        keys = [None if key is None else key[rows] for key in (self.groups, self.time)]
        return type(self)(X, self.y[rows], evolve(self.form, columns=tuple(columns)), *keys)

    def sample(self, count: int, rng: np.random.Generator) -> Self:
        """So many rows in their order: a stretch of time, whole groups, or enough of each class."""
        count = min(count, len(self))
        if self.time is not None:
            rows = self._of_few_groups(count, rng)
            return self.take(rows[rng.integers(len(rows) - count + 1) :][:count])
        arrivals = rng.exponential(size=len(self))
        if self.groups is not None:
            # Of a large group only a part is taken, or a sample would have no other.
            groups = np.unique(self.groups, return_inverse=True)[1]
            part = np.minimum(1, count / MOST_CODES / np.bincount(groups))[groups]
            arrivals = rng.random(groups.max() + 1)[groups] + (rng.random(len(self)) > part)
        elif self.has_classes:
            arrivals /= np.maximum(1, RAREST_SHARE * len(self) / np.bincount(self.y)[self.y])
        return self.take(np.sort(np.argsort(arrivals, kind="stable")[:count]))

    def undersampled(self, rng: np.random.Generator) -> Self:
        """With the largest class cut to the size of the second, so that predictions vary."""
        if not self.has_classes or self.y.min() == self.y.max():
            return self
        most, order = np.sort(np.bincount(self.y))[-2], rng.permutation(len(self))
        kept = [order[self.y[order] == label][:most] for label in np.unique(self.y)]
        return self.take(np.sort(np.concatenate(kept)))

    def _of_few_groups(self, count: int, rng: np.random.Generator) -> NDArray[Any]:
        """The rows of few enough groups that a stretch of them follows each through time."""
        if self.groups is None:
            return np.arange(len(self))
        groups = np.unique(self.groups, return_inverse=True)[1]
        turn = rng.permutation(groups.max() + 1)[groups]
        return np.flatnonzero(turn <= max(np.sort(turn)[count - 1], MOST_CODES // 2))

    def dataset(self) -> Dataset:
        """For laws with cases of their own: gaps are 0, and a number is low or high."""
        classes = self.y if self.has_classes else self.y > np.median(self.y)
        return self.source or Dataset(np.nan_to_num(self.X, posinf=0, neginf=0), classes)


def _target(y: Any) -> tuple[NDArray[Any], tuple[Any, ...]]:
    """Numbers; or classes, with their names."""
    values = np.asarray(y)
    require(values.ndim == 1, "y", "a vector", values.shape)
    cells = values.tolist()
    require(not any(map(_is_gap, cells)), "y", "a value for every row", "a gap")
    labels = _in_order({*cells})
    if values.dtype.kind in "iuf" and (len(labels) > MOST_CODES or (values % 1).any()):
        return values.astype(np.float64), ()
    positions = {label: at for at, label in enumerate(labels)}
    return np.array([positions[cell] for cell in cells], np.int64), labels


def _column(name: Any, series: Any, role: Any) -> tuple[FrameColumn, Floats]:
    cells = [None if _is_gap(cell) else _plain(cell) for cell in series.to_list()]
    levels = _in_order({*cells} - {None})
    are_numbers = all(type(level) in (int, float) for level in levels)
    role = role or _role(str(name), levels, are_numbers, len(cells) - cells.count(None))
    if role in ("number", "whole"):
        is_whole = all(type(level) is int for level in levels)
        return FrameColumn(name, "whole" if is_whole else "number"), np.array(cells, np.float64)
    dtype = str(series.dtype) if str(series.dtype) in ("category", "object", "string") else None
    positions = {level: at for at, level in enumerate(levels)}
    return FrameColumn(name, role, levels, dtype), np.array(
        [*map(positions.get, cells)], np.float64
    )


def _role(name: str, levels: tuple[Any, ...], are_numbers: bool, filled: int) -> str:
    if not levels or (are_numbers and any(level % 1 for level in levels)):
        return "number"
    if not are_numbers:
        is_prose = 2 * len(levels) > filled and all(isinstance(level, str) for level in levels)
        return "text" if is_prose and any(" " in level for level in levels) else "category"
    if len(levels) <= min(MOST_CODES, filled / 2) or _NAMES_AN_ID.search(name):
        return "category"
    counts_rows = len(levels) == filled and levels[-1] - levels[0] < 2 * filled
    return "id" if counts_rows else "number"


def _is_gap(cell: Any) -> bool:
    return cell is None or type(cell).__name__ in ("NAType", "NaTType") or cell != cell


def _plain(cell: Any) -> Any:
    """A value that needs no library. A date becomes a moment, which pandas knows as one."""
    if hasattr(cell, "to_pydatetime"):
        return cell.to_pydatetime()
    if type(cell) is datetime.date:
        return datetime.datetime.combine(cell, datetime.time())
    if isinstance(cell, list | dict | np.ndarray):
        raise InputError(f"a cell must be a number, a text or a date, got {quoted(cell)}")
    return cell.item() if isinstance(cell, np.generic) else cell


def _in_order(values: set[Any]) -> tuple[Any, ...]:
    """Numbers come first, should a column mix them with text."""
    return tuple(sorted(values, key=lambda value: (isinstance(value, str), value)))
