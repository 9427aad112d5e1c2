"""Columns that name rows rather than describe them, and so teach nothing about another row."""

import re

import numpy as np

from labelbudget.tables.encoder import MOST_LEVELS
from labelbudget.tables.table import Column
from labelspec.fields import Floats

_ID_NAME = re.compile(
    r"(?i:^(unnamed: ?\d+|row.?(names?|n\w*)?|index|__index_level_\d+__|\.{3}\d+|#)$"
    r"|(^|[\W_])(id|key)$|^id[\W_])|[a-z](Id|ID)$"
)
_SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|number)\.?$")


def says_nothing(column: Column, values: Floats) -> str | None:
    """Why the column is no feature, if it is none."""
    if column.name == "rownames":  # R's, which need not be whole numbers.
        return "a row number or an id"
    id_name, serial_name = _ID_NAME.search(column.name), _SERIAL_NAME.search(column.name)
    if column.kind != "category":  # A glance clears most columns, however long they are.
        glance = np.sort(values[:1000][~np.isnan(values[:1000])])
        repeats = (np.diff(glance) == 0).any() and not (id_name or serial_name)
        if len(glance) and np.ptp(glance) and (repeats or (glance % 1).any()):
            return None
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    rows = int(counts.sum())
    if not rows:
        return "empty"
    if counts[0] == len(values) > 1:
        return "the same in every row"
    if column.kind == "category":
        if np.sort(counts)[-MOST_LEVELS:].sum() < 0.1 * rows:
            return too_varied(len(distinct), rows) or "too many levels, none of them common"
        return too_varied(len(distinct), rows)
    if column.kind == "date" or (distinct % 1).any():
        return None
    mostly_distinct = len(distinct) == rows or len(distinct) > max(0.9 * rows, 20)
    by_name = (id_name and len(distinct) > MOST_LEVELS) or (
        (id_name or serial_name) and mostly_distinct
    )
    return (
        "a row number or an id"
        if by_name or (len(distinct) == rows and _is_serial(distinct))
        else None
    )


def too_varied(distinct: int, rows: int) -> str | None:
    return "an id or free text" if distinct > max(rows / 2, 10) or distinct == rows > 4 else None


def _is_serial(numbers: Floats) -> bool:
    """Whether these sorted, different whole numbers were handed out rather than measured."""
    rows, low, high = len(numbers), numbers[0], numbers[-1]
    if high - low == rows - 1:
        return rows >= (5 if low in (0, 1) else 10)
    # Measurements this crowded repeat a value, as birthdays do, all but once in 100,000 times.
    crowded = rows**2 > 46 * (numbers[3 * rows // 4] - numbers[rows // 4]) > 0
    return bool(crowded or (rows >= 10 and low >= 1e8 and len(f"{low:.0f}") == len(f"{high:.0f}")))
