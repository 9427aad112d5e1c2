"""Laws of the committee, a bagged ensemble of trees blended with a linear model."""

from itertools import product

import numpy as np
from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.kinds.implementation import CommitteeCase, Implementation
from labelspec.law import expect, expect_close, expect_equal, law
from labelspec.strategies.implementation import committee_cases
from labelspec.strategies.records import tree_settings
from labelspec.strategies.tables import Tables
from labelspec.tree import TreeSettings

_BLENDS = committee_cases(
    trees=st.integers(1, 3), tree=tree_settings(), linear_weight=st.sampled_from([0.5, 0, 1])
)


@law("implementation", cases=_BLENDS, examples=30)
def shares_are_class_probabilities(subject: Implementation, case: CommitteeCase) -> None:
    """A row's shares are not negative, they sum to 1, and the predicted class has the largest.

    A search ranks rows by them.
    """
    shares, predicted = case.shares(subject), case.fit(subject).predict(case.dataset.features)
    expect(shares.min() >= -1e-9, observed=shares, expected="no negative share")
    expect_close(shares.sum(axis=1), np.ones(len(shares)), of="each row's shares, added")
    expect_close(shares[np.arange(len(shares)), predicted], shares.max(axis=1))


def _two_of_three(_: Tables) -> Tables:
    """A row is positive if at least two of its three columns are 1."""
    rows = np.tile([*product([0, 1], repeat=3)], (5, 1))
    return st.just(Dataset(rows, rows.sum(axis=1) >= 2))


_STUMPS = committee_cases(
    _two_of_three, trees=151, tree=TreeSettings(1, 1), column_factor=0, linear_weight=0
)


@law("implementation", cases=_STUMPS, examples=10)
def a_committee_outvotes_its_members(subject: Implementation, case: CommitteeCase) -> None:
    """Stumps that each split on one of three columns together learn that two of them must be 1.

    No single stump can, so this shows that the trees differ and that their votes are combined.
    """
    expect_equal(case.fit(subject).predict(case.dataset.features), case.dataset.labels)
