"""Columns that are no features: ids, constants, and text with too many values."""

import re

import numpy as np

from labelbudget.tables.encoder import MOST_LEVELS
from labelbudget.tables.table import Column
from labelspec.fields import Floats

SERIAL = "a row number or an id"
VARIED = "an id or a name"
CONSTANT = "the same in every row"
SCATTERED = "too many levels, none of them common"

GLANCE = 1000
"""About how many rows are looked at first, so that a long table is not searched in vain."""

LEAST_COVER = 0.1
"""The share of its rows that a category's commonest levels must hold for it to be a feature."""

MOSTLY_DISTINCT, MOSTLY_DISTINCT_FROM = 0.9, 20
"""Numbers named like a serial are one if this share of them differ, and more than so many do."""

MOST_LEVELS_A_ROW, LEVELS_ALWAYS_ALLOWED = 0.5, 10
"""Text with more levels than both of these allow is no category."""

SHORTEST_COUNT, SHORTEST_RUN = 5, 10
"""So many different values are no accident: as a count from 0 or 1, and as any other run."""

CROWDED = 46
"""Measurements repeat a value, as birthdays do, all but once in 100,000 times if the square of
their number is this many times their interquartile range."""

LEAST_CODE = 1e8
"""Different whole numbers of one length, from this size on, are phone or account numbers."""

ROW_NAME = re.compile(
    r"(?i)^(unnamed: ?\d+|row.?(names?|n\w*)?|index|__index_level_\d+__|\.{3}\d+|#)$"
)
ENTITIES = (
    "subject|patient|participant|person|individual|child|student|employee|member|user|customer"
    "|client|account|email|household|family|firm|company|business|store|shop|site|school|hospital"
    "|clinic|machine|device|sensor|batch|record|entity"
)
_BEFORE_ID = f"{ENTITIES}|case|order|session|subj|hh|fam|cust|emp|(^|[\\W_])(pat|pt|p|u|uu|gu)"
"""What may run into `id` with no mark between, as in `caseid`; not `paid`, `lipid` or `covid`."""

ID_NAME = re.compile(rf"(?i:(^|[\W_])(id|key)$|^id[\W_]|({_BEFORE_ID})id$)|[a-z](Id|ID)$")
_SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|number)\.?$")


def reason_to_leave_out(column: Column, values: Floats) -> str | None:
    """Why the column is no feature, if it is none."""
    if column.name == "rownames":  # R's, which need not be whole numbers.
        return SERIAL
    filled = values[~gaps] if (gaps := np.isnan(values)).any() else values
    if not len(filled):
        return "empty"
    if len(filled) == len(values) > 1 and not np.ptp(filled):
        return CONSTANT
    if column.kind == "category":
        counts = np.sort(np.bincount(filled.astype(np.int64)))
        scattered = counts[-MOST_LEVELS:].sum() < LEAST_COVER * len(filled)
        reason = too_varied(int(np.count_nonzero(counts)), len(filled))
        return reason or (SCATTERED if scattered else None)
    return SERIAL if column.kind == "number" and _is_id(column.name, filled) else None


def too_varied(distinct: int, rows: int) -> str | None:
    many = distinct > max(MOST_LEVELS_A_ROW * rows, LEVELS_ALWAYS_ALLOWED)
    return VARIED if many or distinct == rows >= SHORTEST_COUNT else None


def _is_id(name: str, numbers: Floats) -> bool:
    """Whether these numbers are ids rather than measurements."""
    id_name, glance = ID_NAME.search(name) or ROW_NAME.search(name), numbers[:GLANCE]
    named = id_name or _SERIAL_NAME.search(name)
    if (glance % 1).any() or (not named and len(np.unique(glance)) < len(glance)):
        return False
    distinct, rows = np.unique(numbers), len(numbers)
    if (distinct % 1).any():
        return False
    if len(distinct) == rows:
        return bool(named) or _is_serial(distinct)
    mostly_distinct = len(distinct) > max(MOSTLY_DISTINCT * rows, MOSTLY_DISTINCT_FROM)
    return bool((id_name and names_entities(len(distinct), rows)) or (named and mostly_distinct))


def names_entities(distinct: int, rows: int) -> bool:
    """Whether a column that is called an id has too many values to be a category's codes."""
    return distinct > min(MOST_LEVELS, max(rows**0.5, LEVELS_ALWAYS_ALLOWED))


def _is_serial(numbers: Floats) -> bool:
    """Whether sorted, distinct whole numbers are ids, going by their values alone."""
    rows, low, high = len(numbers), numbers[0], numbers[-1]
    if high - low == rows - 1:
        return rows >= (SHORTEST_COUNT if low in (0, 1) else SHORTEST_RUN)
    crowded = rows**2 > CROWDED * (numbers[3 * rows // 4] - numbers[rows // 4]) > 0
    codes = rows >= SHORTEST_RUN and low >= LEAST_CODE and len(f"{low:.0f}") == len(f"{high:.0f}")
    return bool(crowded or codes)
