"""Tokenising: from texts to the hashes and counts of their terms."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelbudget.learners.compiled import Indices, array, compiled, inlined
from labelspec.fields import Ints

HASH_BITS = 24
"""Stored models know a term by its hash, so neither the hash nor the tokens may change."""

UNSPACED = (0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x9FFF)
"""Scripts written without spaces: Thai and Lao, Burmese, Khmer, and Japanese and Chinese."""

SILENT = ".,;:'\"()[]-/\u2010\u2013\u2014\u2018\u2019\u201c\u201d\u3001\u3002"
"""Punctuation that only separates words."""

_CHUNK = 2**20  # Characters tokenised at once.
_CODE_POINTS = 0x20000  # Later ones are rare ideographs and private use: each a word of its own.
_MOST_COUNT = 255


class Counts(NamedTuple):
    """The distinct terms of each of some texts, in the order of their first use."""

    ends: Ints
    """Where each text's terms end."""

    hashes: Indices
    counts: Indices

    spans: Indices
    """Where each term's first use starts and ends in `joined`."""

    joined: str


def count_terms(texts: Sequence[str]) -> Iterator[Counts]:
    """The texts' terms, a chunk of texts at a time so that working memory stays small."""
    chunk, size = [], 0
    for text in texts:
        chunk.append(unicodedata.normalize("NFKC", text))
        if (size := size + len(text) + 1) >= _CHUNK:
            yield _counted(chunk)
            chunk, size = [], 0
    yield _counted(chunk)


def spellings(texts: Sequence[str]) -> dict[int, str]:
    """Each term of these texts, by its hash."""
    return {
        term: " ".join(found.joined[start:end].lower().split())
        for found in count_terms(texts)
        for term, (start, end) in zip(found.hashes.tolist(), found.spans.tolist(), strict=True)
    }


def _counted(texts: list[str]) -> Counts:
    joined, sizes = " ".join([*texts, ""]), np.array([len(text) + 1 for text in texts], np.int64)
    characters = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
    classes = _classes(min(1 << int(characters.max(initial=0)).bit_length(), _CODE_POINTS))
    ends, room = np.empty(len(texts), np.int64), 2 * len(characters)
    hashes, counts = np.empty(room, np.uint32), np.empty(room, np.uint32)
    spans = np.empty((room, 2), np.uint32)
    found = _count(characters, sizes, classes, ends, hashes, counts, spans)
    return Counts(ends, hashes[:found], counts[:found], spans[:found], joined)


@cache
def _classes(size: int) -> NDArray[np.int32]:
    """For each code point, its lower case: as it is for a letter, negated for a character that is
    a word by itself, and 0 for a separator."""
    kinds = np.array([unicodedata.category(chr(code))[0] for code in range(size)])
    lower = np.array([ord(chr(code).casefold()[0]) for code in range(size)], np.int32)
    in_word, alone = np.isin(kinds, [*"LMN"]), np.isin(kinds, [*"SP"])
    for first, last in UNSPACED:
        alone[first : last + 1] = True
    alone[[ord(mark) for mark in SILENT if ord(mark) < size]] = False
    return np.select([alone, in_word], [-lower, lower], 0).astype(np.int32)


@inlined
def _mixed(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


@compiled(
    array("uint32"), array("int64"), array("int32"), array("int64", written=True),
    array("uint32", written=True), array("uint32", written=True), array("uint32", 2, written=True),
)  # fmt: skip
def _count(
    characters: Indices, sizes: Ints, classes: NDArray[np.int32],
    ends: Ints, hashes: Indices, counts: Indices, spans: Indices,
) -> int:  # fmt: skip
    """Fill the last four arrays and return the number of terms. Each text ends with a space."""
    at, found, zero = 0, 0, np.uint64(0)
    for text in range(len(sizes)):
        end, slots = at + sizes[text], 4
        while slots < min(3 * sizes[text], 2 << HASH_BITS):
            slots *= 2
        seen = np.zeros(slots, np.int32)  # A hash table of this text's terms: 1 + their place.
        word, start, previous, previous_start, alone = zero, -1, zero, -1, False
        while at < end:
            code = np.int64(characters[at])
            letter = np.int64(classes[code]) if code < len(classes) else -code
            if start >= 0 and (alone or letter <= 0):
                pair = _mixed(_mixed(previous, zero), word)
                for is_pair in range(2 if previous_start >= 0 else 1):
                    term = np.int64((pair if is_pair else word) >> np.uint64(64 - HASH_BITS))
                    slot = term & (slots - 1)
                    while seen[slot] and hashes[seen[slot] - 1] != term:
                        slot = (slot + 1) & (slots - 1)
                    if not seen[slot]:
                        hashes[found], counts[found], seen[slot] = term, 0, found + 1
                        spans[found, 0], spans[found, 1] = previous_start if is_pair else start, at
                        found += 1
                    counts[seen[slot] - 1] = min(counts[seen[slot] - 1] + 1, _MOST_COUNT)
                word, start, previous, previous_start = zero, -1, word, start
            if letter:
                word, alone = _mixed(word, np.uint64(abs(letter))), bool(letter < 0)
                start = at if start < 0 else start
            at += 1
        ends[text] = found
    return found
