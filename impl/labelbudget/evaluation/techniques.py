"""Fitting each technique on some of a table's rows, and asking it for estimates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import evolve, frozen

from labelbudget.evaluation.scoring import decisions
from labelbudget.learners.features import Features
from labelbudget.learners.fitting import fit
from labelbudget.learners.linear import Line, Odds
from labelbudget.learners.streams import FITTING, stream
from labelbudget.learners.tree import Tree
from labelbudget.tables import Encoder, Table
from labelbudget.tables.adapter import adapt
from labelspec.fields import Floats, Ints
from labelspec.learners import Linear
from labelspec.tree import TreeSettings
from labelspec.workflow import Technique, Workflow


@frozen(eq=False)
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

    def fit(self, technique: Technique) -> Any:
        table, workflow = self.table, self.workflow
        if technique == "baseline":
            technique = TreeSettings(depth=0)
        elif technique == "linear":
            technique = Linear() if table.classes else Linear(ridge=0)
        learner = adapt(technique, table, self.encoder, standardise=workflow.standardise)
        return fit(learner, self.features, table.target[self.rows], stream(workflow.seed, FITTING))

    def estimates(self, unseen: Ints) -> Iterator[Floats]:
        """Each technique's for these rows.

        A shallow tree is the top of a deeper one, so one is grown for each minimum size.
        """
        asked, classes = self.encoder.encode(self.table, unseen), len(self.table.classes)
        trees = [each for each in self.workflow.techniques if isinstance(each, TreeSettings)]
        deepest = {tree.min_size: tree for tree in sorted(trees, key=lambda tree: tree.depth)}
        grown = {size: self.fit(tree) for size, tree in deepest.items()}
        for technique in self.workflow.techniques:
            if isinstance(technique, TreeSettings):
                model = grown[technique.min_size].cut(technique.depth)
            else:
                model = self.fit(technique)
            yield estimate(model, asked, classes)

    def worded(self, model: Any) -> Any:
        """The model as it prints in the table's own words."""
        classes = self.table.classes
        if isinstance(model, Tree) and classes:
            # The leaves follow the threshold, so that the printed rules are the decisions made.
            shares = _widened(model.flat.means, len(classes))
            model = evolve(model, leaves=decisions(shares, self.workflow.threshold))
        if isinstance(model, Tree | Odds):
            return evolve(model, columns=self.encoder.names, classes=classes)
        return evolve(model, columns=self.encoder.names) if isinstance(model, Line) else model


def estimate(model: Any, features: Features, classes: int) -> Floats:
    """`classes` is how many the table has, or 0 for a numeric target."""
    return _widened(model.shares(features), classes) if classes else model.predict(features)


def _widened(shares: Floats, classes: int) -> Floats:
    """With room for the last classes, if the fitted rows had none of them."""
    lacking = classes - shares.shape[1]
    return np.pad(shares, [(0, 0), (0, lacking)]) if lacking else shares
