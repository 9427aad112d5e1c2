"""Random draws: the lesson's generator, and what a regime draws from it and in which order.

With `streams="lesson"` a regime makes exactly the draws listed here, so its seed fixes every
purchase and prediction. Each purpose has a new `LessonStream`, keyed by the seed plus its offset.

With `streams="independent"` an implementation may use any generator, in any order, if the seed
fixes it and the draws are uniform. `stream` gives one such.
"""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import Floats, Ints, require

MIXING = 4100
"""One shuffle of the train rows, called *mixed*. A supervised or semi-supervised sample of n is its
first n rows. A cluster's "random" member is its first member in *mixed*."""

CENTRES = 4202
"""K indices into *mixed*, repeats possible. Those rows are the first centres, in that order."""

VISITS = 4404
"""One stream for a whole campaign. It first shuffles the train rows, and round 1 visits the start
of that shuffle, in order. In each later round, even if only one class is known, the scout's trees
take turns to draw their resamples: m indices into the m rows visited so far, in visit order."""

SPLITTING = 90001
"""One draw for each row, in row order. A draw below train's share means train."""

MULTIPLIER, INCREMENT = 1664525, 1013904223


class LessonStream:
    """A 32-bit linear congruential generator. All its arithmetic is modulo 2^32.

    Given an array of keys, it runs one stream for each, side by side.
    """

    def __init__(self, keys: ArrayLike) -> None:
        state = (np.asarray(keys)[..., None] % 2**32).astype(np.uint32)
        state = (state ^ state >> 16) * np.uint32(2246822507)
        state = (state ^ state >> 13) * np.uint32(3266489909)
        self._state: NDArray[Any] = state ^ state >> 16

    def draw(self, where: ArrayLike = True) -> Floats:
        """One step, which gives a number from 0 to below 1. Only the streams `where` move on."""
        stepped = self._state * np.uint32(MULTIPLIER) + np.uint32(INCREMENT)
        self._state = np.where(np.asarray(where)[..., None], stepped, self._state)
        return np.asarray(stepped[..., 0] / 2**32)

    def random(self, count: int, /) -> Floats:
        """So many draws at once: k steps of s -> a s + c give a^k s + c (1 + a + ... + a^(k-1))."""
        powers = np.cumprod(np.full(count, MULTIPLIER, np.uint32), dtype=np.uint32)
        series = np.cumsum(powers, dtype=np.uint32) - powers + np.uint32(1)
        states = powers * self._state + series * np.uint32(INCREMENT)
        self._state = states[..., -1:] if count else self._state
        return np.asarray(states / 2**32)

    def permutation(self, count: int, /) -> Ints:
        """A shuffle: one draw for each row, in row order, and the rows sorted stably by those."""
        return np.argsort(self.random(count), kind="stable")

    def choose(self, weights: Mapping[Any, float]) -> NDArray[Any]:
        """The first value at which the weights' running total exceeds one draw, else the last."""
        places = np.searchsorted(np.cumsum([*weights.values()]), self.draw(), side="right")
        return np.array([*weights]).take(places, mode="clip")


class Stream(Protocol):
    """What a `LessonStream` and a NumPy generator have in common."""

    def random(self, count: int, /) -> Floats: ...
    def permutation(self, count: int, /) -> Ints: ...


def stream(seed: int, purpose: int, streams: str = "independent") -> Stream:
    """A new stream for one of the purposes above."""
    require(isinstance(seed, int | np.integer), "seed", "a whole number", seed)
    if streams == "lesson":
        return LessonStream((int(seed) + purpose) % 2**32)
    return np.random.default_rng([purpose, int(seed < 0), abs(int(seed))])


def indices(draws: Stream, count: int, among: int) -> Ints:
    """So many indices into `among` items, repeats possible. A draw u gives floor(u * among)."""
    return (draws.random(count) * among).astype(np.int64)
