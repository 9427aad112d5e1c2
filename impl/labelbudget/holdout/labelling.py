"""Whether the labelled rows stand for the whole table, and those that do in a campaign's file."""

from itertools import compress

import numpy as np
from attrs import evolve

from labelbudget.holdout.probe import FOLDS, estimates
from labelbudget.learners.streams import MIXING, stream
from labelbudget.regimes.splitting import fold_rows
from labelbudget.tables.table import Column, Table, Unsettled
from labelcheck.text import counted, listed, quoted
from labelspec.fields import Floats, InputError, Ints
from labelspec.metrics import Ranking

SAMPLE = 1000
"""At most so many labelled rows are set against at most so many blank ones."""

DOUBT = 4.5
"""By how many standard errors the AUC of telling them apart must exceed chance. Folds share rows,
which makes chance stray a quarter further than the formula says."""

CUTS, LUCK = (0.1, 0.3, 0.5, 0.7, 0.9), 1e-4
"""Or one column tells: a level, its blanks or its cells below one of these quantiles are shared out
so unevenly that a uniform sample has only this chance of it, in any column."""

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
    evidence, tests = np.array(
        [_unevenness(*pair, both.target) for pair in zip(both.columns, both.values.T, strict=True)]
    ).T
    if evidence.max() > np.log(tests.sum() / LUCK) or _model_tells(both, seed):
        most = np.argsort(-evidence, kind="stable")[:MOST_NAMED]
        most = most[evidence[most] >= LEAST_NAMED * evidence.max()]
        raise InputError(
            f"the labels look targeted, not sampled: the {counted(len(labelled), 'labelled row')} "
            f"can be told from the {len(blank):,} blank ones, most by "
            f"{listed([quoted(both.columns[place].name) for place in most])}, so a score on them "
            "would not hold for the table. Label a uniform sample (`next --audit N` lists one, and "
            "--audited uses it), or give --labelled-only if only rows like the labelled ones "
            "matter. If a column only records the visit, --drop it"
        )


def _unevenness(column: Column, cells: Floats, sides: Ints) -> tuple[float, int]:
    """The greatest log likelihood ratio of any part of the column, and how many were tried."""
    if column.levels:
        parts = cells == np.unique(cells)[:, None]
    else:
        parts = cells <= np.nanquantile(cells, CUTS)[:, None]
    parts = np.vstack([parts, np.isnan(cells)])
    counts = np.array([parts, ~parts]) @ np.eye(2)[sides]
    even = counts.sum(axis=2, keepdims=True) * np.bincount(sides) / len(sides)
    ratios = np.divide(counts, even, out=np.ones_like(counts), where=counts > 0)
    return (counts * np.log(ratios)).sum(axis=(0, 2)).max(), len(parts)


def _model_tells(both: Table, seed: int) -> bool:
    scores = estimates(both, fold_rows(len(both), FOLDS, seed, both.target), seed)[:, 1]
    error = np.sqrt((1 / np.bincount(both.target)).sum() / 12)  # Mann and Whitney's.
    return bool((Ranking(both.target, scores).auc or 0) > 0.5 + DOUBT * error)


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
