"""Columns that tell the target, and so would make any model look good."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from labelbudget.tables.table import Column
from labelbudget.tables.target import Target
from labelspec.fields import Floats

COPY = "a copy or recoding of the target"

_GLANCE = 1000
"""About how many rows are looked at first, so that a long table is not searched in vain."""


class Giveaways:
    """Sets columns against the target, with the labelled rows in the target's order."""

    def __init__(self, target: Target, width: int) -> None:
        self.luck = math.log(200 * max(width, 1))
        self.target, self.classes = target.values, target.task == "classification"
        rows, self.unvisited = np.flatnonzero(target.labelled), np.flatnonzero(~target.labelled)
        self.rows = rows[np.argsort(self.target[rows])]
        edges = np.flatnonzero(np.diff(self.target[self.rows])) + 1
        groups = np.split(self.rows, edges) if self.classes else [self.rows]
        self.samples = [rows[:: 1 + len(rows) * len(groups) // _GLANCE] for rows in groups]
        self.glance = np.concatenate(self.samples)
        self.enough = self._beyond_luck(self.target[self.glance])

    def copies(self, column: Column, values: Floats) -> str | None:
        """Why the column is the target again, or a record of the visit, if it is."""
        if column.whether_filled:
            values = np.where(values, 1.0, np.nan)
        if len(self.rows) and len(self.unvisited) and self._marks_visits(values):
            return "filled in for visited rows only"
        if self._follows(values, column.kind == "category"):
            return COPY
        if self.classes and (gaps := np.isnan(values)).any() and self._follows(gaps * 1.0, True):
            return "blank for some classes only, which gives the target away"
        return None

    def nearly_tells(self, column: Column, values: Floats) -> bool:
        """Whether the column alone all but settles the target."""
        if not self.enough:
            return False
        if not self.classes:
            cells = values[self.glance][~np.isnan(values[self.glance])]
            if column.kind == "category" or len(cells) < 10 or not np.ptp(cells):
                return False
            ranks = np.searchsorted(np.sort(cells), cells)
            return bool(abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) > 0.99)
        levels = np.unique(values[self.glance])
        if column.kind == "category" or 20 * len(levels) <= len(self.glance):  # Or a number code.
            codes = [np.searchsorted(levels, values[rows]) for rows in self.samples]
            counts = np.array([np.bincount(group, minlength=len(levels)) for group in codes])
            errors, blind = (counts.sum() - it for it in (counts.max(0).sum(), counts.sum(1).max()))
            return bool(errors <= 0.1 * blind and 5 * len(levels) <= counts.sum())
        ordered = [np.sort(np.nan_to_num(values[rows], nan=np.inf)) for rows in self.samples]
        spans = sorted((cells[len(cells) // 50], cells[-1 - len(cells) // 50]) for cells in ordered)
        return all(below[1] < above[0] for below, above in pairwise(spans))

    def _marks_visits(self, values: Floats) -> bool:
        """Whether the unvisited rows are all blank, or share a value that no visited row has."""
        first, few = values[self.unvisited[0]], values[self.unvisited[:10]]
        if np.isnan(few).all():
            return bool(np.isnan(values[self.unvisited]).all())
        if (few != first).any():
            return False
        marked = values == first
        return np.array_equal(np.flatnonzero(marked), self.unvisited) and self._beyond_luck(marked)

    def _follows(self, values: Floats, unordered: bool) -> bool:
        """Whether the filled cells are a function of the target: of a number, a monotone one."""
        for rows in (self.glance, self.rows):
            rows = rows[~np.isnan(values[rows])]
            steps = np.diff(values[rows])
            if steps[np.diff(self.target[rows]) == 0].any():
                return False
            if not self.classes and unordered:
                if np.count_nonzero(steps) >= len(np.unique(values[rows])):
                    return False
            elif not self.classes and (steps < 0).any() and (steps > 0).any():
                return False
        return self._beyond_luck(values[rows])

    def _beyond_luck(self, cells: ArrayLike) -> bool:
        """Whether these cells can be put in so many orders that a telling one is no accident."""
        counts = np.unique(cells, return_counts=True)[1]
        ties = sum(math.lgamma(count + 1) for count in counts[counts > 1])
        return math.lgamma(counts.sum() + 1) - ties > self.luck
