"""The kind `cv`: a cross-validator with scikit-learn's `split(X, y, groups)`."""

from itertools import islice
from typing import Any

import numpy as np
from attrs import field
from numpy.typing import NDArray

from labelspec.fields import Floats, Ints, by_value, floats
from labelspec.kind import Kind
from labelspec.kinds.cases import as_indices, as_pair, has_method, new_instance
from labelspec.kinds.forms import Form, TableCase, vector
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.kinds.splitter import SplitterAnswer
from labelspec.records import record

MOST_FOLDS = 200
"""Only so many folds are looked at, as some cross-validators give millions."""


@record
class CvCase(TableCase[list[SplitterAnswer]]):
    """A table to divide. The answer is each fold's train and held-out rows."""

    X: Floats = field(converter=floats, eq=by_value)
    y: NDArray[Any] = field(converter=vector, eq=by_value)

    groups: Ints = field(converter=vector, eq=by_value)
    """Each row's entity."""

    time: Floats = field(converter=vector, eq=by_value, kw_only=True)
    """Each row's moment. The subject knows it only by the rows' order."""

    promises: tuple[str, ...] = field(default=(), kw_only=True)
    """Which of "groups", "time" and a "count" of its folds the subject means to keep to."""

    form: Form = field(default=Form(), kw_only=True)

    @property
    def known(self) -> NDArray[Any]:
        return self.y

    def has_rows(self, fold: SplitterAnswer) -> bool:
        return {*fold.train, *fold.held_out} <= {*range(len(self.X))}

    def named_arguments(self) -> dict[str, Any]:
        groups = self.form.key("groups", self.X, self.groups)
        return {"X": self.form.table(self.X), "y": self.form.target(self.y), "groups": groups}

    def apply(self, subject: Any, arguments: list[Any]) -> list[SplitterAnswer]:
        folds = islice(new_instance(subject).split(*arguments), MOST_FOLDS)
        return [SplitterAnswer(*map(self._rows, as_pair(one, "(train, test)"))) for one in folds]

    def _rows(self, side: Any) -> list[int]:
        """A side's row numbers, given those or, as scikit-learn allows, a mask."""
        is_mask = getattr(side, "dtype", None) == np.bool_ and side.shape == self.y.shape
        return as_indices(np.flatnonzero(side) if is_mask else side)


CV = Kind(
    "cv",
    "An object or class with scikit-learn's `split(X, y, groups)`.",
    interface=lambda subject: has_method(subject, "split", "X", "y", "groups"),
    needs=TABLE_NEEDS,
)
