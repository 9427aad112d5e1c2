"""`next`: one round of a campaign, with a person as the oracle."""

import os
from typing import Any, Literal

import numpy as np
from attrs import evolve

from labelbudget.fieldwork.outlook import outlook
from labelbudget.fieldwork.result import Visits
from labelbudget.fieldwork.search import search
from labelbudget.fieldwork.status import CampaignStatus
from labelbudget.fieldwork.summary import about_the_list, round_line, status
from labelbudget.fieldwork.worksheet import check_worksheet, write_worksheet
from labelbudget.report.page import check_destination
from labelbudget.tables import Table, read_table
from labelbudget.tables.cells import key
from labelbudget.tables.request import Request
from labelbudget.tables.results import CampaignState, read_campaign, require_unvisited
from labelcheck.text import quoted
from labelspec.campaign import check_prices
from labelspec.data import Dataset
from labelspec.fields import InputError, is_whole, require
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
    worksheet: str | os.PathLike[str] | None = None,
    none_removed: bool = False,
    rule: str | None = None,
    lowest_first: bool = False,
    cost: float | None = None,
    worth: float | None = None,
    report: str | os.PathLike[str] | None = None,
    **reading: Any,
) -> Visits:
    """Choose among rows with no outcome yet, `audit` of them as a uniform sample.

    `worksheet` names a new file for the list, and `results` the earlier ones, filled in. Without
    them, an interval for what remains needs `none_removed`: no visited row has left the table.
    `rule` names a column to start from, highest first unless `lowest_first`. The `cost` of a visit
    and the `worth` of a find ask whether the round will pay, and `report` names a page to write.
    `reading`, such as `results`, `id`, `group` and `skip`, goes to `read_table`.
    """
    require(is_whole(visits, 1), "visits", "a whole number of at least 1", visits)
    within = is_whole(audit) and audit <= visits
    require(within, "audit", f"a whole number from 0 to {visits}, the number of visits", audit)
    require(isinstance(seed, int | np.integer), "seed", "a whole number", seed)
    require(none_removed in (True, False), "none_removed", "True or False", none_removed)
    sought = isinstance(data, Table) or positive is not None
    require(sought, "positive", "the target value that counts as a find", positive)
    require(rule is not None or not lowest_first, "rule", "given along with lowest_first", rule)
    require(rule is None or aim == "finds", "rule", "left out unless the aim is finds", rule)
    check_prices(cost, worth)
    for name in "time", "independent", "labelled_only", "audited":
        require(not reading.get(name), name, "left out, as no rows are scored", reading.get(name))
    place = None if worksheet is None else check_worksheet(worksheet, visits)
    if report is not None:
        check_destination(report)

    reading |= {"target": target, "positive": positive, "unvisited": True}
    request = Request.of(reading)
    state = _read(data, reading, request, keep_cells=place is not None)
    table, campaign = state.table, CampaignStatus(state, int(seed))
    remaining = campaign.remaining(none_removed)
    if remaining or none_removed:
        _require_known_outcomes(campaign, request)
    regime = Reinforcement(positive=len(table.classes) - 1, aim=aim, batch=visits)
    drawn, order = campaign.to_audit(audit), None
    if rule is not None:
        order = table.values[:, table.ordered_column(rule, "rule")] * (-1 if lowest_first else 1)
    searched = search(campaign, regime, seed, drawn, order, reasons)

    prospect = None
    if cost is not None and worth is not None and len(searched.rows):
        most = remaining.high if remaining else None
        prospect = outlook(campaign.rounds, len(searched.rows), float(cost), float(worth), most)
    rows = np.append(searched.rows, drawn)
    own_ids = (campaign.ids if table.own_ids is None else table.own_ids)[rows]
    unscored = rows[len(searched.scores) :]
    result = Visits(
        id_name=table.id_name or "row",
        ids=(*own_ids,),
        rows=(*rows.tolist(),),
        scores=(*searched.scores, *(None for _ in unscored)),
        audit_rows=(*drawn.tolist(),),
        reasons=(*searched.reasons, *(() for _ in unscored)) if reasons else None,
        drivers=searched.drivers,
        remaining=remaining,
        rounds=campaign.rounds,
        outlook=prospect,
        notes=table.notes,
        sought=f"{table.target_name} = {table.classes[-1]}",
        typed_ids=(*map(str, campaign.ids[rows]),),
        id_type=own_ids.dtype,
    )
    where = (*status(campaign, result, none_removed, place is not None),)
    what = about_the_list(campaign, regime, result, rule, searched.by_rule, place)
    lines = *map(round_line, result.rounds), *where, *what
    result = evolve(result, status=where, summary="\n".join(lines))
    if report is not None:
        result.save_report(report)
    if place and len(rows):
        stamp = campaign.audit_seed, campaign.checksum if len(drawn) else 0
        write_worksheet(place, result, state, request, stamp)
    return result


def _read(data: Any, options: dict[str, Any], request: Request, keep_cells: bool) -> CampaignState:
    if isinstance(data, Table | Dataset):
        if keep_cells:
            raise InputError(
                "a worksheet shows cells as typed: give the file or frame, not a Table"
            )
    elif keep_cells or request.results:
        return read_campaign(data, request)
    table = read_table(data, **options)
    require_unvisited(table.target_name, table.target, table.classes, table.skipped)
    return CampaignState(table)


def _require_known_outcomes(campaign: CampaignStatus, request: Request) -> None:
    """An interval must not count "not yet visited" as a visit, however the table spells it.

    Such a word shows as a third outcome that most rows have.
    """
    table = campaign.table
    codes = table.target[~campaign.listed]
    counts = np.bincount(codes + 1, minlength=len(table.classes) + 1)[1:-1]
    if len(counts) > 1 and 2 * counts.max() > len(table):
        word = table.classes[counts.argmax()]
        if key(word) not in map(key, request.outcome):
            raise InputError(
                f"most rows have {quoted(word)} in {quoted(table.target_name)}: give "
                f"--blank={quoted(word)} if such rows are not yet visited, or "
                f"--outcome={quoted(word)} if it is what a visit found"
            )
