"""Ridge regression on a sparse matrix, and its cross-validation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelbudget.learners.text.corpus import Sparse, squared
from labelspec.fields import Floats
from labelspec.free_text import FREE_TEXT

Weights = NDArray[np.float32]

_TOLERANCE, _MOST_STEPS = 1e-2, 100


def fit_ridge(matrix: Sparse, target: Floats, row_weights: Floats) -> Weights:
    """Columns by fits, with no intercept: one fit for each column of `row_weights`.

    Conjugate gradients on the dual problem, for all the fits in one pass over the matrix.
    """
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    narrow = matrix if used.all() else matrix[:, np.flatnonzero(used)]
    roots, transposed = np.sqrt(row_weights, dtype=np.float32), narrow.T
    priors = _prior_variances(narrow, target, row_weights)
    residual = roots * target[:, None].astype(np.float32)
    dual, direction = np.zeros_like(residual), residual.copy()
    left = _dots(residual, residual)
    enough = _TOLERANCE**2 * left
    for _ in range(_MOST_STEPS):
        if (left <= enough).all():
            break
        image = roots * (narrow @ (priors * (transposed @ (roots * direction))))
        image += FREE_TEXT.ridge * direction
        length = _ratio(left, _dots(direction, image))
        dual += length * direction
        residual -= length * image
        before, left = left, _dots(residual, residual)
        direction = residual + _ratio(left, before) * direction
    weights = np.zeros((len(used), roots.shape[1]), np.float32)
    weights[used] = priors * (transposed @ (roots * dual))
    return weights


def _prior_variances(matrix: Sparse, target: Floats, row_weights: Floats) -> Weights:
    """Columns by fits. A column whose own correlation with the target is clear is penalised less.

    Its z-score takes the larger of the plain and the robust variance, so that one find, or a few
    cleared rows, cannot make a term look certain.
    """
    totals = np.maximum(row_weights.sum(axis=0), 1)
    centred = target[:, None] - (row_weights * target[:, None]).sum(axis=0) / totals
    errors = row_weights * centred
    plain = row_weights**2 * (errors * centred).sum(axis=0) / totals
    squares = squared(matrix).T
    variances = np.maximum(*(squares @ each.astype(np.float32) for each in (plain, errors**2)))
    chi_squared = (matrix.T @ errors.astype(np.float32)) ** 2 / np.maximum(variances, 1e-20)
    excess = np.maximum(chi_squared - FREE_TEXT.clear_from, 0)
    return np.asarray(1 + FREE_TEXT.relief * np.sqrt(excess), np.float32)


def _dots(one: Weights, other: Weights) -> Floats:
    return np.asarray((one * other).sum(axis=0, dtype=np.float64))


def _ratio(top: Floats, bottom: Floats) -> Weights:
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf), np.float32)


class CrossValidated(NamedTuple):
    weights: Weights
    """The mean of the folds' fits."""

    estimates: Floats
    """Each row's, from the fit that did not see it, in deviations of the target from its mean."""

    evidence: float
    """A z-score: their correlation with the target, times the root of the number of rows."""


def cross_validate(matrix: Sparse, target: Floats) -> CrossValidated:
    """Out-of-fold ridge estimates. Folds are stratified, so that their label means do not leak."""
    rows = len(target)
    target = (target - target.mean()) / (target.std() or 1)
    fold = np.empty(rows, np.int64)
    fold[np.argsort(target, kind="stable")] = np.arange(rows) % FREE_TEXT.folds
    weights = fit_ridge(matrix, target, 1.0 * (fold[:, None] != np.arange(FREE_TEXT.folds)))
    estimates = np.asarray((matrix @ weights)[np.arange(rows), fold], np.float64)
    evidence = (estimates * target).sum() / (estimates.std() * np.sqrt(rows) or 1)
    return CrossValidated(weights.mean(axis=1), estimates, float(evidence))
