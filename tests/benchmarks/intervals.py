"""How often `compare`'s 95% interval covers the truth, over fresh tables of known populations."""

from functools import partial

import numpy as np
from joblib import Parallel, delayed

from labelbudget import compare
from labelspec import Dataset


def noise(rng, rows):
    return Dataset(rng.normal(size=(rows, 4)), rng.random(rows) < 0.4)


def signal(rng, rows):
    X = rng.normal(size=(rows, 4))
    return Dataset(X, X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=rows) > 0.5)


def rare_clumps(rng, rows):
    clump = rng.choice(4, rows, p=[0.5, 0.3, 0.12, 0.08])
    X = 3 * np.eye(4)[clump] + rng.normal(size=(rows, 4))
    return Dataset(X, rng.random(rows) < np.array([0.02, 0.05, 0.1, 0.7])[clump])


def covered(population, rows, tables, repeats, jobs=1):
    """For each comparison, the share of tables whose interval holds the mean over all tables."""
    rng = np.random.default_rng(0)
    study = delayed(partial(compare, budget=60, budgets=(), repeats=repeats, workers=1))
    studies = Parallel(jobs)(study(population(rng, rows), seed=seed) for seed in range(tables))
    shares = {}
    for key in studies[0].differences:
        means, margins = np.transpose(
            [(it.differences[key].mean, it.differences[key].margin) for it in studies]
        )
        shares[key] = np.mean(abs(means - means.mean()) <= margins)
    return shares


def coverage():
    yield "Population", "Rows", "Repeats", "Mean coverage", "Lowest", "Of"
    for population in noise, signal, rare_clumps:
        for rows, repeats in (300, 100), (2000, 20):
            shares = covered(population, rows, 200, repeats, jobs=-1)
            worst = min(shares, key=shares.get)
            figures = f"{np.mean([*shares.values()]):.1%}", f"{shares[worst]:.1%}"
            yield population.__name__, f"{rows:,}", str(repeats), *figures, " ".join(worst)
