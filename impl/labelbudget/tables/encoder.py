"""From a table to a finite matrix, by rules learned from the train rows alone."""

from typing import NamedTuple

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from labelbudget.tables.table import Column, Table
from labelspec.fields import Floats, InputError, Ints, require
from labelspec.text import quoted
from labelspec.tree import Statement

MOST_LEVELS = 64
"""Of one category, only this many of the commonest levels get a column."""

MOST_LEVELS_IN_ALL = 512
"""Shared equally among the categories, once they would need more. Each gets at least one."""


class _Rule(NamedTuple):
    """How a column with gaps or levels is encoded. Any other column is copied."""

    fill: float | None
    levels: tuple[int, ...]
    flags_gaps: bool


@frozen
class Encoder:
    """Fills gaps with medians, flags them, and gives each level a 0/1 column."""

    names: tuple[str, ...]
    """The encoded columns, such as "Age", "Income is missing" and "Home = rent"."""

    _columns: tuple[Column, ...] = field(repr=False)
    _rules: dict[int, _Rule] = field(repr=False)
    _starts: tuple[int, ...] = field(repr=False)

    @classmethod
    def fit(cls, table: Table, train_rows: ArrayLike | None = None) -> "Encoder":
        rules = _learn(table, _checked(table, train_rows))
        taken = {column.name for column in table.columns}
        names: list[str] = []
        starts = [0]
        for index, column in enumerate(table.columns):
            if column.kind != "category":
                names.append(column.name)
            if rule := rules.get(index):
                endings = [f"= {column.levels[level]}" for level in rule.levels]
                for ending in endings + ["is missing"] * rule.flags_gaps:
                    name = f"{column.name} {ending}"
                    while name in taken:
                        name += "'"
                    taken.add(name)
                    names.append(Statement(name))
            starts.append(len(names))
        return cls(tuple(names), table.columns, rules, tuple(starts))

    def transform(self, table: Table, rows: ArrayLike | None = None) -> Floats:
        """The rows, encoded. All rows of a table that needs no encoding are its own matrix."""
        if table.columns != self._columns or not table.gaps <= self._rules.keys():
            raise InputError("an encoder transforms only the table that it was fitted on")
        chosen, source = _checked(table, rows), table.values.T
        if chosen is None and not self._rules:
            return table.values
        encoded = np.empty((len(self.names), len(table if chosen is None else chosen)))
        done = 0
        for index in [*self._rules, len(source)]:
            start = self._starts[index]
            copies = encoded[self._starts[done] : start]
            if chosen is None:
                copies[:] = source[done:index]
            else:  # The default mode would write to a buffer first.
                np.take(source[done:index], chosen, axis=1, out=copies, mode="clip")
            if rule := self._rules.get(index):
                cells = _cells(table, index, chosen)
                _apply(rule, cells, encoded[start : self._starts[index + 1]])
            done = index + 1
        return encoded.T

    def position(self, name: str) -> int:
        """Where the number or date column of this name is among `names`."""
        return self._starts[self._index(name, ("number", "date"))]

    def missing_position(self, name: str) -> int | None:
        """Where its "is missing" column is, or None if the train rows had no gap in it."""
        index = self._index(name, ("number", "date", "category"))
        flagged = index in self._rules and self._rules[index].flags_gaps
        return self._starts[index + 1] - 1 if flagged else None

    def _index(self, name: str, kinds: tuple[str, ...]) -> int:
        for index, column in enumerate(self._columns):
            if column.name == name and column.kind in kinds:
                return index
        raise InputError(f"no {' or '.join(kinds)} column is named {quoted(name)}")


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


def _learn(table: Table, rows: Ints | None) -> dict[int, _Rule]:
    rules = {}
    for index, column in enumerate(table.columns):
        if index not in table.gaps and column.kind != "category":
            continue
        cells = _cells(table, index, rows)
        filled = cells[~np.isnan(cells)] if index in table.gaps else cells
        gaps = len(filled) < len(cells)
        if column.kind == "category":
            counts = np.bincount(filled.astype(np.int64))
            commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            levels = [commonest.max()] if len(commonest) == 2 else commonest[:MOST_LEVELS]
            rules[index] = _Rule(None, tuple(map(int, levels)), gaps)
        else:
            rules[index] = _Rule(float(np.median(filled)) if len(filled) else 0.0, (), gaps)
    sizes, most = [len(rule.levels) for rule in rules.values()], MOST_LEVELS
    while most > 1 and sum(min(size, most) for size in sizes) > MOST_LEVELS_IN_ALL:
        most -= 1
    return {i: rule._replace(levels=(*sorted(rule.levels[:most]),)) for i, rule in rules.items()}


def _apply(rule: _Rule, cells: Floats, encoded: Floats) -> None:
    if rule.fill is None:
        np.equal(cells, np.array(rule.levels, float)[:, None], out=encoded[: len(rule.levels)])
    else:
        encoded[0] = cells
        encoded[0, np.isnan(cells)] = rule.fill
    if rule.flags_gaps:
        encoded[-1] = np.isnan(cells)
