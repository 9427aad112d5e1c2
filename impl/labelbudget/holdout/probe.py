"""A quick model, by which one way of parting rows is set against another."""

import numpy as np

from labelbudget.learners.fitting import fit
from labelbudget.learners.streams import FITTING, stream
from labelbudget.regimes.splitting import Sides
from labelbudget.tables.encoder import Encoder
from labelbudget.tables.table import Table
from labelspec.fields import Floats, Ints
from labelspec.learners import Committee, Linear
from labelspec.tree import TreeSettings

PROBE = Committee(trees=12, tree=TreeSettings(depth=10, min_size=4), linear_weight=0)
"""Deep enough to recognise an entity, and few enough to be quick."""

TREND = Linear(ridge=30)
"""What `detrend` takes out of a number first. Trees' error on a slope would hide all else."""

FOLDS = 3


def estimates(table: Table, folds: list[Sides], seed: int, detrend: bool = False) -> Floats:
    """Each row's class shares or number, in the fold where it is unseen. NaN if there is none."""
    features, draws = Encoder.fit(table).encode(table), stream(seed, FITTING)
    found = np.full((len(table), len(table.classes) or 1), np.nan)
    numbers = features.cells[np.diff(features.starts) == 1].T  # Categories would slow the line.
    for seen, unseen in folds:
        target, trend = table.target[seen], np.zeros(len(table))
        if detrend and not table.classes and numbers.size:
            trend = fit(TREND, numbers[seen], target, draws).predict(numbers)
            target = target - trend[seen]
        model, asked = fit(PROBE, features.take(seen), target, draws), features.take(unseen)
        if table.classes:
            shares = model.shares(asked)
            found[unseen] = np.pad(shares, [(0, 0), (0, len(table.classes) - shares.shape[1])])
        else:
            found[unseen, 0] = trend[unseen] + model.predict(asked)
    return found


def as_numbers(table: Table, rows: Ints) -> Floats:
    """What a perfect estimate of these rows would be: the number, or a 0 or 1 for each class."""
    target = table.target[rows, None]
    return np.asarray(target == np.arange(len(table.classes)) if table.classes else target, float)
