"""Searching for finds with free text: a ridge regression on words, blended with the scout.

A few labels cannot show whether the text or the other columns tell more. So the search starts with
the richer of the two, and gives the other a say once cross-validation shows that it predicts.
"""

import numpy as np
from numpy.typing import NDArray

from labelbudget.learners.features import Features, Scorer
from labelbudget.learners.text.ridge import cross_validate, fit_ridge
from labelspec.fields import Floats, Ints
from labelspec.free_text import FREE_TEXT

TERMS_A_COLUMN = 25
"""Text is the richer if a row has more terms than this, on average, for each other column."""

CONVINCING = 3.0
"""At this z-score, the poorer of the two gets half of the say that its evidence would earn it."""

NEGLIGIBLE = 0.1
"""A smaller say than this is none."""

MOST_ROWS = 500
"""Of each class, to weigh the evidence."""


def text_leads(features: Features) -> bool:
    """Whether the text is richer than the other columns."""
    if not features.text:
        return False
    terms = features.text.matrix.nnz / len(features)
    return bool(terms >= TERMS_A_COLUMN * (len(features.cells) - 1))


def text_share(features: Features, visited: Ints, is_find: NDArray[np.bool_]) -> float:
    """The text's say in the scores, from 0 to 1."""
    from scipy.sparse import csr_matrix

    if not len(features.cells):
        return 1
    sides = [visited[is_find], visited[~is_find]]
    finds, others = (np.sort(rows)[:: 1 + len(rows) // MOST_ROWS] for rows in sides)
    known = features.take(np.append(finds, others))
    target = np.repeat([1.0, 0.0], [len(finds), len(others)])
    assert known.text
    mean, scale = features.moments
    columns = ((np.asarray(known.without_text()) - mean) / scale).clip(-3, 3)
    columns = (columns - columns.mean(axis=0)) / np.sqrt(known.width)
    matrices = known.text.matrix, csr_matrix(columns, dtype=np.float32)
    evidence = np.array([cross_validate(matrix, target).evidence for matrix in matrices]).clip(0)
    says, poorer = 1 + evidence, int(text_leads(features))
    says[poorer] /= 1 + np.exp(3 * (CONVINCING - evidence[poorer]))
    share = float(says[0] / says.sum())
    return round(share) if min(share, 1 - share) < NEGLIGIBLE else share


def text_scorer(
    features: Features, visited: Ints, is_find: NDArray[np.bool_], unvisited: Ints
) -> Scorer:
    """Positive-unlabelled learning: the first of the shuffled `unvisited` are weak negatives."""
    assert features.text
    drawn = unvisited[: FREE_TEXT.pseudo_negatives]
    row_weights = np.repeat([1, FREE_TEXT.pseudo_weight], [len(visited), len(drawn)])
    matrix = features.text.matrix[np.append(visited, drawn)]
    target = np.append(is_find, np.zeros(len(drawn))).astype(float)
    weights = fit_ridge(matrix, target, row_weights[:, None])[:, 0]

    def scorer(rows: Features) -> Floats:
        assert rows.text
        return np.asarray(rows.text.matrix @ weights, np.float64)

    return scorer


def blended(
    by_text: Scorer, by_columns: Scorer, share: float, features: Features, unvisited: Ints
) -> Scorer:
    """Both are put on one scale first, from their mean to their best among the unvisited."""
    shares = np.array([share, 1 - share])
    scores = np.array([scorer(features)[unvisited] for scorer in (by_text, by_columns)])
    means = scores.mean(axis=1)
    spans = scores.max(axis=1) - means
    factors = shares * (shares @ spans) / np.where(spans > 1e-9, spans, np.inf)
    offset = (shares - factors) @ means
    return lambda rows: offset + factors[0] * by_text(rows) + factors[1] * by_columns(rows)
