"""From a model's estimates to decisions, tallies and losses.

Estimates are a vector of numbers or, for classes, rows by classes of shares.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labelbudget.scoring import tally
from labelspec.fields import Floats, Ints, ints, require
from labelspec.metrics import ConfusionMatrix


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: int = 2) -> ConfusionMatrix:
    """Tally classes 0, 1, ... The matrix has room for at least this many."""
    true, said = ints(truth), ints(predicted)
    require(true.ndim == 1 and true.size, "truth", "a vector of one class or more", truth)
    require(said.shape == true.shape, "predicted", f"a vector of {len(true)}", said.shape)
    lowest = int(min(true.min(), said.min()))
    require(lowest >= 0, "a class", "at least 0", lowest)
    return tally(true, said, int(max(classes, true.max() + 1, said.max() + 1)))


def decide(scores: ArrayLike, threshold: float = 0.5) -> Ints:
    """1 for a score at or above the threshold, and else 0."""
    scores = np.asarray(scores, dtype=np.float64)
    require(not np.isnan(scores).any(), "scores", "numbers", np.nan)
    require(not np.isnan(threshold), "threshold", "a number", threshold)
    return (scores >= threshold).astype(np.int64)


def decisions(estimates: Floats, threshold: float | None = None) -> NDArray[Any]:
    """A number as it is, one of two classes by the threshold, or the likeliest of more."""
    if estimates.ndim == 1:
        return estimates
    if estimates.shape[1] == 2:
        return decide(estimates[:, 1], 0.5 if threshold is None else threshold)
    return np.asarray(estimates.argmax(axis=1))


def losses(estimates: Floats, truth: NDArray[Any], metric: str | None, unit: float) -> Floats:
    """Each row's loss. A number's error is measured in this unit."""
    if estimates.ndim == 1:
        return np.asarray(((truth - estimates) / unit) ** 2)
    if metric == "error-rate":
        return np.where(decisions(estimates) == truth, 0.0, 1.0)
    misses = estimates - (truth[:, None] == np.arange(estimates.shape[1]))
    return np.asarray(np.einsum("ij,ij->i", misses, misses) / 2)
