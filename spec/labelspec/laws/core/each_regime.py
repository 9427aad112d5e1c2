"""Laws of the supervised, unsupervised, semi-supervised and self-supervised regimes."""

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.fields import UNKNOWN
from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import expect, expect_close, expect_equal, given_that, law
from labelspec.laws.core.clustering import squared_distances
from labelspec.oracle import Oracle
from labelspec.outcome import Clustering, Outcome, TooFewDistinctRows
from labelspec.regimes import (
    Reinforcement,
    SelfSupervised,
    SemiSupervised,
    Supervised,
    Unsupervised,
)
from labelspec.strategies.implementation import run_cases, series_cases
from labelspec.strategies.records import tree_settings
from labelspec.tree import TreeSettings

_CLUSTERED = Unsupervised, SemiSupervised


@law(
    "implementation",
    cases=run_cases(Supervised, SemiSupervised, Reinforcement, learner=tree_settings()),
)
def the_model_is_the_tree_of_what_is_known(subject: Implementation, case: RunCase) -> None:
    """The final model is the tree of the bought rows, and of the pseudo-labelled ones if any.

    Every label that was paid for is used, and none is overwritten.
    """
    outcome, X = case.run(subject), case.split.train_features
    taught = np.array(outcome.pseudo_labels if outcome.pseudo_labels.size else [UNKNOWN] * len(X))
    taught[outcome.ledger.rows] = outcome.ledger.labels
    tree = subject.fit_tree(X[taught != UNKNOWN], taught[taught != UNKNOWN], case.regime.learner)
    rows = case.split.dataset.features
    expect_equal(outcome.model.predict(rows), tree.predict(rows), taught=taught)


@law("implementation", cases=run_cases(Supervised, SemiSupervised, SelfSupervised), examples=50)
def a_sample_is_blind_and_shared(subject: Implementation, case: RunCase) -> None:
    """A regime that samples buys, in one round, the rows that its control buys, whatever they hold.

    So the gain over the control is due to the unlabelled rows, and not to luckier labels.
    """
    ledger = case.run(subject).ledger
    blank = case.having(features=np.zeros_like(case.split.dataset.features))
    control = evolve(blank, regime=case.regime.control()).run(subject).ledger
    expect_equal((ledger.rows, ledger.rounds), (control.rows, [len(control)]))


@law("implementation", cases=run_cases(*_CLUSTERED, streams="independent"), examples=50)
def clustering_reads_no_label(subject: Implementation, case: RunCase) -> None:
    """A regime's clustering is the one that the train features give with no label at hand.

    The structure is free.
    """
    found = case.run(subject).clustering
    blind = subject.cluster(case.split.train_features, case.regime.clustering, case.seed)
    expect_equal(found, blind)


@law("implementation", cases=run_cases(*_CLUSTERED), examples=80)
def too_few_rows_are_refused_for_free(subject: Implementation, case: RunCase) -> None:
    """K clusters are refused if, and only if, there are fewer distinct rows, and no label is spent.

    With enough distinct rows, even first centres that repeat must end as K clusters.
    """
    X = case.split.train_features
    oracle = Oracle(case.split.train_labels, len(X))
    too_few = len(np.unique(X, axis=0)) < case.regime.clustering.clusters
    try:
        subject.learn(case.regime, X, oracle, case.seed)
    except TooFewDistinctRows:
        expect(too_few, observed="a refusal", expected="an outcome")
        expect_equal(len(oracle.ledger), 0, of="labels spent before the refusal")
    else:
        expect(not too_few, observed="an outcome", expected="a refusal")


@law("implementation", cases=run_cases(Unsupervised), examples=50)
def naming_buys_one_label_per_cluster(subject: Implementation, case: RunCase) -> None:
    """Naming buys exactly one member of each cluster: if "central", one nearest to its centre.

    Turning K clusters into a decision costs K labels.
    """
    outcome = case.run(subject)
    found, rows = _clustering(outcome), outcome.ledger.rows
    expect_equal(sorted(found.members[rows]), list(range(case.regime.clustering.clusters)))
    if case.regime.named_by == "central":
        least = [found.distances[found.members == own].min() for own in found.members[rows]]
        expect_close(found.distances[rows], np.array(least))


@law("implementation", cases=run_cases(Unsupervised, named_by="random"), examples=40)
def random_naming_takes_the_first_of_a_sample(subject: Implementation, case: RunCase) -> None:
    """A "random" name is that of the cluster's first member in the order that `Supervised` buys.

    So the regimes of one seed share their luck, as they do in the lesson.
    """
    outcome = case.run(subject)
    members = _clustering(outcome).members
    order = evolve(case, regime=Supervised(streams=case.regime.streams)).run(subject).ledger.rows
    firsts = order[np.unique(members[order], return_index=True)[1]]
    expect_equal(sorted(outcome.ledger.rows), sorted(firsts))


@law("implementation", cases=run_cases(Unsupervised), examples=50)
def a_row_takes_its_clusters_name(subject: Implementation, case: RunCase) -> None:
    """Any row, seen or not, is predicted to have the label bought for a nearest centre.

    No row can land in a cluster that has no name.
    """
    outcome, rows = case.run(subject), case.split.dataset.features
    found, ledger = _clustering(outcome), outcome.ledger
    centres = found.centres[found.members[ledger.rows]]
    apart = squared_distances((rows - found.mean) / found.scale, centres)
    for row, predicted in enumerate(outcome.model.predict(rows)):
        names = ledger.labels[apart[row] <= apart[row].min() * (1 + 1e-9) + 1e-9]
        expect(predicted in names, row=row, observed=predicted, expected=f"among {names}")


@law("implementation", cases=run_cases(SemiSupervised), examples=50)
def pseudo_labels_cover_the_unbought_rows(subject: Implementation, case: RunCase) -> None:
    """Every unbought train row has a pseudo-label, and no bought row has one.

    A guess must never replace a label that was paid for.
    """
    outcome = case.run(subject)
    bought = np.isin(np.arange(len(case.split.train)), outcome.ledger.rows)
    expect_equal(outcome.pseudo_labels == UNKNOWN, bought, of="the rows with no pseudo-label")


@law("implementation", cases=run_cases(SemiSupervised, budget=st.integers(1, 8)), examples=120)
def pseudo_labels_are_cluster_majorities(subject: Implementation, case: RunCase) -> None:
    """A pseudo-label is the commonest label bought in the row's cluster, the lowest on a tie.

    In a cluster with no bought member, it is what `unbought_cluster` says.
    """
    outcome = case.run(subject)
    members, ledger = _clustering(outcome).members, outcome.ledger
    otherwise = ledger.labels if case.regime.unbought_cluster == "commonest" else [0]
    for row in np.flatnonzero(outcome.pseudo_labels != UNKNOWN):
        votes = ledger.labels[members[ledger.rows] == members[row]]
        name = np.bincount(votes if len(votes) else otherwise).argmax()
        expect_equal(outcome.pseudo_labels[row], name, row=row)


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


def _clustering(outcome: Outcome) -> Clustering:
    expect(outcome.clustering, observed=None, expected="an outcome with a clustering")
    assert outcome.clustering
    return outcome.clustering
