"""Telling free text from ids, names and categories."""

import re

import numpy as np
import polars as pl

from labelbudget.tables.cells import Words
from labelbudget.tables.encoder import MOST_LEVELS
from labelbudget.tables.screening import too_varied

PROSE = "free text"

LEVELS_COVER = 0.9
"""Phrases are a category if the levels that would be encoded hold this share of their rows."""

SAMPLE, SAMPLED_CHARACTERS = 300, 1000
"""A column is judged by the start of so many of its distinct cells, whatever their order."""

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


def is_prose(cells: Words, heading: str) -> bool:
    """Whether a column is varied phrases. `heading` is its name, in lower case and spaced."""
    counts = cells.counts[cells.series.is_not_null().to_numpy()]
    is_category = np.sort(counts)[-MOST_LEVELS:].sum() >= LEVELS_COVER * counts.sum()
    if (is_category and not too_varied(len(counts), counts.sum())) or _NAMES.search(heading):
        return False
    series = cells.series.drop_nulls()
    sample = series.filter((hashes := series.hash()) <= hashes.bottom_k(SAMPLE).max())
    texts = sample.cast(pl.String).str.slice(0, SAMPLED_CHARACTERS)
    tokens = [token for text in texts for token in _WORD.findall(text)]
    words = [token for token in tokens if _LETTERS.search(token)]
    length = len(words) / max(len(texts), 1)
    if length < PHRASE - 1:
        return False
    if _PROSE.search(heading):
        return True
    distinct = {*_LETTERS.findall(" ".join(words))}
    if sum(map(str.islower, distinct)) >= LOWER_CASE * len(distinct):
        return length >= PHRASE
    list_parts = sum(bool(_LIST_PART.search(token)) for token in tokens)
    return length >= SENTENCE and list_parts < LIST_LIKE * len(tokens)
