"""The unlabelled pool: the train rows, with cached shuffles and clusterings that regimes share."""

from functools import cache, cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from labelbudget.learners.features import as_features
from labelbudget.learners.kmeans import cluster
from labelbudget.learners.streams import MIXING, stream
from labelspec.fields import Floats, Ints


def _permutation(rows: int, seed: int, streams: str) -> Ints:
    return stream(seed, MIXING, streams).permutation(rows)


class Pool:
    def __init__(self, features: ArrayLike, groups: Ints | None = None) -> None:
        self.compact = as_features(features)
        """The features as our learners take them, with a category as one column."""

        self.groups = groups
        """Each row's group, or None if rows are independent."""

        self.mixed = cache(partial(_permutation, len(self)))
        """`mixed(seed, streams)` is a permutation of the rows. Every sample is a prefix of it."""

        self.clustering = cache(partial(cluster, self.compact))
        """`clustering(settings, seed, streams)` clusters the rows."""

    def __len__(self) -> int:
        return len(self.compact)

    @cached_property
    def features(self) -> Floats:
        """The features as a dense matrix, with a column for each level."""
        return np.asarray(self.compact)
