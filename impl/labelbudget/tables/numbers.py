"""Numbers as people write them: 1,234.5, 1.234,5, $12, 7%, (40)."""

import numpy as np
import polars as pl

from labelbudget.tables.cells import COMMA_NUMBER, POINT_NUMBER, Cells, Spelling
from labelspec.fields import Floats

_UNITS = (
    r"^([-+(]?)\s*(?:[A-Z]{0,2}\p{Sc}|EUR|USD|GBP|CHF)\s*|\s*(?:\p{Sc}|%|EUR|USD|GBP|CHF)(\)?)$"
)
_FEW_ODD = 0.05
_MANY_VALUES = 20


def as_numbers(cells: Cells, spelling: Spelling) -> Floats | None:
    """The numbers, with NaN for a few odd cells, or None if this is no number column.

    The column's own cells settle its decimal mark if they can, and else the table's spelling does.
    """
    text = cells.series
    values = text.cast(pl.Float64, strict=False)
    if (
        values.null_count() > text.null_count()
        or spelling.semicolons
        or spelling.decimal == "comma"
    ):
        if not text.str.contains(r"^\D{0,5}\d[\d\s.,'’]*([eE].?\d+)?\D{0,5}$").any():
            return None
        bare = _bare(text)
        point, comma = _read(bare, POINT_NUMBER, "[, ']"), _read(bare, COMMA_NUMBER, "[. ']")
        point, comma = (
            it.fill_null(values.set(values.is_finite().fill_null(False), None))
            for it in (point, comma)
        )
        values = min(point, comma, key=pl.Series.null_count)
        if not _mostly_numbers(text, values):
            return None
        if point.null_count() == comma.null_count() and (differ := point != comma).any():
            if not spelling.decimal and (
                spelling.semicolons or bare.str.contains(",", literal=True).any()
            ):
                cells.refuse(
                    differ.arg_true()[0],
                    "where the mark may part decimals or thousands: "
                    "give --decimal point or --decimal comma",
                )
            values = comma if spelling.decimal == "comma" else point
        other = (point.is_not_null() | comma.is_not_null()) & values.is_null()
        if other.any():
            cells.refuse(other.arg_true()[0], "but other rows use the other decimal mark")
    return np.asarray(values.to_numpy(), np.float64)


def _bare(text: pl.Series) -> pl.Series:
    """Without a currency or a per cent sign, and with a leading minus for any negative."""
    signs = {"\N{MINUS SIGN}": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'"}
    bare = text.str.replace_many(signs).str.strip_prefix("'").str.replace_all(_UNITS, "${1}${2}")
    return bare.str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")


def _read(bare: pl.Series, pattern: str, groups: str) -> pl.Series:
    digits = bare.str.extract(pattern, 0).str.replace_all(groups, "")
    return digits.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _mostly_numbers(text: pl.Series, values: pl.Series) -> bool:
    """Words among numbers are gaps if rare, or if a few words stand among many numbers."""
    odd = text.filter(values.is_null()).drop_nulls()
    if len(odd) <= max(1, _FEW_ODD * text.count()):
        return len(odd) < values.count()
    return odd.n_unique() <= 3 and values.n_unique() > _MANY_VALUES
