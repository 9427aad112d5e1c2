"""Laws of a pipeline: `f(X, y, held_out, ...)` gives predictions, and with a budget its purchases.

It is given every row and label, as a notebook is. The laws about leaks change what it must not
use, and compare its answers.
"""

from functools import partial
from typing import Any

import numpy as np

from labelspec.kinds.pipeline import PipelineCase
from labelspec.law import expect, given_that, law
from labelspec.probes import changes
from labelspec.probes.calls import (
    expect_global_generators_untouched,
    expect_inputs_unchanged,
    expect_repeatable,
    expect_shares,
    unless_it_declines,
)
from labelspec.probes.changes import expect_unmoved, sometimes_with_gaps
from labelspec.probes.errors import is_about_form, library_declined

budget_law = partial(law, "pipeline", applies=lambda case: case.budget is not None)
leak_law = partial(law, "pipeline", prepare=sometimes_with_gaps)


@law("pipeline", examples=15)
def pipeline_answers(subject: Any, case: PipelineCase) -> None:
    """On a table of fair size, a pipeline gives a prediction for every held-out row.

    It may raise on a tiny budget or on one class, as scikit-learn's models do, and a library that
    it calls may decline any table. The other laws skip such cases.
    """
    given_that(case.form.origin != "corner")
    is_excused = is_about_form if case.form.origin == "sample" else library_declined
    with unless_it_declines(lambda error: is_excused(error, subject)):
        case.call(subject)


@law("pipeline", opt_in=True)
def pipeline_answers_on_any_table(subject: Any, case: PipelineCase) -> None:
    """A pipeline answers even with two rows, one class or a budget of one.

    A small budget on a rare class does buy labels of one class only.
    """
    case.call(subject)


@budget_law(examples=50)
def pipeline_keeps_to_its_budget(subject: Any, case: PipelineCase) -> None:
    """A pipeline buys no more labels than its budget.

    A score is comparable only with others at the same price. The usual causes are a free first
    sample and a last round that is not cut short.
    """
    bought, most = case.answer(subject).bought, case.budget or len(case.train)
    expect(len({*bought}) <= most, observed=bought, expected=f"at most {most} rows")


@budget_law(examples=25)
def pipeline_buys_each_row_once(subject: Any, case: PipelineCase) -> None:
    """No row appears twice among a pipeline's purchases.

    The second purchase is paid for and teaches nothing. The usual cause is a draw with replacement.
    """
    bought = case.answer(subject).bought
    expect(len({*bought}) == len(bought), observed=bought, expected="each row at most once")


@budget_law(examples=30)
def pipeline_buys_only_train_rows(subject: Any, case: PipelineCase) -> None:
    """Every label that a pipeline buys is a train row's.

    A model that was told a held-out label is scored on what it was told.
    """
    bought = case.answer(subject).bought
    expect({*bought} <= {*case.train}, observed=bought, expected=f"rows among {case.train}")


@leak_law(examples=30)
def pipeline_uses_only_bought_labels(subject: Any, case: PipelineCase) -> None:
    """Changing labels that were not bought changes neither the purchases nor any prediction.

    Otherwise the score was got with more labels than were paid for. Look for `y` in stratified
    sampling, feature selection, class priors or weights, a threshold, or tuning on held-out rows.
    With no budget, the train labels count as bought. Which classes exist is taken as known.
    """
    expect_unmoved(subject, case, partial(changes.unbought_labels, case))


@leak_law(examples=25)
def pipeline_fits_only_on_train_rows(subject: Any, case: PipelineCase) -> None:
    """Changing held-out rows' features changes no purchase and no other row's prediction.

    Otherwise the held-out rows are not new to the model, and its score on them flatters it. Look
    for scaling, filling, clustering or a quantile that is computed before the split. A pipeline
    that rightly reads earlier rows, or drops held-out customers, says so by taking `time` or
    `groups`.
    """
    expect_unmoved(subject, case, lambda answer: changes.held_out_features(case))


@law("pipeline", applies=lambda case: case.groups is not None and case.time is None, examples=25)
def pipeline_keeps_groups_apart(subject: Any, case: PipelineCase) -> None:
    """Changing the labels of an entity's train rows changes no prediction for its held-out rows.

    Otherwise the model is scored on customers seen in training, and says little of new ones. Leave
    out the train rows whose group is also held out. Where there is a time as well, an entity's past
    may inform its future, and this law runs only if it is asked for.
    """
    given_that(case.shares_a_group.any(), "no entity was on both sides")
    expect_unmoved(subject, case, partial(changes.shared_groups, case), purchases=False)


@leak_law(applies=lambda case: case.time is not None, examples=25)
def pipeline_never_looks_ahead(subject: Any, case: PipelineCase) -> None:
    """Changing everything from some held-out moment on changes no prediction before that moment.

    When the model is used, tomorrow will not have happened. Look for `shift(-1)`, a centred window,
    a backward fill or an interpolation. Yesterday's features and label are fair.
    """
    given_that(case.time is not None, "the subject takes no time")
    expect_unmoved(subject, case, partial(changes.the_future, case), purchases=False)


@law("pipeline", applies=lambda case: case.form.gives == "classes", examples=30)
def pipeline_predicts_known_classes(subject: Any, case: PipelineCase) -> None:
    """Every class that is predicted for a held-out row occurs in `y`.

    Any other is always wrong. Look for a code that was not turned back, or a filler left in place.
    """
    classes = np.unique(case.y).tolist()
    given_that(len(classes) > 1 and classes == [*range(len(classes))], "y lacked a class")
    predictions = case.held_out_predictions(case.answer(subject))
    strange = [one for one in predictions if one not in [*classes, *case.form.labels]]
    # Scores may be whole nearly always, as a deep tree's are, or yesterday's label.
    given_that(not any(isinstance(one, float) and 0 < one < classes[-1] for one in strange))
    # On a table that is too small, a model may have nothing to say.
    given_that(case.form.origin != "corner" or not any(isinstance(one, float) for one in strange))
    expect(not strange, observed=strange, expected=f"classes among {classes}")


@law("pipeline", applies=lambda case: case.form.gives != "classes", examples=20)
def pipeline_gives_valid_scores(subject: Any, case: PipelineCase) -> None:
    """On a table of fair size, no held-out score is NaN, and each row of class shares sums to 1.

    A NaN falls on one side of every threshold, and shares that do not sum to 1 are no
    probabilities. Look for a division by zero, or for shares that were scaled and not renormalised.
    """
    given_that(case.form.origin != "corner")
    predictions = case.held_out_predictions(case.answer(subject))
    if case.form.gives == "shares":
        expect_shares(predictions)
    missing = [one for one in predictions if np.isnan(one).any()]
    expect(not missing, observed=missing, expected="numbers")


@law("pipeline", examples=15)
def pipeline_repeats_with_its_seed(subject: Any, case: PipelineCase) -> None:
    """The same arguments give the same purchases and predictions.

    A result that cannot be repeated cannot be checked, for leaks or for anything else. Give
    `random_state=seed` to every scikit-learn model.
    """
    expect_repeatable(subject, case, times=3)


@leak_law(examples=15)
def pipeline_leaves_inputs_alone(subject: Any, case: PipelineCase) -> None:
    """A pipeline does not write to its arguments.

    The caller goes on to score it with them.
    """
    expect_inputs_unchanged(subject, case)


@law("pipeline", opt_in=True, examples=40)
def pipeline_leaves_global_generators_alone(subject: Any, case: PipelineCase) -> None:
    """A pipeline neither draws from nor reseeds Python's or NumPy's global generator.

    `np.random.seed(seed)` does no harm in a notebook, but does in code that others call.
    """
    expect_global_generators_untouched(subject, case)
