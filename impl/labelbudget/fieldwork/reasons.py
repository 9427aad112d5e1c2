"""Why a row is on the list, by permutation importance: how far its score falls when one of its
cells is replaced with other rows'."""

from typing import NamedTuple

import numpy as np

from labelbudget.learners.features import Features, Scorer
from labelbudget.learners.streams import MIXING, stream
from labelbudget.tables import Column, Encoder, Table
from labelbudget.tables.dates import as_typed
from labelcheck.text import quoted
from labelspec.fields import Floats, Ints

SWAPS = 24
"""How many random rows' cells replace a row's own, in turn."""

CANDIDATES, SAMPLE = 40, 400
"""Only so many columns are tried: those most correlated with the score, in so many random rows."""

SLIGHT = 0.1
"""A third column is named only if its lift is this share of the first's."""

TOP = 100
"""How many rows decide a longer list's drivers, and are worked on at once."""

MOST_WORDS = 4
"""How many words or pairs are named for a row."""

_TEXT = -1  # Stands among the candidates for all the free-text columns, which are read together.


class Reason(NamedTuple):
    column: str
    value: str
    lift: float
    """How much lower the score is, on average, with another row's cell in this column."""

    def __str__(self) -> str:
        return f"{self.column} = {self.value}"


class WordsReason(Reason):
    """Its value lists the words of a free-text cell that raised the score most."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"{self.column} has {self.value}"


class Explainer:
    """Gives reasons for one list, whose rows come best first."""

    def __init__(
        self, table: Table, encoder: Encoder, features: Features, scorer: Scorer, rows: Ints
    ) -> None:
        self._table, self._features, self._scorer, self._rows = table, features, scorer, rows
        drawn, starts = stream(0, MIXING).permutation(len(table))[:SAMPLE], np.array(encoder.starts)
        self._donors, self._text_columns = features.take(drawn[:SWAPS]), encoder.text_columns
        self._first_sources = features.starts.searchsorted(starts)
        self._candidates = _candidates(features.take(np.append(rows[:TOP], drawn)), scorer, starts)

    def drivers(self) -> list[str]:
        """The columns that most raise the scores at the top of the list."""
        lifts = self._lifts(self._rows[:TOP]).mean(axis=0)
        leading = [self._candidates[place] for place in _leading(lifts)]
        columns = (at for one in leading for at in (self._text_columns if one == _TEXT else [one]))
        return [self._table.columns[index].name for index in dict.fromkeys(columns)]

    def reasons(self) -> list[tuple[Reason, ...]]:
        blocks = np.split(self._rows, range(TOP, len(self._rows), TOP))
        return [*map(self._reasons_of, self._rows, np.vstack([*map(self._lifts, blocks)]))]

    def _lifts(self, rows: Ints) -> Floats:
        """Each row's fall in score when each candidate column is permuted."""
        swaps, scores = len(self._donors), self._scorer(self._features.take(rows))[:, None]
        own = self._features.take(rows.repeat(swaps))
        donors, lifts = self._donors.take(np.tile(np.arange(swaps), len(rows))), []
        for column in self._candidates:
            cells, text = own.cells.copy(), donors.text if column == _TEXT else own.text
            if column != _TEXT:
                sources = slice(*self._first_sources[column : column + 2])
                cells[sources] = donors.cells[sources]
            swapped = self._scorer(Features(cells, own.starts, text)).reshape(len(rows), swaps)
            lifts.append((scores - swapped).mean(axis=1))
        return np.transpose(lifts)

    def _reasons_of(self, row: int, lifts: Floats) -> tuple[Reason, ...]:
        reasons: list[Reason] = []
        for place in _leading(lifts):
            index, lift = self._candidates[place], float(lifts[place])
            if index == _TEXT:
                reasons += self._words(row, lift)
            else:
                column, cell = self._table.columns[index], self._table.values[row, index]
                reasons.append(Reason(column.name, _shown(column, cell), lift))
        return tuple(reasons[:3])

    def _words(self, row: int, lift: float) -> list[Reason]:
        """The terms that add most to an empty text's score, under the first column that has each.

        The columns share the text's lift as their named terms share what those add.
        """
        table, own = self._table, self._features.take(np.array([row]))
        assert own.text
        assert table.corpus
        terms, alone = own.text.one_by_one()
        scores = self._scorer(Features(own.cells.repeat(len(terms) + 1, axis=1), own.starts, alone))
        gains, cells = scores[:-1] - scores[-1], table.values[row]
        spelled = {at: table.corpus.spelled(cells[at : at + 1]) for at in self._text_columns}
        named: dict[int, dict[str, float]] = {}
        shown: list[set[str]] = []
        for place in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]:
            index = next(at for at in spelled if terms[place] in spelled[at])
            term = spelled[index][terms[place]]
            if len(shown) < MOST_WORDS and all(map({*term.split()}.isdisjoint, shown)):
                named.setdefault(index, {})[quoted(term)] = float(gains[place])
                shown.append({*term.split()})
        total = sum(sum(words.values()) for words in named.values())
        return [
            WordsReason(
                table.columns[at].name, ", ".join(words), lift * sum(words.values()) / total
            )
            for at, words in named.items()
        ]


def _candidates(sample: Features, scorer: Scorer, starts: Ints) -> list[int]:
    """The table's columns most correlated with the score. `starts` has each one's first encoded."""
    scores, (mean, scale) = scorer(sample), sample.moments
    covariances = (scores - scores.mean()) @ ((np.asarray(sample.without_text()) - mean) / scale)
    owners = starts.searchsorted(np.argsort(-abs(covariances), kind="stable"), "right") - 1
    return [*dict.fromkeys(owners.tolist())][:CANDIDATES] + [_TEXT] * bool(sample.text)


def _leading(lifts: Floats) -> list[int]:
    """The two or three that raised the score most, if they raised it."""
    ranked, floors = np.argsort(-lifts, kind="stable").tolist(), (0, 0, SLIGHT * lifts.max())
    return [place for place, floor in zip(ranked, floors, strict=False) if lifts[place] > floor]


def _shown(column: Column, cell: float) -> str:
    if np.isnan(cell):
        return "(missing)"
    if column.kind == "text":  # Its words are explained apart, so this is of its gap's flag.
        return "(filled in)"
    if column.kind == "category":
        return column.levels[int(cell)]
    if column.kind == "date":
        return as_typed(cell)
    return f"{cell:.15g}"
