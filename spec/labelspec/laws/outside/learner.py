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
from labelspec.kinds.cases import new_instance, unless_it_raises
from labelspec.kinds.learner import LearnerCase
from labelspec.law import expect, given_that, law
from labelspec.probes.calls import (
    alike,
    expect_inputs_unchanged,
    expect_repeatable,
    expect_shares,
    given_steady,
    is_steady,
    is_varied,
    unless_it_declines,
)
from labelspec.probes.changes import sometimes_with_gaps
from labelspec.probes.errors import is_about_form

FAIR_ROWS = 20
"""On fewer rows, many a library's classifier has a class with no spread, and gives NaN."""


@law("learner", examples=15)
def learner_answers(subject: Any, case: LearnerCase) -> None:
    """Fitted on a fair number of rows of each class, a learner gives a prediction for each row.

    It may raise on a few rows, on one class or on negative features, as scikit-learn's models do.
    The other laws skip such cases.
    """
    given_that(case.form.origin != "corner")
    with unless_it_declines(lambda error: case.form.origin == "sample" and is_about_form(error)):
        case.call(subject)


@law("learner", opt_in=True)
def learner_answers_on_any_table(subject: Any, case: LearnerCase) -> None:
    """A learner predicts even after two rows, one class or constant columns.

    That is all it has in the first round of a campaign.
    """
    case.call(subject)


@law("learner", applies=lambda case: case.form.gives == "classes", examples=50)
def learner_predicts_only_seen_classes(subject: Any, case: LearnerCase) -> None:
    """Every prediction is a class that occurs in the fitted labels.

    A few bought labels often miss a class. A learner that takes a position in its list of classes
    for the class itself is then wrong without a sign.
    """
    predictions, seen = case.answer(subject), np.unique(case.y).tolist()
    is_known = all(one in [*seen, *case.form.labels] for one in predictions)
    expect(is_known, observed=predictions, expected=f"classes among {seen}")


@law("learner", applies=lambda case: case.has_shares, examples=40)
def learner_gives_valid_shares(subject: Any, case: LearnerCase) -> None:
    """If a learner has `predict_proba`, each row of it is numbers of 0 or more that sum to 1.

    Thresholds and uncertainty scores take them for probabilities. Look for a division by a zero
    distance or spread, or for an exponential that overflows.
    """
    given_that(len(case.X) >= FAIR_ROWS and len({*case.y}) > 1, "the table was too small")
    with unless_it_raises():
        shares = case.predict(case.fit(new_instance(subject)), method="predict_proba")
    expect_shares(shares)


@law("learner", prepare=sometimes_with_gaps, examples=12)
def learner_forgets_earlier_fits(subject: Any, case: LearnerCase) -> None:
    """A learner that is fitted again predicts as a new one would.

    Whatever it keeps comes from another round, fold or repeat, whose rows may be held out now. Look
    for a setting that `fit` overwrites, columns that stay dropped, or a cache that is filled once.
    """
    refit = partial(_after_fitting, subject, case)
    with unless_it_raises():
        fresh = refit(None)
    for earlier in _other_tables(case):
        if (observed := refit(earlier)) is not None and not alike(observed, fresh):
            given_steady(partial(refit, None), fresh, times=10)
            given_steady(partial(refit, earlier), observed, times=10)
            expect(
                False,
                first_fitted_on=earlier.X,
                with_y=earlier.y,
                observed=observed,
                expected=fresh,
            )
    given_that(case.form.origin != "corner" or is_varied(fresh[0]), "it predicted one class")


@law("learner", examples=10)
def learner_shares_nothing_with_its_copies(subject: Any, case: LearnerCase) -> None:
    """Fitting one learner changes the predictions of no other, whether fitted before or after.

    State in a class attribute or a global carries one fold's rows into the next, and makes the
    members of a committee one and the same.
    """
    given_that(case.form.origin != "corner")
    with unless_it_raises():
        earlier = partial(case.predict, case.fit(new_instance(subject)))
        answer = earlier()
    _fit_another(subject, case, answer, copies=4)
    for who, ask in {"fitted earlier": earlier, "new": partial(case.call, subject)}.items():
        # One change may be chance. It is not if a second fit moves one steady answer to another.
        if not alike(before := ask(), answer) and is_steady(ask, before, times=10):
            when = _fit_another(subject, case, before, copies=9)
            after = ask()
            moved = not alike(after, before) and is_steady(ask, after, times=10)
            expect(not moved, learner=who, when=when, observed=after, expected=before)


@law("learner", prepare=sometimes_with_gaps, examples=50)
def learner_predicts_each_row_by_itself(subject: Any, case: LearnerCase) -> None:
    """A row's prediction does not depend on the other rows that are predicted with it.

    Otherwise the held-out rows inform each other, and the score is not that of a model which meets
    one row at a time. Look for scaling, ranking or a quota inside `predict`.
    """
    if moved := _batch_dependence(subject, case):
        # On an exact tie, the rounding of a matrix product may depend on the matrix's shape.
        expect(not _batch_dependence(subject, _without_ties(case)), **moved)


@law("learner", prepare=sometimes_with_gaps, examples=20)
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
    """Other labels, scales, numbers of rows, widths, correlations and gaps."""
    X, y, rng = case.X, case.y, np.random.default_rng(0)
    (rows, width), (values, place) = X.shape, np.unique(y, return_inverse=True)

    def having(X: Floats, y: Any = y) -> LearnerCase:
        return evolve(case, X=X, y=y, X_new=X[:5])

    yield having(X, np.roll(values, max(1, len(values) // 2))[place])
    yield having(X, np.where(np.arange(rows) % 3, y, values[-1] + 1))
    yield having((X + 5) * 10 ** (1 + np.arange(width) % 3), (place == 0).astype(y.dtype))
    for count in (max(2, rows // 6), 4 * rows):
        some = np.resize(rng.permutation(rows), count)
        yield having(X[some] * rng.uniform(0.9, 1.1, (count, width)), y[some])
    yield having(X[:, : max(1, width // 3)])
    yield having(np.hstack([rng.permuted(X, axis=0) for _ in range(3)] + [X]))
    is_odd = np.arange(width) % 2 == 1
    yield having(np.where(is_odd, X[:, :1] + rng.uniform(0, 0.01, X.shape), X))
    yield having(np.where(is_odd, X, 1))
    yield having(np.where(is_odd, X, rng.permuted(X, axis=0)))
    if np.isnan(X).any():
        yield having(np.where(is_odd | (np.arange(rows)[:, None] < 2), X, np.nan))


def _after_fitting(subject: Any, case: LearnerCase, earlier: LearnerCase | None) -> Any:
    """The predictions and any shares of a used learner. None if it refuses the earlier table."""
    learner = new_instance(subject)
    if earlier:
        try:
            earlier.predict(earlier.fit(learner))
        except Exception:
            return None
    try:
        case.fit(learner)
        methods = [name for name in ("predict", "predict_proba") if hasattr(learner, name)]
        return [case.predict(learner, method=name) for name in methods]
    except Exception as error:
        if not earlier:
            raise
        return f"{type(error).__name__}: {error}"


def _fit_another(subject: Any, case: LearnerCase, predictions: list[Any], copies: int) -> str:
    """Fit another learner on a table dominated by the class that is predicted least."""
    least = min(np.unique(case.y).tolist(), key=predictions.count)
    y = np.concatenate([case.y, np.full(copies * len(case.y), least)])
    with unless_it_raises():
        evolve(case, X=np.tile(case.X, (1 + copies, 1)), y=y).fit(new_instance(subject))
    return f"another is fitted on these rows, and on {copies} more copies of them with y = {least}"


def _batch_dependence(subject: Any, case: LearnerCase) -> dict[str, Any] | None:
    """The evidence, if a row's prediction changes with the batch that it is predicted in."""
    with unless_it_raises():
        learner = case.fit(new_instance(subject))
        together = np.array(case.predict(learner))
    given_that(
        not (np.isnan(case.X).any() and together.dtype.kind == "f" and np.isnan(together).any())
    )
    rows, far = np.arange(len(case.X_new)), case.X_new + 10 * _spread(case)
    low = together <= np.sort(together, axis=0)[len(rows) // 4]
    for some in filter(len, [*rows[:3, None], rows[::-1], rows[low], rows[~low]]):
        if not _near(observed := case.predict(learner, case.X_new[some]), together[some], together):
            return {"predicting_only_rows": some, "observed": observed, "expected": together[some]}
    with suppress(Exception):  # It may refuse values that it has never seen.
        observed = case.predict(learner, np.vstack([case.X_new, far]))[: len(rows)]
        if not _near(observed, together, together):
            return {"followed_by": far, "observed": observed, "expected": together}
    return None


def _near(observed: list[Any], expected: Any, every: Any) -> bool:
    """A regressor's rounding may depend on how many rows there are, even in single precision."""
    if every.dtype.kind != "f":
        return bool(observed == expected.tolist())
    slack = 1e-4 * np.abs(np.nan_to_num(every)).max()
    return np.allclose(observed, expected, rtol=0, atol=slack + 1e-9, equal_nan=True)


def _spread(case: LearnerCase) -> Floats:
    return floats(np.ptp(np.nan_to_num(case.X), axis=0) + 1)


def _without_ties(case: LearnerCase) -> LearnerCase:
    rng = np.random.default_rng(0)

    def jittered(X: Floats) -> Floats:
        return floats(X + rng.uniform(0, 0.01, X.shape) * _spread(case))

    return evolve(case, X=jittered(case.X), X_new=jittered(case.X_new))
