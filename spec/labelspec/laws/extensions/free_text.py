"""Laws of free text: it is learned from, and from train rows alone."""

from typing import Any

from labelspec.data import Columns
from labelspec.kinds.workflow import EvaluationResult, Evaluator, optional
from labelspec.law import expect, expect_equal, law
from labelspec.strategies.free_text import CUE, tables_with_notes


def _evaluate(subject: Evaluator, columns: Columns) -> EvaluationResult:
    """The latest quarter of the rows is held out, whatever their text."""
    table = optional(subject, "read_table")(columns, target="found", positive="yes", time="day")
    return subject.evaluate(table, techniques=["baseline", "linear"], held_out=0.25)


@law("workflow", cases=tables_with_notes, examples=5)
def held_out_text_changes_nothing(subject: Evaluator, columns: Columns) -> None:
    """Rewriting the test rows' text changes no technique's loss, and no prediction.

    So they have no part in the vocabulary or its weights.
    """
    before, notes = _evaluate(subject, columns), columns["notes"]
    train = len(before.train_rows)
    rewritten = [f"{notes[0]} {note} unheard of" for note in notes[: len(notes) - train]]
    after = _evaluate(subject, columns | {"notes": notes[:train] + rewritten})
    expect_equal(after.candidates, before.candidates)
    table: Any = columns  # A model that reads text takes named columns, not a matrix.
    expect_equal(after.model.predict(table), before.model.predict(table))


@law("workflow", cases=tables_with_notes, examples=5)
def a_model_learns_from_free_text(subject: Evaluator, columns: Columns) -> None:
    """Where one word marks the positives, a linear model removes a fifth of the baseline's loss."""
    baseline, linear = (one.squared_error for one in _evaluate(subject, columns).candidates)
    expect(linear < 0.8 * baseline, observed=linear, expected=f"under {0.8 * baseline}")


@law("fieldwork", cases=tables_with_notes, examples=5)
def a_search_follows_free_text(subject: Any, columns: Columns) -> None:
    """Where one word marks the finds, most listed rows have it, and their reasons name it."""
    found = [outcome if row % 2 else "" for row, outcome in enumerate(columns["found"])]
    table = {"notes": columns["notes"], "found": found}
    visits = subject(table, target="found", positive="yes", visits=10, reasons=True)
    named = [any(CUE in words for _, words, _ in reasons) for reasons in visits.reasons]
    listed = [CUE in table["notes"][row] for row in visits.rows]
    expect(sum(listed) >= 8, observed=listed, expected=f"rows with {CUE!r}")
    expect_equal(named, listed, of=f"reasons that name {CUE!r}")
