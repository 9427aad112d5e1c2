"""The rows to learn from, and their division into train and held-out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import converters, field, validators

from labelspec.fields import (
    Floats,
    Ints,
    by_value,
    finite,
    floats,
    ints,
    require,
    vector_from,
)
from labelspec.records import record

Columns = dict[str, Any]
"""A table as a user holds it: the cells of each column, by its name."""


def numbered_columns(features: Floats) -> tuple[str, ...]:
    return tuple(f"x{column}" for column in range(np.atleast_2d(features).shape[1]))


def numbered_classes(labels: Ints) -> tuple[str, ...]:
    return tuple(str(label) for label in range(labels.max(initial=1) + 1))


def check_table(
    record: str, features: Floats, labels: Ints, columns: Sequence[str], classes: Sequence[str]
) -> None:
    """Refuse parts that do not make one table."""
    shape = features.shape
    require(len(shape) == 2 and all(shape), f"{record}.features", "at least 1 by 1", shape)
    require(labels.shape == shape[:1], f"{record}.labels", f"a vector of {shape[0]}", labels.shape)
    for part, names in ("columns", columns), ("classes", classes):
        distinct = all(isinstance(name, str) for name in names) and len({*names}) == len(names)
        require(distinct, f"{record}.{part}", "distinct strings", names)
    require(len(columns) == shape[1], f"{record}.columns", f"{shape[1]} names", columns)
    require(labels.max() < len(classes), f"{record}.classes", "a name for every label", classes)


def _by_value_if_given(array: Any) -> object:
    return None if array is None else by_value(array)


def _names(names: Any) -> tuple[str, ...]:
    require(not isinstance(names, str), "names", "a list of strings", names)
    return tuple(names)


@record
class Dataset:
    """A table with every label known. A regime never sees one: it gets features and an oracle."""

    features: Floats = field(converter=floats, validator=finite(2), eq=by_value)
    """One row per example and one column per feature. Column order settles ties in the tree."""

    labels: Ints = field(converter=ints, validator=vector_from(0), eq=by_value)
    """Each row's true class: 0, 1, ..."""

    columns: tuple[str, ...] = field(converter=_names)
    """The features' names; x0, x1, ... unless given."""

    classes: tuple[str, ...] = field(converter=_names)
    """The classes' names; "0", "1", ... unless given. A class need not occur."""

    groups: Ints | None = field(
        default=None,
        converter=converters.optional(ints),
        validator=validators.optional(vector_from(0)),
        eq=_by_value_if_given,
    )
    """Each row's entity (a patient, a shop), as a number. None if no two rows share one."""

    time: Floats | None = field(
        default=None,
        converter=converters.optional(floats),
        validator=validators.optional(finite(1)),
        eq=_by_value_if_given,
    )
    """Each row's moment, in any unit. None if a model may learn from later rows than it scores."""

    @columns.default
    def _numbered_columns(self) -> tuple[str, ...]:
        return numbered_columns(self.features)

    @classes.default
    def _numbered_classes(self) -> tuple[str, ...]:
        return numbered_classes(self.labels)

    def __attrs_post_init__(self) -> None:
        check_table("Dataset", self.features, self.labels, self.columns, self.classes)
        for part, cells in ("groups", self.groups), ("time", self.time):
            if cells is not None:
                require(len(cells) == len(self), f"Dataset.{part}", f"{len(self)} long", len(cells))

    def __len__(self) -> int:
        return len(self.labels)


@record
class Split:
    """A dataset with each row either in train or held out, never both.

    No group lies on both sides, and no held-out row is earlier than a train row. Where a dataset
    has both groups and time, that may take leaving some rows on neither side.
    """

    dataset: Dataset
    """The rows that are divided."""

    train: Ints = field(converter=ints, validator=vector_from(0), eq=by_value)
    """The rows that a regime may see and buy labels for. It knows them by position in this list."""

    held_out: Ints = field(converter=ints, validator=vector_from(0), eq=by_value)
    """The rows kept for scoring. Neither their labels nor their features may shape a model."""

    def __attrs_post_init__(self) -> None:
        require(len(self.train), "Split.train", "at least one row", self.train)
        rows, groups, time = len(self.dataset), self.dataset.groups, self.dataset.time
        name, sides = "Split.train and Split.held_out", (self.train, self.held_out)
        listed = np.sort(np.concatenate(sides))
        covered = len(listed) == rows or (groups is not None and time is not None)
        once = covered and listed[-1] < rows and np.diff(listed).all()
        require(once, name, f"each of the {rows} rows exactly once", sides)
        if groups is not None:
            shared = np.intersect1d(groups[self.train], groups[self.held_out])
            require(not len(shared), "the groups on both sides of a Split", "none", shared)
        if time is not None:
            early = self.held_out[time[self.held_out] < time[self.train].max()]
            require(not len(early), "the held-out rows earlier than a train row", "none", early)

    @property
    def train_features(self) -> Floats:
        return self.dataset.features[self.train]

    @property
    def train_labels(self) -> Ints:
        return self.dataset.labels[self.train]
