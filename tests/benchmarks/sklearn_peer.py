"""The same jobs on pandas and scikit-learn, as a competent user would write them.

python sklearn_peer.py compare FILE TARGET POSITIVE REPEATS
python sklearn_peer.py next FILE TARGET POSITIVE
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import OneHotEncoder, StandardScaler

BUDGET, BATCH = 120, 20


def forest_search(X, y, seed):
    """The rows visited: a random first round, then the default forest's likeliest positives."""
    order = np.random.default_rng(seed).permutation(len(y))
    visited, pool = order[:BATCH], order[BATCH:]
    while len(visited) < BUDGET:
        forest = RandomForestClassifier(random_state=seed).fit(X[visited], y[visited])
        pool = pool[np.argsort(-forest.predict_proba(X[pool])[:, -1], kind="stable")]
        visited, pool = np.append(visited, pool[:BATCH]), pool[BATCH:]
    return visited


def repeat(X, y, seed):
    """The four regimes at one budget, with a forest as every final model."""
    order = np.random.default_rng(seed).permutation(len(y))
    test, train = np.split(order, [round(0.3 * len(y))])
    X = np.where(np.isnan(X), np.nanmedian(X[train], axis=0), X) if np.isnan(X).any() else X
    X, y, X_test, y_test = X[train], y[train], X[test], y[test]

    def forest(rows, labels):
        return RandomForestClassifier(random_state=seed).fit(X[rows], labels[rows]).predict(X_test)

    scaler = StandardScaler().fit(X)
    means = KMeans(6, init="random", n_init=1, max_iter=20, random_state=seed)
    central = means.fit_transform(scaler.transform(X)).argmin(axis=0)
    bought, every = slice(BUDGET), slice(None)
    votes = np.bincount(means.labels_[bought], 2 * y[bought] - 1, 6)
    taught = np.append(y[bought], (votes > 0)[means.labels_[BUDGET:]])
    visited = forest_search(X, y, seed)
    predictions = [
        forest(every, y),
        y[central][means.predict(scaler.transform(X_test))],
        forest(every, taught),
        forest(bought, y),
        forest(visited, y),
    ]
    scores = [(np.mean(it == y_test), balanced_accuracy_score(y_test, it)) for it in predictions]
    return [*np.ravel(scores), y[visited].sum(), y[bought].sum()]


def compare(frame, target, positive, repeats):
    y = (frame.pop(target).astype(str) == positive).to_numpy(int)
    X = pd.get_dummies(frame).to_numpy(float)
    scores = Parallel(-1)(delayed(repeat)(X, y, seed) for seed in range(int(repeats)))
    print(np.mean(scores, axis=0))


def next_visits(frame, target, positive):
    labels, ids = frame.pop(target), frame.pop("id")
    numbers = frame.select_dtypes("number")
    X, known = numbers.to_numpy(np.float32), labels.notna().to_numpy()
    if text := [name for name in frame if name not in numbers]:
        X = sparse.hstack([X, OneHotEncoder(dtype=np.float32).fit_transform(frame[text])], "csr")
    forest = RandomForestClassifier(n_jobs=-1, random_state=0)
    scores = forest.fit(X[known], labels[known] == positive).predict_proba(X[~known])[:, 1]
    print(pd.DataFrame({"id": ids[~known], "score": scores}).nlargest(BATCH, "score").to_csv())


if __name__ == "__main__":
    job, file, *arguments = sys.argv[1:]
    {"compare": compare, "next": next_visits}[job](pd.read_csv(file), *arguments)
