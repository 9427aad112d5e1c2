"""Laws of the field loop: its list, its audit, how many remain, and its reasons."""

from typing import Any

import numpy as np
from attrs import evolve

from labelspec.audit import Remaining
from labelspec.kinds.fieldwork import FIELDWORK, FieldCase
from labelspec.law import expect, expect_equal, given_that, law


@law(FIELDWORK, examples=8)
def a_list_holds_what_may_be_visited(subject: Any, case: FieldCase) -> None:
    """A list is as long as asked, audit included, and has no row that is visited or skipped.

    It has a group at most once, and none with a find. Its ids are the table's own.
    """
    visits, table = case.call(subject, visits=150, audit=40), case.table()
    rows, groups = [*visits.rows], table.get("group", table["id"])
    expect_equal(table["found"][rows], [""] * 150, rows=rows)
    expect_equal(len({*groups[rows]} - {*groups[table["found"] == "yes"]}), 150, of="open groups")
    expect_equal(len({*visits.audit_rows} & {*rows}), 40, of="audit rows")
    expect_equal(visits.ids, table["id"][rows])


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

    The table is the only state, and spreadsheets do all of these.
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
    said = [evolve(case, seed=case.seed + step).call(subject).remaining for step in range(2)]
    expect(None in said, observed=said, expected=None)


@law(FIELDWORK, examples=2)
def the_interval_holds_however_often_one_looks(subject: Any, case: FieldCase) -> None:
    """In 95% of campaigns, every interval holds the number of positives not yet found.

    That is so with targeted visits beside the audit, and if the rows that cannot be visited are the
    likely finds. Here twelve campaigns look twice each, and half of the positives are skipped.
    """
    hidden = np.setdiff1d(np.flatnonzero(case.truth.labels)[::2], case.visited)
    missed = []
    for seed in range(case.seed, case.seed + 12):
        state = evolve(case, seed=seed, skipped=hidden)
        for _ in range(2):
            state = state.after(state.call(subject, visits=130, audit=110).rows)
            said = _remaining(subject, state)
            if not said.low <= state.unfound() <= said.high:
                missed.append(f"{said.low} to {said.high} for {state.unfound()}, seed {seed}")
                break
    expect(len(missed) <= 4, observed=missed, expected="a miss in one campaign of twenty")


@law(FIELDWORK, examples=4)
def the_interval_narrows_as_it_says(subject: Any, case: FieldCase) -> None:
    """With 120 rows audited the interval spans under 30% of the table, and halves when it says.

    "From none to all" is always right, and no use.
    """
    given_that(case.truth.groups is None)
    case = evolve(case, skipped=())
    case = case.after(case.call(subject, visits=120, audit=120).rows)
    first = _remaining(subject, case)
    span, more = first.high - first.low, first.visits_to_halve
    expect(span < 0.3 * len(case.truth), observed=first, expected="under 30% of the table")
    given_that(more)
    then = _remaining(subject, case.after(case.call(subject, visits=more, audit=more).rows))
    halved = then.high - then.low < 0.75 * span
    expect(halved, after=f"{more} more", observed=then, expected=f"about half of {span}")


@law(FIELDWORK, examples=4)
def reasons_name_what_raised_the_score(subject: Any, case: FieldCase) -> None:
    """Where one column decides the class, most rows name it first, with their own value.

    No row names more than three columns, or one that lowered its score.
    """
    case = evolve(case, skipped=()).after(np.arange(0, len(case.truth), 5))
    visits, table = case.call(subject, visits=10, reasons=True), case.table()
    for row, reasons in zip(visits.rows, visits.reasons, strict=True):
        true = all(float(value) == table[name][row] and lift > 0 for name, value, lift in reasons)
        expect(true and len(reasons) <= 3, row=row, observed=reasons, expected="its own cells")
    firsts = [reasons[0][0] for reasons in visits.reasons if reasons]
    expect(firsts.count("x0") >= 7, observed=firsts, expected="mostly x0")


def _remaining(subject: Any, case: FieldCase) -> Remaining:
    said: Any = case.call(subject, visits=1).remaining
    expect(said is not None, observed=said, expected="an interval, as an audit has been visited")
    remaining: Remaining = said
    return remaining
