"""The linear model and the committee, where the target is a number."""

from functools import partial
from typing import Any

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from algorithms import for_all
from labelbudget import evaluation
from labelspec.data import Dataset
from labelspec.fields import Floats
from labelspec.kinds.implementation import CommitteeCase
from labelspec.kinds.workflow import Evaluator
from labelspec.law import expect, expect_close, given_that
from labelspec.learners import Learner, Linear
from labelspec.strategies.implementation import committee_cases
from labelspec.strategies.records import tree_settings
from labelspec.strategies.tables import Tables
from labelspec.tree import TreeSettings

for_our_workflow = partial(for_all, subject=evaluation)


def _long_enough(tables: Tables) -> Tables:
    return tables.filter(lambda dataset: len(dataset) >= 6)


_CASES = committee_cases(
    _long_enough,
    trees=st.integers(1, 3),
    tree=tree_settings(),
    linear=st.builds(Linear, ridge=st.sampled_from([1, 0, 30])),
    linear_weight=st.sampled_from([0.5, 0.2]),
)


@for_our_workflow(_CASES, examples=25)
def test_a_ridge_holds_weights_back(subject, case):
    """Each weight, times the ridge, is the sum over rows of its scaled column times the error.

    That is so where squared error and ridge together are lowest. The constant is not held back.
    """
    X, y, estimates = _fitted(subject, case, case.settings.linear)
    Z = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1)
    observed, expected = (
        (estimates - y.mean()) * case.settings.linear.ridge,
        Z @ ((y - estimates) @ Z),
    )
    expect(np.allclose(observed, expected, atol=1e-6), observed=observed, expected=expected)
    expect_close(estimates.mean(), y.mean(), of="the mean estimate")


def _with_a_twin(tables: Tables) -> Tables:
    """The first column stands again as the last, in another unit."""
    varied = tables.filter(lambda table: np.ptp(table.features[:, 0]))
    return varied.map(
        lambda table: Dataset(np.c_[table.features, 3 * table.features[:, 0]], table.labels)
    )


@for_our_workflow(_with_a_twin, examples=25)
def test_twin_columns_share_their_weight(subject, case):
    """Of two columns that say the same, each moves an estimate as much as the other.

    Least squares alone leaves that open, and rounding would fill it with huge weights that cancel.
    """
    line = subject.least_squares(case.features, case.labels.astype(np.float64))
    first, last = np.tile(case.features[0], (2, 1))
    first[0], last[-1] = first[0] + 1, last[-1] + 3
    by_first, by_last = line.predict([first, last])
    expect(np.isclose(by_first, by_last, 1e-6, 1e-6), observed=by_last, expected=by_first)


@for_our_workflow(_CASES, examples=15)
def test_an_estimate_blends_trees_and_a_line(subject, case):
    """A committee's estimate is its line's times the line's part, and its trees' times the rest."""
    part, line = case.settings.linear_weight, _fitted(subject, case, case.settings.linear)[2]
    trees = _fitted(subject, case, evolve(case.settings, linear_weight=0))[2]
    expect_close(_fitted(subject, case, case.settings)[2], part * line + (1 - part) * trees)


def _steps(_: Tables) -> Tables:
    """Three values of a column, each with its own number and in rows enough for every resample."""
    column = np.arange(120) % 3
    numbers = st.lists(st.integers(0, 9), min_size=3, max_size=3)
    return numbers.map(lambda each: Dataset(np.c_[column], np.array(each)[column]))


@for_our_workflow(
    committee_cases(_steps, trees=st.integers(1, 4), tree=TreeSettings(2, 1), linear_weight=0),
    examples=10,
)
def test_trees_estimate_by_their_mean(subject, case):
    """Where every tree can learn the target exactly, so does a committee of any size."""
    _, y, estimates = _fitted(subject, case, case.settings)
    expect_close(estimates, y)


def _fitted(
    subject: Evaluator, case: CommitteeCase, learner: Learner
) -> tuple[Floats, Any, Floats]:
    """The train rows, their labels taken as numbers, and this learner's estimates of those."""
    table = case.dataset
    result = subject.evaluate(
        table, task="regression", techniques=[learner], folds=2, seed=case.seed
    )
    X, y = table.features[result.train_rows], table.labels[result.train_rows]
    given_that(np.ptp(y), "the train rows had one number")
    rows: Any = dict(zip(table.columns, X.T, strict=True))
    return X, y, result.model.predict(rows)
