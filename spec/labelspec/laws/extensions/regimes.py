"""Laws of what we add to the lesson's regimes, and of the self-supervised one."""

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.kinds.implementation import Implementation, RunCase, clustering_of
from labelspec.law import expect, expect_close, expect_equal, given_that, law
from labelspec.regimes import SemiSupervised, Unsupervised
from labelspec.strategies.implementation import run_cases, series_cases
from labelspec.strategies.records import k_means
from labelspec.tree import TreeSettings

_DISTINCT_STARTS = k_means().map(lambda settings: evolve(settings, rounds=0, start="distinct"))


@law("implementation", cases=run_cases(Unsupervised, clustering=_DISTINCT_STARTS), examples=30)
def a_distinct_start_needs_no_rescue(subject: Implementation, case: RunCase) -> None:
    """With a "distinct" start, every first centre has a member.

    A centre that repeats another wastes a cluster for as long as it stays empty.
    """
    expect_equal(clustering_of(case.run(subject)).rescued, 0, of="the clusters rescued")


@law("implementation", cases=run_cases(Unsupervised, named_by="central"), examples=30)
def central_naming_takes_the_nearest_member(subject: Implementation, case: RunCase) -> None:
    """A "central" name is the label of a member that is nearest to the cluster's centre.

    A member at the edge is more often of another class than its cluster.
    """
    outcome = case.run(subject)
    found, rows = clustering_of(outcome), outcome.ledger.rows
    least = [found.distances[found.members == own].min() for own in found.members[rows]]
    expect_close(found.distances[rows], np.array(least), of="the bought rows' distances")


@law(
    "implementation",
    cases=run_cases(SemiSupervised, most_guesses=st.integers(0, 9), learner=TreeSettings(3, 1)),
    examples=40,
)
def guesses_are_the_next_of_the_sample(subject: Implementation, case: RunCase) -> None:
    """With `most_guesses`, the rows taught are those that a sample so much larger would buy.

    A few hundred pseudo-labels say all that the clusters have to say.
    """
    outcome, regime = case.run(subject), case.regime
    larger = evolve(regime.control(), budget=regime.budget + regime.most_guesses)
    rows, taught = (
        evolve(case, regime=larger).run(subject).ledger.rows,
        outcome.pseudo_labels.copy(),
    )
    taught[outcome.ledger.rows] = outcome.ledger.labels
    tree = subject.fit_tree(case.split.train_features[rows], taught[rows], regime.learner)
    X = case.split.dataset.features
    expect_equal(outcome.model.predict(X), tree.predict(X), taught=rows)


@law("implementation", cases=series_cases, examples=50)
def the_pretext_is_least_squares(subject: Implementation, case: RunCase) -> None:
    """On whole series, the forecast's errors are orthogonal to each earlier value and sum to 0.

    So no linear forecast does better. It takes no label to get there, and no filled-in value.
    """
    X, weights = case.split.train_features, case.run(subject).pretext
    series = X[~X[:, case.regime.gaps].any(axis=1)][:, case.regime.series]
    earlier = np.column_stack([series[:, :-1], np.ones(len(series))])
    products, sizes = earlier.T @ (series[:, -1] - earlier @ weights), abs(earlier.T) @ abs(series)
    small = abs(products) <= 1e-7 * (1 + sizes.max(axis=1))
    expect(small.all(), weights=weights, observed=products, expected="all 0")


@law("implementation", cases=series_cases, examples=50)
def the_pretext_adds_two_columns(subject: Implementation, case: RunCase) -> None:
    """The model is the control's, on the table with the forecast and the surprise added.

    So the gain over the control is what the pretext task added, and nothing else.
    """
    outcome, X, regime = case.run(subject), case.split.dataset.features, case.regime
    *earlier, last = X.T[list(regime.series)]
    forecast = outcome.pretext[-1] + sum(map(np.multiply, outcome.pretext, earlier))
    surprise = np.where(X[:, regime.gaps].any(axis=1), 0, last - forecast)
    wider = np.column_stack([X, forecast, surprise])
    gaps = np.diff(np.sort(wider[:, -2:], axis=0), axis=0)
    given_that(not np.any((gaps > 0) & (gaps < 1e-9)), "rounding could decide a split")
    bought = wider[case.split.train[outcome.ledger.rows]]
    tree = subject.fit_tree(bought, outcome.ledger.labels, regime.learner)
    expect_equal(outcome.model.predict(X), tree.predict(wider))
