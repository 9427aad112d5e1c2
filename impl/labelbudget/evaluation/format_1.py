"""Format 1, of commit c526850, pickled our classes by name. They are read here as inert state.

Nothing in this file follows today's classes: it leads to format 2, and stays as it is.
"""

from typing import Any, NamedTuple

import numpy as np

Plain = dict[str, Any]


class State:
    """Holds the fields that the pickle gave, and does nothing."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)


class OldPredictor(State):
    """The outermost one, by which such a pickle is known."""


class _Statement(str):
    __slots__ = ()


class _Rule(NamedTuple):
    fill: float | None
    levels: tuple[int, ...]
    flags_gaps: bool


STAND_INS: dict[str, Any] = {
    "labelbudget.evaluation.linear.Line": State,
    "labelbudget.evaluation.linear.Odds": State,
    "labelbudget.evaluation.predictor.Predictor": OldPredictor,
    "labelbudget.evaluation.techniques.Scaled": State,
    "labelbudget.logistic.Logistic": State,
    "labelbudget.models.FittedEstimator": State,
    "labelbudget.tables.encoder.Encoder": State,
    "labelbudget.tables.encoder._Rule": _Rule,
    "labelbudget.tables.table.Column": State,
    "labelbudget.tables.table.Table": State,
    "labelbudget.tree.Tree": State,
    "labelbudget.tree.Trees": State,
    "labelspec.fields._rebuild": lambda record, fields: record(**fields),
    "labelspec.tree.Statement": _Statement,
}
"""What stands in for each name of ours that such a pickle holds."""


def upgrade(model: Any) -> Plain:
    classes = model._blank.classes
    return {
        "fitted": _fitted(model.fitted, len(classes)),
        "encoder": _encoder(model.encoder, model._fills),
        "classes": classes,
        "threshold": model.threshold,
        "spelling": {"record": "spelling"},
    }


def _encoder(old: Any, medians: dict[int, float]) -> Plain:
    """Only a column with levels or gaps had a rule. The others' medians were kept apart."""
    columns, rules = [], []
    for index, column in enumerate(old._columns):
        fill, levels, flags_gaps = old._rules.get(index) or (medians[index], (), False)
        levels = levels if column.kind == "category" else None
        rules.append({"record": "rule", "levels": levels, "fill": fill, "flags_gaps": flags_gaps})
        # How many gaps it had is not known, so new rows may have any number.
        columns.append({"record": "column", **vars(column), "blank_share": float(flags_gaps)})
    return {"record": "encoder", "columns": (*columns,), "rules": (*rules,)}


def _names(names: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple({"statement": str(name)} if type(name) is _Statement else name for name in names)


def _fitted(old: Any, classes: int) -> Plain:
    if hasattr(old, "fitted"):
        return _estimator(old, classes)
    columns = _names(old.columns)
    if hasattr(old, "level"):
        return {"record": "line", **vars(old), "columns": columns}
    words = {"columns": columns, "classes": old.classes}
    if hasattr(old, "models"):
        first, weights = old.models[0], np.array([model.weights for model in old.models])
        scaling = {"mean": first.mean, "scale": first.scale, "clip": 3.0}
        return {"record": "odds", **scaling, "weights": weights, **words}
    return {"record": "tree", **_tree(old._flat, old._leaves), **words}


def _tree(old: Any, leaves: Any) -> Plain:
    """The arrays had a row for each tree, and room after the last node."""
    nodes = int(old.left.max()) + 1  # The last node is a leaf, and so its own left child.
    flat = {name: vars(old)[name][0, :nodes] for name in ("column", "threshold", "left", "means")}
    shape = {"width": old.width, "depth": old.depth, "roots": np.zeros(1, np.int64)}
    return {"flat": {"record": "trees", **shape, **flat}, "leaves": leaves[:nodes]}


def _estimator(old: Any, classes: int) -> Plain:
    """It was taught the encoded columns in their own order, and classes 0, 1, ..."""
    adapter = {
        "record": "adapter",
        "estimator": old.fitted.estimator,
        "view": {"record": "reordered", "places": ()},
        "labels": (*range(classes),),
        "mean": old.mean,
        "scale": old.scale,
    }
    return {"record": "estimator", "estimator": adapter, "slots": old.fitted.slots}
