"""One way to fit whichever learner a regime names."""

from collections.abc import Callable

import numpy as np

from labelbudget.learners.committee import FittedCommittee, fit_committee
from labelbudget.learners.estimators import FittedEstimator, fit_estimator
from labelbudget.learners.streams import Stream
from labelbudget.learners.tree import Tree, fit_tree
from labelbudget.learners.tree_loops import Indices
from labelspec.fields import Floats, Ints
from labelspec.learners import Committee, Learner
from labelspec.tree import TreeSettings


def fit(
    learner: Learner,
    features: Floats,
    labels: Ints,
    draws: Stream,
    order: Callable[[], Indices | None] = lambda: None,
) -> Tree | FittedCommittee | FittedEstimator:
    if isinstance(learner, TreeSettings):
        return fit_tree(features, labels, learner, order=order())
    if labels.min() == labels.max():  # Many estimators refuse one class, and a budget can buy one.
        return fit_tree(features, labels, TreeSettings(depth=0))
    if isinstance(learner, Committee):
        return fit_committee(learner, np.ascontiguousarray(features.T), labels, draws)
    return fit_estimator(learner, features, labels, int(draws.random(1)[0] * 2**32))
