"""Keeps each law of a script."""

from __future__ import annotations

from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

X, y = load_iris(return_X_y=True)
X = X - X[::2].mean(axis=0)
print(GaussianNB().fit(X[::2], y[::2]).score(X[1::2], y[1::2]))
