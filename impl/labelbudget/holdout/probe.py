"""A quick model, by which one way of parting rows is set against another."""

import numpy as np

from labelbudget.learners.fitting import fit
from labelbudget.learners.streams import FITTING, stream
from labelbudget.regimes.splitting import Sides
from labelbudget.tables.encoder import Encoder
from labelbudget.tables.table import Table
from labelspec.fields import Floats, Ints
from labelspec.learners import Committee
from labelspec.tree import TreeSettings

PROBE = Committee(trees=10, tree=TreeSettings(depth=10, min_size=4), linear_weight=0)
"""Deep enough to recognise an entity, and few enough to be quick."""

FOLDS = 3


def estimates(table: Table, folds: list[Sides], seed: int) -> Floats:
    """Each row's class shares or number, in the fold where it is unseen. NaN if there is none."""
    features, draws = Encoder.fit(table).encode(table), stream(seed, FITTING)
    found = np.full((len(table), len(table.classes) or 1), np.nan)
    for seen, unseen in folds:
        model = fit(PROBE, features.take(seen), table.target[seen], draws)
        if table.classes:
            shares = model.shares(features.take(unseen))
            found[unseen] = np.pad(shares, [(0, 0), (0, len(table.classes) - shares.shape[1])])
        else:
            found[unseen, 0] = model.predict(features.take(unseen))
    return found


def as_numbers(table: Table, rows: Ints) -> Floats:
    """What a perfect estimate of these rows would be: the number, or a 0 or 1 for each class."""
    target = table.target[rows, None]
    return np.asarray(target == np.arange(len(table.classes)) if table.classes else target, float)
