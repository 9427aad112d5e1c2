"""Laws of a pipeline: `f(X, y, held_out, budget, seed)` gives `(bought, predictions)`.

It is handed everything, as a notebook is. What it used shows in what moves when that is changed.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve

from labelspec.fields import Floats, Ints
from labelspec.kinds.pipeline import PipelineAnswer, PipelineCase
from labelspec.law import DoesNotBite, expect, expect_equal, given_that, law
from labelspec.probes.calls import (
    comfortable,
    expect_global_generators_untouched,
    expect_inputs_unchanged,
    expect_repeatable,
    given_steady,
)


def _made_comfortable(case: PipelineCase) -> PipelineCase | None:
    """With so much to spend that any sample will hold two classes."""
    if table := comfortable(case.X, case.y):
        held_out = np.arange(len(table[1])) % 4 == case.seed % 4
        return PipelineCase(*table, held_out, 24 + case.budget % 16, case.seed)
    return None


@law("pipeline", prepare=_made_comfortable, examples=30)
def pipeline_answers(subject: Any, case: PipelineCase) -> None:
    """On a table of fair size and balance, a pipeline gives its purchases and a class for each row.

    It may raise on a tiny budget or on one class, as scikit-learn's models do. The other laws pass
    over such cases.
    """
    case.call(subject)


@law("pipeline", opt_in=True)
def pipeline_answers_on_any_table(subject: Any, case: PipelineCase) -> None:
    """A pipeline answers even with two rows, one class or a budget of one.

    A small budget on a rare class does buy labels of one class only.
    """
    case.call(subject)


@law("pipeline")
def pipeline_keeps_to_its_budget(subject: Any, case: PipelineCase) -> None:
    """A pipeline buys no more labels than its budget.

    A score is comparable only with others at the same price. The usual causes are a free first
    sample and a last round that is not cut short.
    """
    bought = case.answer(subject).bought
    expect(len({*bought}) <= case.budget, observed=bought, expected=f"at most {case.budget} rows")


@law("pipeline", examples=40)
def pipeline_buys_each_row_once(subject: Any, case: PipelineCase) -> None:
    """No row appears twice among a pipeline's purchases.

    The second purchase is paid for and teaches nothing. The usual cause is a draw with replacement.
    """
    bought = case.answer(subject).bought
    expect(len({*bought}) == len(bought), observed=bought, expected="each row at most once")


@law("pipeline")
def pipeline_buys_only_train_rows(subject: Any, case: PipelineCase) -> None:
    """Every label that a pipeline buys is a train row's.

    A model that was told a held-out label is scored on what it was told.
    """
    bought = case.answer(subject).bought
    expect({*bought} <= {*case.train}, observed=bought, expected=f"rows among {case.train}")


@law("pipeline", examples=100)
def pipeline_uses_only_bought_labels(subject: Any, case: PipelineCase) -> None:
    """Changing labels that were not bought changes neither the purchases nor any prediction.

    Otherwise the score was got with more labels than were paid for. Look for `y` in stratified
    sampling, feature selection, class priors or weights, a threshold, or tuning on held-out rows.
    Which classes exist is taken as known.
    """
    answer = case.answer(subject)
    others = _answers(subject, (evolve(case, y=y) for y in _other_labels(case, answer)))
    for other, moved in others:
        if moved != answer:
            _given_no_chance(subject, {case: answer, other: moved})
            expect_equal(moved, answer, when_y_is=other.y)


@law("pipeline", examples=80)
def pipeline_fits_only_on_train_rows(subject: Any, case: PipelineCase) -> None:
    """Changing held-out rows' features changes no purchase and no other row's prediction.

    Otherwise the held-out rows are not new to the model, and its score on them flatters it. Look
    for scaling, clustering, a projection or a quantile that is computed before the split.
    """
    answer = case.answer(subject)
    for other, moved in _answers(subject, (evolve(case, X=X) for X in _other_features(case))):
        rows = np.flatnonzero((other.X != case.X).any(axis=1))
        observed, expected = _apart_from(rows, moved), _apart_from(rows, answer)
        if observed != expected:
            _given_no_chance(subject, {case: answer, other: moved})
            expect_equal(observed, expected, when_rows=rows, have_features=other.X[rows])


@law("pipeline", examples=30)
def pipeline_repeats_with_its_seed(subject: Any, case: PipelineCase) -> None:
    """The same arguments give the same purchases and predictions.

    A result that cannot be repeated cannot be checked, for leaks or for anything else. Give
    `random_state=seed` to every scikit-learn model.
    """
    expect_repeatable(subject, case)


@law("pipeline", examples=40)
def pipeline_leaves_inputs_alone(subject: Any, case: PipelineCase) -> None:
    """A pipeline does not write to `X`, `y` or `held_out`.

    The caller goes on to score it with them.
    """
    expect_inputs_unchanged(subject, case)


@law("pipeline", opt_in=True, examples=40)
def pipeline_leaves_global_generators_alone(subject: Any, case: PipelineCase) -> None:
    """A pipeline neither draws from nor reseeds Python's or NumPy's global generator.

    `np.random.seed(seed)` does no harm in a notebook, but does in code that others call.
    """
    expect_global_generators_untouched(subject, case)


def _other_labels(case: PipelineCase, answer: PipelineAnswer) -> Iterator[Ints]:
    """Labels that agree on the bought rows and on which classes exist, but little else."""
    rng = np.random.default_rng(case.seed)
    classes, place = np.unique(case.y, return_inverse=True)
    is_bought = np.isin(np.arange(len(case.y)), answer.bought)
    column = rng.choice(case.X, axis=1)
    following = np.roll(classes, -1)
    proposals = [
        following[place],
        *(np.full_like(case.y, label) for label in rng.permutation(classes)[:3]),
        following[np.searchsorted(classes, answer.predictions) % len(classes)],
        np.where(column > np.median(column), classes[0], classes[-1]),
        rng.choice(classes, len(case.y)),
    ]
    for proposal in proposals:
        y = np.where(is_bought, case.y, proposal)
        for label in np.setdiff1d(classes, y):
            y[rng.choice(np.flatnonzero(case.y == label))] = label
        if {*y} == {*classes} and (y != case.y).any():
            yield y


def _other_features(case: PipelineCase) -> Iterator[Floats]:
    """Tables that agree on the train rows: first plausible ones, then absurd ones."""
    rng = np.random.default_rng(case.seed)
    X, reach = case.X, 10 * np.ceil(np.ptp(case.X, axis=0) + 1)
    rows, width = X.shape
    one_column = np.arange(width) == rng.integers(width)
    every_other = np.cumsum(case.held_out)[:, None] % 2
    proposals = [
        X[rng.choice(case.train, rows)],
        X + reach,
        X - reach,
        X + 100 * reach * one_column * rng.integers(1, 10, (rows, 1)),
        X + reach * every_other * rng.integers(0, 10, X.shape),
        # A tree is indifferent to scaling, until the scale is so large that all rows round alike.
        np.full_like(X, 1e17),
    ]
    return (np.where(case.held_out[:, None], proposal, X) for proposal in proposals)


def _answers(
    subject: Any, cases: Iterator[PipelineCase]
) -> Iterator[tuple[PipelineCase, PipelineAnswer]]:
    """Each case with its answer. The subject may refuse some of them, but to bite takes one."""
    answered = False
    for case in cases:
        with suppress(DoesNotBite):
            yield case, case.answer(subject)
            answered = True
    given_that(answered, "no changed table was answered")


def _apart_from(rows: Ints, answer: PipelineAnswer) -> dict[str, list[Any]]:
    hidden = ["_" if row in rows else label for row, label in enumerate(answer.predictions)]
    return {"bought": answer.bought, "predictions": hidden}


def _given_no_chance(subject: Any, answers: dict[PipelineCase, PipelineAnswer]) -> None:
    for case, answer in answers.items():
        given_steady(partial(case.call, subject), answer, times=8)
