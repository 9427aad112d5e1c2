"""The kind `fieldwork`: one round of a campaign whose only state is the user's table."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike, NDArray

from labelspec.audit import Remaining
from labelspec.data import Dataset
from labelspec.fields import Ints, by_value, ints
from labelspec.kind import Kind

TABLE_ROWS = 600


class VisitList(Protocol):
    rows: Sequence[int]
    """Positions in the table."""

    ids: Sequence[Any]
    audit_rows: Sequence[int]
    remaining: Remaining | None

    reasons: Sequence[Sequence[tuple[str, str, float]]]
    """For each row, if asked: columns with their values, and how much each raised its score."""


@frozen
class FieldCase:
    truth: Dataset
    """What visits would find: 1 is a find."""

    seed: int
    visited: Ints = field(default=(), converter=ints, eq=by_value)
    skipped: Ints = field(default=(), converter=ints, eq=by_value)

    def table(self) -> dict[str, NDArray[Any]]:
        """The columns as the user holds them."""
        outcomes = np.full(len(self.truth), "", "U7")
        outcomes[self.visited] = np.take(["no", "yes"], self.truth.labels[self.visited])
        outcomes[self.skipped] = "pending"
        groups = {} if self.truth.groups is None else {"group": self.truth.groups}
        features = dict(zip(self.truth.columns, self.truth.features.T, strict=True))
        return {"id": 1000 + np.arange(len(outcomes)), "found": outcomes, **groups, **features}

    def call(self, subject: Any, table: object = None, **options: object) -> VisitList:
        roles = {"target": "found", "positive": "yes", "id": "id", "skip": "pending"}
        if self.truth.groups is not None:
            roles["group"] = "group"
        visits: VisitList = subject(table or self.table(), seed=self.seed, **roles, **options)
        return visits

    def after(self, rows: ArrayLike) -> "FieldCase":
        """The same table once these rows are visited too."""
        return evolve(self, visited=np.union1d(self.visited, ints(rows)))

    def unfound(self) -> int:
        """The positives, or groups with one, that no visit has found."""
        units = np.arange(len(self.truth)) if self.truth.groups is None else self.truth.groups
        found = units[self.visited][self.truth.labels[self.visited] == 1]
        return len(np.setdiff1d(units[self.truth.labels == 1], found))


def _campaign(_: Dataset, rng: np.random.Generator) -> FieldCase:
    """Positives are high in the first column, and mostly early in the file. A third have groups.

    Up to thirty targeted visits are made, and up to ten rows are skipped.
    """
    features = rng.normal(size=(TABLE_ROWS, 4)).round(3)
    risk = features[:, 0] + np.linspace(0.5, -0.5, TABLE_ROWS)
    groups = np.arange(TABLE_ROWS) // 2 if rng.random() < 1 / 3 else None
    truth = Dataset(features, risk > rng.uniform(0.4, 1.3), groups=groups)
    likely = np.argsort(-risk - rng.normal(size=TABLE_ROWS))
    visited, skipped = likely[: rng.integers(31)], likely[30 : rng.integers(30, 41)]
    return FieldCase(truth, int(rng.integers(10_000)), visited, skipped)


FIELDWORK = Kind(
    "fieldwork",
    "A function with the keywords of `next_visits`, which says whom to visit next.",
    case=_campaign,
)
