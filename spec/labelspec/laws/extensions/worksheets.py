"""Laws of a campaign's worksheets, which are its ledger."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import evolve

from labelspec.environment import scratch_file
from labelspec.fields import InputError
from labelspec.kinds.fieldwork import FIELDWORK, FieldCase, fresh, rows_of
from labelspec.law import expect, expect_equal, law


@law(FIELDWORK, examples=3)
def a_worksheet_is_the_list_with_its_cells(subject: Any, case: FieldCase) -> None:
    """A worksheet has the list's ids, an empty target, an audit mark, and each row's cells."""
    visits, table = case.call(subject, audit=5), case.table()
    sheet = case.worksheet(subject, audit=5)
    expect_equal(sheet["found"], [""] * len(visits.rows), of="the target")
    expect_equal([*map(bool, sheet["audit"])], np.isin(visits.rows, visits.audit_rows), of="audit")
    for name in table.keys() - {"found"}:
        expect_equal([*map(float, sheet.get(name, []))], table[name][[*visits.rows]], of=name)


@law(FIELDWORK, examples=1)
def a_worksheet_overwrites_nothing(subject: Any, case: FieldCase) -> None:
    """A worksheet's name must be new, since a file of that name may hold a week's results."""
    with scratch_file("round.csv") as file:
        file.write_text("results")
        refusal = _refusal(lambda: case.call(subject, worksheet=file))
        expect_equal((file.read_text(), bool(refusal)), ("results", True), of="the file, refused")


@law(FIELDWORK, examples=4)
def results_teach_as_the_table_would(subject: Any, case: FieldCase) -> None:
    """Outcomes in worksheets give the list that they would give in the table.

    Columns that people add to a worksheet are no features: they are known only after a visit.
    """
    case = case.after_round(subject, visits=60)
    typed = evolve(case, results=()).after(case.filled)
    (sheet,) = case.results
    added = sheet | {"recovered": [500 * (found == "yes") for found in sheet["found"]]}
    expect_equal(case.call(subject, results=[added]).ids, typed.call(subject).ids)


@law(FIELDWORK, examples=4)
def a_row_that_left_still_teaches_and_counts(subject: Any, case: FieldCase) -> None:
    """When visited rows leave the table, the interval stays the same and the search as good."""
    case = fresh(case).after_round(subject, visits=120, audit=60)
    before, after = case.call(subject), case.without(case.filled).call(subject)
    expect_equal(after.remaining, before.remaining)
    finds = [int(case.truth.labels[rows_of(visits.ids)].sum()) for visits in (before, after)]
    expect(finds[1] >= finds[0] - 6, observed=f"{finds[1]} finds", expected=f"about {finds[0]}")


@law(FIELDWORK, examples=4)
def a_pending_row_is_not_listed_again(subject: Any, case: FieldCase) -> None:
    """A row that is on a worksheet is not listed again, though its outcome is still blank."""
    case = case.after_round(subject, unfilled=range(len(case.truth)), visits=60, audit=20)
    again = {*rows_of(case.call(subject, visits=60, audit=20).ids)}
    expect_equal(sorted(again & {*rows_of(case.results[0]["id"])}), [])


@law(FIELDWORK, examples=3)
def results_that_disagree_are_refused(subject: Any, case: FieldCase) -> None:
    """An outcome that contradicts another worksheet or the table is an error that names its id."""
    case = case.after_round(subject)
    (sheet,) = case.results
    other = sheet | {"found": [{"yes": "no", "no": "yes"}[sheet["found"][0]], *sheet["found"][1:]]}
    for state, results in (case, [sheet, other]), (case.after(case.filled), [other]):
        refusal = _refusal(lambda: state.call(subject, results=results))  # noqa: B023
        expect(sheet["id"][0] in refusal, observed=refusal, expected=f"the id {sheet['id'][0]}")


@law(FIELDWORK, examples=3)
def each_round_counts_its_own_finds(subject: Any, case: FieldCase) -> None:
    """Each worksheet is a round with its own visits, finds and pending rows, in the order made."""
    for visits in 30, 20:
        case = case.after_round(subject, unfilled=range(0, len(case.truth), 7), visits=visits)
    rounds = case.call(subject, results=case.results[::-1]).rounds
    said = [(past.finds, past.visits - past.finds, past.pending) for past in rounds]
    expect_equal(said, [[*map(sheet["found"].count, ("yes", "no", ""))] for sheet in case.results])


@law(FIELDWORK, examples=2)
def a_table_with_no_blank_is_a_question(subject: Any, case: FieldCase) -> None:
    """A table with no unvisited row is refused with a question about `blank`.

    Most likely it has a word of its own for "not yet visited", and not all has been found.
    """
    table = case.table()
    table["found"] = np.where(table["found"] == "", "open", table["found"])
    refusal = _refusal(lambda: case.call(subject, table, none_removed=True))
    expect("blank" in refusal, observed=refusal or "an answer", expected="a question about blank")


def _refusal(call: Callable[[], object]) -> str:
    """The message with which the call refuses its input. Empty if it answers."""
    try:
        call()
    except InputError as error:
        return str(error)
    return ""
