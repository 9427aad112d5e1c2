"""One way to fit any learner, on classes or on a number."""

from typing import Any

from attrs import evolve
from numpy.typing import ArrayLike

from labelbudget.learners.committee import fit_committee
from labelbudget.learners.estimators import fit_estimator
from labelbudget.learners.features import as_features
from labelbudget.learners.linear import fit_linear
from labelbudget.learners.streams import Stream, a_seed
from labelbudget.learners.targets import as_target
from labelbudget.learners.tree import fit_tree
from labelspec.learners import Committee, Learner, Linear
from labelspec.tree import TreeSettings


def fit(learner: Learner, features: ArrayLike, target: ArrayLike, draws: Stream) -> Any:
    """A model with `predict` and, if the target is of classes, `shares`."""
    rows = as_features(features)
    target = as_target(target, len(rows))
    if rows.text:
        from labelbudget.learners.stacking import Stacked, fit_scores

        scores, rows = fit_scores(rows, target)
        return Stacked(scores, fit(learner, rows, target, draws))
    if target.min() == target.max():  # A budget can buy one class, which only trees can fit.
        if not isinstance(learner, Committee):
            return fit_tree(rows, target, TreeSettings(depth=0))
        learner = evolve(learner, linear_weight=0)
    match learner:
        case TreeSettings():
            return fit_tree(rows, target, learner)
        case Committee():
            return fit_committee(learner, rows, target, draws)
        case Linear():
            return fit_linear(learner, rows, target)
    return fit_estimator(learner, rows, target, a_seed(draws))
