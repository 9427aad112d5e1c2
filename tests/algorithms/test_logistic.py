"""The logistic model, as a committee that gives it all the weight."""

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from algorithms import for_all
from compact import COMPACT
from labelspec.law import expect, expect_close, given_that
from labelspec.learners import Linear
from labelspec.strategies.implementation import committee_cases
from labelspec.tree import TreeSettings

_LINES = st.builds(
    Linear,
    ridge=st.sampled_from([1, 6, 0.3]),
    constant_ridge=st.sampled_from([0.1, 2]),
    clip=st.sampled_from([3, 0.8]),
)
_CASES = committee_cases(trees=1, tree=TreeSettings(depth=0), linear=_LINES, linear_weight=1)

_CONVERGED = 0.03
"""How far log odds may be from those at the very lowest loss."""


def log_odds_have_the_lowest_loss(subject, case):
    """Each weight, times the ridge, is the sum over rows of its column times the row's error.

    That is so where log loss and ridge together are lowest, and nowhere else. Columns are
    standardised and clipped.
    """
    X, linear = case.dataset.features, case.settings.linear
    y = case.dataset.labels == case.dataset.labels.max()
    chances = evolve(case, dataset=evolve(case.dataset, labels=y)).shares(subject)[:, 1]
    scaled = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1)
    Z, errors = scaled.clip(-linear.clip, linear.clip), y - chances
    observed = np.log(chances / (1 - chances))
    expected = Z @ (errors @ Z) / linear.ridge + errors.sum() / linear.constant_ridge
    expect(np.allclose(observed, expected, 0, _CONVERGED), observed=observed, expected=expected)


test_log_odds_have_the_lowest_loss = for_all(_CASES, examples=40)(log_odds_have_the_lowest_loss)
test_compact_columns_do_too = for_all(_CASES, 40, COMPACT)(log_odds_have_the_lowest_loss)


@for_all(_CASES, examples=15)
def test_each_class_stands_against_the_rest(subject, case):
    """With more than two classes, the shares are each one's chance against the rest, scaled to 1.

    No class is special for being first.
    """
    y = case.dataset.labels
    given_that(y.max() > 1 and np.bincount(y).all(), "there were two classes, or one had no row")
    alone = (evolve(case.dataset, labels=y == label) for label in range(y.max() + 1))
    chances = np.transpose([evolve(case, dataset=table).shares(subject)[:, 1] for table in alone])
    expect_close(case.shares(subject), chances / chances.sum(axis=1, keepdims=True))


@for_all(_CASES, examples=15)
def test_a_line_alone_is_the_committees_line(subject, case):
    """`Linear` as a learner scores as that committee does, and predicts the likeliest class.

    A row's shares sum to 1.
    """
    X, shares = case.dataset.features, case.shares(subject)
    model = case.fit_instead(subject, case.settings.linear)
    expect_close(model.shares(X), shares)
    expect_close(shares.sum(axis=1), np.ones(len(X)), of="each row's shares, added")
    expect_close(shares[np.arange(len(X)), model.predict(X)], shares.max(axis=1))
