"""Telling free text from ids, names and categories, and gathering a table's texts."""

import re
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from labelbudget.tables.cells import Cells
from labelbudget.tables.features import BLANK_CELLS
from labelcheck.text import quoted
from labelspec.fields import Floats, InputError
from labelspec.free_text import FREE_TEXT

if TYPE_CHECKING:
    from labelbudget.learners.text.corpus import Corpus

SAMPLE, SAMPLED_CHARACTERS = 300, 1000
"""A column is judged by the start of so many of its distinct cells."""

PHRASE, SENTENCE = 2.5, 5
"""The mean number of words that free text has: in lower case, and in capitals or title case."""

LOWER_CASE = 0.3
"""Text is in lower case if this share of its distinct words are. Names have few, as "van"."""

LIST_LIKE = 0.3
"""In a list of names or an address, this share of words are initials, numbers or end an item."""

_WORD = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]{1,2}|\S+")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_LIST_PART = re.compile(r"[,;|()]|\d|^(\w\W*|(\w\.){2,}|\w{2,4}\.)$")
_NAMES = re.compile(
    r"\b(\w*names?|authors?|editors?|address(es)?|street|id|url|path|by|nom|nombre)( ?\d+)?$"
)
_PROSE = re.compile(
    r"(text|title|abstract|comment|note|desc(ription)?|summary|message|subject|narrative|remark"
    r"|review|headline|keyword)s?\b"
)


def is_free_text(cells: Cells) -> bool:
    """Whether a column that is too varied for a category holds phrases, not ids or names."""
    if cells.series.dtype.is_numeric():
        return False
    heading = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", cells.name).lower().strip()
    series = cells.series.drop_nulls()
    hashes = series.cast(pl.String).hash()  # So that the order of the rows cannot matter.
    sample = series.filter(hashes <= hashes.unique().bottom_k(SAMPLE).max()).unique()
    texts = sample.cast(pl.String).str.slice(0, SAMPLED_CHARACTERS)
    tokens = [token for text in texts for token in _WORD.findall(text)]
    words = [token for token in tokens if _LETTERS.search(token)]
    length = len(words) / max(len(texts), 1)
    if _NAMES.search(heading) or length < PHRASE - 1:
        return False
    if _PROSE.search(heading):
        return True
    distinct = {*_LETTERS.findall(" ".join(words))}
    if sum(map(str.islower, distinct)) >= LOWER_CASE * len(distinct):
        return length >= PHRASE
    list_parts = sum(bool(_LIST_PART.search(token)) for token in tokens)
    return length >= SENTENCE and list_parts < LIST_LIKE * len(tokens)


class Texts:
    """Gathers the distinct texts of a table's free-text columns."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._characters = 0

    def add(self, cells: Cells) -> Floats:
        """Each cell's position among the texts, or NaN for a blank."""
        series = cells.as_text(BLANK_CELLS).series
        distinct, first = series.drop_nulls().unique(), len(self._texts)
        self._characters += int(distinct.str.len_chars().cast(pl.Int64).sum())
        if self._characters > FREE_TEXT.most_characters:
            raise InputError(
                f"with column {quoted(cells.name)}, the free text is over the limit of "
                f"{FREE_TEXT.most_characters:,} characters: --drop it, or use fewer rows"
            )
        self._texts += distinct.sort().to_list()
        return np.asarray(series.rank("dense").cast(pl.Float64).to_numpy() + (first - 1))

    def corpus(self) -> "Corpus | None":
        """None if there is no text."""
        if not self._texts:
            return None
        from labelbudget.learners.text.corpus import Corpus

        return Corpus.of(self._texts)
