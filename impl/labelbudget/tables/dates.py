"""Parses dates as people write them into fractional years."""

import numpy as np
import polars as pl

from labelbudget.tables.cells import Words
from labelbudget.tables.numerals import few_odd
from labelspec.fields import Floats

SERIALS = 10_000, 60_000
"""The spreadsheet serial numbers that we take as dates: 1927 to 2064."""

_DAYS_TO_1970, _YEAR = 25_569, 365.2425 * 86_400
_MONTHS = "january february march april may june july august september october november december"
_SHORT = {name[:end]: f" {name[:3]} " for name in _MONTHS.split() for end in range(3, 10)}
"""From each way to cut a month's name short, such as "sept", to its first three letters."""

_MONTH = r"^([a-z]{3}) -(\d\d)$|^([a-z]{3}|\d\d?)[-/ ]+(\d{4})$|^(\d{4})[-/ ]+(\d\d|[a-z]{3})$"
_DATE = r"^(\d{1,4}|[a-z]{3})[-/., ]+(\d{1,2}|[a-z]{3})[-/., ]+(\d{4}|\d\d)"
_TIME = r"(?:[t,: ]+(\d\d?:\d\d)(:\d\d)?(?:[.,]\d+)? ?([ap]m)? ?(?:z|utc|gmt|[-+][\d:]{2,5})?)?$"


def as_dates(words: Words, order: str | None) -> tuple[Floats, str | None] | None:
    """Each word's date or NaN, and the order that they show. None if they are no dates."""
    text = _simplified(words.series)
    if 2 * words.count(text.str.extract(_MONTH, 0)) > words.count(text):
        text, order = text.str.replace(_MONTH, "1 ${1}${3}${6} ${2}${4}${5}"), "day-first"
    if not few_odd(words, text.str.extract(_DATE + _TIME, 0)):
        return None
    parts = text.str.extract_groups(_DATE + _TIME).struct.unnest()
    days_first, months_first = _moments(parts, "%d %m"), _moments(parts, "%m %d")
    lead = words.count(days_first) - words.count(months_first)
    order = "day-first" if lead > 0 else "month-first" if lead < 0 else order
    dates = months_first if order == "month-first" else days_first
    if not few_odd(words, dates):
        return None
    if not order and (differ := days_first != months_first).any():
        fix = "give --dates day-first or --dates month-first"
        words.refuse(differ, f"where the day or the month may be first: {fix}")
    return as_years(dates), order


def _simplified(text: pl.Series) -> pl.Series:
    """Turn "Sat, 14th Sept. 2024" into "14 sep 2024", and text too long for a date into "-"."""
    text = text.set(text.str.len_bytes().fill_null(0) > 60, "-").str.to_lowercase()
    if not text.str.contains(r"[a-z]{3}").any():
        return text
    text = text.str.replace(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", "")
    text = text.str.replace(r"(\d)(st|nd|rd|th)\b( of)?", "${1}")
    name = text.str.extract(r"[a-z]{3,}", 0).replace_strict(_SHORT, default=None)
    around = text.str.extract_groups(r"^(.*?)[a-z]{3,}\.?(.*)$").struct.unnest()
    return (around["1"] + name + around["2"]).str.strip_chars().fill_null(text)


def _moments(parts: pl.DataFrame, order: str) -> pl.Series:
    """From the groups of `_DATE` and `_TIME`. A month's name, or a long year, needs no order."""
    day = pl.concat_str("1", "2", "3", separator=" ")
    forms = [f"{start} {year}" for start in (order, "%d %b", "%b %d") for year in ("%y", "%Y")]
    year_first = (day.str.to_date(form, strict=False) for form in ("%Y %m %d", "%Y %b %d"))
    iso = pl.when(day.str.contains(r"^\d{4}")).then(pl.coalesce(year_first))
    date = iso.otherwise(pl.coalesce(day.str.to_date(form, strict=False) for form in forms))
    clock = pl.concat_str("4", pl.col("5").fill_null(":00"), pl.col("6").fill_null(""))
    time = pl.coalesce(clock.str.to_time(form, strict=False) for form in ("%I:%M:%S%p", "%T"))
    return parts.select(date.dt.combine(time.fill_null(pl.time(0)))).to_series()


def as_years(dates: pl.Series) -> Floats:
    """Years of average length since year 0, so that a rule reads "joined < 2021.5"."""
    moments = dates.cast(pl.Datetime("us")) if dates.dtype == pl.Date else dates
    seconds = moments.dt.replace_time_zone(None).dt.epoch("s").cast(pl.Float64).to_numpy()
    return np.asarray(1970 + seconds / _YEAR)


def as_typed(years: float) -> str:
    """A value of `as_years` as an ISO date, with its time if it has one."""
    return str(np.datetime_as_string(np.datetime64(round((years - 1970) * _YEAR), "s"), "auto"))


def serials_as_years(days: Floats) -> Floats:
    """Spreadsheet serial numbers as `as_years` gives them, and NaN outside `SERIALS`."""
    seconds = np.round((days - _DAYS_TO_1970) * 86_400)
    return np.where((SERIALS[0] < days) & (days < SERIALS[1]), 1970 + seconds / _YEAR, np.nan)
