"""Seeded random draws. Nothing in this package touches a global generator."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import Floats, Ints, require

# A stream's purpose. Those that the lesson has are its offsets from the seed.
MIXING, CENTRES, VISITS, FITTING, SPLITTING, REPEATS = 4100, 4202, 4404, 4606, 90001, 90002

_MULTIPLIER, _INCREMENT = 1664525, 1013904223


class Stream(Protocol):
    def random(self, count: int, /) -> Floats: ...
    def permutation(self, count: int, /) -> Ints: ...


class LessonStream:
    """The lesson's 32-bit generator. Given several keys, it runs one stream for each."""

    def __init__(self, keys: ArrayLike) -> None:
        state = (np.asarray(keys)[..., None] % 2**32).astype(np.uint32)
        state = (state ^ state >> 16) * np.uint32(2246822507)
        state = (state ^ state >> 13) * np.uint32(3266489909)
        self._state: NDArray[Any] = state ^ state >> 16

    def random(self, count: int, /) -> Floats:
        # k steps of s -> a s + c give a^k s + c (1 + a + ... + a^(k-1)), so no loop is needed.
        powers = np.cumprod(np.full(count, _MULTIPLIER, np.uint32), dtype=np.uint32)
        series = np.cumsum(powers, dtype=np.uint32) - powers + np.uint32(1)
        states = powers * self._state + series * np.uint32(_INCREMENT)
        self._state = states[..., -1:] if count else self._state
        return np.asarray(states / 2**32)

    def permutation(self, count: int, /) -> Ints:
        return np.argsort(self.random(count), kind="stable")


def stream(seed: int, purpose: int, streams: str = "independent") -> Stream:
    require(isinstance(seed, int | np.integer), "seed", "a whole number", seed)
    if streams == "lesson":
        return LessonStream((int(seed) + purpose) % 2**32)
    return np.random.default_rng([purpose, int(seed < 0), abs(int(seed))])


def indices(draws: Stream, count: int, among: int) -> Ints:
    """Positions among so many items, repeats possible."""
    return (draws.random(count) * among).astype(np.int64)


def a_seed(draws: Stream) -> int:
    """A seed for another generator, which suits scikit-learn's and the tree grower's."""
    return 1 + int(indices(draws, 1, 2**31 - 2)[0])
