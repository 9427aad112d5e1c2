"""The audit's order, which makes a uniform sample recognisable in a table that marks none."""

import zlib
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labelspec.fields import Ints, require

Ids = Sequence[str] | Ints | pl.Series
Keys = NDArray[np.uint64]


def audit_order(ids: Ids, seed: int) -> Ints:
    """The rows in a random order. Which of two comes first depends on their ids and the seed."""
    return _shuffled(_codes(ids), seed)


def audit_places(ids: Ids, seed: int, groups: Ints | None = None) -> Ints:
    """Each row's place in the order, or its group's in an order of the groups."""
    codes = _codes(ids)
    if groups is None:
        return _places(_shuffled(codes, seed))
    # A group goes by its lowest id, which rows added later seldom change.
    present, groups = np.unique(groups, return_inverse=True)
    lowest = np.full(len(present), codes.max())
    np.minimum.at(lowest, groups, codes)
    return _places(_shuffled(lowest, seed))[groups]


def _places(order: Ints) -> Ints:
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def audited_rows(
    ids: Ids, visited: NDArray[np.bool_], seed: int, skipped: NDArray[np.bool_] | None = None
) -> Ints:
    """The visited rows that the audit order starts with, passing over skipped ones."""
    order = audit_order(ids, seed)
    if skipped is not None:
        order = order[~skipped[order]]
    return order[np.logical_and.accumulate(visited[order])]


def _codes(ids: Ids) -> Keys:
    """A number for each id. It is the same for 007, 7 and 7.0, as programs save one as another."""
    names = pl.Series(ids).cast(pl.String).str.strip_chars().str.strip_suffix(".0")
    numbers = names.cast(pl.Int64, strict=False)
    codes, is_word = numbers.fill_null(0).to_numpy().astype(np.uint64), numbers.is_null()
    words = names.filter(is_word).cast(pl.Binary)
    codes[is_word.to_numpy()] = np.fromiter(map(zlib.crc32, words), np.uint64, len(words))
    return codes


def _shuffled(codes: Keys, seed: int) -> Ints:
    """Libraries' own hashes would not do: they change from release to release."""
    require(isinstance(seed, int | np.integer), "seed", "a whole number", seed)
    offset = _split_mix(np.array([int(seed) % 2**64], np.uint64))
    return _split_mix(_split_mix(codes) + offset).argsort()


def _split_mix(keys: Keys) -> Keys:
    """One step of the SplitMix64 generator."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(keys ^ keys >> 31)
