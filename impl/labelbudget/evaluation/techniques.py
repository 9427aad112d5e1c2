"""Fitting each kind of technique on encoded rows, and asking it for estimates."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from labelbudget.evaluation.scoring import decisions
from labelbudget.learners.estimators import FittedEstimator, fit_estimator
from labelbudget.learners.features import as_features
from labelbudget.learners.fitting import fit as fit_learner
from labelbudget.learners.linear import Line, Odds
from labelbudget.learners.streams import FITTING, stream
from labelbudget.learners.tree import Tree, fit_tree
from labelspec.fields import Floats, InputError
from labelspec.learners import Estimator, Linear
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
        tree = fit_tree(features, target, technique)
        if not classes:
            return tree
        # The leaves follow the threshold, so that the printed rules are the decisions made.
        return evolve(
            tree, leaves=decisions(_widened(tree.flat.means, classes), workflow.threshold)
        )
    if isinstance(technique, str):
        linear = Linear(ridge=1 if classes else 0)
        line: Fitted = fit_learner(linear, features, target, stream(workflow.seed, FITTING))
        return line
    mean, scale = np.zeros(1), np.ones(1)
    if workflow.standardise:
        mean, scale = as_features(features).moments
    columns = ((features - mean) / scale).T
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
    grown = {size: fit_tree(features, target, it) for size, it in deepest.items()}
    for technique in workflow.techniques:
        if isinstance(technique, TreeSettings):
            yield estimate(grown[technique.min_size].cut(technique.depth), unseen, classes)
        else:
            yield estimate(fit(technique, features, target, classes, workflow), unseen, classes)
