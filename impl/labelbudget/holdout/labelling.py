"""Whether the labelled rows stand for the whole table, and those that do in a campaign's file."""

from itertools import compress

import numpy as np
from attrs import evolve

from labelbudget.holdout.probe import FOLDS, estimates
from labelbudget.learners.streams import MIXING, stream
from labelbudget.regimes.splitting import fold_rows
from labelbudget.tables.encoder import Encoder
from labelbudget.tables.table import Table, Unsettled
from labelspec.fields import InputError
from labelspec.metrics import Ranking
from labelspec.text import counted, listed, quoted

SAMPLE = 1000
"""At most so many labelled rows are set against at most so many blank ones."""

DOUBT = 4.5
"""By how many standard errors the AUC of telling them apart must exceed chance. Folds share rows,
which makes chance stray a quarter further than the formula says."""

MOST_NAMED, LEAST_NAMED = 3, 0.5
"""A refusal names so many columns, of those that differ by this share of the most that any does."""

FEWEST_AUDITED = 20
"""A shorter run of visited rows in the audit's order may be chance, and is too little to score."""


def refuse_if_targeted(labelling: Table, time: str | None, seed: int) -> None:
    """Given `Unsettled.labelling`. A declared time may part the two: its split allows for that."""
    blank, labelled = (np.flatnonzero(labelling.target == side) for side in (0, 1))
    draws = stream(seed, MIXING)
    sides = [rows[draws.permutation(len(rows))[:SAMPLE]] for rows in (blank, labelled)]
    # What no blank row has was filled in at the visit, and so did not direct it.
    prior = ~np.isnan(labelling.values[sides[0]]).all(axis=0)
    prior &= np.array([column.name != time for column in labelling.columns])
    if not prior.any():
        return
    both = labelling.take(np.concatenate(sides))
    both = evolve(both, values=both.values[:, prior], columns=(*compress(both.columns, prior),))
    scores = estimates(both, fold_rows(len(both), FOLDS, seed, both.target), seed)[:, 1]
    auc = Ranking(both.target, scores).auc or 0
    if auc - 0.5 > DOUBT * np.sqrt(sum(1 / len(rows) for rows in sides) / 12):  # Mann-Whitney's.
        raise InputError(
            f"the labels look targeted, not sampled: the {counted(len(labelled), 'labelled row')} "
            f"can be told from the {len(blank):,} blank ones (AUC {auc:.2f}), most by "
            f"{_differences(both)}, so a score on them would not hold for the table. Label a "
            "uniform sample (`next --audit N` lists one, and --audited uses it), or give "
            "--labelled-only if only rows like the labelled ones matter. If a column only records "
            "the visit, --drop it"
        )


def _differences(both: Table) -> str:
    encoder = Encoder.fit(both)
    cells, labelled, names = encoder.transform(both), both.target == 1, encoder.names
    gaps = np.abs(cells[labelled].mean(axis=0) - cells[~labelled].mean(axis=0))
    gaps /= encoder.encode(both).moments.scale
    widest = np.argsort(-gaps, kind="stable")[:MOST_NAMED]
    return listed([quoted(names[at]) for at in widest if gaps[at] >= LEAST_NAMED * gaps.max()])


def audited(table: Table, unsettled: Unsettled, seed: int) -> Table:
    from labelbudget.regimes.audit import audited_rows  # It loads Polars.

    visited = np.isin(np.arange(len(unsettled.ids)), unsettled.places)
    drawn = audited_rows(unsettled.ids, visited, seed, unsettled.skipped)
    if len(drawn) < FEWEST_AUDITED:
        raise InputError(
            f"--audited needs {FEWEST_AUDITED} audited rows or more, and finds {len(drawn)}: visit "
            "all that `next --audit N` lists, and give the same --id and --seed here as there "
            "(an audit with --group draws groups, not rows, and cannot be scored)"
        )
    table = table.take(np.flatnonzero(np.isin(unsettled.places, drawn)))
    if table.target.min() == table.target.max():
        raise InputError(f"the {len(table):,} audited rows all have one outcome: audit more")
    return table
