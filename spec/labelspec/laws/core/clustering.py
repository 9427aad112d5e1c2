"""Laws of k-means, on its own and within the regimes."""

import numpy as np
from attrs import evolve
from numpy.random import Generator

from labelspec.data import Dataset
from labelspec.fields import Floats
from labelspec.kinds.implementation import ClusterCase, Implementation
from labelspec.law import expect, expect_close, expect_equal, given_that, law, showing
from labelspec.strategies.implementation import cluster_cases
from labelspec.strategies.lesson import slow_to_settle

cluster_law = law("implementation", cases=cluster_cases(), examples=45)


@cluster_law
def columns_are_standardised(subject: Implementation, case: ClusterCase) -> None:
    """Columns are centred on their mean and scaled by their population deviation, or 1 if it is 0.

    Otherwise the column with the largest unit decides the clusters alone.
    """
    found, X = case.cluster(subject), case.dataset.features
    expect_close(found.mean, X.mean(axis=0), of="the means")
    # Rounding can leave a constant column a deviation just above 0, which will do as well as 1.
    is_one = (np.ptp(X, axis=0) == 0) & (found.scale > 1e-9 * abs(found.mean))
    expect_close(found.scale, np.where(is_one, 1, X.std(axis=0)), of="the scales")


@cluster_law
def rows_go_to_their_nearest_centre(subject: Implementation, case: ClusterCase) -> None:
    """There are K centres, and every row belongs to its nearest.

    This holds of the final centres, so an unseen row is placed by the same rule as a seen one.
    """
    found = case.cluster(subject)
    apart = squared_distances(case.standardised(found), found.centres)
    expect_equal(len(found.centres), case.settings.clusters)
    expect_close(apart[np.arange(len(apart)), found.members], apart.min(axis=1))
    expect_close(found.distances, apart.min(axis=1))


def _exact_table(_: Dataset, rng: Generator) -> Dataset:
    """This column has mean 0 and deviation 1, so its distances have no rounding error."""
    return Dataset(np.c_[rng.permutation([-2, -1, 0, 0, 0, 0, 0, 0, 1, 2])], [0] * 10)


@law("implementation", cases=cluster_cases(_exact_table), examples=60)
def ties_go_to_the_lowest_cluster(subject: Implementation, case: ClusterCase) -> None:
    """A row that is equally near two centres belongs to the first.

    Whole-number columns tie often, and the lesson's figures depend on one rule for it.
    """
    X = case.dataset.features
    given_that(X.mean() == 0 and X.std() == 1, "rounding could decide a tie")
    found = case.cluster(subject, rounds=0)
    expect_equal(found.members, squared_distances(X, found.centres).argmin(axis=1), rounds=0)


@law("implementation", cases=cluster_cases(), examples=30)
def first_centres_are_random_rows(subject: Implementation, case: ClusterCase) -> None:
    """Before any round, each centre is one of the rows.

    `random_choices_are_uniform` says that any row is as likely as another.
    """
    found = case.cluster(subject, rounds=0)
    to_a_row = squared_distances(found.centres, case.standardised(found)).min(axis=1)
    expect_close(to_a_row, np.zeros(len(to_a_row)), of="each centre's distance from a row")


def _often_slow(table: Dataset, rng: Generator) -> Dataset:
    return slow_to_settle(rng) if rng.integers(2) else table


@law("implementation", cases=cluster_cases(_often_slow), examples=90)
def a_round_moves_centres_to_their_means(subject: Implementation, case: ClusterCase) -> None:
    """One more round puts each centre at the mean of its members, unless one has to be rescued.

    This is all that Lloyd's method is.
    """
    before, after = case.cluster(subject), case.cluster(subject, rounds=case.settings.rounds + 1)
    given_that(not before.rescued and not after.rescued)
    rows = case.standardised(before)
    means = [rows[before.members == cluster].mean(axis=0) for cluster in range(len(after.centres))]
    expect_close(after.centres, np.array(means))


@law("implementation", cases=cluster_cases(), examples=30)
def inertia_never_rises(subject: Implementation, case: ClusterCase) -> None:
    """More rounds never raise the sum of squared distances from rows to their centres.

    A rescue is no round: it follows the last one, and can only lower the sum further.
    """
    before, after = case.cluster(subject), case.cluster(subject, rounds=case.settings.rounds + 1)
    given_that(not before.rescued)
    was, now = before.distances.sum(), after.distances.sum()
    expect(now <= was * (1 + 1e-9) + 1e-9, observed=now, expected=f"at most {was}")


@law("implementation", cases=cluster_cases(), examples=30)
def clustering_ignores_units(subject: Implementation, case: ClusterCase) -> None:
    """Measuring a column in another unit moves no row to another cluster.

    The factors tried are powers of two, so that rounding cannot turn a tie.
    """
    expected = case.cluster(subject).members
    factors = np.resize([1024, 1 / 1024, 4], len(case.dataset.columns))
    rescaled = evolve(case.dataset, features=case.dataset.features * factors)
    with showing(given=rescaled):
        expect_equal(evolve(case, dataset=rescaled).cluster(subject).members, expected)


def squared_distances(rows: Floats, centres: Floats) -> Floats:
    return np.asarray(np.sum((rows[:, None] - centres) ** 2, axis=2))
