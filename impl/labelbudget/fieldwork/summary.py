"""Where a campaign stands and what its list is, in sentences."""

import math
from collections.abc import Iterator

import numpy as np

from labelbudget.fieldwork.result import Visits
from labelbudget.tables import Table
from labelcheck.text import counted, listed, plain, quoted
from labelspec.audit import Audit, Remaining
from labelspec.fields import UNKNOWN
from labelspec.regimes import Reinforcement


def summary(table: Table, regime: Reinforcement, visits: Visits) -> str:
    lines = [_so_far(table, regime), *_the_list(table, regime, visits)]
    if visits.remaining:
        lines += _what_remains(table, visits.remaining)
    elif visits.audit_rows:
        lines.append("How many remain cannot be known until more of the audit is visited.")
    else:
        lines.append(
            "How many remain cannot be known without a uniform sample: "
            "add --audit N, or give the --seed of an earlier audit."
        )
    return "\n".join(map(plain, lines))


def _unit(table: Table) -> str:
    return "row" if table.groups is None else "group"


def _so_far(table: Table, regime: Reinforcement) -> str:
    visited, finds = np.sum(table.target != UNKNOWN), table.target == regime.positive
    line = f"Visited so far: {visited:,}, with {finds.sum():,} {quoted(table.classes[-1])}"
    if table.groups is not None:
        line += f" in {counted(len(np.unique(table.groups[finds])), 'group')}"
    if visited:
        line += ". Visits are targeted, so that is not the population's rate"
    return line + "."


def _the_list(table: Table, regime: Reinforcement, visits: Visits) -> Iterator[str]:
    if len(visits.rows) < regime.batch:
        left = counted(len(visits.rows), _unit(table))
        yield f"Only {left} left to visit, of the {regime.batch:,} asked for."
    if visits.rows and visits.scores[0] is not None:
        meaning = (
            "how likely a find is" if regime.aim == "finds" else "how much a label would teach"
        )
        yield f"Scores rank rows by {meaning}. They are not probabilities."
    elif len(visits.rows) > len(visits.audit_rows):
        leaning = ", leaning to unusual rows" if regime.opening == "outlying" else ""
        yield f"Scores need two kinds of outcome, so this list is drawn at random{leaning}."
    if visits.drivers:
        yield f"The list is driven most by {listed(visits.drivers)}."
    if visits.audit_rows:
        audit = counted(len(visits.audit_rows), "audit row")
        yield f"The list ends with {audit}: leave none out, and keep the same --seed."


def _what_remains(table: Table, remaining: Remaining) -> Iterator[str]:
    unit, sought = _unit(table), quoted(table.classes[-1])
    if table.groups is not None:
        sought = f"groups with a {sought}"
    if not remaining.audited + remaining.undecided:  # Nothing is left to visit.
        skipped = f"at most {remaining.high:,} {sought}, among skipped rows"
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
    if remaining.visits_to_halve:
        yield f"About {counted(remaining.visits_to_halve, 'more audit visit')} would halve it."
    elif remaining.visits_to_halve is None:
        yield "Only outcomes for skipped rows could halve it."
