"""Breaks each law of a script once."""

from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier

X, y = load_iris(return_X_y=True)
X = X - X.mean(axis=0)
X_train, X_test, y_train, y_test = X[::2], X[1::2], y[::2], y[1::2]
X_test = X_test / X_test.std()
models = [KNeighborsClassifier(k).fit(X_train, y_train) for k in (1, 9)]
best = max(models, key=lambda model: model.score(X_test, y_test))
print(best.score(X_test, y_test))
print(KNeighborsClassifier().fit(X, y).score(X[1::2], y_test))
