"""A paired test of two splits: as the table is held out now, and by a suspect entity or time."""

from typing import Any, NamedTuple

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from labelbudget.holdout.probe import FOLDS, as_numbers, estimates
from labelbudget.holdout.suspects import DOMINANT, SIMILAR, TIMES, Suspect
from labelbudget.learners.streams import MIXING, stream
from labelbudget.regimes.splitting import fold_rows, split_rows
from labelbudget.tables.declaring import entities, moments, without
from labelbudget.tables.table import Key, Table, Task
from labelspec.fields import Floats, InputError, Ints
from labelspec.metrics import Ranking, Residuals

SAMPLE, MOST_OF_ONE = 1500, 30
"""A trial has at most so many rows, and so many of one entity or one stretch of time."""

STRETCH = 15
"""Time is sampled in stretches of so many rows, since neighbours are what a random split leaks."""

LEAST_LOSS, LEAST_DROP = 0.01, 0.02
"""A loss counts only if it is this share of the target's variance, and so much AUC or accuracy."""


RAW_SHARE = 0.75
"""For classes, the squared errors themselves must rise by this share of a bar's standard errors."""

_TINY = 1e-200


class Bar(NamedTuple):
    """How far the error must rise, by both counts."""

    rise: float
    """In squared error, as a share of what it was."""

    errors: float
    """In standard errors, with an entity or a stretch of time as the unit."""


FOR_AN_ENTITY = Bar(0.15, 3), Bar(0.75, 2)
"""Either will do."""

FOR_AN_EVIDENT_ONE = Bar(0.15, 1)
"""The target or the table's shape has all but shown it, and a stronger model would make more of
it."""

FOR_A_DOUBTFUL_ONE = Bar(0.75, 3)

FOR_A_TIME = Bar(0.3, 3)
"""Higher than an entity's, as there is only one split to go by."""


FOR_COPIES = Bar(0.2, 3), Bar(0.6, 2)
"""Of the rows that have a copy. Either will do."""


class Loss(NamedTuple):
    """How much worse rows score when they are held out by a suspect."""

    suspect: Suspect

    share: float
    """The rise in squared error, as a share of the target's variance."""

    rise: float
    """The same, as a share of what the squared error was."""

    measure: str
    """AUC, accuracy or RMSE: the first that shows the loss."""

    before: float
    """With rows held out as they were."""

    after: float

    def shown(self, score: float) -> str:
        return f"{self.measure} {score:{',.4g' if self.measure == 'RMSE' else '.2f'}}"


def try_out(
    suspect: Suspect, table: Table, train: Ints, seed: int, *, sure: bool = False
) -> Loss | None:
    """The loss, if it is clear, or if the suspect is `sure` without it.

    Both splits are scored on the same rows, by models that were fitted on as many.
    """
    cells = suspect.key.values[train]
    units = _stretches(moments(cells), seed) if suspect.sort in TIMES else entities(cells)
    drawn = _sample(units, table.target[train] if table.classes else None, seed)
    sample, units = table.take(train[drawn]), units[drawn]
    if not suspect.stays_a_feature:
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
    _, units, sizes = np.unique(units[scored], return_inverse=True, return_counts=True)
    # A row with no copy gains nothing from the split, so its change would only add noise.
    tested = sizes > (suspect.sort in SIMILAR)
    after = np.where(tested[units, None], after, before)
    old, new = (np.bincount(units, ((guess - truth) ** 2).sum(1)) for guess in (before, after))
    share = (new - old).sum() / max(variance * len(scored), _TINY)
    measure, *scores, shows = _scores(truth, before, after)
    is_material = shows and share > LEAST_LOSS
    if sure or (is_material and _is_clear(suspect, old[tested], new[tested], table.task)):
        return Loss(suspect, share, new.sum() / max(old.sum(), _TINY) - 1, measure, *scores)
    return None


def try_without(key: Key, table: Table, train: Ints, seed: int) -> Loss | None:
    """What a model of the table loses without this further column, if a score shows it."""
    drawn = train[
        _sample(np.arange(len(train)), table.target[train] if table.classes else None, seed)
    ]
    sample, rows = table.take(drawn), np.arange(len(drawn))
    values = np.column_stack([sample.values, key.values[drawn]])
    fuller = evolve(sample, values=values, columns=(*sample.columns, key.column))
    folds = fold_rows(len(rows), FOLDS, seed, sample.target if table.classes else None)
    truth, before, after = (
        as_numbers(sample, rows),
        *(estimates(each, folds, seed) for each in (fuller, sample)),
    )
    old, new = (((guess - truth) ** 2).sum() for guess in (before, after))
    share, suspect = (
        (new - old) / max(truth.var(0).sum() * len(rows), _TINY),
        Suspect(key, "recoded"),
    )
    measure, *scores, shows = _scores(truth, before, after)
    loss = Loss(suspect, share, new / max(old, _TINY) - 1, measure, *scores)
    return loss if shows and share > LEAST_LOSS else None


def _is_clear(suspect: Suspect, old: NDArray[Any], new: NDArray[Any], task: Task) -> bool:
    """Whether the error rises past a bar, given each unit's squared error before and after."""
    changes = np.sqrt(new) - np.sqrt(old)
    if task == "regression":  # One giant would hide that every other unit got worse.
        errors = _t_statistic(changes / np.maximum(np.sqrt(new) + np.sqrt(old), _TINY))
    else:  # Roots alone make much of tiny changes in the common class.
        errors = min(_t_statistic(changes), _t_statistic(new - old) / RAW_SHARE)
    rise = new.sum() / max(old.sum(), _TINY) - 1
    return any(errors > bar.errors and rise >= bar.rise for bar in _bars(suspect))


def _t_statistic(changes: NDArray[Any]) -> float:
    return float(changes.mean() * np.sqrt(len(changes) - 1) / max(changes.std(), _TINY))


def _bars(suspect: Suspect) -> tuple[Bar, ...]:
    if suspect.sort in TIMES:
        return (FOR_A_TIME,)
    if suspect.sort == "copies":
        return FOR_COPIES
    if suspect.sort in ("doubtful", "clusters"):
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


def _scores(truth: Floats, before: Floats, after: Floats) -> tuple[str, float, float, bool]:
    """A measure, its two values, and whether they differ enough to be worth another split."""
    both = before, after
    if truth.shape[1] == 1:
        old, new = (Residuals(truth[:, 0], guess[:, 0]).rmse for guess in both)
        return "RMSE", old, new, True
    measures = {"accuracy": [np.mean(truth.argmax(1) == guess.argmax(1)) for guess in both]}
    if truth.shape[1] == 2:
        aucs = [Ranking(truth[:, 1], guess[:, 1]).auc or 0 for guess in both]
        measures = {"AUC": aucs} | measures
    name = max(measures, key=lambda name: measures[name][0] - measures[name][1] >= LEAST_DROP)
    old, new = map(float, measures[name])
    return name, old, new, old - new >= LEAST_DROP
