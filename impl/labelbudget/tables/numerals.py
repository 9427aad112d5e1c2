"""Numbers as people write them: 1,234.5, 1.234,5, $12, 7%, (40)."""

import numpy as np
import polars as pl

from labelbudget.tables.cells import COMMA_NUMBER, FEW_ODD, POINT_NUMBER, Cells
from labelbudget.tables.spelling import Spelling
from labelspec.fields import Floats

_UNIT = r"(?:[A-Z]{0,2}\p{Sc}|%|EUR|USD|GBP|CHF)"
_SIGNS = {"\N{MINUS SIGN}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}


def as_numbers(cells: Cells, spelling: Spelling) -> Floats | None:
    """The numbers, with NaN for a few odd cells, or None if this is no number column.

    The column's own cells settle its decimal mark if they can, and else the table's spelling does.
    """
    text = cells.series
    commas = spelling.decimal == "comma" and not text.str.contains(".", literal=True).any()
    points = spelling.decimal == "point" or not (spelling.decimal or spelling.points_may_group)
    simple = text.str.replace(",", ".", literal=True) if commas else text
    simple = simple.cast(pl.Float64, strict=False)
    if (commas or points) and simple.count() == text.count():
        return simple.to_numpy()
    if text.count() and not text.str.contains(r"^\D{0,5}\d[\d\W]*([eE].?\d+)?\D{0,5}$").any():
        return None
    bare = text.str.normalize("NFKC").str.replace_many(_SIGNS).str.strip_prefix("'")
    bare = bare.str.replace_all(rf"^([-+(]?) *{_UNIT} *| *{_UNIT}(\)?)$", "${1}${2}")
    bare = bare.str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
    point, comma = _read(bare, POINT_NUMBER, "[, ']"), _read(bare, COMMA_NUMBER, "[. ']")
    values = max(point, comma, key=pl.Series.count)
    if not _mostly_numbers(text, values):
        return None
    if point.count() == comma.count() and (differ := point != comma).any():
        doubtful = spelling.points_may_group or bare.filter(differ).str.contains(",").any()
        if doubtful and not spelling.decimal:
            fix = "give --decimal point or --decimal comma"
            cells.refuse(differ, f"where the mark may part decimals or thousands: {fix}")
        values = comma if spelling.decimal == "comma" else point
    if (other := point.fill_null(comma).is_not_null() & values.is_null()).any():
        cells.refuse(other, "but other rows use the other decimal mark: spell them alike")
    return np.where(simple.is_infinite().fill_null(False), np.inf, values)


def _read(bare: pl.Series, pattern: str, groups: str) -> pl.Series:
    digits = bare.str.extract(pattern, 0).str.replace_all(groups, "")
    return digits.str.replace(",", ".").cast(pl.Float64, strict=False)


def _mostly_numbers(text: pl.Series, values: pl.Series) -> bool:
    """Words among numbers are gaps if rare, or if a few words stand among many numbers."""
    odd = text.filter(values.is_null()).drop_nulls()
    if len(odd) <= max(1, FEW_ODD * text.count()):
        return len(odd) < max(values.count(), 1)
    return odd.n_unique() <= 3 and values.n_unique() > 20
