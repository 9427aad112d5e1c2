"""A confidence sequence for the positives not yet found, as `labelspec.audit` defines it."""

from bisect import bisect_left
from typing import Self

import numpy as np
from attrs import astuple, evolve, frozen

from labelbudget.regimes.audit import Flags, sample_length
from labelspec.audit import Audit, Remaining
from labelspec.fields import Floats, Ints


@frozen
class Census:
    """What is known of each unit, a row or a group, in the audit's order."""

    found: Flags
    cleared: Flags
    reached: Flags
    """Whether any of its rows is visited, skipped or pending."""
    skipped: Flags
    """Whether any is skipped."""
    pending: Flags
    """Whether any is on a worksheet, with no outcome yet."""
    doubtful: Flags
    """Whether an audited row of it has left the table, as rows never listed may also have."""
    unvisited: Ints
    """How many of its rows are neither visited nor skipped."""
    next_row: Ints
    """One of those, if there is any."""
    fraction: Floats
    """The sampling fraction of an audit that ends with it."""

    @classmethod
    def of(
        cls,
        order: tuple[Ints, Floats],
        visited: Flags,
        finds: Flags,
        skipped: Flags,
        pending: Flags | None = None,
        doubtful: Flags | None = None,
    ) -> Self:
        """From `audit_places`, and flags for each row."""
        places, fraction = order

        def count(rows: Flags | None) -> Ints:
            return np.bincount(
                places[:0] if rows is None else places[rows], minlength=len(fraction)
            )

        is_open = ~(visited | skipped)
        found, any_skipped, any_pending = count(finds) > 0, count(skipped) > 0, count(pending) > 0
        unvisited, next_row = count(is_open), np.zeros(len(found), np.int64)
        np.maximum.at(next_row, places[is_open], np.flatnonzero(is_open))
        cleared, reached = (
            ~(found | any_skipped) & (unvisited == 0),
            any_skipped | any_pending | (count(visited) > 0),
        )
        left = count(doubtful) > 0
        return cls(
            found, cleared, reached, any_skipped, any_pending, left, unvisited, next_row, fraction
        )

    def to_audit(self, count: int) -> Ints:
        """One open row of each of the first `count` units that are not found or pending."""
        return self.next_row[~(self.found | self.pending) & (self.unvisited > 0)][:count]


def remaining(census: Census, audit: Audit, marked: range | None = None) -> Remaining | None:
    """None if there is no audit, and there are rows left to visit.

    `marked` is the stretch of the order that worksheets vouch for. Visited rows may be missing
    from the rest of it. With None, none are missing anywhere.
    """
    found = int(census.found.sum())
    if marked:
        census, most = _from_place(census, marked)
        length = min(sample_length(census.reached, audit, marked=True), most)
    else:
        length = sample_length(census.reached, audit) if marked is None else 0
    decided = int((census.found | census.cleared)[:length].sum())
    if not length and len(census.to_audit(1)):
        return None
    low, high = _interval(census, length, audit)
    return Remaining(
        low=low,
        high=high,
        found=found,
        audited=decided,
        undecided=length - decided,
        doubtful=int(census.doubtful[:length].sum()),
        visits_to_halve=_visits_to_halve(census, length, low, high, audit),
    )


def _from_place(census: Census, marked: range) -> tuple[Census, int]:
    """The census without the decided units before this stretch, and the stretch's end in it."""
    kept = ~(census.found | census.cleared)
    kept[marked.start :] = True
    before = census.fraction[marked.start - 1] if marked.start else 0
    census = evolve(census, fraction=(census.fraction - before).clip(0) / (1 - before))
    rest = Census(*(cells[kept] for cells in astuple(census, recurse=False)))
    return rest, int(kept[: marked.stop].sum())


def _interval(census: Census, length: int, audit: Audit) -> tuple[int, int]:
    """Bounds on the positives among undecided units, with the first `length` as the sample."""
    finds, clears, doubtful = (
        census.found[:length],
        census.cleared[:length],
        census.doubtful[:length],
    )
    units, found = len(census.found), int(census.found.sum())
    unknown, decided = units - found - int(census.cleared.sum()), int((finds | clears).sum())
    low = _lower_bound(finds & ~doubtful, units, audit) - found
    if (clears & doubtful).any():
        high = _upper_bound_by_fraction(~clears, census.fraction[:length], units, audit) - found
    else:
        high = units - _lower_bound(clears, units, audit) - found
    # Subtracting a good search's finds can leave less than a sample with no find would allow.
    least = unknown + decided - _lower_bound(np.ones(decided, bool), unknown + decided, audit)
    high = min(max(high, least), unknown)
    return min(max(low, 0), high), high


def _lower_bound(hits: Flags, units: int, audit: Audit) -> int:
    """An anytime-valid lower bound on the hits among all units, sampled without replacement.

    The martingale is the likelihood ratio of a beta-binomial to the candidate's hypergeometric.
    """
    drawn, after = np.arange(len(hits)), np.cumsum(hits)
    same_before = np.where(hits, after - 1, drawn - after)  # Earlier draws with the same result.
    scale = (units - drawn) / (audit.prior_rows + drawn)

    def is_plausible(total: int) -> bool:
        same_in_all = np.where(hits, total, units - total)
        bets = (
            scale
            * (same_before + audit.prior_rows * same_in_all / units)
            / np.maximum(same_in_all - same_before, 1)
        )
        log_wealth = np.log(bets).cumsum()[after * units > total * (drawn + 1)]
        return not (log_wealth >= -np.log(audit.risk)).any()

    return bisect_left(range(units), True, lo=int(hits.sum()), key=is_plausible)


def _upper_bound_by_fraction(hits: Flags, fraction: Floats, units: int, audit: Audit) -> int:
    """An upper bound on the hits among all units, which holds though others have left the table.

    Each hit is sampled independently, with a probability that its id's hash makes known. The
    martingale is the likelihood ratio of a negative binomial to the candidate's binomial.
    """
    from scipy.special import gammaln

    after, shape = np.cumsum(hits), audit.prior_finds

    def rejected(total: int) -> bool:
        few = (after < total * fraction) & (fraction < 1)
        seen, share = after[few], fraction[few]
        log_wealth = (
            gammaln(shape + seen) - gammaln(shape) + gammaln(total - seen + 1) - gammaln(total + 1)
            + shape * np.log(shape) + seen * np.log(max(total, 1))
            - (shape + seen) * np.log(shape + total * share) - (total - seen) * np.log1p(-share)
        )  # fmt: skip
        return bool((log_wealth >= -np.log(audit.risk)).any())

    return bisect_left(range(units + 1), True, lo=int(after[-1]) + 1, key=rejected) - 1


def _visits_to_halve(census: Census, length: int, low: int, high: int, audit: Audit) -> int | None:
    """The audit visits that would halve the interval, if finds go on at the sample's rate."""
    if low == high:
        return 0
    decided = census.found | census.cleared
    ahead = np.flatnonzero(~(decided | census.skipped))
    sample_rate = census.found[:length].sum() / max(decided[:length].sum(), 1)
    rate = np.clip(sample_rate * len(decided) - census.found.sum(), low, high) / (~decided).sum()

    def halves(more: int) -> bool:
        found, cleared = census.found.copy(), census.cleared.copy()
        new = np.diff(np.round(rate * np.arange(more + 1))) > 0
        found[ahead[:more]], cleared[ahead[:more]] = new, ~new
        longer = max(length, ahead[more] if more < len(ahead) else len(decided))
        new_low, new_high = _interval(evolve(census, found=found, cleared=cleared), longer, audit)
        return 2 * (new_high - new_low) <= high - low

    most = min(length + 1, len(ahead))
    while not halves(most):
        if most == len(ahead):
            return None
        most = min(4 * most, len(ahead))
    return int(census.unvisited[ahead[: bisect_left(range(most), True, key=halves)]].sum())
