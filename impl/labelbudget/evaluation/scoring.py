"""From a model's estimates to decisions and losses.

Estimates are a vector of numbers or, for classes, rows by classes of shares.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelbudget.regimes.scoring import decide
from labelspec.diagnosis import FEWEST_ROWS
from labelspec.fields import Floats
from labelspec.workflow import THRESHOLD


def decisions(estimates: Floats, threshold: float | None = None) -> NDArray[Any]:
    """A number as it is, one of two classes by the threshold, or the likeliest of more."""
    if estimates.ndim == 1:
        return estimates
    if estimates.shape[1] == 2:
        return decide(estimates[:, 1], THRESHOLD if threshold is None else threshold)
    return np.asarray(estimates.argmax(axis=1))


def losses(estimates: Floats, truth: NDArray[Any], metric: str | None, unit: float) -> Floats:
    """Each row's loss. A number's error is measured in this unit."""
    if estimates.ndim == 1:
        return np.asarray(((truth - estimates) / unit) ** 2)
    if metric == "error-rate":
        return np.where(decisions(estimates) == truth, 0.0, 1.0)
    misses = estimates - (truth[:, None] == np.arange(estimates.shape[1]))
    return np.asarray(np.einsum("ij,ij->i", misses, misses) / 2)


def balanced_losses(shares: Floats, priors: Floats, truth: NDArray[Any]) -> Floats:
    """Each row's Brier score as if classes were equally common: prior-corrected, and weighted."""
    odds = np.divide(shares, priors, out=np.zeros_like(shares), where=priors > 0)
    corrected = odds / np.maximum(odds.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    sizes = np.bincount(truth)
    # At full weight, a third class of a few rows would add nothing but noise.
    sizes = np.maximum(sizes, min(FEWEST_ROWS, np.sort(sizes)[-2]))
    return np.asarray(losses(corrected, truth, "squared-error", 1) / sizes[truth])
