"""From a column of cells to a feature, or to the reason why it cannot be one."""

import re

import numpy as np
import polars as pl
from attrs import evolve, frozen

from labelbudget.tables.cells import BLANKS, Cells, Words, as_levels, is_readable
from labelbudget.tables.dates import SERIALS, as_dates, as_years, serials_as_years
from labelbudget.tables.numerals import as_numbers, plain_numbers
from labelbudget.tables.screening import GLANCE, SERIAL, says_nothing, too_varied
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.table import Column
from labelspec.fields import UNKNOWN, Floats

BLANK_CELLS = {"NaN", "NaT"}
BLANK_CELLS |= {case(word) for word in BLANKS for case in (str, str.upper, str.title)}

MANY_WORDS = 1000
"""Text with more different cells is screened before they are matched, which would be slow."""

RECENT_SERIALS = 36_526, 49_310
"""A spreadsheet counts the days from 2000 to 2034 with these numbers."""

_NOT_PLAIN = r"^0\d{4}|\pL{4}"
_THING_NAME = re.compile(
    r"(?i)id$|^id|no\.?$|nr$|num|#|key|code|index|row|ref|unnamed|serial|account|customer|client"
    r"|member|user|patient|employee|case|order|invoice|ticket|record|zip"
)
_DATE_NAME = re.compile(
    r"(?i:(^|(?<!to)[\W_])(date|datum|dob|born|joined|opened|created|since)($|[\W_])|_(at|on)$)"
    r"|(?<=[a-z])(?<!To)Date"
)


@frozen
class Feature:
    column: Column
    values: Floats
    odd: str = ""
    """Says which cells were neither blank nor readable, if any were."""


def as_feature(cells: Cells, spelling: Spelling, kept: bool) -> Feature | str:
    feature = as_written(cells, spelling, kept)
    if isinstance(feature, Feature) and feature.column.kind == "number" and _counts_days(feature):
        column = Column(cells.name, "date")
        return evolve(feature, column=column, values=serials_as_years(feature.values))
    return feature


def _counts_days(feature: Feature) -> bool:
    """Whether these are a spreadsheet's dates: named as dates, or recent and else taken for ids."""
    column, name, days = feature.column, feature.column.name, feature.values
    low, high = SERIALS if (named := _DATE_NAME.search(name)) else RECENT_SERIALS
    if days[0] <= low or not low < np.fmin.reduce(days) <= np.fmax.reduce(days) < high:
        return False
    return bool(named or (not _THING_NAME.search(name) and says_nothing(column, days) == SERIAL))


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
    varied = not kept and too_varied(len(text), words.count(words.series.is_not_null()))
    if not len(text) or text.str.contains(r"\d").any():
        padded = varied and text.str.contains(r"^0\d{4,}$").any()
        if padded and text.str.len_chars().n_unique() == 1:
            return SERIAL
        if numbers := as_numbers(words, spelling):
            return _measured(Column(name, written=numbers[1]), words, words.finite(numbers[0]))
        if dates := as_dates(words, spelling.dates):
            return _measured(Column(name, "date", written=dates[1]), words, dates[0])
    if varied and len(text) > MANY_WORDS:
        return varied
    codes, levels = as_levels(words)
    values = words.spread(np.where(codes == UNKNOWN, np.nan, codes))
    return Feature(Column(name, "category", (*levels,)), values)


def _measured(column: Column, words: Words, values: Floats) -> Feature:
    odd = np.isnan(values) & words.series.is_not_null().to_numpy()
    said = f"{words.count(odd):,} unreadable, such as {words.first(odd)}" if odd.any() else ""
    return Feature(column, words.spread(values), said)
