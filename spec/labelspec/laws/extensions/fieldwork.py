"""Laws of a campaign's list: what is on it, why, and whether it will pay."""

from typing import Any

import numpy as np
from attrs import evolve

from labelspec.campaign import Forecast
from labelspec.kinds.fieldwork import FIELDWORK, FieldCase, fresh, rows_of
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


@law(FIELDWORK, examples=4)
def rows_that_share_an_id_are_visited_together(subject: Any, case: FieldCase) -> None:
    """If the id is also the group, a list has each id once, and none that has an outcome."""
    table = fresh(case).after(case.visited).table()
    table["id"] //= 3
    ids = case.call(subject, table, group="id", visits=100, audit=20).ids
    expect_equal(len({*ids} - {*table["id"][case.visited]}), 100, of="different unvisited ids")


@law(FIELDWORK, examples=4)
def reasons_name_what_raised_the_score(subject: Any, case: FieldCase) -> None:
    """Where one column decides the class, most rows name it first, with their own value.

    No row names more than three columns, or one that lowered its score.
    """
    case = evolve(case, skipped=case.skipped[:0]).after(np.arange(0, len(case.truth), 5))
    visits, table = case.call(subject, visits=10, reasons=True), case.table()
    for row, reasons in zip(visits.rows, visits.reasons, strict=True):
        true = all(float(value) == table[name][row] and lift > 0 for name, value, lift in reasons)
        expect(true and len(reasons) <= 3, row=row, observed=reasons, expected="its own cells")
    firsts = [reasons[0][0] for reasons in visits.reasons if reasons]
    expect(firsts.count("x0") >= 7, observed=firsts, expected="mostly x0")


@law(FIELDWORK, examples=2)
def a_rule_leads_only_while_it_finds(subject: Any, case: FieldCase) -> None:
    """A search from a good rule finds nearly as much as the rule, and from a useless one nearly as
    much as with none.

    Here the good rule lists finds only, and the useless one is noise. Four campaigns of six rounds
    each must reach 85%, which allows for chance below the 90% that is aimed at.
    """

    def finds(rule: str | None) -> int:
        total = 0
        for seed in range(case.seed, case.seed + 4):
            state = evolve(fresh(case), seed=seed)
            for _ in range(6):
                state = state.after(state.call(subject, visits=10, rule=rule).rows)
            total += len(state.finds())
        return total

    by_rule = 4 * case.truth.labels[np.argsort(-case.truth.features[:, 0])[:60]].sum()
    for rule, peer in ("x0", by_rule), ("x3", finds(None)):
        found = finds(rule)
        expect(found >= 0.85 * peer, rule=rule, observed=found, expected=f"nearly {peer} or more")


@law(FIELDWORK, examples=3)
def one_bad_round_is_no_reason_to_stop(subject: Any, case: FieldCase) -> None:
    """A search is likely to pay after a rich round, and unlikely to only after several poor ones.

    A search that is still learning often has a poor round just before its best.
    """
    case = fresh(case)

    def verdict(state: FieldCase) -> object:
        outlook = state.call(subject, cost=1, worth=5).outlook
        return outlook and outlook.verdict

    rich = case.after_round(subject, visits=30).after_round(subject, visits=30)
    given_that(case.truth.labels[rows_of(rich.results[-1]["id"])].mean() > 0.6)
    expect_equal(verdict(rich), "likely", after="a round of mostly finds")
    poor = evolve(case, truth=evolve(case.truth, labels=0 * case.truth.labels))
    for rounds in range(1, Forecast().patience + 1):
        poor = poor.after_round(subject, visits=30)
        expected = "unlikely" if rounds == Forecast().patience else "unclear"
        expect_equal(verdict(poor), expected, after=f"{rounds} rounds with no find")
