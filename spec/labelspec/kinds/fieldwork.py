"""The kind `fieldwork`: one round of a campaign, whose state is a table and its worksheets."""

import csv
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from attrs import evolve, field
from numpy.typing import ArrayLike, NDArray

from labelspec.audit import Remaining
from labelspec.campaign import Outlook, Round
from labelspec.data import Columns, Dataset
from labelspec.environment import scratch_file
from labelspec.fields import Ints, by_value, ints
from labelspec.kind import Kind
from labelspec.records import record

TABLE_ROWS = 600
FIRST_ID = 1000
"""A row's id is this plus its number."""


class VisitList(Protocol):
    rows: Sequence[int]
    """Positions in the table."""

    ids: Sequence[Any]
    audit_rows: Sequence[int]
    remaining: Remaining | None
    rounds: Sequence[Round]
    outlook: Outlook | None

    reasons: Sequence[Sequence[tuple[str, str, float]]]
    """For each row, if asked: columns with their values, and how much each raised its score."""


def _rows() -> Any:
    return field(default=(), converter=ints, eq=by_value)


@record
class FieldCase:
    """A campaign's state, with the truth that the subject is not shown."""

    truth: Dataset
    """What visits would find: 1 is a find."""

    seed: int

    visited: Ints = _rows()
    """The rows whose outcome is in the table."""

    skipped: Ints = _rows()
    """The rows whose target is "pending"."""

    absent: Ints = _rows()
    """The rows that have left the table, or have yet to join it."""

    filled: Ints = _rows()
    """The rows whose outcome is in a worksheet."""

    results: tuple[Any, ...] = field(default=(), repr=False)
    """The worksheets so far, each as a mapping of columns."""

    def table(self) -> dict[str, NDArray[Any]]:
        """The columns as the user holds them."""
        outcomes = np.full(len(self.truth), "", "U7")
        outcomes[self.visited] = self._outcomes(self.visited)
        outcomes[self.skipped] = "pending"
        groups = {} if self.truth.groups is None else {"group": self.truth.groups}
        features = dict(zip(self.truth.columns, self.truth.features.T, strict=True))
        whole = {"id": FIRST_ID + np.arange(len(outcomes)), "found": outcomes, **groups, **features}
        return {name: np.delete(cells, self.absent) for name, cells in whole.items()}

    def call(self, subject: Any, table: Columns | None = None, **options: object) -> VisitList:
        given: dict[str, object] = {"target": "found", "positive": "yes", "id": "id"}
        given |= {"skip": "pending", "seed": self.seed}
        given |= {"results": [*self.results]} if self.results else {}
        given |= {} if self.truth.groups is None else {"group": "group"}
        visits: VisitList = subject(table or self.table(), **given | options)
        return visits

    def worksheet(self, subject: Any, **options: Any) -> dict[str, list[str]]:
        """The next list, as the columns of the CSV file that the subject writes."""
        with scratch_file("round.csv") as file:
            self.call(subject, worksheet=file, **options)
            with file.open(encoding="utf-8-sig", newline="") as text:
                return {name: cells for name, *cells in zip(*csv.reader(text), strict=True)}

    def after(self, rows: ArrayLike) -> "FieldCase":
        """The state once these rows' outcomes are typed into the table."""
        return evolve(self, visited=np.union1d(self.visited, ints(rows)))

    def after_round(self, subject: Any, unfilled: ArrayLike = (), **options: Any) -> "FieldCase":
        """The state once the next worksheet is filled in, but for the `unfilled` rows."""
        sheet = self.worksheet(subject, **options)
        rows = rows_of(sheet["id"])
        is_filled = ~np.isin(rows, unfilled)
        sheet["found"] = np.where(is_filled, self._outcomes(rows), "").tolist()
        filled = np.union1d(self.filled, rows[is_filled])
        return evolve(self, filled=filled, results=(*self.results, sheet))

    def without(self, rows: ArrayLike) -> "FieldCase":
        """The state once these rows have left the table."""
        return evolve(self, absent=np.union1d(self.absent, ints(rows)))

    def finds(self) -> Ints:
        known = np.union1d(self.visited, self.filled)
        return np.intersect1d(known, np.flatnonzero(self.truth.labels))

    def unfound(self) -> int:
        """The table's positives, or groups with one, that no visit has found."""
        units = np.arange(len(self.truth)) if self.truth.groups is None else self.truth.groups
        positives = np.setdiff1d(np.flatnonzero(self.truth.labels), self.absent)
        return len(np.setdiff1d(units[positives], units[self.finds()]))

    def _outcomes(self, rows: Ints) -> NDArray[np.str_]:
        return np.take(["no", "yes"], self.truth.labels[rows])


def rows_of(ids: Sequence[Any]) -> Ints:
    """The rows of the truth that have these ids."""
    return np.array([int(id) - FIRST_ID for id in ids], np.int64)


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


def fresh(case: FieldCase) -> FieldCase:
    """The case's rows with no groups, before any is visited or skipped."""
    return FieldCase(evolve(case.truth, groups=None), case.seed)


FIELDWORK = Kind(
    "fieldwork",
    "A function with the keywords of `next_visits`, which says whom to visit next.",
    case=_campaign,
)
