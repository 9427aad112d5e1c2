"""Whether holding out by a column scores clearly worse than holding out as the table is."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelbudget.holdout.probe import FOLDS, as_numbers, estimates
from labelbudget.holdout.suspects import DOMINANT, TIMES, Suspect
from labelbudget.learners.streams import MIXING, stream
from labelbudget.regimes.splitting import fold_rows, split_rows
from labelbudget.tables.declaring import entities, moments, without
from labelbudget.tables.table import Table, Task
from labelspec.fields import Floats, InputError, Ints
from labelspec.metrics import Ranking, Residuals

SAMPLE, MOST_OF_ONE = 1500, 30
"""A trial has at most so many rows, and so many of one entity or one stretch of time."""

STRETCH = 15
"""Time is sampled in stretches of so many rows, since neighbours are what a random split leaks."""

LEAST_LOSS, LEAST_DROP = 0.01, 0.02
"""A loss counts only if it is this share of the target's variance, and so much AUC or accuracy."""


class Bar(NamedTuple):
    rise: float
    """In squared error, as a share of what it was."""

    errors: float
    """In standard errors, with an entity or a stretch of time as the unit."""


FOR_AN_ENTITY = Bar(0.15, 3), Bar(0.75, 2)
"""Either will do."""

FOR_AN_EVIDENT_ONE = Bar(0.05, 1)
"""The target or the table's shape has all but shown it, and a stronger model would make more of
it."""

FOR_A_DOUBTFUL_ONE = Bar(0.75, 3)

FOR_A_TIME = Bar(0.3, 3)
"""Higher than an entity's, as there is only one split to go by."""


class Worse(NamedTuple):
    """Held out by this column, rows score clearly worse."""

    suspect: Suspect

    loss: float
    """The rise in squared error, as a share of the target's variance."""

    before: str
    """A figure and its name, such as "AUC 0.99", with rows held out as they were."""

    after: str


def try_out(suspect: Suspect, table: Table, train: Ints, seed: int) -> Worse | None:
    """Both ways are scored on the same rows, by models that were fitted on as many."""
    cells = suspect.key.values[train]
    units = _stretches(moments(cells), seed) if suspect.sort in TIMES else entities(cells)
    drawn = _sample(units, table.target[train] if table.classes else None, seed)
    sample, units = table.take(train[drawn]), units[drawn]
    if not suspect.speaks:
        sample = without(sample, suspect.key.column)
    rows, strata = len(sample), sample.target if table.classes else None
    try:
        as_it_is = fold_rows(rows, FOLDS, seed, strata, groups=sample.groups)
        if suspect.sort in TIMES:
            by_column = [split_rows(rows, 1 / FOLDS, seed, time=moments(cells)[drawn])]
        else:
            by_column = fold_rows(rows, FOLDS, seed, strata, groups=units)
    except InputError:  # The sample is all of one group or of one moment.
        return None
    scored = np.concatenate([unseen for _, unseen in by_column])
    truth, variance = as_numbers(sample, scored), as_numbers(sample, np.arange(rows)).var(0).sum()
    detrend = suspect.sort not in TIMES  # A trend is what a time's trial looks for.
    before, after = (estimates(sample, way, seed, detrend)[scored] for way in (as_it_is, by_column))
    if suspect.sort in TIMES:
        # Past the last moment seen, trees repeat the noise of its few rows, which is no drift.
        timeless = estimates(without(sample, suspect.key.column), by_column, seed)[scored]
        after = min(after, timeless, key=lambda guess: ((guess - truth) ** 2).sum())
    units = np.unique(units[scored], return_inverse=True)[1]
    old, new = (np.bincount(units, ((guess - truth) ** 2).sum(1)) for guess in (before, after))
    loss = (new - old).sum() / len(scored)
    if not loss > LEAST_LOSS * variance > 0 or not _is_clear(suspect, old, new, table.task):
        return None
    # A rise that no familiar figure shows is not worth another kind of split.
    shown = _figures(truth, before, after)
    return Worse(suspect, loss / variance, *shown) if shown else None


def _is_clear(suspect: Suspect, old: NDArray[Any], new: NDArray[Any], task: Task) -> bool:
    """Given each unit's squared error, before and after."""
    changes = np.sqrt(new) - np.sqrt(old)
    if task == "regression":  # One giant would hide that every other unit got worse.
        changes /= np.maximum(np.sqrt(new) + np.sqrt(old), np.finfo(float).tiny)
    return any(
        changes.mean() * np.sqrt(len(changes) - 1) > bar.errors * changes.std()
        and new.sum() >= (1 + bar.rise) * old.sum()
        for bar in _bars(suspect)
    )


def _bars(suspect: Suspect) -> tuple[Bar, ...]:
    if suspect.sort in TIMES:
        return (FOR_A_TIME,)
    if suspect.sort == "doubtful":
        return (FOR_A_DOUBTFUL_ONE,)
    is_evident = suspect.sort == "panel" or suspect.effect >= DOMINANT
    return (FOR_AN_EVIDENT_ONE,) if is_evident else FOR_AN_ENTITY


def _stretches(time: Floats, seed: int) -> Ints:
    mixed = stream(seed, MIXING).permutation(len(time))
    return np.argsort(mixed[np.argsort(time[mixed], kind="stable")]) // STRETCH


def _sample(units: Ints, classes: Ints | None, seed: int) -> Ints:
    """Whole units, each as likely as its rows make it, and a rare class's rows count for more."""
    draws = stream(seed, MIXING)
    weights = np.bincount(units, None if classes is None else 1 / np.bincount(classes)[classes])
    turns = -np.log1p(-draws.random(len(weights))) / weights
    mixed = draws.permutation(len(units))
    line = mixed[np.argsort(turns[units[mixed]], kind="stable")]
    place = np.arange(len(line)) - np.searchsorted(turns[units[line]], turns[units[line]])
    most = max(MOST_OF_ONE, SAMPLE // len(weights))
    return np.sort(line[place < most][:SAMPLE])


def _figures(truth: Floats, before: Floats, after: Floats) -> tuple[str, ...]:
    """Before and after, by the first measure that shows the loss."""
    both = before, after
    if truth.shape[1] == 1:
        return tuple(f"RMSE {Residuals(truth[:, 0], guess[:, 0]).rmse:,.4g}" for guess in both)
    measures = {"accuracy": [np.mean(truth.argmax(1) == guess.argmax(1)) for guess in both]}
    if truth.shape[1] == 2:
        aucs = [Ranking(truth[:, 1], guess[:, 1]).auc or 0 for guess in both]
        measures = {"AUC": aucs} | measures
    for name, (old, new) in measures.items():
        if old - new >= LEAST_DROP:
            return f"{name} {old:.2f}", f"{name} {new:.2f}"
    return ()
