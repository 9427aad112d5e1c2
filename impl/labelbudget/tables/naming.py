"""Giving a fitted model the table's own names, so that it prints in them."""

from typing import Any

import numpy as np
from attrs import evolve

from labelbudget.learners.features import Features
from labelbudget.learners.linear import LinearModel, LogisticModel
from labelbudget.learners.tree import Tree
from labelbudget.tables.encoder import Encoder
from labelbudget.tables.table import Table
from labelcheck.text import plain, quoted
from labelspec.fields import Floats, Ints

MOST_WORDS = 8
"""How many of the terms that raise a text score are named, and how many that lower it."""


def named(model: Any, table: Table, rows: Ints, encoder: Encoder, features: Features) -> Any:
    """`features` are the `rows` that the model was fitted on, as the encoder gave them."""
    if not features.text:
        return _with_names(model, encoder.names, table.classes)
    titles = [f"text score for {table.classes[label]}" for label in model.scores.classes]
    titles, cells = titles or ["text score"], table.values[:, encoder.text_columns][rows]
    legend = [
        plain(f"{title}: {_effects(weights, table, cells, features)}")
        for title, weights in zip(titles, model.scores.weights.T, strict=True)
    ]
    columns = (*encoder.names[: features.width], *titles)
    inner = _with_names(model.model, columns, table.classes)
    return evolve(model, model=inner, legend="\n".join(legend))


def _with_names(model: Any, columns: tuple[str, ...], classes: tuple[str, ...]) -> Any:
    if isinstance(model, Tree | LogisticModel):
        return evolve(model, columns=columns, classes=classes)
    return evolve(model, columns=columns) if isinstance(model, LinearModel) else model


def _effects(weights: Floats, table: Table, cells: Floats, features: Features) -> str:
    """The terms with the largest weights. A vocabulary has only hashes, so rows spell them."""
    assert features.text
    assert table.corpus
    effects = []
    for verb, signed in ("raised", weights), ("lowered", -weights):
        terms = np.argsort(-signed, kind="stable")[: min(MOST_WORDS, np.count_nonzero(signed > 0))]
        if len(terms):
            rows_with = np.ravel(features.text.matrix[:, terms].argmax(axis=0))
            spelled = table.corpus.spelled(cells[rows_with].ravel())
            words = [quoted(spelled[term]) for term in features.text.vocabulary.terms[terms]]
            effects.append(f"{verb} by {', '.join(words)}")
    return "; ".join(effects) or "always 0, as the text predicted nothing"
