"""Counting what a model got right."""

import numpy as np
from numpy.typing import ArrayLike

from labelspec.fields import Ints, ints, require
from labelspec.metrics import ConfusionMatrix
from labelspec.workflow import THRESHOLD


def tally(truth: Ints, predicted: Ints, classes: int) -> ConfusionMatrix:
    cells = np.bincount(predicted * classes + truth, minlength=classes * classes)
    return ConfusionMatrix(cells.reshape(classes, classes))


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: int = 2) -> ConfusionMatrix:
    """Tally classes 0, 1, ... The matrix has room for at least this many."""
    true, said = ints(truth), ints(predicted)
    require(true.ndim == 1 and true.size, "truth", "a vector of one class or more", truth)
    require(said.shape == true.shape, "predicted", f"a vector of {len(true)}", said.shape)
    lowest = int(min(true.min(), said.min()))
    require(lowest >= 0, "a class", "at least 0", lowest)
    return tally(true, said, int(max(classes, true.max() + 1, said.max() + 1)))


def decide(scores: ArrayLike, threshold: float = THRESHOLD) -> Ints:
    """1 for a score at or above the threshold, and else 0."""
    scores = np.asarray(scores, dtype=np.float64)
    require(not np.isnan(scores).any(), "scores", "numbers", np.nan)
    require(not np.isnan(threshold), "threshold", "a number", threshold)
    return (scores >= threshold).astype(np.int64)
