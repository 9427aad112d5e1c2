"""Lloyd's k-means."""

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from labelbudget.learners.compiled import array, compiled
from labelbudget.learners.matrices import as_columns, standardise
from labelbudget.learners.streams import CENTRES, MIXING, indices, stream
from labelspec.fields import Floats, Ints, Record, by_value, ints
from labelspec.learners import KMeans
from labelspec.outcome import Clustering, TooFewDistinctRows

_BLOCK = 256  # Rows that stay in the processor's cache while every centre is compared with them.


@compiled(
    array("float64", 2), array("float64", 2, written=True), int,
    array("int64", 1, written=True), array("float64", 1, written=True),
)  # fmt: skip
def _lloyd(columns: Floats, centres: Floats, rounds: int, members: Ints, distances: Floats) -> None:
    """Move the centres so many times, then leave each row's nearest one and squared distance."""
    (width, rows), clusters = columns.shape, len(centres)
    sums, sizes = np.zeros((clusters, width)), np.zeros(clusters)
    apart, least, nearest = np.empty(_BLOCK), np.empty(_BLOCK), np.empty(_BLOCK, np.int64)
    members[:] = -1
    for step in range(rounds + 1):
        settled = True
        for block in range(0, rows, _BLOCK):
            start, count = np.uint64(block), np.uint64(min(_BLOCK, rows - block))
            least[:], nearest[:] = np.inf, 0
            for cluster in range(clusters):
                apart[:] = 0.0
                for column in range(width % 4):
                    a = centres[cluster, column]
                    for row in range(count):
                        apart[row] += (columns[column, start + row] - a) ** 2
                for column in range(width % 4, width, 4):  # Four at a time: fewer loads and stores.
                    a, b = centres[cluster, column], centres[cluster, column + 1]
                    c, d = centres[cluster, column + 2], centres[cluster, column + 3]
                    for row in range(count):
                        apart[row] += (
                            (columns[column, start + row] - a) ** 2
                            + (columns[column + 1, start + row] - b) ** 2
                            + (columns[column + 2, start + row] - c) ** 2
                            + (columns[column + 3, start + row] - d) ** 2
                        )
                for row in range(count):
                    nearest[row] = cluster if apart[row] < least[row] else nearest[row]
                    least[row] = min(apart[row], least[row])
            # Only rows that change cluster touch the sums, and after a few rounds few do.
            for row in range(count):
                old, new, distances[start + row] = members[start + row], nearest[row], least[row]
                if old != new:
                    members[start + row], settled = new, False
                    for cluster, sign in ((new, 1.0), (old, -1.0)):
                        if cluster >= 0 and step < rounds:
                            sizes[cluster] += sign
                            for column in range(width):
                                sums[cluster, column] += sign * columns[column, start + row]
        if settled or step == rounds:
            return
        for cluster in range(clusters):
            if sizes[cluster]:
                for column in range(width):
                    centres[cluster, column] = sums[cluster, column] / sizes[cluster]


def lloyd(columns: Floats, centres: Floats, rounds: int = 0) -> tuple[Floats, Ints, Floats]:
    """The centres after so many rounds, each row's nearest, and its squared distance from it."""
    centres = np.array(centres, order="C")
    members, distances = np.empty(columns.shape[1], np.int64), np.empty(columns.shape[1])
    _lloyd(columns, centres, rounds, members, distances)
    return centres, members, distances


def _filled(columns: Floats, centres: Floats, rounds: int) -> tuple[Floats, Ints, Floats, int]:
    """Run the rounds, then rescue empty clusters. A rescued centre keeps its row, so this ends."""
    centres, members, distances = lloyd(columns, centres, rounds)
    rescued = 0
    while not (sizes := np.bincount(members, minlength=len(centres))).all():
        if not distances.any():
            raise TooFewDistinctRows(
                f"{len(centres)} clusters need as many distinct rows, "
                f"and there are {np.count_nonzero(sizes)}"
            )
        centres[sizes.argmin()] = columns[:, distances.argmax()]
        centres, members, distances = lloyd(columns, centres)
        rescued += 1
    return centres, members, distances, rescued


def cluster(
    features: ArrayLike, settings: KMeans = KMeans(), seed: int = 0, streams: str = "independent"
) -> Clustering:
    """Find structure in rows. It is given no label."""
    mean, scale, columns = standardise(as_columns(features))
    rows, clusters = columns.shape[1], settings.clusters
    if rows < clusters:
        raise TooFewDistinctRows(f"{clusters} clusters need as many rows, and there are {rows}")
    mixed = stream(seed, MIXING, streams).permutation(rows)
    centres = columns.T[mixed[indices(stream(seed, CENTRES, streams), clusters, rows)]]
    if settings.start == "distinct":
        centres = _filled(columns, centres, 0)[0]
    return Clustering(mean, scale, *_filled(columns, centres, settings.rounds))


@frozen
class NamedClusters(Record):
    """Predicts the name of a row's nearest centre."""

    clustering: Clustering
    names: Ints = field(converter=ints, eq=by_value)

    def predict(self, features: ArrayLike, /) -> Ints:
        found = self.clustering
        columns = as_columns(features, len(found.mean)) - found.mean[:, None]
        columns /= found.scale[:, None]
        return self.names[lloyd(columns, found.centres)[1]]
