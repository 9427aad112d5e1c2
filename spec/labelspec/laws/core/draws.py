"""Laws of `streams="lesson"`: a regime makes exactly the draws that `labelspec.streams` lists."""

import numpy as np

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints
from labelspec.kinds.implementation import (
    Implementation,
    RunCase,
    all_train,
    clustering_of,
)
from labelspec.law import expect, expect_close, expect_equal, given_that, law
from labelspec.laws.core.clustering import squared_distances
from labelspec.learners import KMeans
from labelspec.outcome import Clustering
from labelspec.regimes import Reinforcement, SemiSupervised, Supervised, Unsupervised
from labelspec.strategies.implementation import lesson_cases
from labelspec.streams import CENTRES, MIXING, VISITS, indices, stream


@law(
    "implementation", cases=lesson_cases(Supervised, SemiSupervised, streams="lesson"), examples=30
)
def a_sample_is_the_start_of_the_shuffle(subject: Implementation, case: RunCase) -> None:
    """Under the lesson's streams, a sample is the first rows of the shuffle keyed by `MIXING`."""
    expected = _mixed(case)[: case.regime.budget]
    expect_equal(sorted(case.run(subject).ledger.rows), sorted(expected), of="the rows bought")


@law("implementation", cases=lesson_cases(Unsupervised, streams="lesson"), examples=30)
def random_naming_takes_the_first_of_a_sample(subject: Implementation, case: RunCase) -> None:
    """Under the lesson's streams, a cluster's "random" member is its first in that same shuffle.

    So the regimes of one seed share their luck.
    """
    outcome, mixed = case.run(subject), _mixed(case)
    _, firsts = np.unique(clustering_of(outcome).members[mixed], return_index=True)
    expect_equal(sorted(outcome.ledger.rows), sorted(mixed[firsts]), of="the rows bought")


@law(
    "implementation",
    cases=lesson_cases(Unsupervised, SemiSupervised, streams="lesson"),
    examples=80,
)
def clusters_grow_from_the_drawn_centres(subject: Implementation, case: RunCase) -> None:
    """Under the lesson's streams, the rounds start from the rows that `CENTRES` draws.

    A centre that has no member in a round stays where it is, and may gain some later.
    """
    found = clustering_of(case.run(subject))
    _, centres, members = _before_any_rescue(case, found)
    given_that(len({*members}) == len(centres), "a cluster ended empty")
    expect_close(found.centres, centres, of="the centres")
    expect_equal(found.rescued, 0, of="the clusters rescued")


def _crowded(case: RunCase) -> RunCase:
    """Three first centres among a few rows often repeat one."""
    table = case.split.dataset
    few = Dataset(table.features[:7], table.labels[:7])
    regime = case.regime.having(clustering=KMeans(clusters=3, rounds=0, start="any"))
    return RunCase(regime, all_train(few), case.seed)


@law(
    "implementation",
    cases=lesson_cases(Unsupervised, SemiSupervised, streams="lesson"),
    prepare=_crowded,
    examples=24,
)
def a_rescue_takes_the_farthest_row(subject: Implementation, case: RunCase) -> None:
    """The centre of a cluster that ends empty moves onto the row that is farthest from any centre.

    That row is the worst served, and no other centre has to move.
    """
    found = clustering_of(case.run(subject))
    rows, centres, members = _before_any_rescue(case, found)
    is_empty = ~np.isin(np.arange(len(centres)), members)
    given_that(is_empty.sum() == 1, "no one cluster ended empty")
    apart = squared_distances(rows, centres).min(axis=1)
    farthest, moved = rows[apart > apart.max() - 1e-9], found.centres[is_empty]
    expect(squared_distances(farthest, moved).min() < 1e-9, observed=moved, expected=farthest)
    expect_close(found.centres[~is_empty], centres[~is_empty], of="the other centres")
    expect_equal(found.rescued, 1, of="the clusters rescued")


def _before_any_rescue(case: RunCase, found: Clustering) -> tuple[Floats, Floats, Ints]:
    """The standardised rows, the centres after the last round, and each row's nearest."""
    settings, rows = case.regime.clustering, (case.split.train_features - found.mean) / found.scale
    drawn = indices(stream(case.seed, CENTRES, "lesson"), settings.clusters, len(rows))
    centres = rows[_mixed(case)[drawn]]
    for done in range(settings.rounds + 1):
        apart = squared_distances(rows, centres)
        members, is_nearest = apart.argmin(axis=1), apart < apart.min(axis=1, keepdims=True) + 1e-9
        # A first centre that repeats another ties with it exactly, however distances are rounded.
        rivals = is_nearest[:, np.unique(centres, axis=0, return_index=True)[1]]
        given_that((is_nearest if done else rivals).sum() == len(rows), "a distance is tied")
        if done < settings.rounds:
            for cluster in {*members}:
                centres[cluster] = rows[members == cluster].mean(axis=0)
    return rows, centres, members


def _often_a_fruitless_start(case: RunCase) -> RunCase:
    """A round that knows one class must take its draws like any other."""
    train, labels = case.split.train, case.split.dataset.labels.copy()
    if len(train) % 3 == 0:
        opening = stream(case.seed, VISITS, "lesson").permutation(len(train))[: case.regime.batch]
        labels[train[opening]] = 0
    return case.having(labels=labels)


@law(
    "implementation",
    cases=lesson_cases(Reinforcement, streams="lesson"),
    prepare=_often_a_fruitless_start,
    examples=100,
)
def rounds_follow_the_votes_of_the_drawn_trees(subject: Implementation, case: RunCase) -> None:
    """Under the lesson's streams, a campaign opens with the shuffle keyed by `VISITS`, and then
    visits the rows with the most votes from the trees of that stream's resamples.

    Ties go to the lowest row.
    """
    ledger, X, scout = case.run(subject).ledger, case.split.train_features, case.regime.scout
    draws = stream(case.seed, VISITS, "lesson")
    ranked, visited = draws.permutation(len(X)), 0
    for number, size in enumerate(ledger.rounds, 1):
        expect_equal(ledger.rows[visited : visited + size], ranked[:size], round=number)
        visited += size
        unvisited, votes = np.delete(np.arange(len(X)), ledger.rows[:visited]), np.zeros(len(X))
        for _ in range(scout.trees if visited < len(ledger) else 0):
            drawn = indices(draws, visited, visited)
            tree = subject.fit_tree(X[ledger.rows[drawn]], ledger.labels[drawn], scout.tree)
            votes += tree.predict(X)
        ranked = unvisited[np.argsort(-votes[unvisited], kind="stable")]


def _mixed(case: RunCase) -> Ints:
    return stream(case.seed, MIXING, "lesson").permutation(len(case.split.train))
