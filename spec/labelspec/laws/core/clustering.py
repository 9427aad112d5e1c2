"""Laws of k-means."""

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.fields import Floats
from labelspec.kinds.implementation import ClusterCase, Implementation
from labelspec.law import expect, expect_close, expect_equal, given_that, law
from labelspec.learners import KMeans
from labelspec.strategies.implementation import Tables, cluster_cases
from labelspec.strategies.records import k_means
from labelspec.strategies.tables import seeds

cluster_law = law("implementation", cases=cluster_cases, examples=60)


@cluster_law
def columns_are_standardised(subject: Implementation, case: ClusterCase) -> None:
    """Columns are centred on their mean and scaled by their population deviation, or 1 if it is 0.

    Otherwise the column with the largest unit decides the clusters alone.
    """
    found, X = case.cluster(subject), case.dataset.features
    expect_close(found.mean, X.mean(axis=0))
    expect_close(found.scale, np.where(np.ptp(X, axis=0), X.std(axis=0), 1))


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


def _exact_cases(_: Tables) -> st.SearchStrategy[ClusterCase]:
    """This column has mean 0 and deviation 1, so its distances have no rounding error."""
    column = st.permutations([-2, -1, 0, 0, 0, 0, 0, 0, 1, 2])
    tables = column.map(lambda cells: Dataset(np.c_[cells], [0] * len(cells)))
    return st.builds(ClusterCase, tables, k_means(), seeds())


@law("implementation", cases=_exact_cases)
def ties_go_to_the_lowest_cluster(subject: Implementation, case: ClusterCase) -> None:
    """A row that is equally near two centres belongs to the first.

    Whole-number columns tie often, and the lesson's figures depend on one rule for it.
    """
    found = case.cluster(subject, rounds=0)
    expect_equal(found.members, squared_distances(case.dataset.features, found.centres).argmin(1))


@cluster_law
def first_centres_are_random_rows(subject: Implementation, case: ClusterCase) -> None:
    """Before any round each centre is a row, and a "distinct" start leaves no cluster to rescue.

    A centre that repeats another wastes a cluster for as long as it stays empty.
    """
    found = case.cluster(subject, rounds=0, start="distinct")
    to_a_row = squared_distances(found.centres, case.standardised(found)).min(axis=1)
    expect_close(to_a_row, np.zeros(len(to_a_row)))
    expect_equal(found.rescued, 0)


@cluster_law
def a_round_moves_centres_to_their_means(subject: Implementation, case: ClusterCase) -> None:
    """One more round puts each centre at the mean of its members, unless one has to be rescued.

    This is all that Lloyd's method is.
    """
    before, after = case.cluster(subject), case.cluster(subject, rounds=case.settings.rounds + 1)
    given_that(not before.rescued and not after.rescued)
    rows = case.standardised(before)
    means = [rows[before.members == cluster].mean(axis=0) for cluster in range(len(after.centres))]
    expect_close(after.centres, np.array(means))


@cluster_law
def inertia_never_rises(subject: Implementation, case: ClusterCase) -> None:
    """More rounds never raise the sum of squared distances from rows to their centres.

    A rescue is no round: it follows the last one, and can only lower the sum further.
    """
    before, after = case.cluster(subject), case.cluster(subject, rounds=case.settings.rounds + 1)
    given_that(not before.rescued)
    was, now = before.distances.sum(), after.distances.sum()
    expect(now <= was * (1 + 1e-9) + 1e-9, observed=now, expected=f"at most {was}")


def _crowded(case: ClusterCase) -> ClusterCase:
    """With most rows alike, two centres soon start on the same one."""
    rows = case.dataset.features[np.arange(-20, min(len(case.dataset), 6)).clip(0)]
    settings = KMeans(clusters=2, rounds=0, start="any")
    return evolve(case, dataset=Dataset(rows, [0] * len(rows)), settings=settings)


@law("implementation", cases=cluster_cases, prepare=_crowded, examples=30)
def a_rescue_takes_the_farthest_row(subject: Implementation, case: ClusterCase) -> None:
    """The centre of an empty cluster moves onto the row that is farthest from the other centres.

    That row is the worst served, and nothing else about the clustering has to change.
    """
    tries = (evolve(case, seed=case.seed + step).cluster(subject) for step in range(40))
    found = next((clustering for clustering in tries if clustering.rescued == 1), None)
    expect(found, observed="no run with one rescue", expected="some among 40 seeds")
    assert found
    rows, gaps = case.standardised(found), []
    for cluster, centre in enumerate(found.centres):
        others = np.delete(found.centres, cluster, axis=0)
        farthest = squared_distances(rows, others).min(axis=1).max()
        gaps.append(farthest - squared_distances(centre[None], others).min())
    expect(min(gaps) < 1e-9, observed=found.centres, expected="one on the farthest row")


@cluster_law
def clustering_ignores_units(subject: Implementation, case: ClusterCase) -> None:
    """Rescaling a column moves no row to another cluster.

    The factors tried are powers of two, so that rounding cannot turn a tie.
    """
    factors = np.resize([2.0**600, -4.0, 2.0**-600], len(case.dataset.columns))
    rescaled = evolve(case, dataset=evolve(case.dataset, features=case.dataset.features * factors))
    expected = case.cluster(subject).members
    expect_equal(
        subject.cluster(rescaled.dataset.features, case.settings, case.seed).members, expected
    )


def squared_distances(rows: Floats, centres: Floats) -> Floats:
    return np.asarray(np.sum((rows[:, None] - centres) ** 2, axis=2))
