"""What a regime hands back: a model, the ledger of what it paid, and a trace of its work."""

from typing import Any, Protocol, runtime_checkable

import numpy as np
from attrs import field
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import (
    UNKNOWN,
    Floats,
    InputError,
    Ints,
    by_value,
    finite,
    floats,
    ints,
    must_be,
    require,
    vector_from,
    whole,
)
from labelspec.oracle import Ledger
from labelspec.records import record


class TooFewDistinctRows(InputError):
    """There are fewer distinct rows than clusters. Raised before any label is spent.

    Rows count as distinct if they still differ in double precision once standardised.
    """


@runtime_checkable
class Model(Protocol):
    """Anything fitted. A fitted tree also has `root`, its `Leaf` or `Branch`."""

    def predict(self, features: ArrayLike, /) -> NDArray[Any]: ...


@record
class Clustering:
    """The structure that k-means found in some rows."""

    mean: Floats = field(converter=floats, validator=finite(1), eq=by_value)
    """Each column's mean over those rows."""

    scale: Floats = field(converter=floats, validator=finite(1), eq=by_value)
    """Each column's population standard deviation, or 1 for a constant column."""

    centres: Floats = field(converter=floats, validator=finite(2), eq=by_value)
    """One row per cluster, in standardised units: (value - mean) / scale."""

    members: Ints = field(converter=ints, validator=vector_from(0), eq=by_value)
    """Each row's cluster: its nearest centre by squared distance, the lowest on a tie."""

    distances: Floats = field(converter=floats, validator=finite(1), eq=by_value)
    """Each row's squared distance from that centre. Their sum is the inertia."""

    rescued: int = field(default=0, validator=whole(0))
    """How many times a centre was moved after the last round, as its cluster had ended empty."""

    def __attrs_post_init__(self) -> None:
        clusters, width = self.centres.shape
        require(len(self.mean) == width, "Clustering.mean", f"{width} long", self.mean)
        scaled = len(self.scale) == width and (self.scale > 0).all()
        require(scaled, "Clustering.scale", f"{width} positive numbers", self.scale)
        measured = len(self.distances) == len(self.members) and (self.distances >= 0).all()
        require(measured, "Clustering.distances", "0 or more for each row", self.distances)
        sizes = np.bincount(self.members)
        filled = len(sizes) == clusters and sizes.all()
        require(filled, "Clustering.members", f"spread over all {clusters} clusters", self.members)


@record
class Outcome:
    """One run of one regime. It holds no score: scoring needs labels that the regime never saw."""

    model: Model = field(
        validator=must_be("a fitted model", lambda model: hasattr(model, "predict"))
    )
    """Predicts a class for any row."""

    ledger: Ledger
    """What was paid for."""

    clustering: Clustering | None = None
    """The structure behind an unsupervised or semi-supervised model."""

    pseudo_labels: Ints = field(
        default=(), converter=ints, validator=vector_from(UNKNOWN), eq=by_value
    )
    """Semi-supervised: the class guessed for each train row, UNKNOWN where the label was bought."""

    returns: Ints = field(default=(), converter=ints, validator=vector_from(0), eq=by_value)
    """A campaign: the positives found so far, after each round."""

    pretext: Floats = field(default=(), converter=floats, validator=finite(1), eq=by_value)
    """Self-supervised: the forecast's weight on each earlier value, then its constant term."""

    known: Ints = field(default=(), converter=ints, validator=vector_from(0), eq=by_value)
    """A campaign: the train rows whose labels it started with. They are not on the ledger."""
