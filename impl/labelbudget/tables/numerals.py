"""Parses numbers as people write them: 1,234.5, 1.234,5, $12, 7%, (40)."""

import numpy as np
import polars as pl

from labelbudget.tables.cells import Words
from labelbudget.tables.spelling import Spelling
from labelspec.fields import Floats

FEW_ODD = 0.05
"""The share of a column that may be unreadable, and so missing, if the rest is numbers or dates."""

FEW_WORDS, MANY_NUMBERS = 3, 20
"""Any share may be, if at most 3 distinct words stand among over 20 distinct numbers."""

_UNIT = r"(?:[A-Z]{0,2}\p{Sc}|%|EUR|USD|GBP|CHF)"
_SIGNS = {"\N{MINUS SIGN}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}


def _number(mark: str, groups: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{groups}][0-9]{{2,3}})*[{groups}][0-9]{{3}}"
    return rf"^[-+]?(({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?$"


NUMBERS = {"point": _number(".", ", '"), "comma": _number(",", ". '")}


def plain_numbers(text: pl.Series, spelling: Spelling) -> Floats | None:
    """The numbers, if all are written as programs write them, with the table's decimal mark."""
    commas = spelling.decimal == "comma" and not text.str.contains(".", literal=True).any()
    points = spelling.decimal == "point" or not (spelling.decimal or spelling.points_may_group)
    numbers = text.str.replace(",", ".", literal=True) if commas else text
    numbers = numbers.cast(pl.Float64, strict=False)
    return numbers.to_numpy() if (commas or points) and numbers.count() == text.count() else None


def as_numbers(words: Words, spelling: Spelling) -> tuple[Floats, str | None] | None:
    """Each word's number or NaN, and the decimal mark that they show. None if they are no numbers.

    The words settle their decimal mark if they can, and else the table's spelling does.
    """
    if (plain := plain_numbers(text := words.series, spelling)) is not None:
        return plain, None
    if text.count() and not text.str.contains(r"^\D{0,5}\d[\d\W]*([eE].?\d+)?\D{0,5}$").any():
        return None
    bare = text.str.normalize("NFKC").str.replace_many(_SIGNS).str.strip_prefix("'")
    bare = bare.str.replace_all(rf"^([-+(]?) *{_UNIT} *| *{_UNIT}(\)?)$", "${1}${2}")
    bare = bare.str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
    point, comma = _read(bare, "point", "[, ']"), _read(bare, "comma", "[. ']")
    lead = words.count(point) - words.count(comma)
    mark = "point" if lead > 0 else "comma" if lead < 0 else spelling.decimal
    values = comma if mark == "comma" else point
    odd = text.filter(values.is_null()).drop_nulls()
    if not (few_odd(words, values) or (len(odd) <= FEW_WORDS and values.count() > MANY_NUMBERS)):
        return None
    differ = point != comma
    if not mark and (differ & (bare.str.contains(",") | spelling.points_may_group)).any():
        fix = "give --decimal point or --decimal comma"
        words.refuse(differ, f"where the mark may part decimals or thousands: {fix}")
    if (other := point.fill_null(comma).is_not_null() & values.is_null()).any():
        words.refuse(other, "but other rows use the other decimal mark: spell them alike")
    infinite = text.cast(pl.Float64, strict=False).is_infinite().fill_null(False)
    return np.where(infinite, np.inf, values), mark


def few_odd(words: Words, values: pl.Series) -> bool:
    """Whether the cells that failed to parse are few enough to count as missing."""
    filled, read = words.count(words.series), words.count(values)
    return filled - read <= max(1, FEW_ODD * filled) and filled - read < max(read, 1)


def _read(bare: pl.Series, mark: str, groups: str) -> pl.Series:
    digits = bare.str.extract(NUMBERS[mark], 0).str.replace_all(groups, "")
    return digits.str.replace(",", ".").cast(pl.Float64, strict=False)
