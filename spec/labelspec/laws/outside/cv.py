"""Laws of a cross-validator: an object with scikit-learn's `split(X, y, groups)`.

The global generators are put in the same state before every call, so `random_state=None` is fair.
"""

from typing import Any

import numpy as np

from labelspec.kinds.cases import new_instance, unless_it_raises
from labelspec.kinds.cv import MOST_FOLDS, CvCase
from labelspec.kinds.splitter import SplitterAnswer
from labelspec.law import expect, given_that, law
from labelspec.probes.calls import expect_inputs_unchanged, unless_it_declines


@law("cv", examples=20)
def cv_answers(subject: Any, case: CvCase) -> None:
    """On a table of fair size, a cross-validator gives folds of that table's row numbers.

    It may decline a table with `ValueError`, as scikit-learn's do when there are too few rows.
    """
    given_that(case.form.origin != "corner")
    with unless_it_declines(lambda error: isinstance(error, ValueError)):
        folds = case.call(subject)
    expect(any(map(all, folds)), observed=folds, expected="a fold with rows on both sides")
    for fold in folds:
        expect(case.has_rows(fold), observed=fold, expected=f"rows from 0 to {len(case.X) - 1}")


@law("cv", examples=60)
def cv_keeps_the_sides_apart(subject: Any, case: CvCase) -> None:
    """In no fold is a row both in train and held out.

    The model would be scored on a row that it learned.
    """
    for fold in case.answer(subject):
        both = sorted({*fold.train} & {*fold.held_out})
        expect(not both, fold=fold, observed=f"{both} on both sides", expected="none")


@law("cv", applies=lambda case: "groups" in case.promises, examples=60)
def cv_keeps_groups_apart(subject: Any, case: CvCase) -> None:
    """A cross-validator that is meant for groups has no group on both sides of a fold.

    The model would be scored on a customer seen in training. One is taken to be meant for groups if
    its name says so, or if it keeps most of them apart. Ask for this law to hold any other to it.
    """
    for fold in _whole_folds(subject, case):
        both = np.intersect1d(case.groups[fold.train], case.groups[fold.held_out]).tolist()
        expect(not both, fold=fold, observed=f"the groups {both} on both sides", expected="none")


@law("cv", applies=lambda case: "time" in case.promises, examples=60)
def cv_never_trains_on_the_future(subject: Any, case: CvCase) -> None:
    """A cross-validator that is meant for time has no train row later than a held-out one.

    The model would know what had not yet happened. One is taken to be meant for time if its name
    says so, or if it mostly trains on the past. Ask for this law to hold any other to it.
    """
    for fold in _whole_folds(subject, case):
        start = case.time[fold.held_out].min()
        later = [row for row in fold.train if case.time[row] > start]
        expect(not later, fold=fold, observed=f"it trains on {later}", expected="earlier rows only")


@law("cv", applies=lambda case: "count" in case.promises, examples=20)
def cv_counts_its_folds(subject: Any, case: CvCase) -> None:
    """If a cross-validator has `get_n_splits`, that is how many folds it gives.

    A search sizes its table of scores by it.
    """
    given_that(case.form.origin != "corner")
    folds = case.answer(subject)
    with unless_it_raises():
        promised = new_instance(subject).get_n_splits(*case.arguments())
    expect(len(folds) == min(promised, MOST_FOLDS), observed=len(folds), expected=promised)


@law("cv", examples=15)
def cv_leaves_inputs_alone(subject: Any, case: CvCase) -> None:
    """A cross-validator does not write to `X`, `y` or `groups`.

    Shuffling one of them in place separates the rows from their labels.
    """
    expect_inputs_unchanged(subject, case)


def _whole_folds(subject: Any, case: CvCase) -> list[SplitterAnswer]:
    folds = [fold for fold in case.answer(subject) if all(fold) and case.has_rows(fold)]
    given_that(folds, "no fold had rows on both sides")
    return folds
