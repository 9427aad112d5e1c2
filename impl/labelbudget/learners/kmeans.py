"""Lloyd's k-means."""

import numpy as np
from attrs import field
from numpy.typing import ArrayLike

from labelbudget.learners.features import Features, TakesFeatures, as_features
from labelbudget.learners.kmeans_loops import lloyd
from labelbudget.learners.streams import CENTRES, MIXING, indices, stream
from labelspec.fields import Floats, Ints, by_value, ints, require
from labelspec.learners import KMeans
from labelspec.outcome import Clustering, TooFewDistinctRows
from labelspec.records import record

_MOST_ROUNDS = 10**9  # Keeps the count within a compiled loop's integers.


class _Standardised:
    """Rows as z-scores, on which Lloyd's iterations run."""

    def __init__(self, rows: Features, mean: Floats, scale: Floats) -> None:
        self._rows, self._mean, self._scale = rows, mean, scale
        firsts, is_number = rows.starts[:-1], np.diff(rows.starts) == 1
        self._cells = rows.cells - np.where(is_number, mean[firsts], 0)[:, None]
        self._cells /= np.where(is_number, scale[firsts], 1)[:, None]

    def points(self, rows: ArrayLike) -> Floats:
        plain = np.asarray(self._rows.take(np.asarray(rows)))
        return np.asarray((plain - self._mean) / self._scale)

    def iterate(self, centres: Floats, rounds: int = 0) -> tuple[Floats, Ints, Floats]:
        """The centres after so many rounds, each row's nearest, and its squared distance."""
        count = len(self._rows)
        found = np.array(centres, order="C"), np.empty(count, np.int64), np.empty(count)
        off, on = (0 - self._mean) / self._scale, (1 - self._mean) / self._scale
        lloyd(self._cells, self._rows.starts, off, on, min(rounds, _MOST_ROUNDS), *found)
        return found


def _fit(rows: _Standardised, centres: Floats, rounds: int) -> tuple[Floats, Ints, Floats, int]:
    """Iterate, then move each empty cluster's centre to the farthest row, which it then keeps."""
    centres, members, distances = rows.iterate(centres, rounds)
    rescued = 0
    while not (sizes := np.bincount(members, minlength=len(centres))).all():
        if not distances.any():
            raise TooFewDistinctRows(
                f"{len(centres)} clusters need as many distinct rows, "
                f"and there are {np.count_nonzero(sizes)}"
            )
        centres[sizes.argmin()] = rows.points([distances.argmax()])[0]
        centres, members, distances = rows.iterate(centres)
        rescued += 1
    return centres, members, distances, rescued


def cluster(
    features: ArrayLike, settings: KMeans = KMeans(), seed: int = 0, streams: str = "independent"
) -> Clustering:
    """Cluster rows with k-means. No label is used."""
    require(isinstance(settings, KMeans), "settings", "KMeans", settings)
    given = as_features(features).dense()
    count, clusters = len(given), settings.clusters
    if count < clusters:
        raise TooFewDistinctRows(f"{clusters} clusters need as many rows, and there are {count}")
    mean, scale = given.moments
    rows = _Standardised(given, mean, scale)
    shuffled = stream(seed, MIXING, streams).permutation(count)
    centres = rows.points(shuffled[indices(stream(seed, CENTRES, streams), clusters, count)])
    if settings.start == "distinct":
        centres = _fit(rows, centres, 0)[0]
    return Clustering(mean, scale, *_fit(rows, centres, settings.rounds))


@record
class NamedClusters(TakesFeatures):
    """Predicts the name of a row's nearest centre."""

    clustering: Clustering
    names: Ints = field(converter=ints, eq=by_value)

    def predict(self, features: ArrayLike, /) -> Ints:
        found = self.clustering
        given = as_features(as_features(features).dense(), len(found.mean))
        rows = _Standardised(given, found.mean, found.scale)
        return self.names[rows.iterate(found.centres)[1]]
