"""The train features, with the label-free work on them that regimes can share."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from labelbudget.learners.kmeans import cluster
from labelbudget.learners.matrices import as_columns, sort_order
from labelbudget.learners.streams import MIXING, stream
from labelbudget.learners.tree_loops import Indices
from labelspec.fields import Ints
from labelspec.learners import KMeans
from labelspec.outcome import Clustering

T = TypeVar("T")


class Pool:
    def __init__(self, features: ArrayLike) -> None:
        self.columns = as_columns(features)
        self.features = self.columns.T
        self._kept: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.features)

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = make()
        made: T = self._kept[key]
        return made

    def order(self) -> Indices:
        return self._once("order", lambda: sort_order(self.columns))

    def mixed(self, seed: int, streams: str) -> Ints:
        """The rows in the random order that every sample of this seed is the start of."""
        return self._once(
            (seed, streams), lambda: stream(seed, MIXING, streams).permutation(len(self))
        )

    def clustering(self, settings: KMeans, seed: int, streams: str) -> Clustering:
        key = settings, seed, streams
        return self._once(key, lambda: cluster(self.features, *key))
