"""From a column of cells to a feature, or to the reason why it cannot be one."""

import re

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

from labelbudget.tables.cells import BLANKS, Cells, Words, as_levels, is_readable
from labelbudget.tables.dates import as_dates, as_years, serials_as_years
from labelbudget.tables.numerals import as_numbers, plain_numbers
from labelbudget.tables.prose import PROSE, is_prose
from labelbudget.tables.screening import GLANCE, SERIAL, too_varied
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.table import Column, Key
from labelspec.fields import UNKNOWN, Floats

BLANK_CELLS = {"NaN", "NaT"}
BLANK_CELLS |= {case(word) for word in BLANKS for case in (str, str.upper, str.title)}

MANY_WORDS = 1000
"""Text with more different cells is screened before they are matched, which would be slow."""

_NOT_PLAIN = r"^0\d{4}|\pL{4}"
_DATE_NAME = re.compile(
    r"(?<!to )\b((birth|start|end|due|hire|join|order|visit|signup)?(date|datum)(time)?|fecha|dob"
    r"|birthday|born|since|sign(ed)? ?up|(joined|opened|created|hired|registered)(?! by))\b"
    r"|\w (at|on)$|^(day|week|month|period|time(stamp)?|when|start|end|due)$"
)


@frozen(eq=False)
class Feature(Key):
    odd: str = ""
    """Says which cells were neither blank nor readable, if any were."""


def as_feature(cells: Cells, spelling: Spelling, kept: bool) -> Feature | str:
    """Parse a column. A spreadsheet's counts of days are dates if they are named so."""
    feature = as_written(cells, spelling, kept)
    name = _spaced(cells.name)
    if isinstance(feature, Feature) and feature.column.kind == "number" and _DATE_NAME.search(name):
        years = serials_as_years(feature.values)
        if 0 < np.isfinite(years).sum() == np.isfinite(feature.values).sum():
            return Feature(Column(cells.name, "date"), years, odd=feature.odd)
    return feature


def _spaced(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def filled(cells: Cells) -> NDArray[np.bool_]:
    return cells.as_text(BLANK_CELLS).series.is_not_null().to_numpy()


def as_written(cells: Cells, spelling: Spelling, kept: bool) -> Feature | str:
    """The feature that the cells alone make, whatever their column's name suggests."""
    series, name = cells.series, cells.name
    if not is_readable(series):
        return "neither numbers nor text"
    if series.dtype in (pl.Date, pl.Datetime):
        return Feature(Column(name, "date"), as_years(series))
    if series.dtype.is_numeric():
        return Feature(Column(name), cells.finite(series.cast(pl.Float64).to_numpy()))
    # Numbers seldom repeat, so it is quicker to read each cell than to find the different ones.
    quick = series.dtype == pl.String and not series[:GLANCE].str.contains(_NOT_PLAIN).any()
    if quick and (values := plain_numbers(cells.as_text(BLANK_CELLS).series, spelling)) is not None:
        return Feature(Column(name), cells.finite(values))
    words = cells.words(BLANK_CELLS)
    text = words.series.drop_nulls()
    varied = not kept and too_varied(len(text), words.count(words.series))
    if not len(text) or text.str.contains(r"\d").any():
        padded = varied and text.str.contains(r"^0\d{4,}$").any()
        if padded and text.str.len_chars().n_unique() == 1:
            return SERIAL
        if numbers := as_numbers(words, spelling):
            return _measured(Column(name, written=numbers[1]), words, words.finite(numbers[0]))
        if dates := as_dates(words, spelling.dates):
            return _measured(Column(name, "date", written=dates[1]), words, dates[0])
    if is_prose(words, _spaced(name).strip()):
        return PROSE
    if varied and len(text) > MANY_WORDS:
        return varied
    codes, levels = as_levels(words)
    values = words.spread(np.where(codes == UNKNOWN, np.nan, codes))
    return Feature(Column(name, "category", (*levels,)), values)


def _measured(column: Column, words: Words, values: Floats) -> Feature:
    odd = np.isnan(values) & words.series.is_not_null().to_numpy()
    count = words.counts[odd].sum()
    said = f"{count:,} unreadable, such as {words.first(odd)}" if count else ""
    return Feature(column, words.spread(values), odd=said)
