"""A column's raw cells, their distinct values, and the rules by which two values match."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any, NoReturn, Self

import numpy as np
import polars as pl
from attrs import evolve, frozen
from numpy.typing import NDArray

from labelbudget.tables.table import LARGEST
from labelcheck.text import folded, natural, quoted
from labelspec.fields import UNKNOWN, Floats, InputError, Ints

EXPORTED_BLANKS = {"", "na", "nan", "nat", "null", "<na>", "\\n"}
EXPORTED_BLANKS |= {"#n/a", "#name?", "#div/0!", "#value!", "#ref!", "#num!", "#null!"}
"""What programs write for a missing cell."""

TYPED_BLANKS = {"n/a", "n.a", "n.a.", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
TYPED_BLANKS |= {".", "..", "...", "\N{HORIZONTAL ELLIPSIS}", ":"}
"""What people and statistical offices write for one."""

BLANKS = EXPORTED_BLANKS | TYPED_BLANKS

Marks = pl.Series | NDArray[np.bool_]


@frozen
class Cells:
    """A column's cells, with the name and row numbers that an error message needs."""

    name: str
    series: pl.Series
    row: Callable[[int], int]
    """A cell's row, as the user counts them."""

    def first(self, marked: Marks) -> str:
        index = int(np.argmax(np.asarray(pl.Series(marked).fill_null(False))))
        cell = self.series[index]
        return f"{'a blank' if cell is None else quoted(cell)} in row {self.row(index):,}"

    def refuse(self, marked: Marks, complaint: str) -> NoReturn:
        raise InputError(f"column {quoted(self.name)} has {self.first(marked)}, {complaint}")

    def finite(self, values: Floats) -> Floats:
        if (huge := (values > LARGEST) | (values < -LARGEST)).any():
            self.refuse(huge, "which is infinite or too large: mend or empty it")
        return values

    def as_text(self, blanks: Collection[str] = ()) -> Self:
        """The cells as stripped text, and null where that is empty or one of `blanks`."""
        text = self._strings().str.strip_chars()
        return evolve(self, series=text.set(text.is_in(["", *blanks]), None))

    def words(self, blanks: Collection[str] = ()) -> "Words":
        coded = self.series
        if not isinstance(coded.dtype, pl.Categorical):
            coded = self._strings().cast(category())
        codes = (coded.to_physical() + 1).fill_null(0).rechunk()
        firsts, column = codes.arg_unique(), codes.to_numpy().astype(np.int64)
        series, found = coded.rechunk()[firsts], column[firsts]
        counts = np.bincount(column)[found]
        words = Words(self.name, series, lambda at: self.row(firsts[at]), found, counts, column)
        return words.as_text(blanks)

    def _strings(self) -> pl.Series:
        if not is_readable(self.series):
            raise InputError(f"column {quoted(self.name)} holds neither numbers nor text")
        if self.series.dtype.is_float():
            return self.series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return self.series.cast(pl.String)


@frozen
class Words(Cells):
    """A dictionary-encoded column: `series` has each distinct cell, so that it is parsed once."""

    codes: Ints
    counts: Ints
    column: Ints
    """The code of each of the column's cells."""

    def count(self, by_word: pl.Series) -> int:
        """How many of the column's cells have a word whose value is not null."""
        return int(self.counts[by_word.is_not_null().to_numpy()].sum())

    def spread(self, by_word: Any) -> NDArray[Any]:
        """Expand one value for each word to one for each of the column's cells."""
        by_code = np.empty_like(by_word := np.asarray(by_word), shape=self.codes.max(initial=0) + 1)
        by_code[self.codes] = by_word
        return np.take(by_code, self.column)


def category() -> pl.Categorical:
    """A categorical type with codes of its own. Polars' default shares them among all columns."""
    if not hasattr(pl, "Categories"):  # Before Polars 1.32, each column has its own codes.
        return pl.Categorical()
    return pl.Categorical(pl.Categories.random())


def is_readable(series: pl.Series) -> bool:
    return not (series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Object))


def repeats(series: pl.Series) -> bool:
    """Whether any cell is a duplicate. Sorting 64-bit hashes is faster than comparing cells."""
    hashes = np.sort(series.drop_nulls().hash().to_numpy())
    return bool((hashes[1:] == hashes[:-1]).any())


def key(word: object) -> str:
    """Cells that mean the same have the same key: Yes, YES and yes., or 1 and 1.0."""
    word = re.sub(r"(?<=[^\W\d])\.$", "", folded(word))
    whole = re.fullmatch(r"([-+]?[0-9]+)[.,]0{1,2}|([-+]?[0-9]+\.[0-9]*[1-9])0+", word)
    return whole[1] or whole[2] if whole else word


def as_levels(words: Words) -> tuple[Ints, list[str]]:
    """Each word's level, or -1, and the levels in order, each in its commonest spelling."""
    counts: Counter[str] = Counter()
    for word, count in zip(words.series, words.counts.tolist(), strict=True):
        counts[word] += count
    filled = sorted(filter(None, counts), key=lambda word: (-counts[word], word))
    keys = {word: key(word) for word in filled}
    spelling = {same: word for word, same in reversed(keys.items())}
    order = {same: code for code, same in enumerate(sorted(spelling, key=_level_order))}
    codes = [UNKNOWN if word is None else order[keys[word]] for word in words.series]
    return np.array(codes, np.int64), [spelling[same] for same in order]


def _level_order(word: str) -> tuple[float, Sequence[str | int], str]:
    is_number = re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", word)
    return float(word) if is_number else np.inf, natural(word), word
