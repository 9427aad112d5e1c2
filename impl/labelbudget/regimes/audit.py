"""The audit's random order, which depends only on ids and a seed, and its visited prefix."""

import zlib
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labelspec.audit import Audit
from labelspec.fields import Floats, Ints, require

Ids = Sequence[str] | Ints | pl.Series
Keys = NDArray[np.uint64]
Flags = NDArray[np.bool_]


def audit_order(ids: Ids, seed: int) -> Ints:
    """The rows in a random order. Which of two comes first depends on their ids and the seed."""
    return _hashed(_codes(ids), seed).argsort()


def audit_places(ids: Ids, seed: int, groups: Ints | None = None) -> tuple[Ints, Floats]:
    """Each row's place in the order, or its group's in an order of the groups.

    Also, for each place, the probability that any one id hashes to it or before it.
    """
    codes = _codes(ids)
    if groups is not None:  # A group goes by its lowest id, which rows added later seldom change.
        present, groups = np.unique(groups, return_inverse=True)
        codes, members = np.full(len(present), codes.max()), codes
        np.minimum.at(codes, groups, members)
    keys = _hashed(codes, seed)
    order = keys.argsort()
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places if groups is None else places[groups], keys[order] / 2.0**64


def sample_length(reached: Flags, audit: Audit, marked: bool = False) -> int:
    """The length of the audited prefix, given which places are visited, skipped or pending.

    It is the maximum-likelihood change point between audit visits and visits by chance.
    Unless a worksheet has `marked` an audit, it is 0 if that evidence is weak.
    """
    total = int(reached.sum())
    if not total:
        return 0
    head = reached[: int(total / audit.passed_over)]
    by_chance = (total - np.cumsum(head) + head) / (len(reached) - np.arange(len(head)))
    odds = np.full(len(head), audit.passed_over)
    odds[head] = (1 - audit.passed_over * (1 - by_chance[head])) / by_chance[head]
    evidence = np.log(odds).cumsum()
    length = len(head) - int(evidence[::-1].argmax())
    is_audit = evidence.max() >= -np.log(audit.false_alarm) or head[:length].sum() >= audit.enough
    return length if marked or is_audit else 0


def audited_rows(ids: Ids, visited: Flags, seed: int, skipped: Flags | None = None) -> Ints:
    """The visited rows of the audited prefix."""
    order, reached = audit_order(ids, seed), visited if skipped is None else visited | skipped
    sample = order[: sample_length(reached[order], Audit())]
    return sample[visited[sample]]


def id_hashes(ids: Ids) -> Keys:
    """A well-mixed number for each id, so that a sum of them is a checksum of a set of rows."""
    return _split_mix(_codes(ids))


def _codes(ids: Ids) -> Keys:
    """A number for each id. It is the same for 007, 7 and 7.0, as programs save one as another."""
    names = pl.Series(ids).cast(pl.String).str.strip_chars().str.strip_suffix(".0")
    numbers = names.cast(pl.Int64, strict=False)
    codes, is_word = numbers.fill_null(0).to_numpy().astype(np.uint64), numbers.is_null()
    words = names.filter(is_word).cast(pl.Binary)
    codes[is_word.to_numpy()] = np.fromiter(map(zlib.crc32, words), np.uint64, len(words))
    return codes


def _hashed(codes: Keys, seed: int) -> Keys:
    """A seeded hash of each code. It is our own, as libraries' hashes change between releases."""
    require(isinstance(seed, int | np.integer), "seed", "a whole number", seed)
    offset = _split_mix(np.array([int(seed) % 2**64], np.uint64))
    return _split_mix(_split_mix(codes) + offset)


def _split_mix(keys: Keys) -> Keys:
    """One step of the SplitMix64 generator."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(keys ^ keys >> 31)
