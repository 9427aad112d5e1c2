"""The audit's order, which makes a uniform sample recognisable in a table that marks none."""

import zlib
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labelspec.fields import Ints

_PADDED_NUMBER = r"^0*([0-9]+?)(?:[.,]0*)?$"
"""A spreadsheet saves 007 as 7, and a frame with a gap saves it as 7.0: all three are one id."""


def audit_order(ids: Sequence[str] | pl.Series, seed: int) -> Ints:
    """The rows in a random order. Which of two comes first depends on their ids and the seed."""
    typed = pl.Series(ids).cast(pl.String)
    names = typed.str.strip_chars().str.replace(_PADDED_NUMBER, "${1}").cast(pl.Binary)
    checksums = np.fromiter(map(zlib.crc32, names), np.uint64, len(names))
    keys = _scrambled(_scrambled(checksums) + _scrambled(np.array([seed % 2**64], np.uint64)))
    order = pl.DataFrame({"key": keys, "id": typed}).select(pl.arg_sort_by("key", "id"))
    return order.to_series().to_numpy().astype(np.int64)


def audited_rows(
    ids: Sequence[str] | pl.Series,
    visited: NDArray[np.bool_],
    seed: int,
    skipped: NDArray[np.bool_] | None = None,
) -> Ints:
    """The visited rows that the audit order starts with, passing over skipped ones."""
    order = audit_order(ids, seed)
    if skipped is not None:
        order = order[~skipped[order]]
    return order[np.logical_and.accumulate(visited[order])]


def _scrambled(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """One step of SplitMix64. Libraries' own hashes may change from release to release."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(keys ^ keys >> 31)
