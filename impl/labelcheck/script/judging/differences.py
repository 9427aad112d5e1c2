"""Compares a table, and all that it was made of, between the first run and one on changed rows."""

import re
from typing import Literal

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from labelcheck.script.judging.lineage import Lineage
from labelcheck.script.judging.matching import likeness
from labelcheck.script.records import Key, Sighting
from labelcheck.script.snapshots import GAP, Column, Snapshot, is_indicator
from labelcheck.text import counted, listed, quoted
from labelspec.fields import Ints

ROUNDING = 1e-5
"""A value has moved if it differs by more than this share of its column's typical size."""

RANKING_MOVED = 0.75
"""Changed rows move over this share of importances or correlations, but few counts of levels."""

_PICKS_BY_POSITION = re.compile(r"duplicate|unique|sample|head\(|tail\(")


class Upset(Exception):
    """Something harmless hides whatever else the change did."""

    def __init__(self, sort: Literal["rows", "chance", "other"], reason: str) -> None:
        super().__init__(reason)
        self.sort = sort


@frozen
class Step:
    """A table in which rows that were left alone are first seen to differ."""

    table: Sighting
    how: str


def moved_cells(before: Snapshot, after: Snapshot, rows: Ints) -> NDArray[np.bool_]:
    """For tables of the same length. If their columns differ, every cell has moved."""
    moved = np.full((len(before.columns), len(rows)), before.width != after.width)
    for at, (old, new) in enumerate(zip(before.columns, after.columns, strict=False)):
        if before.digests[at] != after.digests[at]:
            size = abs(old[old != GAP]).sum() / len(old)
            moved[at] |= abs(old[rows] - new[rows]) > ROUNDING * size
    return moved.T


def are_alike(before: Snapshot, after: Snapshot) -> bool:
    return (
        len(before) == len(after) and not moved_cells(before, after, np.arange(len(before))).any()
    )


@frozen
class Comparison:
    first: Lineage
    second: Lineage

    changed: Ints
    """The identities of the rows that were changed."""

    sides: tuple[Ints, Ints]
    """Those of the fitted rows, and of the scored ones."""

    labels_changed: bool

    def did_reach(self, before: Key, after: Key) -> bool:
        """Whether changed rows were in this table, and now differ or have left it."""
        old, new = (
            self.first.recording.sightings[before],
            self.second.recording.sightings.get(after),
        )
        rows = np.flatnonzero(np.isin(self.first.rows(before), self.changed))
        if not (new and len(rows)):
            return False
        return (
            len(old.table) != len(new.table) or moved_cells(old.table, new.table, rows).any().item()
        )

    def has_moved_ranking(self, table: Sighting) -> bool:
        """Whether it keeps a few columns by a figure for each, and those figures moved."""
        first, second = self.first.recording.sightings, self.second.recording.sightings
        columns = max((maker.table.width for maker in self.first.makers(table)), default=0)
        waiting, visited = set(table.parents), set()
        while waiting:
            visited.add(key := waiting.pop())
            figures = first[key].table
            if len(figures) > columns or self.first.trace(key).is_known:
                continue
            waiting |= set(first[key].parents) - visited
            is_a_ranking = figures.width == 1 and (figures.columns[0] % 1).any()
            leaves_some_out = table.table.width < len(figures) - 1  # Besides the labels.
            again = second.get(key, first[key]).table
            if is_a_ranking and leaves_some_out and len(again) == len(figures):
                moved = moved_cells(figures, again, np.arange(len(figures)))
                if moved.mean() > RANKING_MOVED:
                    return True
        return False

    def steps(self, before: Key, after: Key) -> list[Step]:
        """Where the other rows of this table began to move."""
        end, later = self.first.recording.sightings[before], self.second.recording.sightings
        steps: list[Step] = []
        moved: dict[Sighting, Ints] = {}
        fed = False
        for old in self.first.ancestry(before):
            if not (new := later[after] if old is end else later.get(old.key)):
                continue
            try:
                if not self._has_same_rows(old, new):
                    return [*steps, self._selection(old, new)]
                moved[old], columns = self._moved(old, new)
            except Upset:
                if fed:
                    return steps
                raise
            inherited = [moved[maker] for maker in self.first.makers(old) if maker in moved]
            is_new = len(np.setdiff1d(moved[old], np.concatenate([moved[old][:0], *inherited])))
            if is_new and (not steps or self._holds_both_sides(old)):
                steps.append(Step(old, _described(old.table, new.table, columns)))
                fed = fed or self._feeds(old, columns, end)
        return steps

    def check_tracing(self, key: Key) -> None:
        """Had rows been mistaken for one another, the changed ones would seem to stay still."""
        for old in self.first.ancestry(key):
            new = self.second.recording.sightings.get(old.key)
            if not (new and self._has_same_rows(old, new)):
                return
            is_changed = np.isin(self.first.rows(old.key), self.changed)
            cells = moved_cells(old.table, new.table, np.arange(len(old.table)))
            moves = cells.sum(axis=1) > 0
            if moves[is_changed].mean() < min(1 / 2, 2 * moves[~is_changed].mean()):
                raise Upset("other", f"the rows could not be followed through {old.key.place}")

    def _others(self, table: Sighting) -> Ints:
        rows = self.first.rows(table.key)
        return np.flatnonzero((rows >= 0) & ~np.isin(rows, self.changed))

    def is_still(self, before: Key, after: Key) -> bool:
        """Whether the rows of this table that were left alone are as they were."""
        old, new = self.first.recording.sightings[before], self.second.recording.sightings[after]
        if len(old.table) == len(new.table):
            unchanged = np.flatnonzero(~np.isin(self.first.rows(old.key), self.changed))
            return not moved_cells(old.table, new.table, unchanged).any()
        kept = np.flatnonzero(~np.isin(self.second.rows(new.key), self.changed))
        return are_alike(old.table.take(self._others(old)), new.table.take(kept))

    def _has_same_rows(self, old: Sighting, new: Sighting) -> bool:
        if len(old.table) != len(new.table):
            return False
        before, after = self.first.rows(old.key), self.second.rows(new.key)
        return bool(((before == after) | (before < 0) | (after < 0)).all())

    def _holds_both_sides(self, table: Sighting) -> bool:
        return all(np.isin(side, self.first.rows(table.key)).any() for side in self.sides)

    def _selection(self, old: Sighting, new: Sighting) -> Step:
        """A filter that keeps other rows than it did judges them by the changed ones."""
        before, after = self.first.rows(old.key), self.second.rows(new.key)
        gone, come = (~np.isin(a, b) & (a >= 0) for a, b in [(before, after), (after, before)])
        others = np.setdiff1d(np.union1d(before[gone], after[come]), self.changed)
        stayed = [rows[np.isin(rows, np.intersect1d(before, after))] for rows in (before, after)]
        is_in_order = np.array_equal(stayed[0], stayed[1])
        reason = f"the change altered which rows pass {old.key.place}, or their order"
        if is_in_order and not len(others):
            raise Upset("rows" if come.any() else "other", reason)
        is_by_value = is_in_order and not _PICKS_BY_POSITION.search(old.key.place.code)
        is_sure = len(others) > (before < 0).sum() + (after < 0).sum() and not self.labels_changed
        is_inside = _lies_inside(before, gone, others) or _lies_inside(after, come, others)
        crossed = np.isin(after[come], np.concatenate(self.sides)).any()
        if is_by_value and is_sure and is_inside and (self._holds_both_sides(old) or not crossed):
            return Step(old, f"which rows are kept here ({len(others):,} came or went)")
        raise Upset("rows", reason)

    def _moved(self, old: Sighting, new: Sighting) -> tuple[Ints, NDArray[np.bool_]]:
        """The other rows that moved in this table, and which of their cells."""
        others = self._others(old)
        cells = moved_cells(old.table, new.table, others)
        if cells.any() and _is_recoded(
            old.table, new.table, others, np.flatnonzero(cells.any(axis=0))
        ):
            raise Upset("other", f"the change altered the codes of a category at {old.key.place}")
        return self.first.rows(old.key)[others[cells.any(axis=1)]], cells

    def _feeds(self, table: Sighting, cells: NDArray[np.bool_], end: Sighting) -> bool:
        """Whether a column that moved is to be seen in the last table."""
        rows = self.first.rows(table.key), self.first.rows(end.key)
        known, at, end_at = np.intersect1d(*rows, return_indices=True)
        moved = table.table.only(np.flatnonzero(cells.any(axis=0)))
        return likeness(moved, at[known >= 0], end.table, end_at[known >= 0]).is_evidence


def _lies_inside(rows: Ints, differs: NDArray[np.bool_], others: Ints) -> bool:
    """A slice of a shortened table gains and loses rows only at its ends."""
    staying, at = np.flatnonzero(~differs), np.flatnonzero(np.isin(rows, others))
    return len(staying) > 0 and bool(((staying[0] < at) & (at < staying[-1])).any())


def _is_recoded(old: Snapshot, new: Snapshot, rows: Ints, moved: Ints) -> bool:
    """Whether one-hot or label encoding met another set of levels."""
    if old.width != new.width:
        return old.width - old.indicators == new.width - new.indicators
    pairs = [(old.columns[at], new.columns[at]) for at in moved]
    if old.names != new.names:
        return all(is_indicator(before) and is_indicator(after) for before, after in pairs)
    return any(_are_codes(a) and _are_codes(b) and _pair_off(a[rows], b[rows]) for a, b in pairs)


def _are_codes(column: Column) -> bool:
    levels = np.unique(column[column != GAP])
    return not (levels % 1).any() and bool((abs(levels) <= 2 * len(levels)).all())


def _pair_off(before: Column, after: Column) -> bool:
    pairs = np.unique(np.stack([before, after]), axis=1).shape[1]
    return pairs == len(np.unique(before)) == len(np.unique(after))


def _described(old: Snapshot, new: Snapshot, cells: NDArray[np.bool_]) -> str:
    if old.width != new.width or old.names != new.names:
        return "which columns are kept here"
    rows, columns = cells.any(axis=1).sum(), np.flatnonzero(cells.any(axis=0))
    named = f", in {listed([quoted(old.names[at]) for at in columns], 3)}" if old.names else ""
    return f"{counted(rows, 'other row')} here{named}"
