"""From a table to a finite matrix, by rules learned from the train rows alone."""

from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike

from labelbudget.tables.table import Column, Table
from labelspec.fields import Floats, InputError, Ints, require
from labelspec.tree import Statement

if TYPE_CHECKING:
    from labelbudget.learners.features import Features
    from labelbudget.learners.text.corpus import Corpus
    from labelbudget.learners.text.vocabulary import Vocabulary

MOST_LEVELS = 64
"""Of one category, only this many of the commonest levels get a column."""

MOST_LEVELS_IN_ALL = 512
"""Shared equally among the categories, once they would need more. Each gets at least one."""


@frozen
class Rule:
    """How one of a table's columns is encoded."""

    levels: tuple[int, ...] | None = None
    """The codes that get a 0/1 column each. None for a number, and empty for free text."""

    fill: float | None = None
    """What a number's gaps become. None if the table has none."""

    flags_gaps: bool = False

    @property
    def widths(self) -> tuple[int, ...]:
        """The number of columns in each of the sources that it makes."""
        if self.levels is None:
            return (1, 1) if self.flags_gaps else (1,)
        width = len(self.levels) + self.flags_gaps
        return (width,) if width else ()


@frozen
class Encoder:
    """Imputes medians, flags gaps, one-hot encodes categories, and turns free text to TF-IDF."""

    columns: tuple[Column, ...] = field(repr=False)
    rules: tuple[Rule, ...] = field(repr=False)
    vocabulary: "Vocabulary | None" = field(default=None, repr=False)

    @classmethod
    def fit(cls, table: Table, train_rows: ArrayLike | None = None) -> "Encoder":
        rows = _checked(table, train_rows)
        rules, most = (
            [_rule(table, index, rows) for index in range(len(table.columns))],
            MOST_LEVELS,
        )
        sizes = [len(rule.levels) for rule in rules if rule.levels]
        while most > 1 and sum(min(size, most) for size in sizes) > MOST_LEVELS_IN_ALL:
            most -= 1
        cut = (evolve(r, levels=(*sorted(r.levels[:most]),)) if r.levels else r for r in rules)
        encoder = cls(table.columns, (*cut,))
        if not encoder.text_columns:
            return encoder
        from labelbudget.learners.text.vocabulary import Vocabulary

        return evolve(encoder, vocabulary=Vocabulary.fit(*encoder._text(table, rows)))

    @property
    def text_columns(self) -> list[int]:
        return [index for index, column in enumerate(self.columns) if column.kind == "text"]

    def _text(self, table: Table, rows: Ints | None) -> "tuple[Corpus, Floats]":
        from labelbudget.learners.text.corpus import Corpus

        cells = np.column_stack([_cells(table, index, rows) for index in self.text_columns])
        return table.corpus or Corpus.of([]), cells

    @property
    def starts(self) -> list[int]:
        """Where each of the table's columns starts among `names`, and last their number."""
        return [0, *accumulate(sum(rule.widths) for rule in self.rules)]

    @property
    def names(self) -> tuple[str, ...]:
        """The encoded columns, such as "Age", "Income is missing" and "Home = rent"."""
        names = (*self._names({column.name for column in self.columns}),)
        topics = self.vocabulary.topic_count(len(self._sources) - 1) if self.vocabulary else 0
        return (*names, *(f"text topic {number + 1}" for number in range(topics)))

    @property
    def _sources(self) -> Ints:
        """Where each source starts among `names`, and last where they end."""
        return np.cumsum([0, *(width for rule in self.rules for width in rule.widths)])

    def _names(self, taken: set[str]) -> Iterator[str]:
        for column, rule in zip(self.columns, self.rules, strict=True):
            if rule.levels is None:
                yield column.name
            names = [f"{column.name} = {column.levels[level]}" for level in rule.levels or ()]
            for name in [*names, f"{column.name} is missing"] if rule.flags_gaps else names:
                while name in taken:
                    name += "'"
                taken.add(name)
                yield Statement(name)

    def flag(self, index: int) -> int | None:
        """Where a column's "is missing" is among `names`. None if the train rows had no gap."""
        return self.starts[index + 1] - 1 if self.rules[index].flags_gaps else None

    def encode(self, table: Table, rows: ArrayLike | None = None) -> "Features":
        """The rows as the learners take them. A table that needs no encoding is not copied."""
        from labelbudget.learners.features import Features

        unfilled = (self.rules[index] == Rule() for index in table.gaps)
        if table.columns != self.columns or any(unfilled):
            raise InputError("an encoder transforms only the table that it was fitted on")
        chosen = _checked(table, rows)
        starts = self._sources
        if {*self.rules} == {Rule()}:
            whole = Features(table.values.T, starts)
            return whole if chosen is None else whole.take(chosen)
        cells = np.empty((len(starts) - 1, len(table if chosen is None else chosen)))
        sources = iter(cells)
        for index, (column, rule) in enumerate(zip(self.columns, self.rules, strict=True)):
            for encoded in _encoded(column, rule, _cells(table, index, chosen)):
                next(sources)[:] = encoded
        text = self.vocabulary.encode(*self._text(table, chosen)) if self.vocabulary else None
        return Features(cells, starts, text)

    def transform(self, table: Table, rows: ArrayLike | None = None) -> Floats:
        """The rows as a plain matrix, with a column for each of `names`."""
        return np.asarray(self.encode(table, rows))


def _checked(table: Table, rows: ArrayLike | None) -> Ints | None:
    if rows is None:
        return None
    chosen = np.asarray(rows)
    inside = chosen.ndim == 1 and (
        not chosen.size
        or (chosen.dtype.kind in "iu" and chosen.min() >= 0 and chosen.max() < len(table))
    )
    require(inside, "rows", f"row numbers below {len(table)}", rows)
    return chosen.astype(np.int64, copy=False)


def _cells(table: Table, index: int, rows: Ints | None) -> Floats:
    return table.values[:, index] if rows is None else table.values[:, index].take(rows)


def _rule(table: Table, index: int, rows: Ints | None) -> Rule:
    """A category's levels come commonest first. Two levels share one column."""
    if table.columns[index].kind == "text":
        return Rule((), None, bool(np.isnan(_cells(table, index, rows)).any()))
    is_number = table.columns[index].kind != "category"
    if is_number and index not in table.gaps:
        return Rule()
    cells = _cells(table, index, rows)
    filled = cells[~np.isnan(cells)] if index in table.gaps else cells
    has_gaps = len(filled) < len(cells)
    if is_number:
        return Rule(None, float(np.median(filled)) if len(filled) else 0.0, has_gaps)
    counts = np.bincount(filled.astype(np.int64))
    levels = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    return Rule((max(levels),) if len(levels) == 2 else (*levels,), None, has_gaps)


def _encoded(column: Column, rule: Rule, cells: Floats) -> Iterator[ArrayLike]:
    """The cells of each source that the rule makes."""
    if rule.levels is None or column.kind == "text":
        if rule.levels is None:
            yield cells if rule.fill is None else np.where(np.isnan(cells), rule.fill, cells)
        if rule.flags_gaps:
            yield np.isnan(cells)
        return
    # After the levels' codes come one for a gap and, as -1, one for a level never seen.
    gap, (width,) = len(column.levels), rule.widths
    recoded = np.full(gap + 2, float(width))
    recoded[[*rule.levels, gap][:width]] = range(width)
    yield (recoded if width > 1 else 1 - recoded)[np.fmin(cells, gap).astype(np.int64)]
