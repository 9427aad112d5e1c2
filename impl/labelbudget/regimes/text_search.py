"""Searching for finds with free text: a ridge regression on words, blended with the scout.

A few labels cannot show whether the text or the other columns tell more. So the richer of the two
leads, and the other gets a weight once cross-validation shows that it predicts.
"""

import numpy as np
from numpy.typing import NDArray

from labelbudget.learners.features import Features, Scorer
from labelbudget.learners.text.ridge import cross_validate, fit_ridge
from labelspec.fields import Floats, Ints
from labelspec.free_text import FREE_TEXT

TERMS_BASE, FLAG = 7, 0.25
"""Text leads if a row's mean number of terms is at least the base to the power of the number of
other columns, of which a 0/1 column counts as a quarter."""

CONVINCING = 3.0
"""The z-score at which the side that does not lead, text or columns, gets half of its weight."""

POOR_RATE = 0.1
"""While the columns lead and a smaller share of visits are finds, the text gets a trial."""

TRIAL, TRIAL_TERMS, TRIAL_FINDS = 8, 30, 5
"""The most weight that a trial gives. It is halved at so many terms a column, and so many finds."""

NEGLIGIBLE = 0.1
"""A smaller share of the weight than this is none."""

MOST_ROWS = 500
"""The evidence is taken from at most so many finds, and as many cleared rows."""


def text_leads(features: Features) -> bool:
    mean, scale = (each[features.starts[:-1]] for each in features.moments)
    is_flag = np.isclose(scale**2, mean * (1 - mean)) & (np.diff(features.starts) == 1)
    columns = np.where(is_flag, FLAG, 1).sum()
    return bool(np.log(max(_mean_terms(features), 1)) >= np.log(TERMS_BASE) * columns)


def text_share(features: Features, visited: Ints, is_find: NDArray[np.bool_]) -> float:
    """The text's share in the scores, from 0 to 1."""
    if not len(features.cells):
        return 1
    evidence = _evidence(features, visited[is_find], visited[~is_find])
    text, columns = 1 + evidence
    text_trust, columns_trust = 1 / (1 + np.exp(3 * (CONVINCING - evidence)))
    if text_leads(features):
        columns *= columns_trust
    else:
        richness = 1 / (1 + TRIAL_TERMS * len(features.cells) / max(_mean_terms(features), 1))
        shortfall = (1 - is_find.mean() / POOR_RATE) / (1 + is_find.sum() / TRIAL_FINDS)
        text *= max(text_trust, TRIAL * richness * shortfall / columns**2)
    share = float(text / (text + columns))
    return round(share) if min(share, 1 - share) < NEGLIGIBLE else share


def _mean_terms(features: Features) -> float:
    return features.text.matrix.nnz / len(features) if features.text else 0


def _evidence(features: Features, finds: Ints, cleared: Ints) -> Floats:
    """The z-scores, from 0 up, of ridge regressions on the text and on the other columns."""
    from scipy.sparse import csr_matrix

    finds, cleared = (np.sort(rows)[:: 1 + len(rows) // MOST_ROWS] for rows in (finds, cleared))
    known = features.take(np.append(finds, cleared))
    target = np.repeat([1.0, 0.0], [len(finds), len(cleared)])
    assert known.text
    mean, scale = features.moments
    columns = ((np.asarray(known.without_text()) - mean) / scale).clip(-3, 3)
    columns = (columns - columns.mean(axis=0)) / np.sqrt(known.width)
    matrices = known.text.matrix, csr_matrix(columns, dtype=np.float32)
    return np.array([max(cross_validate(matrix, target).evidence, 0) for matrix in matrices])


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
        bonus = FREE_TEXT.length_bonus * rows.text.squared_norms
        return np.asarray(rows.text.matrix @ weights + bonus, np.float64)

    return scorer


def blended(
    by_text: Scorer, by_columns: Scorer, share: float, features: Features, unvisited: Ints
) -> Scorer:
    """A weighted mean of two scorers, each rescaled by its mean and maximum over the unvisited."""
    shares = np.array([share, 1 - share])
    scores = np.array([scorer(features)[unvisited] for scorer in (by_text, by_columns)])
    means = scores.mean(axis=1)
    spans = scores.max(axis=1) - means
    factors = shares * (shares @ spans) / np.where(spans > 1e-9, spans, np.inf)
    offset = (shares - factors) @ means
    return lambda rows: offset + factors[0] * by_text(rows) + factors[1] * by_columns(rows)
