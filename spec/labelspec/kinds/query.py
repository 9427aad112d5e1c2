"""The kind `query`: a strategy that picks the rows to label next."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from attrs import evolve, field

from labelspec.fields import UNKNOWN, Floats, Ints, by_value, floats, ints
from labelspec.kind import Kind, takes
from labelspec.kinds.cases import as_indices
from labelspec.kinds.forms import Form, TableCase, by_value_if_given, vector
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.records import record


@record
class QueryCase(TableCase[list[int]]):
    """A partly labelled table, and a request for the rows to label next."""

    X: Floats = field(converter=floats, eq=by_value)
    """One row per example."""

    labels: Ints = field(converter=ints, eq=by_value)
    """Each row's class, or -1 where it is unknown."""

    batch: int
    """How many rows to pick: at least one, and no more than the pool holds."""

    seed: int
    """The only source of chance that the subject may use."""

    y: Ints = field(default=None, converter=vector, eq=by_value_if_given, kw_only=True)
    """Every row's true class, to simulate further rounds. The subject is not given it."""

    form: Form = field(default=Form(), kw_only=True)

    @property
    def pool(self) -> list[int]:
        """The rows whose class is unknown."""
        return as_indices(np.flatnonzero(self.labels == UNKNOWN))

    @property
    def known(self) -> Ints:
        return self.labels.compress(self.labels != UNKNOWN)

    def after_buying(self, rows: Sequence[int]) -> Self | None:
        """The next round, in which these rows' classes are known. None if the pool is spent."""
        is_bought = np.isin(np.arange(len(self.X)), rows)
        return evolve(self, labels=np.where(is_bought, self.y, self.labels)).clamped()

    def clamped(self) -> Self | None:
        batch = min(self.batch, len(self.pool))
        return evolve(self, batch=batch) if batch and len(self.X) >= 2 else None

    def named_arguments(self) -> dict[str, Any]:
        return super().named_arguments() | {"X": self.form.table(self.X)}

    def apply(self, subject: Any, arguments: list[Any]) -> list[int]:
        return as_indices(subject(*arguments))


QUERY = Kind(
    "query",
    "`f(X, labels, batch, seed)` gives the indices of `batch` rows to label next.",
    interface=takes("X", "labels", "batch", "seed"),
    needs=TABLE_NEEDS,
)
