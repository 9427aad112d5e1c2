"""Target leakage: columns that give the target away, and so make any model look good."""

import math
from collections.abc import Iterator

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

RARE = 0.1
"""A class under this share of the commonest one's size need not be told from the positive class."""

WIDE_GAP = 0.25
"""A stretch of a numeric target with no rows in it, as a share of the target's range."""

MOST_GRADES = 5
"""More classes than this, named 0, 1, 2 and so on, are a count and not the grades of an outcome."""


class LeakageCheck:
    """Compares columns with the target. It holds the labelled rows in the target's order."""

    def __init__(self, target: Target, used: Ints, width: int) -> None:
        self.luck = math.log(max(width, 1) / LUCK)
        self.target, self.classes = target.values[used], target.task == "classification"
        waiting = ~target.labelled if target.skipped is None else ~target.labelled & ~target.skipped
        rows, self.unvisited = np.flatnonzero(target.labelled[used]), np.flatnonzero(waiting[used])
        self.rows = rows[np.argsort(self.target[rows])]
        edges = np.flatnonzero(np.diff(self.target[self.rows])) + 1
        groups = np.split(self.rows, edges) if self.classes else [self.rows]
        self.sizes = np.array([*map(len, groups)])
        is_count = all(map(str.isdigit, target.classes)) and target.classes[:1] == ("0",)
        self.is_quantity = not self.classes or (is_count and len(groups) > MOST_GRADES)
        self.samples = [rows[:: 1 + len(rows) * len(groups) // GLANCE] for rows in groups]
        self.glance = np.concatenate(self.samples)
        self.enough = self._beyond_luck(self.target[self.glance])

    def copies(self, column: Column, values: Floats) -> str | None:
        """Why the column is the target again, or a record of the visit, if it is."""
        if column.whether_filled:
            values = np.where(values, 1.0, np.nan)
        if len(self.rows) and len(self.unvisited) and self._marks_visits(values):
            return "filled in for visited rows only"
        if self._follows(values, column.kind == "category") and not self._is_switch(values):
            return COPY
        if self.classes and (gaps := np.isnan(values)).any() and self._follows(gaps * 1.0, True):
            return "blank for some classes only, which gives the target away"
        if self.classes and column.whether_filled and self._of_one_class(~gaps):
            return "filled in for one class only, which gives the target away"
        return None

    def nearly_determines(self, column: Column, values: Floats) -> bool:
        """Whether the column alone almost determines the number, or the class of interest."""
        if not self.enough:
            return False
        if self.classes:
            return any(
                all(self._separates(column, values, sought, other) for other in others)
                for sought, others in self._contrasts()
            )
        cells = values[self.glance][~np.isnan(values[self.glance])]
        if column.kind == "category" or len(cells) < FEWEST_RANKED or not np.ptp(cells):
            return False
        ranks = np.searchsorted(np.sort(cells), cells)
        correlation = np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]
        return bool(abs(correlation) > NEARLY_MONOTONE)

    def _contrasts(self) -> Iterator[tuple[Ints, list[Ints]]]:
        """Rows of each class of interest, with those of the other classes that are not rare.

        The positive class is last. If the user named none, it may as well be the second commonest.
        """
        common = np.flatnonzero(self.sizes >= RARE * self.sizes.max())
        last, by_size = len(self.sizes) - 1, np.argsort(-self.sizes, kind="stable")
        for sought in {last, *(by_size[1:2] if len(common) <= 2 else ())}:
            others = [self.samples[other] for other in common if other != sought]
            rows = np.concatenate([self.samples[sought], *others])
            if others and self._beyond_luck(self.target[rows] == self.target[rows[0]]):
                yield self.samples[sought], others

    def _separates(self, column: Column, values: Floats, *classes: Ints) -> bool:
        """Whether the column tells the rows of one class from those of another."""
        levels, rows = np.unique(values[np.concatenate(classes)]), sum(map(len, classes))
        if column.kind == "category" or ROWS_A_CODE * len(levels) <= rows:
            codes = [np.searchsorted(levels, values[one]) for one in classes]
            counts = np.array([np.bincount(one, minlength=len(levels)) for one in codes])
            errors, blind = counts.min(axis=0).sum(), min(map(len, classes))
            return bool(errors <= ERRORS_LEFT * blind and ROWS_A_LEVEL * len(levels) <= rows)
        ordered = [np.sort(np.nan_to_num(values[one], nan=np.inf)) for one in classes]
        below, above = sorted((by[len(by) // STRAYS], by[~(len(by) // STRAYS)]) for by in ordered)
        return bool(below[1] < above[0])

    def _is_switch(self, values: Floats) -> bool:
        """Whether two values part a count at its zeros, or at a wide gap, as "open" parts sales.

        Such a column causes the target. A band that is made from the target cuts it anywhere.
        """
        rows = self.rows[~np.isnan(values[self.rows])]
        cuts, target = np.flatnonzero(np.diff(values[rows])), self.target[rows]
        if not self.is_quantity or len(cuts) != 1 or len(np.unique(target)) < 3:
            return False
        below, above = target[cuts[0] : cuts[0] + 2]
        return bool(below == target[0] or above - below > WIDE_GAP * np.ptp(target))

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
        """Whether these cells have so many permutations that a perfect match is no accident."""
        counts = np.unique(cells, return_counts=True)[1]
        ties = sum(math.lgamma(count + 1) for count in counts[counts > 1])
        return math.lgamma(counts.sum() + 1) - ties > self.luck
