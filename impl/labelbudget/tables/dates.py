"""Dates as people write them, as years with a fraction."""

import numpy as np
import polars as pl

from labelbudget.tables.cells import FEW_ODD, Cells
from labelspec.fields import Floats

_DATE = r"^(\d{1,4}|[A-Za-z]{3,9})[-/., ]+(\d{1,2}|[A-Za-z]{3,9})[-/., ]+(\d{4}|\d\d)"
_TIME = r"(?:[T, ]+(\d{1,2}:\d\d)(:\d\d)?(?:[.,]\d+)? ?([AaPp][Mm])? ?(?:Z|UTC|[-+]\d\d:?\d\d)?)?$"
_FORMATS = {
    "ymd": ["%Y %m %d"],
    "dmy": ["%d %m %y", "%d %m %Y", "%d %B %y", "%d %B %Y"],
    "mdy": ["%m %d %y", "%m %d %Y", "%B %d %y", "%B %d %Y"],
}


def as_dates(cells: Cells, order: str | None) -> Floats | None:
    """The dates, with NaN for a few odd cells, or None if this is no date column."""
    text = cells.series
    if 2 * text.str.contains(_DATE + _TIME).sum() <= text.count():
        return None
    parts = text.str.extract_groups(_DATE + _TIME).struct.unnest()
    day = pl.concat_str("1", "2", "3", separator=" ")
    year_first = pl.col("1").str.contains(r"^\d{4}$")
    clock = pl.concat_str("4", pl.col("5").fill_null(":00"), pl.col("6").fill_null(""))
    time = pl.coalesce(clock.str.to_time(it, strict=False) for it in ("%I:%M:%S%p", "%H:%M:%S"))

    def read(order: str) -> pl.Series:
        dates = [day.str.to_date(it, strict=False) for it in _FORMATS[order]]
        date = pl.when(year_first).then(day.str.to_date("%Y %m %d", strict=False))
        moment = date.otherwise(pl.coalesce(dates)).dt.combine(time.fill_null(pl.time(0)))
        return parts.select(moment).to_series()

    days_first, months_first = read("dmy"), read("mdy")
    dates = min(days_first, months_first, key=pl.Series.null_count)
    if dates.null_count() - text.null_count() > max(1, FEW_ODD * text.count()) or not dates.count():
        return None
    if days_first.count() == months_first.count() and (differ := days_first != months_first).any():
        if order is None:
            fix = "give --dates day-first or --dates month-first"
            cells.refuse(differ, f"where the day or the month may be first: {fix}")
        dates = days_first if order == "day-first" else months_first
    return as_years(dates)


def as_years(dates: pl.Series) -> Floats:
    """Years of average length since year 0, so that a rule reads "joined < 2021.5"."""
    moments = dates.cast(pl.Datetime("us")) if dates.dtype == pl.Date else dates
    seconds = moments.dt.replace_time_zone(None).dt.epoch("s").cast(pl.Float64).to_numpy()
    return np.asarray(1970 + seconds / (365.2425 * 86_400))
