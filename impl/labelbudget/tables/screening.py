"""Which columns must not become features: those that name rows, and those that tell the target."""

import math
import re
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelbudget.tables.encoder import MOST_LEVELS
from labelbudget.tables.table import Column
from labelspec.fields import Floats, Ints

_GLANCE = 1000
"""Most columns are cleared by this many cells, so that a long table is not searched in vain."""

_ROW_NAME = re.compile(r"(?i)unnamed: ?\d+|row[ _.]?(names?|n[a-z]*)?|index|__index_level_\d+__|#")
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|no|nr|number))\.?$|[a-z](Id|ID)$|^(?i:id)[\W_]")
_LUCK = math.log(100_000)
"""A pattern is believed if luck would show it in no more than one column of this many."""


def names_rows(column: Column, values: Floats) -> str | None:
    """Why a column can teach nothing about another row, if that is so."""
    glance = values[:_GLANCE][~np.isnan(values[:_GLANCE])]
    if column.kind != "category" and (glance % 1).any() and np.ptp(glance):
        return None
    named = _ROW_NAME.fullmatch(column.name) or _ID_NAME.search(column.name)
    if column.kind == "number" and not named and 1 < len(np.unique(glance)) < len(glance):
        return None
    filled = values[~np.isnan(values)]
    distinct, counts = np.unique(filled, return_counts=True)
    rows = len(filled)
    if not rows:
        return "empty"
    if len(distinct) == 1 and rows == len(values):
        return "the same in every row"
    if column.kind == "category":
        return too_varied(len(distinct), rows) or _thinly_spread(counts)
    if column.kind == "date" or (distinct % 1).any():
        return None
    if len(distinct) < rows:
        mostly = len(distinct) > max(0.9 * rows, 20)
        return "an id, by its name" if named and mostly else None
    # Measurements this close together would have repeated a value, as birthdays do.
    spread = 2 * (distinct[3 * rows // 4] - distinct[rows // 4])
    counting = rows >= 5 and distinct[0] in (0, 1) and distinct[-1] - distinct[0] == rows - 1
    if counting or _ROW_NAME.fullmatch(column.name) or rows**2 > 2 * _LUCK * spread > 0:
        return "a row number or an id"
    long = distinct[0] >= 1e9 and distinct[-1] < 10 * distinct[0]
    return "an id" if named or (long and rows >= 10) else None


def too_varied(distinct: int, rows: int) -> str | None:
    if distinct > max(rows / 2, 10) or distinct == rows > 4:
        return f"an id or free text: {distinct:,} different values"
    return None


def _thinly_spread(counts: Ints) -> str | None:
    if np.sort(counts)[-MOST_LEVELS:].sum() < 0.1 * counts.sum():
        return f"{len(counts):,} different values, none of them common"
    return None


class Giveaways:
    """Sets columns against the target of the labelled rows."""

    def __init__(self, target: NDArray[Any], labelled: NDArray[np.bool_], classes: bool) -> None:
        self.classes, self.unvisited = classes, np.flatnonzero(~labelled)
        rows = np.flatnonzero(labelled)
        self.rows = rows[np.argsort(target[rows], kind="stable")]
        self.target = target[self.rows]
        self.edges = np.flatnonzero(self.target[1:] != self.target[:-1]) + 1 if classes else []
        groups = np.split(np.arange(len(rows)), self.edges)
        self.samples = [it[:: 1 + len(it) * len(groups) // _GLANCE] for it in groups]
        self.glance = np.concatenate(self.samples)
        self.informative = classes and _beyond_luck(self.target[self.glance] * 1.0)

    def copies(self, column: Column, values: Floats) -> str | None:
        """Why the column is the target again, or a record of the visit, if it is."""
        if len(self.rows) and len(self.unvisited) and self._marks_visits(values):
            return "filled in for visited rows only"
        for recode, why in [
            (np.asarray, "a copy or recoding of the target"),
            (lambda cells: np.isnan(cells) * 1.0, "whether it is filled in tells the target"),
        ]:
            glance = recode(values[self.rows[self.glance]])
            if self._follows(glance, self.target[self.glance], column):
                cells = recode(values[self.rows])
                if self._follows(cells, self.target, column) and _beyond_luck(cells):
                    return why
        return None

    def _marks_visits(self, values: Floats) -> bool:
        first = values[self.unvisited[0]]
        if np.isnan(first):
            return bool(np.isnan(values[self.unvisited]).all())
        if len(self.unvisited) < 10 or (values[self.unvisited[:10]] != first).any():
            return False
        marked = values == first
        return np.array_equal(np.flatnonzero(marked), self.unvisited) and _beyond_luck(marked * 1.0)

    def _follows(self, cells: Floats, target: NDArray[Any], column: Column) -> bool:
        """Whether the cells, in the target's order, vary and are a function of the target."""
        filled = ~np.isnan(cells)
        steps = np.diff(cells[filled])
        if not steps.any() or steps[np.diff(target[filled]) == 0].any():
            return False
        if self.classes:
            return True
        if column.kind == "category":
            return np.count_nonzero(steps) < len(np.unique(cells[filled]))
        return bool(steps.min() >= 0 or steps.max() <= 0)

    def nearly_tells(self, column: Column, values: Floats) -> bool:
        """Whether the column alone all but settles the target."""
        cells, target = values[self.rows[self.glance]], self.target[self.glance]
        if not self.classes:
            filled = ~np.isnan(cells)
            if column.kind == "category" or filled.sum() < 10:
                return False
            cells, target = (np.argsort(np.argsort(it[filled])) for it in (cells, target))
            return bool(
                len(np.unique(values[self.rows[self.glance]])) > 10
                and abs(np.corrcoef(cells, target)[0, 1]) > 0.99
            )
        if not len(self.edges) or not self.informative:
            return False
        groups = [values[self.rows[sample]] for sample in self.samples]
        if column.kind == "category":
            size = len(column.levels) + 1
            counts = np.array(
                [np.bincount(np.nan_to_num(it + 1).astype(int), minlength=size) for it in groups]
            )
            return bool(
                counts.max(axis=0).sum()
                >= len(cells) - 0.05 * (len(cells) - counts.sum(axis=1).max())
                and 5 * size <= len(cells)
            )
        spans = []
        for group in groups:
            ordered = np.sort(np.where(np.isnan(group), np.inf, group))
            spans.append((ordered[len(group) // 50], ordered[-1 - len(group) // 50]))
        spans.sort()
        return all(below[1] < above[0] for below, above in pairwise(spans))


def _beyond_luck(cells: Floats) -> bool:
    """Whether these cells can be put in so many orders that a telling one is no accident."""
    counts = np.unique(cells[~np.isnan(cells)], return_counts=True)[1]
    return (
        math.lgamma(counts.sum() + 1) - sum(math.lgamma(n + 1) for n in counts[counts > 1]) > _LUCK
    )
