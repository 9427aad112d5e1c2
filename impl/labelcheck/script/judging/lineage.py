"""Follows each row of a recorded table back to the row that was loaded."""

from collections.abc import Sequence

import numpy as np
from attrs import Factory, frozen

from labelcheck.script.judging.matching import (
    Guess,
    Likeness,
    guesses,
    shared_columns,
    stacked,
)
from labelcheck.script.records import Key, Recording, Sighting
from labelspec.fields import UNKNOWN, Ints

ROW_BITS = 32
"""A row's identity is its source's number above this many bits, and its position below."""

INVENTED = 1 << 30
"""The numbers of sources from here on stand for rows that a resampler made up."""

MOSTLY = 0.5
"""The share of a table's rows that must be known for it to count as traced."""

MOST_SEARCHED = 40
"""How many earlier tables are searched for rows that the statement's own tables do not explain."""

_NO_MATCH = -2


@frozen(eq=False)
class Trace:
    rows: Ints
    """Each row's identity, or `UNKNOWN`. A copy of a row has the same one."""

    through: tuple[Sighting, ...]
    """The tables that it took them from."""

    @property
    def is_known(self) -> bool:
        return bool((self.rows >= 0).mean() >= MOSTLY)


@frozen
class Lineage:
    recording: Recording

    resamplers: dict[int, Key] = Factory(dict)
    """Where each source of invented rows was made."""

    _traces: dict[Key, Trace] = Factory(dict)

    def rows(self, key: Key) -> Ints:
        return self.trace(key).rows

    def trace(self, key: Key) -> Trace:
        waiting = [key]
        while key not in self._traces:  # Not by recursion, as a notebook's line of tables is long.
            table = self.recording.sightings[waiting[-1]]
            if untraced := [parent for parent in table.parents if parent not in self._traces]:
                waiting.append(untraced[0])
            else:
                self._traces[waiting.pop()] = self._traced(table)
        return self._traces[key]

    def ancestry(self, key: Key) -> list[Sighting]:
        """The table, and all that gave it rows or columns, in the order in which they were made."""
        found, waiting = {}, [self.recording.sightings[key]]
        while waiting:
            if (table := waiting.pop()).key not in found:
                found[table.key] = table
                waiting += self.makers(table)
        return sorted(found.values(), key=lambda table: self.recording.moments[table.key])

    def makers(self, table: Sighting) -> list[Sighting]:
        trace = self.trace(table.key)
        beside = [
            parent
            for parent in self._parents(table)
            if len(parent.table) == len(table.table)
            and np.array_equal(self.rows(parent.key), trace.rows)
        ]
        return list(dict.fromkeys([*trace.through, *beside]))

    def _parents(self, table: Sighting) -> list[Sighting]:
        return [self.recording.sightings[key] for key in table.parents]

    def _traced(self, table: Sighting) -> Trace:
        count, parents = len(table.table), self._parents(table)
        if table.source is not None:
            return Trace((table.source << ROW_BITS) + np.arange(count), ())
        if table.positions is not None:
            return Trace(self.rows(parents[0].key)[table.positions], (parents[0],))
        trace = self._matched(table, parents)
        if table.key.what == "resample":
            source = INVENTED + hash(table.key) % INVENTED
            self.resamplers[source] = table.key
            invented = (source << ROW_BITS) + np.arange(count)
            trace = Trace(np.where(trace.rows == _NO_MATCH, invented, trace.rows), trace.through)
        elif not trace.is_known and (table.table.width > 1 or not parents):
            searched = self._joined(table, self._before(table))[0]
            trace = searched if searched.is_known else trace
        return Trace(trace.rows.clip(min=UNKNOWN), trace.through)

    def _before(self, table: Sighting) -> list[Sighting]:
        """Earlier tables that could hold its rows, latest first."""
        moments, earlier = self.recording.moments, {}
        for other in self.recording.sightings.values():
            if moments[other.key] >= moments[table.key]:
                break
            is_wide_enough = other.table.width > 1 or table.table.width == 1
            is_a_repeat = other.key.turn or other.key.what == "fold"
            if other.is_loaded and is_wide_enough and not is_a_repeat:
                earlier[other.table.digests] = other
        return list(earlier.values())[: -MOST_SEARCHED - 1 : -1]

    def _matched(self, table: Sighting, parents: list[Sighting]) -> Trace:
        snapshots, count = [parent.table for parent in parents], len(table.table)
        ranked = (g for g in guesses(table.table, snapshots) if _is_plausible(g, parents, count))
        best = next((g for g in ranked if self.trace(parents[g.parent].key).is_known), None)
        likeness = best.likeness if best else Likeness()
        if best and likeness.equal_columns >= min(table.table.width, snapshots[best.parent].width):
            return self._taken([best], parents, count)
        parts = stacked(table.table, snapshots)
        is_stack = sum(len(part.positions) for part in parts) == count
        if is_stack and min(part.likeness for part in parts) > likeness:
            return self._taken(parts, parents, count)
        if parts and table.key.what == "resample":
            return self._taken(parts, parents, count)
        joined, columns = self._joined(table, parents)
        if not best:
            return joined
        guessed, found = self._taken([best], parents, count), joined.rows >= 0
        is_contradicted = (guessed.rows != joined.rows)[found].sum() > MOSTLY * found.sum()
        is_outdone = joined.is_known and columns > likeness.equal_columns
        return joined if is_outdone and is_contradicted else guessed

    def _taken(self, parts: list[Guess], parents: list[Sighting], count: int) -> Trace:
        rows = np.concatenate([self.rows(parents[p.parent].key)[p.positions] for p in parts])
        rows = np.pad(rows, (0, count - len(rows)), constant_values=_NO_MATCH)
        return Trace(rows, tuple(parents[part.parent] for part in parts))

    def _joined(self, table: Sighting, parents: Sequence[Sighting]) -> tuple[Trace, int]:
        """Rows found by their values, and on how many columns. Equal rows cannot be told apart."""
        rows, through, fewest = np.full(len(table.table), _NO_MATCH), [], table.table.width
        pairs = [(shared_columns(table.table, parent.table), parent) for parent in parents]
        pairs.sort(key=lambda pair: (len(pair[0]), len(pair[1].table)), reverse=True)
        for shared, parent in pairs:
            is_enough = 2 * len(shared) > len(pairs[0][0]) and (rows == _NO_MATCH).any()
            if not (is_enough and self.trace(parent.key).is_known):
                continue
            ours, theirs = table.table.row_hashes(shared), parent.table.row_hashes(shared.values())
            order = np.lexsort([self.rows(parent.key), theirs])
            theirs, known = theirs[order], self.rows(parent.key)[order]
            start, end = np.searchsorted(theirs, ours), np.searchsorted(theirs, ours, "right")
            new = (rows == _NO_MATCH) & (start < end)
            first, last = known[start[new]], known[end[new] - 1]
            rows[new] = np.where(first == last, first, UNKNOWN)
            if new.any():
                through.append(parent)
                fewest = min(fewest, len(shared))
        return Trace(rows, tuple(through)), fewest


def _is_plausible(guess: Guess, parents: list[Sighting], count: int) -> bool:
    """With nothing to go by, a table as long as its parent is taken to have the same rows."""
    is_row_for_row = len(parents[guess.parent].table) == count
    return guess.likeness.is_evidence or (
        is_row_for_row and (guess.positions == np.arange(count)).all()
    )
