"""Laws of the supervised, unsupervised and semi-supervised regimes."""

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.fields import UNKNOWN
from labelspec.kinds.implementation import Implementation, RunCase, clustering_of
from labelspec.law import expect, expect_equal, law, showing
from labelspec.laws.core.clustering import squared_distances
from labelspec.laws.core.every_regime import relabelled
from labelspec.oracle import Oracle
from labelspec.outcome import TooFewDistinctRows
from labelspec.regimes import Reinforcement, SemiSupervised, Supervised, Unsupervised
from labelspec.strategies.implementation import run_cases
from labelspec.strategies.records import tree_settings

_CLUSTERED = Unsupervised, SemiSupervised


@law(
    "implementation",
    cases=run_cases(Supervised, SemiSupervised, Reinforcement, learner=tree_settings()),
    examples=90,
)
def the_model_is_the_tree_of_what_is_known(subject: Implementation, case: RunCase) -> None:
    """The final model is the tree of the bought rows, and of the pseudo-labelled ones if any.

    Every label that was paid for is used, none is overwritten, and none is kept from another run.
    """
    _expect_the_tree_of_what_is_known(subject, case)
    changed = next(relabelled(case, case.split.train))
    with showing(run_next_on=changed.split.dataset):
        _expect_the_tree_of_what_is_known(subject, changed)


def _expect_the_tree_of_what_is_known(subject: Implementation, case: RunCase) -> None:
    outcome, X = case.run(subject), case.split.train_features
    taught = np.array(outcome.pseudo_labels if outcome.pseudo_labels.size else [UNKNOWN] * len(X))
    taught[outcome.ledger.rows] = outcome.ledger.labels
    tree = subject.fit_tree(X[taught != UNKNOWN], taught[taught != UNKNOWN], case.regime.learner)
    rows = case.split.dataset.features
    expect_equal(outcome.model.predict(rows), tree.predict(rows), taught=taught)


@law("implementation", cases=run_cases(Supervised, SemiSupervised), examples=40)
def a_sample_is_blind_and_shared(subject: Implementation, case: RunCase) -> None:
    """A regime that samples buys, in one round, the rows that its control buys, whatever they hold.

    So the gain over the control is due to the unlabelled rows, and not to luckier labels.
    """
    ledger = case.run(subject).ledger
    expect_equal(ledger.rounds, [len(ledger)], of="the rounds' sizes")
    blank = case.having(features=np.zeros_like(case.split.dataset.features))
    with showing(control=case.regime.control(), given_to_the_control=blank.split.dataset):
        control = evolve(blank, regime=case.regime.control()).run(subject).ledger
        expect_equal(sorted(ledger.rows), sorted(control.rows), of="the rows bought")


@law("implementation", cases=run_cases(*_CLUSTERED), examples=30)
def clustering_reads_no_label(subject: Implementation, case: RunCase) -> None:
    """A regime's clustering is the same whatever the labels are, even those that it buys.

    The structure is free.
    """
    found = clustering_of(case.run(subject))
    for changed in relabelled(case, case.split.train):
        with showing(given=changed.split.dataset):
            expect_equal(changed.run(subject).clustering, found)


@law("implementation", cases=run_cases(*_CLUSTERED), examples=60)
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


@law("implementation", cases=run_cases(Unsupervised), examples=40)
def a_row_takes_its_clusters_name(subject: Implementation, case: RunCase) -> None:
    """Any row, seen or not, is predicted to have the label bought for a nearest centre.

    No row can land in a cluster that has no name.
    """
    outcome, rows = case.run(subject), case.split.dataset.features
    found, ledger = clustering_of(outcome), outcome.ledger
    centres = found.centres[found.members[ledger.rows]]
    apart = squared_distances((rows - found.mean) / found.scale, centres)
    for row, predicted in enumerate(outcome.model.predict(rows)):
        names = ledger.labels[apart[row] <= apart[row].min() * (1 + 1e-9) + 1e-9]
        expect(predicted in names, row=row, observed=predicted, expected=f"among {names}")


@law("implementation", cases=run_cases(SemiSupervised), examples=40)
def pseudo_labels_cover_the_unbought_rows(subject: Implementation, case: RunCase) -> None:
    """Every unbought train row has a pseudo-label, and no bought row has one.

    A guess must never replace a label that was paid for.
    """
    outcome = case.run(subject)
    bought = np.isin(np.arange(len(case.split.train)), outcome.ledger.rows)
    expect_equal(outcome.pseudo_labels == UNKNOWN, bought, of="the rows with no pseudo-label")


@law(
    "implementation",
    cases=run_cases(SemiSupervised, budget=st.integers(1, 8) | st.just(30)),
    examples=80,
)
def pseudo_labels_are_cluster_majorities(subject: Implementation, case: RunCase) -> None:
    """A pseudo-label is the commonest label bought in the row's cluster, the lowest on a tie.

    In a cluster with no bought member, it is what `unbought_cluster` says.
    """
    outcome = case.run(subject)
    members, ledger = clustering_of(outcome).members, outcome.ledger
    otherwise = ledger.labels if case.regime.unbought_cluster == "commonest" else [0]
    for row in np.flatnonzero(outcome.pseudo_labels != UNKNOWN):
        votes = ledger.labels[members[ledger.rows] == members[row]]
        name = np.bincount(votes if len(votes) else otherwise).argmax()
        expect_equal(outcome.pseudo_labels[row], name, row=row)
