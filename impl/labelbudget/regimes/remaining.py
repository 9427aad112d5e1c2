"""From an audit to an interval for the positives not yet found."""

from bisect import bisect_left
from typing import Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from labelspec.audit import Audit, Remaining
from labelspec.fields import Ints

Flags = NDArray[np.bool_]


@frozen
class Census:
    """What is known of each unit, a row or a group, in the audit's order."""

    found: Flags
    cleared: Flags
    begun: Flags
    """Whether any of its rows is visited or skipped."""
    stuck: Flags
    """Whether any is skipped."""
    unvisited: Ints
    """How many are neither."""
    next_row: Ints
    """One of those, if there is any."""

    @classmethod
    def of(cls, places: Ints, visited: Flags, finds: Flags, skipped: Flags) -> Self:
        def count(rows: Flags) -> Ints:
            return np.bincount(places[rows], minlength=places.max() + 1)

        free = ~(visited | skipped)
        found, stuck, unvisited = count(finds) > 0, count(skipped) > 0, count(free)
        cleared = ~(found | stuck) & (unvisited == 0)
        next_row = np.zeros(len(found), np.int64)
        np.maximum.at(next_row, places[free], np.flatnonzero(free))
        return cls(found, cleared, stuck | (count(visited) > 0), stuck, unvisited, next_row)

    def to_audit(self, count: int) -> Ints:
        """A row each of the first units that a visit could tell more of."""
        return self.next_row[~self.found & (self.unvisited > 0)][:count]


def remaining(census: Census, audit: Audit) -> Remaining | None:
    """None if the table holds no audit, and has rows left to visit."""
    length = _sample_length(census.begun, audit)
    if not length and len(census.to_audit(1)):
        return None
    units, found, cleared = len(census.found), int(census.found.sum()), int(census.cleared.sum())
    sample = _Sample(census.found[:length], census.cleared[:length], units, found, cleared)
    low, high = sample.interval(audit)
    return Remaining(
        low=low,
        high=high,
        found=found,
        audited=sample.decided,
        undecided=length - sample.decided,
        visits_to_halve=_visits_to_halve(census, sample, low, high, audit),
    )


def _sample_length(begun: Flags, audit: Audit) -> int:
    """How far the order is better explained by an audit than by chance."""
    total = int(begun.sum())
    if not total:
        return 0
    head = begun[: 2 * total]
    by_chance = (total - np.cumsum(head) + head) / (len(begun) - np.arange(len(head)))
    odds = np.full(len(head), audit.passed_over)
    odds[head] = (1 - audit.passed_over * (1 - by_chance[head])) / by_chance[head]
    evidence = np.log(odds).cumsum()
    length = len(head) - int(evidence[::-1].argmax())
    is_audit = evidence.max() >= -np.log(audit.false_alarm) or head[:length].sum() >= audit.enough
    return length if is_audit else 0


@frozen
class _Sample:
    """The start of the order, and the counts for the whole of it."""

    finds: Flags
    clears: Flags
    units: int
    found: int
    cleared: int

    @property
    def decided(self) -> int:
        return int(self.finds.sum() + self.clears.sum())

    def interval(self, audit: Audit) -> tuple[int, int]:
        unknown = self.units - self.found - self.cleared
        low = _fewest(self.finds, self.units, audit) - self.found
        high = self.units - _fewest(self.clears, self.units, audit) - self.found
        # Taking away the finds of a good search can leave less than any sample could vouch for.
        spotless, among = np.ones(self.decided, bool), unknown + self.decided
        high = min(max(high, among - _fewest(spotless, among, audit)), unknown)
        return min(max(low, 0), high), high


def _fewest(hits: Flags, units: int, audit: Audit) -> int:
    """The fewest hits among all units that no start of this sample rules out."""
    drawn, after = np.arange(len(hits)), np.cumsum(hits)
    alike = np.where(hits, after - 1, drawn - after)  # The earlier draws that fell as this one did.
    scale = (units - drawn) / (audit.prior_rows + drawn)

    def stands(total: int) -> bool:
        kind = np.where(hits, total, units - total)
        bets = scale * (alike + audit.prior_rows * kind / units) / np.maximum(kind - alike, 1)
        stakes = np.log(bets).cumsum()[after * units > total * (drawn + 1)]
        return not (stakes >= -np.log(audit.risk)).any()

    return bisect_left(range(units), True, lo=int(hits.sum()), key=stands)


def _visits_to_halve(
    census: Census, sample: _Sample, low: int, high: int, audit: Audit
) -> int | None:
    """Go on down the order, with finds evenly spaced at the rate that the sample suggests."""
    if low == high:
        return 0
    ahead = np.flatnonzero(~(census.found | census.cleared | census.stuck))
    likeliest = sample.finds.sum() / max(sample.decided, 1) * sample.units - sample.found
    rate = np.clip(likeliest, low, high) / (sample.units - sample.found - sample.cleared)

    def halves(more: int) -> bool:
        length = max(len(sample.finds), ahead[more] if more < len(ahead) else sample.units)
        finds, clears = census.found[:length].copy(), census.cleared[:length].copy()
        new = np.diff(np.round(rate * np.arange(more + 1))) > 0
        finds[ahead[:more]], clears[ahead[:more]] = new, ~new
        totals = sample.found + int(new.sum()), sample.cleared + int((~new).sum())
        new_low, new_high = _Sample(finds, clears, sample.units, *totals).interval(audit)
        return 2 * (new_high - new_low) <= high - low

    most = min(len(sample.finds) + 1, len(ahead))
    while not halves(most):
        if most == len(ahead):
            return None
        most = min(4 * most, len(ahead))
    return int(census.unvisited[ahead[: bisect_left(range(most), True, key=halves)]].sum())
