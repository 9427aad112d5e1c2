"""Laws of a learner: an object or class with scikit-learn's `fit` and `predict`.

The global generators are put in the same state before every call, so `random_state=None` is fair.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from labelspec.fields import Floats, floats
from labelspec.kinds.cases import unless_it_raises
from labelspec.kinds.learner import LearnerCase, new_learner, predict
from labelspec.law import expect, expect_equal, law
from labelspec.probes.calls import (
    comfortable,
    expect_inputs_unchanged,
    expect_repeatable,
    given_steady,
    is_steady,
)


def _made_comfortable(case: LearnerCase) -> LearnerCase | None:
    if table := comfortable(case.X - min(0, case.X.min()), case.y):
        return LearnerCase(*table, X_new=table[0][: len(case.X_new)])
    return None


@law("learner", prepare=_made_comfortable, examples=20)
def learner_answers(subject: Any, case: LearnerCase) -> None:
    """Fitted on a fair number of rows of each class, a learner predicts a class for each row.

    It may raise on a few rows, on one class or on negative features, as scikit-learn's models do.
    The other laws pass over such cases.
    """
    case.call(subject)


@law("learner", opt_in=True)
def learner_answers_on_any_table(subject: Any, case: LearnerCase) -> None:
    """A learner predicts even after two rows, one class or constant columns.

    That is all it has in the first round of a campaign.
    """
    case.call(subject)


@law("learner", examples=80)
def learner_predicts_only_seen_classes(subject: Any, case: LearnerCase) -> None:
    """Every prediction is a class that occurs in the fitted labels.

    A few bought labels often miss a class. A learner that takes a position in its list of classes
    for the class itself is then wrong without a sign.
    """
    predictions, seen = case.answer(subject), np.unique(case.y).tolist()
    expect({*predictions} <= {*seen}, observed=predictions, expected=f"classes among {seen}")


@law("learner", examples=20)
def learner_forgets_earlier_fits(subject: Any, case: LearnerCase) -> None:
    """A learner that is fitted again predicts as a new one would.

    Whatever it keeps comes from another round, fold or repeat, whose rows may be held out now.
    """
    fresh = case.answer(subject)
    for earlier in _other_tables(case):
        refit = partial(_after_fitting, earlier, subject, case)
        if (observed := refit()) not in (fresh, None):
            given_steady(lambda: case.call(subject), fresh, times=10)
            given_steady(refit, observed, times=10)
            expect_equal(observed, fresh, first_fitted_on=earlier.X, with_y=earlier.y)


@law("learner", prepare=_made_comfortable, examples=15)
def learner_shares_nothing_with_its_copies(subject: Any, case: LearnerCase) -> None:
    """Fitting one learner changes the predictions of no other, whether fitted before or after.

    State in a class attribute or a global carries one fold's rows into the next, and makes the
    members of a committee one and the same.
    """
    with unless_it_raises():
        elder = partial(predict, case.fit(new_learner(subject)), case.X_new)
        answer = elder()
    _fit_a_rival(subject, case, answer, copies=4)
    for who, ask in {"fitted earlier": elder, "new": partial(case.call, subject)}.items():
        # One change may be chance. It is not if a second rival moves one steady answer to another.
        if (before := ask()) != answer and is_steady(ask, before, times=10):
            rival = _fit_a_rival(subject, case, before, copies=9)
            after = ask()
            moved = after != before and is_steady(ask, after, times=10)
            expect(not moved, learner=who, when=rival, observed=after, expected=before)


@law("learner", examples=70)
def learner_predicts_each_row_by_itself(subject: Any, case: LearnerCase) -> None:
    """A row's prediction does not depend on the other rows that are predicted with it.

    Otherwise the held-out rows inform each other, and the score is not that of a model which meets
    one row at a time. Look for scaling, ranking or a quota inside `predict`.
    """
    if moved := _moved_by_company(subject, case):
        # On an exact tie, the rounding of a matrix product may depend on the matrix's shape.
        expect(not _moved_by_company(subject, _without_ties(case)), **moved)


@law("learner", examples=30)
def learner_leaves_inputs_alone(subject: Any, case: LearnerCase) -> None:
    """Neither `fit` nor `predict` writes to its arguments.

    The caller fits the next round on the same arrays.
    """
    expect_inputs_unchanged(subject, case)


@law("learner", opt_in=True, examples=30)
def learner_repeats(subject: Any, case: LearnerCase) -> None:
    """Two new learners that are fitted alike predict alike, whatever the global generators' state.

    Ask for this law to make sure that every `random_state` is fixed.
    """
    expect_repeatable(subject, case)


def _other_tables(case: LearnerCase) -> Iterator[LearnerCase]:
    """The classes swapped; one class more; and, on other scales, at most two classes."""
    classes, place = np.unique(case.y, return_inverse=True)
    swapped, stretch = np.roll(classes, -1)[place], 10 ** (1 + np.arange(case.X.shape[1]) % 3)
    yield evolve(case, y=swapped)
    yield evolve(case, y=np.where(np.arange(len(place)) % 3, case.y, classes[-1] + 1))
    yield evolve(case, X=(case.X + 5) * stretch, y=place == 0)


def _after_fitting(earlier: LearnerCase, subject: Any, case: LearnerCase) -> list[int] | None:
    """The answer of a learner that has been used before, or None if it refuses that table."""
    try:
        used = earlier.fit(new_learner(subject))
        predict(used, earlier.X_new)
    except Exception:
        return None
    return predict(case.fit(used), case.X_new)


def _fit_a_rival(subject: Any, case: LearnerCase, predictions: list[int], copies: int) -> str:
    """Fit another learner on a table that argues for the class that is predicted least."""
    least = min(np.unique(case.y), key=predictions.count)
    y = np.concatenate([case.y, np.full(copies * len(case.y), least)])
    with unless_it_raises():
        evolve(case, X=np.tile(case.X, (1 + copies, 1)), y=y).fit(new_learner(subject))
    return f"another is fitted on these rows, and on {copies} more copies of them as class {least}"


def _moved_by_company(subject: Any, case: LearnerCase) -> dict[str, Any] | None:
    """The evidence, if some rows are predicted otherwise in other company than among them all."""
    with unless_it_raises():
        learner = case.fit(new_learner(subject))
        together = np.array(predict(learner, case.X_new))
    rows, far = np.arange(len(case.X_new)), case.X_new + 10 * (np.ptp(case.X, axis=0) + 1)
    by_class = [rows[together == label] for label in np.unique(together)[:2]]
    for some in [*rows[:3, None], rows[::-1], *by_class]:
        if (observed := predict(learner, case.X_new[some])) != together[some].tolist():
            return {"predicting_only_rows": some, "observed": observed, "expected": together[some]}
    with suppress(Exception):  # It may refuse values that it has never seen.
        observed = predict(learner, np.vstack([case.X_new, far]))[: len(rows)]
        if observed != together.tolist():
            return {"followed_by": far, "observed": observed, "expected": together}
    return None


def _without_ties(case: LearnerCase) -> LearnerCase:
    rng = np.random.default_rng(0)

    def shaken(X: Floats) -> Floats:
        return floats(X + rng.uniform(0, 0.01, X.shape) * (np.ptp(case.X, axis=0) + 1))

    return evolve(case, X=shaken(case.X), X_new=shaken(case.X_new))
