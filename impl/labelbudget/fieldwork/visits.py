"""The field loop: one round of the reinforcement regime, with a person as the oracle."""

from typing import Any, Literal

import numpy as np
import polars as pl
from attrs import evolve

from labelbudget.fieldwork.reasons import Explainer
from labelbudget.fieldwork.result import Visits
from labelbudget.fieldwork.summary import summary
from labelbudget.regimes.audit import audit_places
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.remaining import Census, remaining
from labelbudget.regimes.scout import Scout
from labelbudget.tables import Encoder, Table, read_table
from labelspec.audit import Audit
from labelspec.fields import UNKNOWN, is_whole, require
from labelspec.regimes import Reinforcement


def next_visits(
    data: Any,
    *,
    target: Any = None,
    positive: object = None,
    visits: int = 20,
    seed: int = 0,
    aim: Literal["finds", "accuracy"] = "finds",
    audit: int = 0,
    reasons: bool = False,
    **reading: Any,
) -> Visits:
    """Choose among rows whose target is blank, `audit` of them as a uniform sample.

    `reading`, such as `id`, `group` and `skip`, goes to `read_table`.
    """
    require(is_whole(visits, 1), "visits", "a whole number of at least 1", visits)
    within = is_whole(audit) and audit <= visits
    require(within, "audit", f"a whole number from 0 to {visits}, the number of visits", audit)
    sought = isinstance(data, Table) or positive is not None
    require(sought, "positive", "the target value that counts as a find", positive)
    for name in "time", "independent", "labelled_only", "audited":
        require(not reading.get(name), name, "left out, as no rows are scored", reading.get(name))
    table = read_table(data, target=target, positive=positive, **reading | {"unvisited": True})
    regime = Reinforcement(positive=len(table.classes) - 1, aim=aim, batch=visits)
    return _round(table, regime, seed, audit, reasons)


def _round(table: Table, regime: Reinforcement, seed: int, audit: int, explain: bool) -> Visits:
    ids = pl.int_range(len(table), eager=True) if table.ids is None else table.ids
    skipped = np.zeros(len(table), bool) if table.skipped is None else table.skipped
    is_visited, is_find = table.target != UNKNOWN, table.target == regime.positive
    census = Census.of(audit_places(ids, seed, table.groups), is_visited, is_find, skipped)
    drawn = census.to_audit(audit)

    encoder, visited = Encoder.fit(table), np.flatnonzero(is_visited)
    pool, count = Pool(encoder.encode(table), table.groups), regime.batch - len(drawn)
    searched, scorer = Scout(regime, pool, seed).choose(
        visited, table.target[visited], count, taken=drawn, skipped=np.flatnonzero(skipped)
    )
    scores, reasons, drivers = [], [], []
    if scorer:
        unsorted = scorer(pool.compact.take(searched)).clip(0, 1)
        order = np.argsort(-unsorted, stable=True)
        searched, scores = searched[order], unsorted[order].tolist()
        explainer = Explainer(table, encoder, pool.compact, scorer, searched)
        drivers, reasons = explainer.drivers(), explainer.reasons() if explain else []

    rows = np.append(searched, drawn)
    own_ids, unscored = (ids if table.own_ids is None else table.own_ids)[rows], rows[len(scores) :]
    visits = Visits(
        id_name=table.id_name or "row",
        ids=(*own_ids,),
        rows=(*rows.tolist(),),
        scores=(*scores, *(None for _ in unscored)),
        audit_rows=(*drawn.tolist(),),
        reasons=(*reasons, *(() for _ in unscored)) if explain else None,
        drivers=(*drivers,),
        remaining=remaining(census, Audit()),
        summary="",
        notes=table.notes,
        typed_ids=(*map(str, ids[rows]),),
        id_type=own_ids.dtype,
    )
    return evolve(visits, summary=summary(table, regime, visits))
