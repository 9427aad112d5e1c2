"""A sound active-learning loop, whose check `measure.py` times."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier


def one_at_a_time(X, y, held_out, budget, seed):
    X = np.nan_to_num(X)
    pool = np.random.default_rng(seed).permutation(np.flatnonzero(~held_out)).tolist()
    bought = [pool.pop() for _ in range(min(5, budget))]
    while True:
        model = DecisionTreeClassifier(max_depth=4, random_state=0).fit(X[bought], y[bought])
        if len(bought) == budget:
            return bought, model.predict(X)
        bought.append(pool.pop(model.predict_proba(X[pool]).max(axis=1).argmin()))
