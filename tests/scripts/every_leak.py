"""Breaks each law of a script."""

import io

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, load_wine
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

# A mean of all rows, the test rows' own spread, a choice by their scores, and a fit on them.
X, y = load_iris(return_X_y=True)
X = X - X.mean(axis=0)
X_train, X_test, y_train, y_test = X[::2], X[1::2], y[::2], y[1::2]
X_test = X_test / X_test.std()
models = [KNeighborsClassifier(k).fit(X_train, y_train) for k in (1, 9)]
best = max(models, key=lambda model: model.score(X_test, y_test))
print(best.score(X_test, y_test))
print(KNeighborsClassifier().fit(X, y).score(X[1::2], y_test))

# The label among the features.
X, y = load_wine(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(np.column_stack([X, y]), y)
print(GaussianNB().fit(X_train, y_train).score(X_test, y_test))

# Copies of rows in the file.
draws = np.random.default_rng(0).random((100, 4)).tolist()
text = "a,b,c,label\n" + 3 * "".join(f"{a},{b},{c},{d > 0.5}\n" for a, b, c, d in draws)
table = pd.read_csv(io.StringIO(text))
X_train, X_test, y_train, y_test = train_test_split(table[["a", "b", "c"]], table["label"])
print(KNeighborsClassifier(1).fit(X_train, y_train).score(X_test, y_test))

# A loop that reads the pool's labels to pick its mistakes.
X, y = load_wine(return_X_y=True)
X_pool, X_test, y_pool, y_test = train_test_split(X, y)
bought = list(range(20))
for _ in range(8):
    model = GaussianNB().fit(X_pool[bought], y_pool[bought])
    error = abs(model.predict_proba(X_pool) @ model.classes_ - y_pool)
    error[bought] = -1
    bought.append(error.argmax())
print(model.score(X_test, y_test))
