"""small-text's strategies as `query` subjects."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from small_text import SklearnClassifier, SklearnDataset, query_strategies


def adapt(strategy, embeds=False):
    def query(X, labels, batch, seed):
        known, pool = np.flatnonzero(labels != -1), np.flatnonzero(labels == -1)
        classes = np.arange(labels.max() + 1)
        tree = DecisionTreeClassifier(max_depth=2, random_state=seed)
        model = SklearnClassifier(tree, len(classes))
        model.fit(SklearnDataset(X[known], labels[known], target_labels=classes))
        rows = SklearnDataset(X, labels, target_labels=classes)
        more = {"embeddings": X[np.r_[pool, known]], "pbar": None} if embeds else {}
        return strategy().query(model, rows, pool, known, labels[known], n=batch, **more)

    return query


_BY_SCORE = "RandomSampling", "LeastConfidence", "BreakingTies", "PredictionEntropy"
_BY_PLACE = "EmbeddingKMeans", "GreedyCoreset", "LightweightCoreset"

STRATEGIES = {
    name: adapt(getattr(query_strategies, name), embeds=name in _BY_PLACE)
    for name in _BY_SCORE + _BY_PLACE
}
globals().update(STRATEGIES)  # So that `labelbudget check` and a reproduction can name each.
