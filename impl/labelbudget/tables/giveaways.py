"""Columns that tell the target, and so would make any model look good."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labelbudget.tables.screening import GLANCE
from labelbudget.tables.table import Column
from labelbudget.tables.target import Target
from labelspec.fields import Floats, Ints

COPY = "a copy or recoding of the target"

LUCK = 1 / 200
"""The chance, at most, that any of a table's columns is taken for a copy by accident."""

NEARLY_MONOTONE, FEWEST_RANKED = 0.99, 10
"""A rank correlation with a numeric target that all but tells it, and the rows that this takes."""

ERRORS_LEFT, ROWS_A_LEVEL, ROWS_A_CODE = 0.1, 5, 20
"""A category all but tells the class if it leaves this share of a blind guess's errors, with so
many rows to a level. Numbers with so many rows to a value are taken as a category's codes."""

STRAYS = 50
"""Classes lie apart in a number though one row in so many lies among another class."""


class Giveaways:
    """Sets columns against the target, with the labelled rows in the target's order."""

    def __init__(self, target: Target, used: Ints, width: int) -> None:
        self.luck = math.log(max(width, 1) / LUCK)
        self.target, self.classes = target.values[used], target.task == "classification"
        waiting = ~target.labelled if target.skipped is None else ~target.labelled & ~target.skipped
        rows, self.unvisited = np.flatnonzero(target.labelled[used]), np.flatnonzero(waiting[used])
        self.rows = rows[np.argsort(self.target[rows])]
        edges = np.flatnonzero(np.diff(self.target[self.rows])) + 1
        groups = np.split(self.rows, edges) if self.classes else [self.rows]
        self.samples = [rows[:: 1 + len(rows) * len(groups) // GLANCE] for rows in groups]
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
        if self.classes and column.whether_filled and self._of_one_class(~gaps):
            return "filled in for one class only, which gives the target away"
        return None

    def nearly_tells(self, column: Column, values: Floats) -> bool:
        """Whether the column alone all but settles the target."""
        if not self.enough:
            return False
        if not self.classes:
            cells = values[self.glance][~np.isnan(values[self.glance])]
            if column.kind == "category" or len(cells) < FEWEST_RANKED or not np.ptp(cells):
                return False
            ranks = np.searchsorted(np.sort(cells), cells)
            return bool(abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) > NEARLY_MONOTONE)
        levels = np.unique(values[self.glance])
        if column.kind == "category" or ROWS_A_CODE * len(levels) <= len(self.glance):
            codes = [np.searchsorted(levels, values[rows]) for rows in self.samples]
            counts = np.array([np.bincount(group, minlength=len(levels)) for group in codes])
            errors, blind = counts.sum() - counts.max(0).sum(), counts.sum() - counts.sum(1).max()
            return bool(
                errors <= ERRORS_LEFT * blind and ROWS_A_LEVEL * len(levels) <= counts.sum()
            )
        ordered = [np.sort(np.nan_to_num(values[rows], nan=np.inf)) for rows in self.samples]
        spans = sorted((by[len(by) // STRAYS], by[~(len(by) // STRAYS)]) for by in ordered)
        return all(below[1] < above[0] for below, above in pairwise(spans))

    def _marks_visits(self, values: Floats) -> bool:
        """Whether the unvisited rows are all blank, or share a value that no visited row has."""
        if np.isnan(first := values[self.unvisited[0]]):
            return bool(np.isnan(values[self.unvisited]).all())
        marked = values == first
        apart = not marked[self.rows].any() and marked[self.unvisited].all()
        return bool(apart) and self._beyond_luck(marked)

    def _of_one_class(self, marked: NDArray[np.bool_]) -> bool:
        labels = self.target[self.rows]
        theirs = labels[marked[self.rows]]
        if not len(theirs) or np.ptp(theirs):
            return False
        return -len(theirs) * math.log(np.mean(labels == theirs[0])) > self.luck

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
