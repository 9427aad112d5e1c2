"""The train rows, with the label-free work on them that regimes can share."""

from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from labelbudget.learners.features import as_features
from labelbudget.learners.kmeans import cluster
from labelbudget.learners.streams import MIXING, stream
from labelspec.fields import Floats, Ints


def _mixed(rows: int, seed: int, streams: str) -> Ints:
    return stream(seed, MIXING, streams).permutation(rows)


class Pool:
    def __init__(self, features: ArrayLike, groups: Ints | None = None) -> None:
        self.compact = as_features(features)
        """The features as our learners take them, with a category as one column."""

        self.groups = groups
        """Each row's entity, if rows share them."""

        self.mixed = cache(partial(_mixed, len(self)))
        """Of a seed and streams: the random order that every sample of the rows is the start of."""

        self.clustering = cache(partial(cluster, self.compact))
        """Of settings, a seed and streams: the rows' clusters."""

    def __len__(self) -> int:
        return len(self.compact)

    @cached_property
    def features(self) -> Floats:
        """The plain matrix."""
        return np.asarray(self.compact)
