"""What the cells of one column mean: numbers, dates or the levels of a category."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NoReturn

import numpy as np
import polars as pl
from attrs import evolve, frozen
from numpy.typing import NDArray

from labelspec.fields import UNKNOWN, Floats, InputError, Ints
from labelspec.text import folded, natural, quoted

EXPORTED_BLANKS = {"", "na", "nan", "nat", "null", "<na>", "#n/a", "\\n"}
"""What programs write for a missing cell."""

TYPED_BLANKS = {"n/a", "n.a", "n.a.", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "."}
"""What people write for one."""

BLANKS = EXPORTED_BLANKS | TYPED_BLANKS

FEW_ODD = 0.05
"""The share of a column that may be unreadable, and so missing, if the rest is numbers or dates."""

Mask = pl.Series | NDArray[np.bool_]


def _number(mark: str, groups: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}([{groups}][0-9]{{2,3}})*[{groups}][0-9]{{3}}"
    return rf"^[-+]?(({whole})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?$"


POINT_NUMBER, COMMA_NUMBER = _number(".", ", '"), _number(",", ". '")


@frozen
class Cells:
    """A column's cells, with what a message needs to point at one."""

    name: str
    series: pl.Series
    row: Callable[[int], int]
    """A cell's row, as the user counts them."""

    def first(self, marked: Mask) -> str:
        index = int(np.argmax(np.asarray(pl.Series(marked).fill_null(False))))
        cell = self.series[index]
        return f"{'a blank' if cell is None else quoted(cell)} in row {self.row(index):,}"

    def refuse(self, marked: Mask, complaint: str) -> NoReturn:
        raise InputError(f"column {quoted(self.name)} has {self.first(marked)}, {complaint}")

    def as_text(self, blanks: Collection[str] = ()) -> "Cells":
        """Without stray spaces, and null where that leaves nothing or one of the blanks."""
        series = self.series
        if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Object, pl.Duration):
            raise InputError(f"column {quoted(self.name)} holds neither numbers nor text")
        if series.dtype.is_float():
            series = series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        text = series.cast(pl.String).str.strip_chars()
        blank = text.is_in(["", *blanks]) if blanks else text == ""
        return evolve(self, series=text.scatter(blank.arg_true(), None) if blank.any() else text)


def key(word: object) -> str:
    """Cells that mean the same have the same key: Yes, YES and yes., or 1 and 1.0."""
    word = re.sub(r"(?<=[^\W\d])\.$", "", folded(word))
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
    limit = 1e150  # Squares of anything larger are infinite.
    if (huge := (values > limit) | (values < -limit)).any():
        cells.refuse(huge, "which is infinite or too large: put another number there, or empty it")
    return values
