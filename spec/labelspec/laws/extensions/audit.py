"""Laws of a campaign's audit, and of its interval for the positives that remain."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import evolve

from labelspec.audit import Audit, Remaining
from labelspec.kinds.fieldwork import FIELDWORK, FieldCase, fresh
from labelspec.law import expect, expect_equal, given_that, law


@law(FIELDWORK, examples=6)
def an_audit_is_a_uniform_sample(subject: Any, case: FieldCase) -> None:
    """An audit favours no part of the file, nor likely finds, and another seed gives another.

    Anything else would make its interval a guess.
    """
    rows = [*case.call(subject, visits=120, audit=120).audit_rows]
    others = evolve(case, seed=case.seed + 1).call(subject, visits=120, audit=120).audit_rows
    shared = len({*rows} & {*others})
    expect(shared < 90, observed=f"{shared} rows of 120 again", expected="another sample")
    for name, cells in ("place", np.arange(len(case.truth))), ("x0", case.truth.features[:, 0]):
        offset = (cells[rows].mean() - np.delete(cells, case.visited).mean()) / cells.std()
        expect(abs(offset) < 0.5, of=name, observed=f"{offset:+.2f} deviations", expected="near 0")


@law(FIELDWORK, examples=6)
def an_audit_goes_by_ids_alone(subject: Any, case: FieldCase) -> None:
    """The audit keeps its order when the file is sorted, saved with padded ids, or added to.

    Spreadsheets and new exports do all of these.
    """
    given_that(case.truth.groups is None)
    table = case.table()
    earlier = {name: cells[:400] for name, cells in table.items()}
    before = case.call(subject, earlier, visits=30, audit=30).ids
    later = {name: cells[::-1] for name, cells in table.items()}
    later["id"] = np.char.zfill(later["id"].astype(str), 6)
    after = [*map(int, case.call(subject, later, visits=120, audit=120).ids)]
    expect_equal([id for id in after if id in earlier["id"]][:30], before)


@law(FIELDWORK, examples=6)
def what_remains_is_unknown_without_an_audit(subject: Any, case: FieldCase) -> None:
    """Targeted visits alone give no interval.

    They say how good the search is, and nothing of what it has missed. One table in a thousand
    looks audited by chance, so two seeds are tried.
    """
    case = case.after(case.call(subject, visits=60).rows)
    lists = [
        evolve(case, seed=case.seed + step).call(subject, none_removed=True) for step in (0, 1)
    ]
    said = [visits.remaining for visits in lists]
    expect(None in said, observed=said, expected=None)


@law(FIELDWORK, examples=3)
def a_table_alone_gives_no_interval(subject: Any, case: FieldCase) -> None:
    """Without worksheets there is no interval, unless the user states that no row was removed.

    A table cannot show what has left it, and an audit whose finds have left says that none remain.
    """
    case = case.after(case.call(subject, visits=100, audit=100).rows)
    expect_equal(case.without(case.finds()).call(subject).remaining, None)


@law(FIELDWORK, examples=1)
def the_interval_holds_however_often_one_looks(subject: Any, case: FieldCase) -> None:
    """In 95% of campaigns, every interval holds the number of positives not yet found.

    Each campaign here has targeted visits, and looks after each of three rounds of an audit.
    """

    def campaign(seed: int) -> str | None:
        state = evolve(fresh(case), seed=seed).after(case.visited)
        for look in range(4):
            visits = state.call(subject, visits=60, audit=60, none_removed=True)
            if look and (miss := _miss(visits.remaining, state)):
                return miss
            state = state.after(visits.rows)
        return None

    _expect_coverage(campaign, case.seed)


@law(FIELDWORK, examples=1)
def the_interval_holds_in_a_changing_table(subject: Any, case: FieldCase) -> None:
    """With worksheets the interval holds if rows leave or join the table, or are left unfilled.

    Here finds leave once they are found. Then, by turns, most other positives leave too, most
    negatives do, a third of the table arrives late, or most positives' rows are never filled in.
    """
    rows, positive = np.arange(len(case.truth)), case.truth.labels == 1
    most, none = rows % 4 > 0, rows[:0]
    changes = [
        (rows[most & positive], none, none),
        (rows[most & ~positive], none, none),
        (none, rows[: len(rows) // 3], none),
        (none, none, rows[most & positive]),
    ]

    def campaign(seed: int) -> str | None:
        leaving, late, unfilled = changes[seed % len(changes)]
        state = evolve(fresh(case), seed=seed, absent=late)
        state = state.after_round(subject, unfilled, visits=150, audit=150)
        state = evolve(state, absent=np.union1d(leaving, state.finds()))
        return _miss(state.call(subject, visits=1, audit=1).remaining, state)

    _expect_coverage(campaign, case.seed)


@law(FIELDWORK, examples=4)
def the_interval_narrows_as_it_says(subject: Any, case: FieldCase) -> None:
    """With 120 rows audited the interval spans under 30% of the table, and halves when it says.

    "From none to all" is always right, and no use.
    """
    given_that(case.truth.groups is None)
    case = evolve(case, skipped=case.skipped[:0])
    case = case.after(case.call(subject, visits=120, audit=120).rows)
    first = _remaining(subject, case)
    span, more = first.high - first.low, first.visits_to_halve
    expect(span < 0.3 * len(case.truth), observed=first, expected="under 30% of the table")
    given_that(more)
    then = _remaining(subject, case.after(case.call(subject, visits=more, audit=more).rows))
    halved = then.high - then.low < 0.75 * span
    expect(halved, after=f"{more} more", observed=then, expected=f"about half of {span}")


def _remaining(subject: Any, case: FieldCase) -> Remaining:
    return _given(case.call(subject, visits=1, none_removed=True).remaining)


def _given(said: Any) -> Remaining:
    expect(said is not None, observed=said, expected="an interval, as an audit has been visited")
    remaining: Remaining = said
    return remaining


def _miss(said: Remaining | None, state: FieldCase) -> str | None:
    """How the interval missed, if it did."""
    low, high, unfound = _given(said).low, _given(said).high, state.unfound()
    return None if low <= unfound <= high else f"{low} to {high} for {unfound}, seed {state.seed}"


def _expect_coverage(campaign: Callable[[int], str | None], first_seed: int) -> None:
    """Wald's sequential test of a miss rate of 5% against one of 20%.

    It fails sound intervals once in a thousand times at most, and passes those that miss in a fifth
    of campaigns once in a hundred. With no miss it ends after 27 campaigns.
    """
    risk, loose = Audit().risk, 0.2
    misses, log_ratio, count = [], 0.0, 0
    while math.log(1 / 100) < log_ratio < math.log(1000):
        miss = campaign(first_seed + count)
        log_ratio += math.log(loose / risk if miss else (1 - loose) / (1 - risk))
        misses += [miss] if miss else []
        count += 1
    observed = f"{len(misses)} misses in {count} campaigns"
    expect(log_ratio < 0, observed=observed, expected="1 in 20 at most", first_misses=misses[:5])
