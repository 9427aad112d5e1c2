"""Sentences that say where a campaign stands, and how its list was chosen."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from labelbudget.fieldwork.result import Visits
from labelbudget.fieldwork.status import CampaignStatus
from labelbudget.tables import Table
from labelcheck.text import counted, listed, plain, quoted
from labelspec.audit import Audit, Remaining
from labelspec.campaign import Forecast, Outlook, Round
from labelspec.regimes import Reinforcement


def status(
    campaign: CampaignStatus, visits: Visits, none_removed: bool, has_sheet: bool
) -> list[str]:
    """Whether the next round will pay, the finds so far, and what remains."""
    lines = [_will_it_pay(visits.outlook)] if visits.outlook else []
    lines.append(_so_far(campaign))
    if missing := campaign.missing_rounds:
        lines.append(
            f"Warning: --results lacks round {listed([*map(str, missing)])}, whose rows may be "
            "listed again."
        )
    if visits.remaining:
        lines += _what_remains(campaign.table, visits.remaining)
    else:
        lack = _lacking(campaign, visits, none_removed, has_sheet)
        lines.append(f"How many remain cannot be known {lack}.")
    return [*map(plain, lines)]


def about_the_list(
    campaign: CampaignStatus, regime: Reinforcement, visits: Visits, rule: str | None, by_rule: int,
    worksheet: Path | None,
) -> list[str]:  # fmt: skip
    lines, searched = [], len(visits.rows) - len(visits.audit_rows)
    if len(visits.rows) < regime.batch:
        left = counted(len(visits.rows), _unit(campaign.table))
        lines.append(f"Only {left} left to visit, of the {regime.batch:,} asked for.")
    if rule is not None and searched:
        lines.append(
            f"Your rule, {quoted(rule)}, has a say in {by_rule:,} of {counted(searched, 'row')}."
        )
    if searched and visits.scores[0] is not None:
        aims = {"finds": "how likely a find is", "accuracy": "how much a label would teach"}
        lines.append(f"Scores rank rows by {aims[regime.aim]}. They are not probabilities.")
    elif searched > by_rule:
        leaning = ", leaning to unusual rows" if regime.opening == "outlying" else ""
        which = "the rest are" if by_rule else "this list is"
        lines.append(f"Scores need two kinds of outcome, so {which} drawn at random{leaning}.")
    if visits.drivers:
        lines.append(f"The list is driven most by {listed(visits.drivers)}.")
    if visits.audit_rows:
        audit = counted(len(visits.audit_rows), "audit row")
        seed = "" if worksheet else ", and keep the same --seed"
        lines.append(f"The list ends with {audit}: leave none out{seed}.")
    if worksheet and visits.rows:
        target = quoted(campaign.table.target_name)
        lines.append(f"Wrote {quoted(worksheet)}. Fill in {target}, and add it to --results.")
    elif worksheet:
        lines.append("There is nothing to list, so no worksheet was written.")
    return [*map(plain, lines)]


def round_line(past: Round) -> str:
    line = f"Round {past.number}: {counted(past.finds, 'find')} in {counted(past.visits, 'visit')}"
    if past.audit_visits:
        line += f", of which the audit had {past.audit_finds:,} in {past.audit_visits:,}"
    return line + (f"; {past.pending:,} pending." if past.pending else ".")


def _unit(table: Table) -> str:
    return "row" if table.groups is None else "group"


def _so_far(campaign: CampaignStatus) -> str:
    table, visited = campaign.table, campaign.count(campaign.visited)
    finds = f"{campaign.count(campaign.finds):,} {quoted(table.classes[-1])}"
    line = f"Visited so far: {visited:,}, with {finds}"
    if table.groups is not None and table.group_name != table.id_name:
        line += f" in {counted(len(np.unique(table.groups[campaign.finds])), 'group')}"
    if visited:
        line += ". Visits are targeted, so that is not the population's rate"
    return line + "."


def _lacking(campaign: CampaignStatus, visits: Visits, none_removed: bool, has_sheet: bool) -> str:
    """What an interval still needs."""
    can_tell = none_removed or has_sheet or visits.rounds
    if not can_tell:
        return (
            "from a table alone, which cannot show what has left it: audit with --audit N and "
            "--worksheet, or give --none-removed if every visited row is still in it"
        )
    if visits.audit_rows or campaign.audit_rounds:
        return "until more of the audit is visited"
    earlier = ", or give the --seed of an earlier audit" if none_removed else ""
    return f"without a uniform sample: add --audit N{earlier}"


def _what_remains(table: Table, remaining: Remaining) -> Iterator[str]:
    unit, sought = _unit(table), quoted(table.classes[-1])
    if table.groups is not None:
        sought = f"groups with a {sought}"
    if not remaining.audited + remaining.undecided:  # Nothing is left to visit.
        skipped = f"at most {remaining.high:,} {sought}, among skipped and pending rows"
        yield f"Not yet found: {skipped if remaining.high else 'none'}."
        return
    yield (
        f"Not yet found: {remaining.low:,} to {remaining.high:,} {sought} "
        f"({1 - Audit().risk:.0%} interval, from an audit of {counted(remaining.audited, unit)}). "
        f"At least {math.floor(100 * remaining.share_found)}% of all have been found."
    )
    if remaining.undecided:
        undecided = counted(remaining.undecided, unit)
        yield f"It is wider for {undecided} of the audit with no outcome yet, counted both ways."
    if remaining.doubtful:
        yield "It is wider because unvisited rows may have left the table too."
    if remaining.visits_to_halve:
        more = counted(remaining.visits_to_halve, "more audit visit")
        yield f"About {more} would halve the interval."
    elif remaining.visits_to_halve is None:
        yield "Only outcomes for skipped rows could halve the interval."


def _will_it_pay(outlook: Outlook) -> str:
    spent = outlook.visits * outlook.cost
    cost = f"Its {counted(outlook.visits, 'targeted visit')} cost {_amount(spent)}"
    if outlook.verdict == "unclear" and outlook.finds is None:
        return (
            f"Whether the next round will pay cannot be told without filled-in worksheets. {cost}."
        )
    if outlook.finds is not None:
        about = round(outlook.finds, 1 if outlook.finds < 10 else 0)
        finds, worth = _amount(about), _amount(about * outlook.worth)
        cost += f", and at the recent rate would find about {finds}, worth {worth}"
    if outlook.verdict != "unclear":
        return f"The next round is {outlook.verdict} to pay. {cost}."
    return (
        f"It is too early to tell whether the next round will pay. {cost}. A search learns, and "
        f"rounds vary: judge it on {Forecast().patience} in a row."
    )


def _amount(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 10 else f"{amount:.2g}"
