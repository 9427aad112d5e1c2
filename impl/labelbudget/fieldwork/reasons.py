"""Why a row is on the list: how far its score falls when one cell is swapped for other rows'."""

from typing import NamedTuple

import numpy as np

from labelbudget.learners.features import Features
from labelbudget.learners.streams import MIXING, stream
from labelbudget.regimes.scout import Scorer
from labelbudget.tables import Column, Encoder, Table
from labelbudget.tables.dates import as_typed
from labelspec.fields import Floats, Ints

SWAPS = 24
"""How many random rows lend their cell in turn."""

SUSPECTS, SAMPLE = 40, 400
"""Only so many columns are tried: those that go most with the score, in so many random rows."""

SLIGHT = 0.1
"""A third column is named only if it did this share of what the first did."""

TOP = 100
"""How many rows speak for a longer list, and are worked on at once."""


class Reason(NamedTuple):
    column: str
    value: str
    lift: float
    """How much lower the score is, on average, with another row's cell in this column."""

    def __str__(self) -> str:
        return f"{self.column} = {self.value}"


class Explainer:
    """Gives reasons for one list, whose rows come best first."""

    def __init__(
        self, table: Table, encoder: Encoder, features: Features, scorer: Scorer, rows: Ints
    ) -> None:
        self._table, self._features, self._scorer, self._rows = table, features, scorer, rows
        drawn, starts = stream(0, MIXING).permutation(len(table))[:SAMPLE], np.array(encoder.starts)
        self._lenders = features.take(drawn[:SWAPS]).cells
        self._first_sources = features.starts.searchsorted(starts)
        self._suspects = _suspects(features.take(np.append(rows[:TOP], drawn)), scorer, starts)

    def drivers(self) -> list[str]:
        """The columns that most raise the scores at the top of the list."""
        lifts = self._lifts(self._rows[:TOP]).mean(axis=0)
        return [self._table.columns[self._suspects[place]].name for place in _leading(lifts)]

    def reasons(self) -> list[tuple[Reason, ...]]:
        blocks = np.split(self._rows, range(TOP, len(self._rows), TOP))
        return [*map(self._reasons_of, self._rows, np.vstack([*map(self._lifts, blocks)]))]

    def _lifts(self, rows: Ints) -> Floats:
        """Rows by suspects."""
        swaps, own = self._lenders.shape[1], self._features.take(rows)
        copies, lent = own.cells.repeat(swaps, axis=1), np.tile(self._lenders, len(rows))
        scores, lifts = self._scorer(own)[:, None], []
        for column in self._suspects:
            cells, sources = copies.copy(), slice(*self._first_sources[column : column + 2])
            cells[sources] = lent[sources]
            swapped = self._scorer(Features(cells, own.starts)).reshape(len(rows), swaps)
            lifts.append((scores - swapped).mean(axis=1))
        return np.transpose(lifts)

    def _reasons_of(self, row: int, lifts: Floats) -> tuple[Reason, ...]:
        reasons = []
        for place in _leading(lifts):
            index = self._suspects[place]
            column, cell = self._table.columns[index], self._table.values[row, index]
            reasons.append(Reason(column.name, _shown(column, cell), float(lifts[place])))
        return tuple(reasons)


def _suspects(sample: Features, scorer: Scorer, starts: Ints) -> list[int]:
    """The table's columns that go most with the score. `starts` has each one's first encoded."""
    scores, (mean, scale) = scorer(sample), sample.moments
    covariances = (scores - scores.mean()) @ ((np.asarray(sample) - mean) / scale)
    owners = starts.searchsorted(np.argsort(-abs(covariances), stable=True), "right") - 1
    return [*dict.fromkeys(owners.tolist())][:SUSPECTS]


def _leading(lifts: Floats) -> list[int]:
    """The two or three that raised the score most, if they raised it."""
    ranked, floors = np.argsort(-lifts, stable=True).tolist(), (0, 0, SLIGHT * lifts.max())
    return [place for place, floor in zip(ranked, floors, strict=False) if lifts[place] > floor]


def _shown(column: Column, cell: float) -> str:
    if np.isnan(cell):
        return "(missing)"
    if column.kind == "category":
        return column.levels[int(cell)]
    if column.kind == "date":
        return as_typed(cell)
    return f"{cell:.15g}"
