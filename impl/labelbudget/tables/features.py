"""From a column of cells to a feature, or to the reason why it cannot be one."""

import numpy as np
import polars as pl
from attrs import frozen

from labelbudget.tables.cells import BLANKS, Cells, as_levels, finite
from labelbudget.tables.dates import as_dates, as_years
from labelbudget.tables.numerals import as_numbers
from labelbudget.tables.screening import too_varied
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.table import Column
from labelspec.fields import UNKNOWN, Floats

_BLANKS = {"NaN", "NaT", *(case(it) for it in BLANKS for case in (str, str.upper, str.title))}


@frozen
class Feature:
    column: Column
    values: Floats
    odd: str = ""
    """Says which cells were neither blank nor readable, if any were."""


def as_feature(cells: Cells, spelling: Spelling, kept: bool) -> Feature | str:
    series, name = cells.series, cells.name
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Object):
        return "neither numbers nor text"
    if series.dtype in (pl.Date, pl.Datetime):
        return Feature(Column(name, "date"), as_years(series))
    if series.dtype == pl.Duration:
        series = series.dt.total_seconds(fractional=True)
    if series.dtype.is_numeric():
        return Feature(Column(name), finite(cells, series.cast(pl.Float64).to_numpy()))
    cells = cells.as_text(_BLANKS)
    text = cells.series
    if not kept and _is_padded_code(text):
        return "a row number or an id"
    if (values := as_numbers(cells, spelling)) is not None:
        return Feature(Column(name), finite(cells, values), _odd(cells, values))
    if (values := as_dates(cells, spelling.dates)) is not None:
        return Feature(Column(name, "date"), values, _odd(cells, values))
    # Spelling a million levels alike would be slow, and in vain.
    distinct = text.drop_nulls().n_unique()
    if distinct > 1000 and not kept and (reason := too_varied(distinct, text.count())):
        return reason
    codes, levels = as_levels(text)
    return Feature(Column(name, "category", (*levels,)), np.where(codes == UNKNOWN, np.nan, codes))


def _is_padded_code(text: pl.Series) -> bool:
    """Whether these are mostly different strings of digits, filled out with zeros to one width."""
    some = text.head(1000).drop_nulls()
    padded = some.str.contains(r"^0[0-9]{4,}$").any() and some.str.len_chars().n_unique() == 1
    return bool(padded and too_varied(some.n_unique(), len(some)))


def _odd(cells: Cells, values: Floats) -> str:
    odd = np.isnan(values) & cells.series.is_not_null().to_numpy()
    return f"{odd.sum():,} unreadable, such as {cells.first(odd)}" if odd.any() else ""
