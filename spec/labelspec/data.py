"""The rows to learn from, and their division into train and held-out."""

from typing import Any

import numpy as np
from attrs import field, frozen

from labelspec.fields import (
    Floats,
    Ints,
    Record,
    by_value,
    finite,
    floats,
    ints,
    must_be,
    require,
    vector_from,
)

_distinct_names = must_be(
    "distinct strings",
    lambda names: all(isinstance(name, str) for name in names) and len({*names}) == len(names),
)


def _names(names: Any) -> tuple[str, ...]:
    return tuple(names)


@frozen
class Dataset(Record):
    """A table with every label known. A regime never sees one: it gets features and an oracle."""

    features: Floats = field(converter=floats, validator=finite(2), eq=by_value)
    """One row per example and one column per feature. Column order settles ties in the tree."""

    labels: Ints = field(converter=ints, validator=vector_from(0), eq=by_value)
    """Each row's true class: 0, 1, ..."""

    columns: tuple[str, ...] = field(converter=_names, validator=_distinct_names)
    """The features' names; x0, x1, ... unless given."""

    classes: tuple[str, ...] = field(converter=_names, validator=_distinct_names)
    """The classes' names; "0", "1", ... unless given. A class need not occur."""

    @columns.default
    def _numbered_columns(self) -> list[str]:
        return [f"x{column}" for column in range(np.atleast_2d(self.features).shape[1])]

    @classes.default
    def _numbered_classes(self) -> list[str]:
        return [str(label) for label in range(self.labels.max(initial=1) + 1)]

    def __attrs_post_init__(self) -> None:
        rows, width = shape = self.features.shape
        require(rows and width, "Dataset.features", "at least 1 row by 1 column", shape)
        require(len(self.labels) == rows, "Dataset.labels", f"{rows} long", len(self.labels))
        require(len(self.columns) == width, "Dataset.columns", f"{width} names", self.columns)
        named = self.labels.max() < len(self.classes)
        require(named, "Dataset.classes", "a name for every label", self.classes)

    def __len__(self) -> int:
        return len(self.labels)


@frozen
class Split(Record):
    """A dataset with each row either in train or held out, never both."""

    dataset: Dataset = field(validator=must_be("a Dataset", lambda it: isinstance(it, Dataset)))
    """The rows that are divided."""

    train: Ints = field(converter=ints, validator=vector_from(0), eq=by_value)
    """The rows that a regime may see and buy labels for. It knows them by position in this list."""

    held_out: Ints = field(converter=ints, validator=vector_from(0), eq=by_value)
    """The rows kept for scoring. Neither their labels nor their features may shape a model."""

    def __attrs_post_init__(self) -> None:
        require(len(self.train), "Split.train", "at least one row", self.train)
        listed = np.sort(np.concatenate([self.train, self.held_out]))
        require(
            np.array_equal(listed, np.arange(len(self.dataset))),
            "Split.train and Split.held_out",
            f"each of the {len(self.dataset)} rows exactly once",
            (self.train, self.held_out),
        )

    @property
    def train_features(self) -> Floats:
        return self.dataset.features[self.train]

    @property
    def train_labels(self) -> Ints:
        return self.dataset.labels[self.train]
