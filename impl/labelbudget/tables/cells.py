"""What the cells of one column mean: numbers, dates or the levels of a category."""

import re
from collections.abc import Callable, Sequence
from typing import NoReturn

import numpy as np
import polars as pl
from attrs import frozen

from labelbudget.tables.text import folded, natural, quoted
from labelspec.fields import UNKNOWN, Floats, InputError, Ints

EXPORTED_BLANKS = {"", "na", "nan", "nat", "null", "<na>", "#n/a", "\\n"}
"""What programs write for a missing cell."""

TYPED_BLANKS = {"n/a", "n.a.", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "."}
"""What people write for one."""

BLANKS = EXPORTED_BLANKS | TYPED_BLANKS


def _number(mark: str, groups: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{groups}][0-9]{{2,3}})*[{groups}][0-9]{{3}}"
    return rf"^[-+]?(({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?$"


POINT_NUMBER, COMMA_NUMBER = _number(".", ", '"), _number(",", ". '")


@frozen
class Spelling:
    """How a table writes what could be read in two ways. None is not known."""

    decimal: str | None = None
    dates: str | None = None
    semicolons: bool = False
    """Whether semicolons part the cells, as they do where 1.234 is over a thousand."""


@frozen
class Cells:
    """A column's cells, with what a message needs to point at one."""

    name: str
    series: pl.Series
    row: Callable[[int], int]
    """A cell's row, as the user counts them."""

    def point_at(self, index: int) -> str:
        return f"{quoted(self.series[int(index)])} in row {self.row(index):,}"

    def refuse(self, index: int, complaint: str) -> NoReturn:
        raise InputError(f"column {quoted(self.name)} has {self.point_at(index)}, {complaint}")


def as_text(series: pl.Series) -> pl.Series:
    """The cells without stray spaces, and null where that leaves nothing."""
    if series.dtype.is_float():
        series = series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return series.cast(pl.String).str.strip_chars().replace("", None)


def without_blanks(text: pl.Series) -> pl.Series:
    blanks = {spell(blank) for blank in BLANKS for spell in (str.lower, str.upper, str.title)}
    return text.set(text.is_in([*blanks, "NaN", "NaT"]).fill_null(False), None)  # type: ignore[arg-type]


def key(word: object) -> str:
    """Cells that mean the same have the same key: Yes and YES, 1 and 1.0."""
    word = folded(word)
    whole = re.fullmatch(r"([-+]?[0-9]+)[.,]0{1,2}|([-+]?[0-9]+\.[0-9]*[1-9])0+", word)
    return whole[1] or whole[2] if whole else word


def as_levels(text: pl.Series) -> tuple[Ints, list[str]]:
    """Each cell's level, or -1, and the levels in order, each in its commonest spelling."""
    counts = text.drop_nulls().rename("word").value_counts().rows()
    keys = {word: key(word) for word, _ in sorted(counts, key=lambda it: (-it[1], it[0]))}
    spelling = {same: word for word, same in reversed(keys.items())}
    order = {same: code for code, same in enumerate(sorted(spelling, key=_level_order))}
    positions = text.cast(pl.Enum([*keys])).to_physical().cast(pl.Int64).fill_null(UNKNOWN)
    codes = np.array([*(order[same] for same in keys.values()), UNKNOWN])[positions.to_numpy()]
    return codes, [spelling[same] for same in order]


def _level_order(word: str) -> tuple[float, Sequence[str | int], str]:
    is_number = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", word)
    return float(word) if is_number else np.inf, natural(word), word


def finite(cells: Cells, values: Floats) -> Floats:
    if (infinite := np.isinf(values)).any():
        cells.refuse(int(infinite.argmax()), "which is infinite: put a number there or empty it")
    return values
