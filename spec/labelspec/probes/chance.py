"""A test that subsets of rows were drawn uniformly, which sound code all but never fails."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labelspec.law import expect

SURPRISE = 32
"""By Chernoff's bound, a fair count is this surprising less than once in e^32, or 10^14, times."""


def expect_uniform(subsets: Sequence[ArrayLike], rows: int, share: float, what: str) -> None:
    """Each row, pair of rows and stretch of rows is in as many of the subsets as chance allows.

    A subset may hold exactly this share of the rows, or each row with this probability.
    """
    is_in = np.array([np.isin(np.arange(rows), subset) for subset in subsets], float)
    seeds = len(subsets)
    for name, part in _stretches(rows):
        expect_likely(f"{name}, {what}", is_in[:, part].sum(), seeds * len(part), share, share)
    counts = is_in.sum(axis=0)
    for row in counts.argmin(), counts.argmax():
        expect_likely(f"row {row}, {what}", counts[row], seeds, share, share)
    ones, others = np.triu_indices(rows, 1)
    together, without_replacement = (is_in.T @ is_in)[ones, others], (share * rows - 1) / (rows - 1)
    for pair in together.argmin(), together.argmax():
        name = f"rows {ones[pair]} and {others[pair]}, both {what}"
        expect_likely(name, together[pair], seeds, share * without_replacement, share**2)


def _stretches(rows: int) -> Iterator[tuple[str, NDArray[np.int64]]]:
    for parts in 1, 2, 4, min(rows, 10):
        for part in np.array_split(np.arange(rows), parts):
            yield f"rows {part[0]} to {part[-1]}", part


def expect_likely(event: str, hits: float, trials: int, least: float, most: float) -> None:
    """The hits are as many as some probability from `least` to `most` could give."""
    observed = hits / trials
    chance = min(max(observed, least), most)
    sides = (observed, chance), (1 - observed, 1 - chance)
    divergence = sum(seen * np.log(seen / due) for seen, due in sides if seen)  # Kullback-Leibler.
    expect(
        trials * divergence < SURPRISE,
        over_many_seeds=event,
        observed=f"{hits:.0f} times in {trials}",
        expected=f"about {chance * trials:.0f}",
    )
