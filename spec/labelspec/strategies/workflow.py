"""The supervised workflow's records, and the cases of its laws."""

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.claims import Claim
from labelspec.data import Dataset
from labelspec.diagnosis import Diagnosis, Skill
from labelspec.fields import Floats, Ints
from labelspec.metrics import ConfusionMatrix, Ranking, Residuals
from labelspec.strategies.tables import Tables, seeds
from labelspec.tree import TreeSettings
from labelspec.workflow import Workflow

_KEYS = 8
"""Groups or moments enough for both a partition and folds."""

_shares = st.sampled_from([0.0, 0.5, 0.65, 1.0]) | st.floats(0, 1)
_numbers = st.integers(-3, 3).map(float) | st.floats(-1e6, 1e6).map(lambda number: round(number, 9))


@st.composite
def confusion_matrices(draw: st.DrawFn) -> ConfusionMatrix:
    """Two to four classes, with many empty cells."""
    size = draw(st.integers(2, 4))
    cells = st.lists(st.just(0) | st.integers(0, 60), min_size=size**2, max_size=size**2)
    return ConfusionMatrix(np.reshape(draw(cells.filter(any)), (size, size)))


@st.composite
def residuals(draw: st.DrawFn) -> Residuals:
    """Often some estimates are exact, and sometimes all."""
    misses = st.tuples(_numbers, st.just(0.0) | _numbers)
    truth, errors = np.array(draw(st.lists(misses, min_size=1, max_size=12))).T
    return Residuals(truth, truth - errors)


@st.composite
def rankings(draw: st.DrawFn) -> Ranking:
    """Rows enough for a top tenth of several. Often scores tie, or a side is absent."""
    rows, rng = draw(st.integers(1, 60)), np.random.default_rng(draw(seeds()))
    truth = rng.random(rows) < draw(_shares)
    scores = rng.normal(size=rows) + truth * draw(st.integers(-1, 2))
    return Ranking(truth, scores.round(draw(st.sampled_from([-1, 0, 1, 9]))))


def skills() -> st.SearchStrategy[Skill]:
    return st.builds(Skill, st.floats(-1, 1), st.floats(0, 0.5), st.integers(1, 500))


def diagnoses() -> st.SearchStrategy[Diagnosis]:
    return st.builds(Diagnosis, skills() | st.none(), skills() | st.none())


def workflows() -> st.SearchStrategy[Workflow]:
    """Of the built-in techniques, for a table of two classes."""
    trees = st.builds(TreeSettings, st.integers(1, 6), st.integers(1, 12))
    return st.builds(
        Workflow,
        techniques=st.lists(
            st.sampled_from(["baseline", "linear"]) | trees, min_size=2, max_size=4
        ),
        held_out=st.sampled_from([None, 0.2, 0.25, 0.5]),
        stratify=st.booleans(),
        folds=st.integers(2, 5),
        metric=st.sampled_from([None, "squared-error", "error-rate"]),
        threshold=st.none() | _shares,
        standardise=st.booleans(),
        seed=seeds(),
    )


def claims() -> st.SearchStrategy[Claim]:
    names, words = st.from_regex("[a-z]{1,9}", fullmatch=True), st.text("abc.", min_size=1)
    return (
        st.builds(Claim, names, st.just("law"), words)
        | st.builds(Claim, names, st.just("tendency"), words, ties_hold=st.booleans())
        | st.builds(Claim, names, st.just("false"), words, truth=words, law=st.just("") | names)
    )


@st.composite
def predictions(draw: st.DrawFn, tables: Tables) -> tuple[Ints, Ints]:
    """True classes, and guesses at them. Often a class is never guessed, or never true."""
    truth, rng = draw(tables).labels, np.random.default_rng(draw(seeds()))
    guesses = rng.integers(0, draw(st.integers(1, 4)), len(truth))
    return truth, np.where(rng.random(len(truth)) < draw(_shares), truth, guesses)


@st.composite
def scores_and_thresholds(draw: st.DrawFn, tables: Tables) -> tuple[Floats, float, float]:
    """Scores, and a lower and a higher threshold. Often a score is at a threshold."""
    low, high = sorted([draw(_shares), draw(_shares)])
    scores = st.lists(st.sampled_from([low, high]) | _shares, min_size=1, max_size=9)
    return np.array(draw(scores)), low, high


def scored_rows(tables: Tables) -> st.SearchStrategy[tuple[Ints, Floats]]:
    return rankings().map(lambda ranking: (ranking.truth, ranking.scores))


@st.composite
def grouped_losses(draw: st.DrawFn, tables: Tables) -> tuple[Floats, Floats, Ints]:
    """Each row's loss under a model and under the baseline, in exact quarters, and its group."""
    rows, rng = draw(st.integers(1, 40)), np.random.default_rng(draw(seeds()))
    losses, baseline = (rng.integers(0, draw(st.integers(1, 9)), rows) / 4 for _ in range(2))
    return losses, baseline, 3 * rng.integers(0, draw(st.integers(1, rows)), rows)


def residuals_and_units(tables: Tables) -> st.SearchStrategy[tuple[Residuals, float]]:
    """The units are powers of two, so that changing to one rounds nothing."""
    return st.tuples(residuals(), st.sampled_from([2.0, 0.25, -8.0, 2.0**-600, 2.0**600]))


@st.composite
def regressions(draw: st.DrawFn, tables: Tables) -> tuple[Floats, Floats]:
    """Features and a numeric target. Often a column is a combination of two others."""
    table, rng = draw(tables), np.random.default_rng(draw(seeds()))
    features = table.features
    if draw(st.booleans()):
        features = np.column_stack([features, features[:, 0] - 2 * features[:, -1]])
    return features, (5 + table.labels + rng.normal(size=len(table))).round(2)


@st.composite
def evaluations(draw: st.DrawFn, tables: Tables) -> tuple[Dataset, Workflow]:
    """A table with rows enough to partition, and a workflow that suits it."""
    table, workflow = draw(tables.filter(lambda table: len(table) >= 4)), draw(workflows())
    return table, workflow if len(table.classes) == 2 else evolve(workflow, threshold=None)


@st.composite
def evaluations_in_groups(draw: st.DrawFn, tables: Tables) -> tuple[Dataset, Workflow]:
    table, workflow = draw(_long_evaluations(tables))
    return evolve(table, groups=draw(_keys(len(table))), time=None), workflow


@st.composite
def evaluations_in_time(draw: st.DrawFn, tables: Tables) -> tuple[Dataset, Workflow]:
    table, workflow = draw(_long_evaluations(tables))
    return evolve(table, groups=None, time=draw(_keys(len(table)))), workflow


@st.composite
def rows_to_remember(draw: st.DrawFn, tables: Tables) -> tuple[Dataset, Workflow]:
    """Rows whose number is their feature and their target, and a tree that can store them all."""
    rows = np.arange(draw(st.integers(4, 60)))
    return Dataset(rows[:, None], rows), draw(_memories(len(rows)))


@st.composite
def group_noise(draw: st.DrawFn, tables: Tables) -> tuple[Dataset, Workflow]:
    """As `rows_to_remember`, but the number is that of the row's group, or of its moment."""
    keys = draw(_keys(draw(st.integers(2 * _KEYS, 60))))
    table = Dataset(keys[:, None], keys)
    table = evolve(table, groups=keys) if draw(st.booleans()) else evolve(table, time=keys)
    return table, draw(_memories(len(keys)))


def _long_evaluations(tables: Tables) -> st.SearchStrategy[tuple[Dataset, Workflow]]:
    return evaluations(tables.filter(lambda table: len(table) > _KEYS))


def _keys(rows: int) -> st.SearchStrategy[Ints]:
    """Each row's group or moment, in no order."""
    return seeds().map(lambda seed: np.random.default_rng(seed).permutation(rows) % _KEYS)


def _memories(rows: int) -> st.SearchStrategy[Workflow]:
    deep = st.just([TreeSettings(depth=rows, min_size=1)])
    return st.builds(Workflow, techniques=deep, folds=st.integers(2, 5), seed=seeds())
