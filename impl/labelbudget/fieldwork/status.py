"""Where a campaign stands: which rows are closed, its rounds, and its audit."""

from collections import Counter
from functools import cached_property

import numpy as np
import polars as pl

from labelbudget.regimes.audit import Flags, audit_places, id_hashes
from labelbudget.regimes.remaining import Census, remaining
from labelbudget.tables.results import CampaignState
from labelspec.audit import Audit, Remaining
from labelspec.campaign import Round
from labelspec.fields import UNKNOWN, Floats, Ints

_CHECKSUM = np.uint64(2**48 - 1)


class CampaignStatus:
    """Flags for each of the table's rows. If rows share an id, a visit is to all of them."""

    def __init__(self, state: CampaignState, seed: int) -> None:
        self.table = table = state.table
        self.ids = pl.int_range(len(table), eager=True) if table.ids is None else table.ids
        self._shares_ids = table.groups is not None and table.group_name == table.id_name
        self.visited = self._by_id(table.target != UNKNOWN)
        self.finds = self._by_id(table.target == len(table.classes) - 1)
        self.skipped = np.zeros(len(table), bool)
        if table.skipped is not None:
            self.skipped = self._by_id(table.skipped) & ~self.visited

        self.listed = np.zeros(len(table), bool)
        if state.listings:
            self.listed = self.ids.is_in([*state.listings]).to_numpy()
        self.pending = self.listed & ~(self.visited | self.skipped)
        rows = np.flatnonzero(self.listed)
        row_of = dict(zip(self.ids[rows], rows.tolist(), strict=True))
        self._listings = {row_of[id]: listing for id, listing in state.listings.items()}

        self.audit_rounds = {row: it.round for row, it in self._listings.items() if it.is_audit}
        """For each row that a worksheet marks as the audit's, its round."""

        stamps = [it.stamp for it in self._listings.values() if it.stamp and it.is_audit]
        first = min(stamps, key=lambda stamp: stamp.round, default=None)
        self.audit_seed = seed if first is None or first.seed is None else first.seed
        """An audit keeps the order that it began with."""

    def _by_id(self, flags: Flags) -> Flags:
        groups = self.table.groups
        return np.isin(groups, groups[flags]) if groups is not None and self._shares_ids else flags

    def count(self, flags: Flags) -> int:
        """How many ids are flagged."""
        return self.ids.filter(flags).n_unique() if self._shares_ids else int(flags.sum())

    @cached_property
    def rounds(self) -> tuple[Round, ...]:
        counts: dict[int, Counter[str]] = {}
        for row, listing in self._listings.items():
            visit, find, audit = int(self.visited[row]), int(self.finds[row]), listing.is_audit
            counts.setdefault(listing.round, Counter()).update(
                visits=visit, finds=find, pending=1 - visit,
                audit_visits=visit * audit, audit_finds=find * audit,
            )  # fmt: skip
        return tuple(Round(number=number, **counts[number]) for number in sorted(counts))

    @property
    def missing_rounds(self) -> list[int]:
        """The rounds before the latest whose worksheets were not given."""
        given = {past.number for past in self.rounds}
        return [number for number in range(1, max(given, default=0)) if number not in given]

    @property
    def checksum(self) -> int:
        """A hash of the unvisited and listed ids. A visited row's leaving does not change it."""
        return int(id_hashes(self._population).sum() & _CHECKSUM)

    @property
    def _population(self) -> pl.Series:
        ids = self.ids.filter(self.listed | ~self.visited)
        return ids.unique() if self._shares_ids else ids

    def to_audit(self, count: int) -> Ints:
        return self._census.to_audit(count) if count else np.zeros(0, np.int64)

    def remaining(self, none_removed: bool) -> Remaining | None:
        """The interval for the positives not yet found, or None.

        Ordering every id takes time, so it is done only if there can be an interval.
        """
        # Rows of a missing worksheet may have left the table unseen.
        since = 0 if none_removed else max(self.missing_rounds, default=0)
        marks = {row: number for row, number in self.audit_rounds.items() if number > since}
        marks = marks if self.visited[[*marks]].any() else {}
        if none_removed:
            return remaining(self._census, Audit(), range(len(self.ids)) if marks else None)
        if not marks:
            is_over = self._listings and (self.visited | self.skipped).all()
            return remaining(self._census, Audit(), range(0)) if is_over else None
        places, rounds = self._order[0][[*marks]], np.array([*marks.values()])
        start = places[rounds == rounds.min()].min()
        return remaining(self._census, Audit(), range(start, places.max() + 1))

    @cached_property
    def _order(self) -> tuple[Ints, Floats]:
        return audit_places(self.ids, self.audit_seed, self.table.groups)

    @cached_property
    def _census(self) -> Census:
        flags = self.visited, self.finds, self.skipped, self.pending
        return Census.of(self._order, *flags, doubtful=self._doubtful())

    def _doubtful(self) -> Flags:
        """The audit rows that have left the table, if unlisted rows may have left since their draw.

        None have if the ids of then are those of now, or the lowest of them: new ids tend to be
        higher.
        """
        doubtful = np.zeros(len(self.ids), bool)
        left = {row: it.stamp for row, it in self._listings.items() if it.is_audit and it.has_left}
        if left:
            ids = self._population
            rising = ids.to_frame("id").sort(pl.col("id").str.len_bytes(), "id").to_series()
            checksums = id_hashes(rising).cumsum() & _CHECKSUM
            stamped = {stamp.checksum for stamp in left.values() if stamp}
            whole = {it for it in stamped if (checksums == np.uint64(it or 0)).any()}
            doubtful[[*left]] = [not (stamp and stamp.checksum in whole) for stamp in left.values()]
        return doubtful
