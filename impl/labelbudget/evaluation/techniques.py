"""Fitting each kind of technique on encoded rows, and asking it for estimates."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from labelbudget.evaluation.scoring import decisions
from labelbudget.learners.estimators import FittedEstimator, fit_estimator
from labelbudget.learners.linear import Line, Odds, fit_odds, least_squares
from labelbudget.learners.matrices import as_columns, sort_order, standardise
from labelbudget.learners.tree import Tree, fit_tree, grow_trees
from labelspec.fields import Floats, InputError
from labelspec.learners import Estimator
from labelspec.tree import TreeSettings
from labelspec.workflow import Technique, Workflow, spelled


@contextmanager
def _blaming(estimator: Estimator) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, IndexError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{spelled(estimator)} cannot be used on this table: {cause}") from error


@frozen(eq=False, repr=False)
class Scaled:
    """A fitted estimator, behind the standardisation that its training rows gave."""

    mean: Floats
    scale: Floats
    fitted: FittedEstimator

    def predict(self, features: Floats, /) -> Floats:
        with _blaming(self.fitted.estimator):
            numbers = self.fitted.predict((features - self.mean) / self.scale)
            return np.asarray_chkfinite(numbers, np.float64).reshape(len(features))

    def shares(self, features: Floats, /) -> Floats:
        with _blaming(self.fitted.estimator):
            return np.asarray_chkfinite(self.fitted.shares((features - self.mean) / self.scale))

    def __repr__(self) -> str:
        return spelled(self.fitted.estimator)


Fitted = Tree | Line | Odds | Scaled


def fit(
    technique: Technique, features: Floats, target: NDArray[Any], classes: int, workflow: Workflow
) -> Fitted:
    """`classes` is how many the table has, or 0 for a numeric target."""
    if technique == "baseline" or target.min() == target.max():  # Many estimators refuse one class.
        technique = TreeSettings(depth=0)
    if isinstance(technique, TreeSettings):
        if not classes:
            return fit_tree(features, target, technique)
        flat = grow_trees(as_columns(features), target, technique)
        # The leaves follow the threshold, so that the printed rules are the decisions made.
        return Tree(flat, decisions(_widened(flat.means[0], classes), workflow.threshold))
    if isinstance(technique, str):
        return fit_odds(features, target) if classes else least_squares(features, target)
    mean, scale, columns = np.zeros(1), np.ones(1), as_columns(features)
    if workflow.standardise:
        mean, scale, columns = standardise(columns)
    with _blaming(technique):
        return Scaled(mean, scale, fit_estimator(technique, columns.T, target, workflow.seed))


def _widened(shares: Floats, classes: int) -> Floats:
    """With room for the last classes, if the fitted rows had none of them."""
    lacking = classes - shares.shape[1]
    return np.pad(shares, [(0, 0), (0, lacking)]) if lacking else shares


def estimate(model: Any, features: Floats, classes: int) -> Floats:
    return _widened(model.shares(features), classes) if classes else model.predict(features)


def estimate_by_each(
    workflow: Workflow, features: Floats, target: NDArray[Any], classes: int, unseen: Floats
) -> Iterator[Floats]:
    """Each technique's estimates for the unseen rows.

    A shallow tree is the top of a deeper one, so one is grown for each minimum size.
    """
    trees = [it for it in workflow.techniques if isinstance(it, TreeSettings)]
    deepest = {it.min_size: it for it in sorted(trees, key=lambda it: it.depth)}
    columns, asked = as_columns(features), as_columns(unseen)
    order = sort_order(columns) if trees else None
    (mean,), (scale,), (taught,) = ([0], [1], [target]) if classes else standardise(target[None])
    grown = {size: grow_trees(columns, taught, it, order=order) for size, it in deepest.items()}
    for technique in workflow.techniques:
        if isinstance(technique, TreeSettings):
            flat = grown[technique.min_size]
            sums = evolve(flat, depth=min(flat.depth, technique.depth)).add_up(asked, flat.means)
            yield _widened(sums.T, classes) if classes else mean + scale * sums[0]
        else:
            yield estimate(fit(technique, features, target, classes, workflow), unseen, classes)
