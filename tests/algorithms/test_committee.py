"""The committee's trees, their votes, and the blend with its linear model."""

import math
from itertools import combinations_with_replacement, product

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from algorithms import for_all
from labelspec.data import Dataset, Split
from labelspec.kinds.implementation import RunCase
from labelspec.law import expect, expect_close, expect_equal, given_that
from labelspec.learners import Committee
from labelspec.regimes import Reinforcement, Supervised
from labelspec.strategies.implementation import committee_cases, run_cases
from labelspec.strategies.records import tree_settings
from labelspec.strategies.tables import Tables, seeds
from labelspec.tree import TreeSettings

_STUMP, _DEEP = TreeSettings(depth=1, min_size=1), TreeSettings(depth=30, min_size=1)

_DEVIATIONS = 5
"""A share of random draws may stray this far from what is expected of it."""

_ONE_TREE = tree_settings().map(
    lambda tree: Committee(trees=1, tree=tree, columns="all", votes="whole", linear_weight=0)
)


@for_all(run_cases(Supervised, budget=5, learner=_ONE_TREE), examples=60)
def test_a_member_is_the_tree_of_a_resample(subject, case):
    """A committee of one tree predicts as the tree of some m draws from its m rows does.

    A row drawn twice counts twice, and a row not drawn plays no part, not even as a threshold.
    """
    outcome, rows = case.run(subject), case.split.dataset.features
    X, y = case.split.train_features[outcome.ledger.rows], outcome.ledger.labels
    predicted = outcome.model.predict(rows)
    resamples = map(list, combinations_with_replacement(range(len(y)), len(y)))
    trees = (subject.fit_tree(X[drawn], y[drawn], case.regime.learner.tree) for drawn in resamples)
    matched = any(np.array_equal(tree.predict(rows), predicted) for tree in trees)
    expect(matched, observed=predicted, expected="the predictions of some resample's tree")


def _sorted_by_class(_: Tables) -> Tables:
    sizes = st.tuples(st.integers(2, 9), st.integers(2, 9))
    return sizes.map(lambda size: Dataset(np.c_[: sum(size)], np.repeat([0, 1], size)))


@for_all(
    committee_cases(
        _sorted_by_class,
        trees=st.integers(1, 3),
        tree=TreeSettings(depth=0),
        most_rows=st.sampled_from([2, 5, 100]),
        linear_weight=0,
    ),
    examples=12,
)
def test_members_draw_their_rows_uniformly(subject, case):
    """Each tree draws as many rows as there are, or `most_rows`, and every row is as likely.

    So with no split, a class's share is a count of draws, and on average it is the class's own.
    """
    draws = case.settings.trees * min(len(case.dataset), case.settings.most_rows)
    seeded = (evolve(case, seed=case.seed + step) for step in range(60))
    counts = np.array([other.shares(subject)[0, 1:].sum() * draws for other in seeded])
    expect_close(counts, counts.round(), of=f"class 1's draws, out of {draws}")
    expect_equal(math.gcd(draws, *counts.round().astype(int)), 1, of="the counts' common factor")
    _expect_share(counts.mean() / draws, case.dataset.labels.mean(), len(counts) * draws)


def _noise(_: Tables) -> Tables:
    def table(seed: int, classes: int) -> Dataset:
        return Dataset(np.random.default_rng(seed).random((24, 2)), np.arange(24) % classes)

    return st.builds(table, seeds(), st.integers(2, 3))


@for_all(
    committee_cases(
        _noise, trees=st.sampled_from([5, 7]), tree=_DEEP, votes="whole", linear_weight=0
    ),
    examples=12,
)
def test_every_member_has_one_vote(subject, case):
    """With whole votes, a class's share is the part of the trees that predict it, and the most win.

    On noise the trees must disagree. If they never do, they are one tree.
    """
    votes = case.shares(subject) * case.settings.trees
    expect_equal(votes.shape[1], case.dataset.labels.max() + 1, of="the number of classes")
    expect_close(votes, votes.round(), of="the votes")
    expect_close(votes.sum(axis=1), np.full(len(votes), case.settings.trees))
    expect(votes.max(axis=1).min() < votes.max(), observed=votes, expected="some split votes")
    chosen = votes[np.arange(len(votes)), case.fit(subject).predict(case.dataset.features)]
    expect_close(chosen, votes.max(axis=1), of="the votes for the class predicted")


_SWITCHES = np.array([*product([0, 1], repeat=3)])
_STUMPS = {"trees": 151, "tree": _STUMP, "column_factor": 0, "linear_weight": 0}


def _two_of_three(copies: int) -> Dataset:
    """A row is positive if two of its three columns are 1."""
    rows = np.tile(_SWITCHES, (copies, 1))
    return Dataset(rows, rows.sum(axis=1) >= 2)


def _searches(_: Tables) -> st.SearchStrategy[RunCase]:
    scout, dataset = Committee(**{**_STUMPS, "trees": 40}), _two_of_three(30)  # type: ignore[arg-type]
    regime = Reinforcement(budget=56, batch=40, opening="uniform", scout=scout, learner=_STUMP)
    return st.builds(
        RunCase, st.just(regime), st.just(Split(dataset, range(len(dataset)), ())), seeds()
    )


@for_all(_searches, examples=10)
def test_a_scout_ranks_by_all_its_members(subject, case):
    """Where each tree of a scout favours one of three columns, most visits have all three.

    One tree would be as content with any row that has its own.
    """
    ledger, X = case.run(subject).ledger, case.split.train_features
    first, later = np.split(X[ledger.rows], [case.regime.batch])
    ties = np.corrcoef(first.T, ledger.labels[: len(first)])[-1, :-1]
    given_that(ties.min() > 0.25, "the first round hid a column's part")
    expect(later.all(axis=1).mean() > 0.6, observed=later, expected="mostly rows of three 1s")


@st.composite
def _one_telling_column(draw: st.DrawFn, _: Tables) -> Dataset:
    """Five columns that say a little about the class, one that tells it, and some constants."""
    labels = np.arange(64) % 2  # So many that no resample makes another column tell it too.
    blurred = [labels ^ (np.arange(64) // 2 % 4 == column % 4) for column in range(5)]
    columns = [*blurred, 2 * labels, *[0 * labels] * draw(st.integers(0, 3))]
    return Dataset(np.transpose(draw(st.permutations(columns))), labels)


@for_all(
    committee_cases(
        _one_telling_column,
        trees=5,
        tree=_STUMP,
        columns=st.sampled_from(["some", "some", "all"]),
        column_factor=st.sampled_from([1, 0, 1.5]),
        votes="whole",
        linear_weight=0,
    ),
    examples=12,
)
def test_a_node_tries_its_share_of_columns(subject, case):
    """A column that gives the class away is asked about by as many trees as tried it.

    The seed draws those tried, so that trees differ. One constant in the node is not counted.
    """
    X = case.dataset.features
    telling, varying = X.max(axis=0) == 2, np.count_nonzero(X.any(axis=0))
    seeded = [evolve(case, seed=case.seed + step) for step in range(40)]
    shares = [other.shares(subject, [2 * telling, 0 * telling])[:, 1] for other in seeded]
    with_it, without = np.mean(shares, axis=0)
    due = min(case.settings.tried(X.shape[1]) / varying, 1)
    _expect_share(with_it - without, due, len(seeded) * case.settings.trees, slack=0.05)


def _runs_of_values(_: Tables) -> Tables:
    """Twelve values, each in so many rows that no resample lacks it, and of alternating classes."""

    def table(step: float) -> Dataset:
        places = np.arange(12 * 18) % 12
        return Dataset(np.c_[places * step], places % 2)

    return st.builds(table, st.sampled_from([1, 0.5, -3, 1e-300]))


_BINNED = {"trees": 1, "tree": _DEEP, "linear_weight": 0}


@for_all(
    committee_cases(_runs_of_values, bins=st.sampled_from([2, 3, 4, 6, 12]), **_BINNED),
    examples=15,
)
def test_members_split_only_between_bins(subject, case):
    """A column is cut into `bins` runs of equally many rows: a tree tells runs apart, and no more.

    With as many bins as values, nothing is lost.
    """
    values = np.unique(case.dataset.features)
    by_run = case.shares(subject, np.c_[values])[:, 1].reshape(case.settings.bins, -1)
    expect_close(by_run.min(axis=1), by_run.max(axis=1), of="the shares within each run")
    runs = values.searchsorted(case.dataset.features[:, 0]) // by_run.shape[1]
    relabelled = evolve(case, dataset=evolve(case.dataset, labels=runs % 2))
    expect_equal(relabelled.fit(subject).predict(case.dataset.features), runs % 2)


@for_all(
    committee_cases(_runs_of_values, thresholds=st.sampled_from(["midway", "value"]), **_BINNED),
    examples=10,
)
def test_thresholds_lie_where_the_record_says(subject, case):
    """Between two values, a row goes with the nearer if thresholds are "midway", else the lower.

    The nearer is the better guess. The lower is what the tree does, to ignore a column's scale.
    """
    values, model = np.unique(case.dataset.features), case.fit(subject)
    lower, upper = (model.predict(np.c_[ends]) for ends in (values[:-1], values[1:]))
    for way in 0.49, 0.51:
        goes_up = case.settings.thresholds == "midway" and way > 0.5
        between = np.c_[values[:-1] + way * np.diff(values)]
        expect_equal(model.predict(between), upper if goes_up else lower, of=between)


@for_all(
    committee_cases(
        trees=st.integers(1, 3),
        tree=tree_settings(),
        linear_weight=st.sampled_from([0.5, 0.2, 0.9]),
        linear_rows=st.none() | st.integers(2, 40),
    ),
    examples=40,
)
def test_a_score_blends_votes_and_a_line(subject, case):
    """A score is the linear model's chance times its part, and the trees' votes times the rest.

    A line can extrapolate from a few labels, where trees cannot. With many, its part shrinks.
    """
    X, y, settings = case.dataset.features, case.dataset.labels, case.settings
    most = settings.linear_rows or len(y)
    seen = slice(None, None, math.ceil(len(y) / most))
    given_that({*y[seen]} == {*y}, "the linear model's rows lack a class")
    sample = evolve(case, dataset=Dataset(X[seen], y[seen]))
    line = sample.shares(subject, X, linear_weight=1, linear_rows=None)
    part = settings.linear_weight * min(1, most / len(y))
    expect_close(
        case.shares(subject), part * line + (1 - part) * case.shares(subject, linear_weight=0)
    )


def _expect_share(observed: float, due: float, draws: int, slack: float = 0) -> None:
    margin = slack + _DEVIATIONS * math.sqrt(due * (1 - due) / draws)
    expect(abs(observed - due) <= margin, observed=observed, expected=f"{due:.2f} ± {margin:.2f}")
