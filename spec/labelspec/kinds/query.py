"""The kind `query`: a strategy that picks the rows to label next."""

from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from labelspec.data import Dataset
from labelspec.fields import UNKNOWN, Floats, Ints, by_value, floats, ints
from labelspec.kind import Kind, takes
from labelspec.kinds.cases import Case, as_indices, some_seed, up_to
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.kinds.simplify import simpler


@frozen
class QueryCase(Case[list[int]]):
    """A partly labelled table, and a request for the rows to label next."""

    X: Floats = field(converter=floats, eq=by_value)
    """One row per example."""

    labels: Ints = field(converter=ints, eq=by_value)
    """Each row's class, or -1 where it is unknown."""

    batch: int
    """How many rows to pick: at least one, and no more than the pool holds."""

    seed: int
    """The only source of chance that the subject may use."""

    @property
    def pool(self) -> list[int]:
        """The rows whose class is unknown."""
        return as_indices(np.flatnonzero(self.labels == UNKNOWN))

    @property
    def known(self) -> Ints:
        return self.labels.compress(self.labels != UNKNOWN)

    @property
    def is_possible(self) -> bool:
        return len(self.X) >= 2 and 1 <= self.batch <= len(self.pool)

    def within_means(self) -> "QueryCase":
        return evolve(self, batch=min(self.batch, len(self.pool)))

    def apply(self, subject: Any, arguments: list[Any]) -> list[int]:
        return as_indices(subject(*arguments))


def query_case(table: Dataset, rng: np.random.Generator) -> QueryCase:
    """Every stage of a campaign: no labels, one class seen, midway, and the pool's last rows."""
    rows = rng.permutation(len(table))
    known = rows[: up_to(rng, len(table) - 1)]
    stage = rng.choice(["no labels", "one class", "any"], p=[0.12, 0.12, 0.76])
    if stage == "no labels":
        known = known[:0]
    elif stage == "one class":
        known = known[table.labels[known] == table.labels[known[0]]]
    labels = np.full(len(table), UNKNOWN)
    labels[known] = table.labels[known]
    batch = up_to(rng, min(len(table) - len(known), rng.choice([8, 8, 30])))
    return QueryCase(table.features, labels, batch, some_seed(rng))


QUERY = Kind(
    "query",
    "`f(X, labels, batch, seed)` gives the indices of `batch` rows to label next.",
    case=query_case,
    interface=takes("X", "labels", "batch", "seed"),
    needs=TABLE_NEEDS,
    simpler=simpler,
)
