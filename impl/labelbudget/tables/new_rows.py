"""Reading new rows into the columns of a table that was read before."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from labelbudget.tables.cells import BLANKS, as_levels, key
from labelbudget.tables.features import Feature, as_feature
from labelbudget.tables.sources import read_memory
from labelbudget.tables.table import Column
from labelspec.fields import UNKNOWN, Floats, InputError
from labelspec.text import quoted


def read_like(source: Any, columns: Sequence[Column]) -> Floats:
    sheet = read_memory(source)
    values = np.full((sheet.height, len(columns)), np.nan, order="F")
    for index, column in enumerate(columns):
        cells = sheet.cells(sheet.find(column.name, "the new rows"), np.ones(sheet.height, bool))
        if column.kind == "category":
            known = dict.fromkeys(BLANKS, np.nan)
            known |= {key(level): code for code, level in enumerate(column.levels)}
            codes, levels = as_levels(cells.as_text().series)
            recoded = [known.get(key(level), UNKNOWN) for level in levels]
            values[:, index] = np.array([*recoded, np.nan])[codes]
            continue
        feature = as_feature(cells, sheet.spelling, kept=True)
        if isinstance(feature, str) or feature.odd or not _fits(feature, column):
            raise InputError(f"column {quoted(column.name)} must hold a {column.kind} or a blank")
        values[:, index] = feature.values
    return values


def _fits(feature: Feature, column: Column) -> bool:
    return feature.column.kind == column.kind or bool(np.isnan(feature.values).all())
