"""Works out, from their contents, which rows of a table stand where in the tables before it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen

from labelcheck.script.snapshots import GAP, Column, Snapshot, is_indicator
from labelspec.fields import Ints

SAMPLE = 300
"""How many rows are compared to judge a guess."""

FEWEST = 8
"""On fewer rows than this, columns may agree by chance."""

CLOSE = 0.98
"""The correlation from which one column is taken to be made of another."""

FOUND_ALIKE, FOUND_UNLIKE = 0.3, 0.98
"""The share of a column's values that must occur in another for the two to be joined on: if they
have the same name or position, and if they have not."""


class Likeness(NamedTuple):
    """How well a guess fits. Greater is better."""

    equal_columns: int = 0
    is_close: bool = False
    correlation: float = 0

    @property
    def is_evidence(self) -> bool:
        return self.equal_columns > 0 or self.is_close


@frozen(eq=False)
class Guess:
    parent: int
    positions: Ints
    likeness: Likeness


def guesses(table: Snapshot, parents: Sequence[Snapshot]) -> list[Guess]:
    """The ways in which code usually takes all its rows from one table, best first."""
    found = [
        Guess(number, positions, likeness(table, np.arange(len(table)), parent, positions))
        for number, parent in enumerate(parents)
        for positions in _selections(table, parent, parents)
    ]
    return sorted(found, key=lambda guess: guess.likeness, reverse=True)


def _selections(table: Snapshot, parent: Snapshot, others: Sequence[Snapshot]) -> Iterator[Ints]:
    count, whole = len(table), np.arange(len(parent))
    if count == len(parent):
        yield whole
    if table.index is not None and parent.index is not None:
        labels, places = np.unique(parent.index, return_index=True)
        at = np.searchsorted(labels, table.index).clip(max=len(labels) - 1)
        if len(labels) == len(parent) and (labels[at] == table.index).all():
            yield places[at]
    if count < len(parent):
        yield from (whole[:count], whole[-count:])
    for column in (other.columns[0] for other in others if other.width == 1):
        if len(column) == len(parent) and is_indicator(column):
            yield from (whole[column == side] for side in (1, 0) if (column == side).sum() == count)
        elif len(column) >= count and np.isin(column, whole).all():
            yield from (part.astype(np.int64) for part in (column[:count], column[-count:]))


def stacked(table: Snapshot, parents: Sequence[Snapshot]) -> list[Guess]:
    """The parents that the table begins with, one below the other."""
    parts: list[Guess] = []
    while start := sum(len(part.positions) for part in parts) - len(table):
        fitting = [
            Guess(number, rows, likeness(table, len(table) + start + rows, parent, rows))
            for number, parent in enumerate(parents)
            if len(rows := np.arange(len(parent))) <= min(-start, len(table) - 1)
        ]
        best = max(fitting, key=lambda guess: guess.likeness, default=None)
        if not (best and best.likeness.is_evidence):
            break
        parts.append(best)
    return parts


def likeness(table: Snapshot, rows: Ints, parent: Snapshot, positions: Ints) -> Likeness:
    step = 1 + len(rows) // SAMPLE
    ours, theirs = _varying(table.matrix(rows[::step])), _varying(parent.matrix(positions[::step]))
    if len(rows) < FEWEST or not (ours.size and theirs.size):
        return Likeness()
    present = {column.tobytes() for column in theirs.T}
    correlations = abs(_standard(ours).T @ _standard(theirs)).max(axis=1) / len(ours)
    equal = sum(column.tobytes() in present for column in ours.T)
    return Likeness(equal, bool(correlations.max() > CLOSE), round(float(correlations.mean()), 4))


def _varying(matrix: Column) -> Column:
    return matrix[:, (matrix != matrix[0]).any(axis=0)]


def _standard(matrix: Column) -> Column:
    values = np.where(matrix == GAP, np.nan, matrix.astype(np.float64))
    values -= np.nanmean(values, axis=0)
    return np.asarray(np.nan_to_num(values / np.nanstd(values, axis=0)), np.float32)


def shared_columns(table: Snapshot, parent: Snapshot) -> dict[int, int]:
    """For each column that was copied from the parent, its position there."""
    sample, shared = table.matrix(slice(None, None, 1 + len(table) // SAMPLE)), {}
    found = np.array([np.isin(sample, column).mean(axis=0) for column in parent.columns])
    is_same_shape = table.width == parent.width and len(table.columns) == len(parent.columns)
    for position, shares in enumerate(found.T):
        alike = position if is_same_shape else None
        if table.names and parent.names:
            name = table.names[position]
            alike = parent.names.index(name) if name in parent.names else None
        if alike is not None and shares[alike] >= FOUND_ALIKE:
            shared[position] = alike
        elif (shares >= FOUND_UNLIKE).sum() == 1:
            other = int(shares.argmax())
            if _covers(table.columns[position], parent.columns[other]):
                shared[position] = other
    return shared


def _covers(column: Column, original: Column) -> bool:
    """The few codes of a category may all occur in a column of counts, and be no copy of it."""
    return bool(np.isin(original, column).sum() >= FOUND_ALIKE * min(len(column), len(original)))
