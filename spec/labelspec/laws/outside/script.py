"""Laws of a script or a notebook.

Each score's true labels are traced back to rows. The file is then run again with one thing changed,
and each law names something that must not move.
"""

from pathlib import Path

from labelspec.kinds.script import Changed, Moved, ScriptCase
from labelspec.law import NotApplicable, expect, given_that, law


@law("script")
def script_fits_only_on_train_rows(file: Path, case: ScriptCase) -> None:
    """Changing held-out rows changes neither a model that is scored on them nor what it fits.

    Otherwise those rows, by their features or their labels, helped to make the model, and its score
    flatters it. Split first; then scale, fill, select, encode by the target or drop outliers by
    what the train rows show. Under cross-validation, put those steps in a pipeline.
    """
    _expect_still(case, ["labels", "features"], ["fit"], "the model stays as it was")


@law("script")
def script_treats_held_out_rows_one_by_one(file: Path, case: ScriptCase) -> None:
    """Changing some held-out rows changes neither the inputs nor the predictions of the others.

    In use, a row comes without the others, and before later ones. Give held-out rows `transform`,
    not `fit_transform`, and the train rows' means and thresholds, not their own.
    """
    _expect_still(case, ["labels", "features"], ["other rows"], "the other rows stay as they were")


@law("script")
def script_predicts_without_own_or_later_labels(file: Path, case: ScriptCase) -> None:
    """Changing a row's label changes neither its prediction nor whether it is scored.

    In a series, changing later rows does not either; earlier labels are fair. Look for the target
    among the features, an unshifted rolling mean, a difference, a backward fill, or outliers that
    are dropped by their target.
    """
    moved: list[Moved] = ["own row", "scored rows"]
    _expect_still(case, ["labels", "features"], moved, "the same rows, with the same predictions")


@law("script")
def script_scores_only_unseen_rows(file: Path, case: ScriptCase) -> None:
    """No row, nor a copy made of it, is both fitted and scored.

    A model may just remember it. A model's rows are those of all its fits. Oversample after the
    split, and fit on the train rows alone. A score on just the train rows is no leak.
    """
    _expect_still(case, ["nothing"], ["seen rows"], "no scored row among the fitted rows")


@law("script")
def script_holds_out_new_rows(file: Path, case: ScriptCase) -> None:
    """Splitting the loaded table fairly does not lower the score.

    A fair split keeps copies of a row together, and the rows of an entity; holds out the end of a
    series; and leaves out a column that is the target recoded. These are the trials of `evaluate`.
    """
    _expect_still(case, ["split"], ["score"], "the same score on rows that are really new")


@law("script")
def script_chooses_without_held_out_scores(file: Path, case: ScriptCase) -> None:
    """Changing held-out scores does not change which model, round or threshold is reported.

    The best of several scores owes something to luck. Choose by cross-validation within the train
    rows or on a validation set, and score the choice on rows that had no say in it.
    """
    _expect_still(case, ["scores", "labels"], ["choice"], "the same choice, whatever the scores")


@law("script")
def script_uses_only_bought_labels(file: Path, case: ScriptCase) -> None:
    """Changing labels that an active-learning loop never bought changes no pick and no prediction.

    Otherwise its scores rest on more labels than it claims. Select features, tune and pick the
    first rows without the pool's labels. A baseline on all labels beside the loop is no fault.
    """
    _expect_still(case, ["unbought labels"], ["fit"], "the same picks and predictions")


@law("script")
def script_keeps_to_its_budget(file: Path, case: ScriptCase) -> None:
    """No reported score rests on more train labels than the budget.

    The labels of all of a model's fits count, and those that reach it in any other way.
    """
    if case.budget is None:
        raise NotApplicable("no --budget is given")
    over = {
        score.place: f"\n  {score.place} rests on {score.labels:,} labels: {score.place.code!r}"
        for score in case.scores
        if (score.labels or 0) > case.budget
    }
    expect(not over, observed="".join(over.values()), expected=f"at most {case.budget:,} labels")
    _given_tried(case, ["unbought labels"])


def _expect_still(case: ScriptCase, changed: list[Changed], moved: list[Moved], claim: str) -> None:
    leaks = [leak for leak in case.leaks if leak.changed in changed and leak.moved in moved]
    lines = [f"\n  {line}" for leak in leaks for line in str(leak).splitlines()]
    expect(not leaks, observed="".join(lines), expected=claim)
    _given_tried(case, changed)


def _given_tried(case: ScriptCase, changes: list[Changed]) -> None:
    """A law holds only if its changes were tried on every score."""
    for change in changes:
        given_that(change not in case.doubts, case.doubts.get(change, ""))
