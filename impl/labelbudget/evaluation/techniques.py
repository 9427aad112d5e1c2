"""Fitting each technique on some of a table's rows, and asking it for estimates."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen

from labelbudget.evaluation.scoring import decisions
from labelbudget.learners.features import Features
from labelbudget.learners.fitting import fit
from labelbudget.learners.stacking import Stacked, TextScores, fit_scores
from labelbudget.learners.streams import FITTING, stream
from labelbudget.learners.tree import Tree
from labelbudget.tables import Encoder, Table
from labelbudget.tables.adapter import adapt
from labelbudget.tables.naming import named
from labelspec.fields import Floats, Ints
from labelspec.learners import Linear
from labelspec.tree import TreeSettings
from labelspec.workflow import Technique, Workflow


@frozen(eq=False, slots=False)
class Training:
    """The rows that models are fitted on, encoded once for all the techniques."""

    workflow: Workflow
    table: Table
    rows: Ints
    encoder: Encoder
    features: Features

    @classmethod
    def of(cls, workflow: Workflow, table: Table, rows: Ints) -> "Training":
        encoder = Encoder.fit(table, rows)
        return cls(workflow, table, rows, encoder, encoder.encode(table, rows))

    @cached_property
    def _stacked(self) -> tuple[TextScores | None, Features]:
        """Any text's scores, which all the techniques share, and the features with them."""
        if not self.features.text:
            return None, self.features
        return fit_scores(self.features, self.table.target[self.rows])

    def fit(self, technique: Technique) -> Any:
        scores, model = self._stacked[0], self._fit(technique)
        return Stacked(scores, model) if scores else model

    def _fit(self, technique: Technique) -> Any:
        table, workflow = self.table, self.workflow
        if technique == "baseline":
            technique = TreeSettings(depth=0)
        elif technique == "linear":
            technique = Linear() if table.classes else Linear(ridge=0)
        learner = adapt(technique, table, self.encoder, standardise=workflow.standardise)
        return fit(
            learner, self._stacked[1], table.target[self.rows], stream(workflow.seed, FITTING)
        )

    def estimates(self, unseen: Ints) -> Iterator[Floats]:
        """Each technique's estimates for these rows.

        A shallow tree is the top of a deeper one, so one is grown for each minimum size.
        """
        asked, classes = self.encoder.encode(self.table, unseen), len(self.table.classes)
        if scores := self._stacked[0]:
            asked = scores.added(asked)
        trees = [each for each in self.workflow.techniques if isinstance(each, TreeSettings)]
        deepest = {tree.min_size: tree for tree in sorted(trees, key=lambda tree: tree.depth)}
        grown = {size: self._fit(tree) for size, tree in deepest.items()}
        for technique in self.workflow.techniques:
            if isinstance(technique, TreeSettings):
                model = grown[technique.min_size].cut(technique.depth)
            else:
                model = self._fit(technique)
            yield estimate(model, asked, classes)

    def worded(self, model: Any) -> Any:
        """The model as it prints in the table's own words."""
        model = self._at_threshold(model)
        return named(model, self.table, self.rows, self.encoder, self.features)

    def _at_threshold(self, model: Any) -> Any:
        """A tree's leaves follow the threshold, so that its printed rules are its decisions."""
        if isinstance(model, Stacked):
            return evolve(model, model=self._at_threshold(model.model))
        if not (isinstance(model, Tree) and self.table.classes):
            return model
        shares = _widened(model.flat.means, len(self.table.classes))
        return evolve(model, leaves=decisions(shares, self.workflow.threshold))


def estimate(model: Any, features: Features, classes: int) -> Floats:
    """A fitted model's class probabilities, or its predicted numbers.

    `classes` is how many the table has, or 0 for a numeric target.
    """
    return _widened(model.shares(features), classes) if classes else model.predict(features)


def _widened(shares: Floats, classes: int) -> Floats:
    """Probabilities with a zero column for each last class that the fitted rows lacked."""
    lacking = classes - shares.shape[1]
    return np.pad(shares, [(0, 0), (0, lacking)]) if lacking else shares
