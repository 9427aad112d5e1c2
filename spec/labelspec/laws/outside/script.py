"""Laws of a script or a notebook, which is run as it is written.

Rows are followed from where they are loaded to where a model is fitted or scored. The file is then
run again with the held-out ones changed, and what it used shows in what moves.
"""

from pathlib import Path

from labelcheck.script.examining import examine
from labelspec.kinds.script import Finding, ScriptCase
from labelspec.law import expect, given_that, law


@law("script")
def script_fits_only_on_train_rows(file: Path, case: ScriptCase) -> None:
    """Changing held-out rows changes nothing that a model scored on them was fitted on.

    Otherwise those rows, by their features or their labels, helped to make the model, and its score
    flatters it. Split first; then scale, fill, select, encode by the target or drop outliers by
    what the train rows show. Under cross-validation, put those steps in a pipeline.
    """
    _expect_no_leak(examine(file, case).fitted, "the fitted rows stay as they were")


@law("script")
def script_treats_held_out_rows_one_by_one(file: Path, case: ScriptCase) -> None:
    """Changing some held-out rows changes nothing about the others as they reach the model.

    In use, a row comes without the others. Give held-out rows `transform`, not `fit_transform`, and
    the train rows' means, not their own.
    """
    _expect_no_leak(examine(file, case).others, "the other held-out rows stay as they were")


@law("script")
def script_scores_only_unseen_rows(file: Path, case: ScriptCase) -> None:
    """No row, nor a copy made of it, is both fitted and scored.

    A model may just remember it. Oversample after the split, and fit on the train rows alone. Rows
    that were equal in the data are no leak, and neither is a score on just the train rows.
    """
    _expect_no_leak(examine(file, case).overlap, "no scored row among the fitted rows")


@law("script")
def script_chooses_without_held_out_scores(file: Path, case: ScriptCase) -> None:
    """The model that is reported was not chosen by its held-out score.

    The best of several scores owes something to luck. Choose by cross-validation within the train
    rows or on a validation set, and score the choice on rows that had no say in it.
    """
    _expect_no_leak(examine(file, case).choice, "the same model, whatever the held-out scores")


def _expect_no_leak(finding: Finding, expected: str) -> None:
    given_that(finding.is_settled, finding.doubt)
    expect(not finding.leaks, observed=str(finding), expected=expected)
