"""Lloyd's k-means, on standardised columns."""

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from labelspec import lesson
from labelspec.fields import Floats, Ints, by_value
from labelspec.learners import KMeans
from labelspec.outcome import Clustering, TooFewDistinctRows
from labelspec.streams import CENTRES, MIXING, indices, stream


def cluster(
    features: Floats, settings: KMeans, seed: int, streams: str = "independent"
) -> Clustering:
    """The first centres are K random rows, repeats possible. Each round puts every row with its
    nearest centre, and moves each centre that has members to their mean."""
    if not lesson.covers(lesson.UNSUPERVISED.having(clustering=settings)):
        raise NotImplementedError("the lesson's first centres may repeat")
    mean = features.mean(axis=0)
    scale = np.where(np.ptp(features, axis=0), features.std(axis=0), 1)
    rows = (features - mean) / scale

    mixed = stream(seed, MIXING, streams).permutation(len(rows))
    centres = rows[mixed[indices(stream(seed, CENTRES, streams), settings.clusters, len(rows))]]
    for _ in range(settings.rounds):
        members, _ = nearest(rows, centres)
        for number in np.unique(members):
            centres[number] = rows[members == number].mean(axis=0)

    centres, rescued = rescue_empty_clusters(rows, centres)
    return Clustering(mean, scale, centres, *nearest(rows, centres), rescued)


def nearest(rows: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """Each row's nearest centre, the lowest on a tie, and its squared distance from it."""
    squared = np.sum((rows[:, None] - centres) ** 2, axis=-1)
    return squared.argmin(axis=1), squared.min(axis=1)


def rescue_empty_clusters(rows: Floats, centres: Floats) -> tuple[Floats, int]:
    """While a cluster is empty, move the first such centre onto the row farthest from any centre.

    So K clusters always have K members to name them. Gives the centres, and how many moves it took.
    """
    if len(np.unique(rows, axis=0)) < len(centres):
        raise TooFewDistinctRows(f"{len(centres)} clusters need as many distinct rows")
    centres, moves = centres.copy(), 0
    while True:
        members, distances = nearest(rows, centres)
        empty = [number for number in range(len(centres)) if number not in members]
        if not empty:
            return centres, moves
        centres[min(empty)] = rows[distances.argmax()]
        moves += 1


@frozen
class NearestCentre:
    """Predicts the name of a row's nearest centre. New rows are standardised as train's were."""

    clustering: Clustering
    names: Ints = field(eq=by_value)

    def predict(self, features: ArrayLike) -> Ints:
        rows = (np.asarray(features) - self.clustering.mean) / self.clustering.scale
        members, _ = nearest(rows, self.clustering.centres)
        return self.names[members]
