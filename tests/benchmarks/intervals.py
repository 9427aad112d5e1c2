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


def _members(rng, rows, size):
    """Each row's group. Groups differ in size, about this mean."""
    weights = rng.gamma(2, size=rows // size)
    return rng.choice(len(weights), rows, p=weights / weights.sum())


def grouped_noise(rng, rows):
    """A group's rows are alike and share one label, which says nothing of another group's."""
    groups, each = _members(rng, rows, 10), noise(rng, rows)
    X = each.features[groups] + 0.3 * rng.normal(size=(rows, 4))
    return Dataset(X, each.labels[groups], groups=groups)


def grouped_signal(rng, rows):
    """Half of each column's variance is the group's, and so is most of the label's noise."""
    groups = _members(rng, rows, 10)
    X = (rng.normal(size=(rows, 4))[groups] + rng.normal(size=(rows, 4))) / 2**0.5
    luck = rng.normal(size=rows)[groups] + 0.5 * rng.normal(size=rows)
    return Dataset(X, X[:, 0] + X[:, 1] * X[:, 2] + luck > 0.5, groups=groups)


def grouped_clumps(rng, rows):
    """Rare, clumped positives, in groups of near copies."""
    groups, each = _members(rng, rows, 4), rare_clumps(rng, rows)
    X = each.features[groups] + 0.3 * rng.normal(size=(rows, 4))
    return Dataset(X, each.labels[groups], groups=groups)


POPULATIONS = noise, signal, rare_clumps, grouped_noise, grouped_signal, grouped_clumps


def covered(population, rows, tables, repeats, jobs=1):
    """For each comparison, the share of tables whose interval holds the mean over all tables,
    and the median interval's width over that of the range which holds 95% of the tables' means."""
    rng = np.random.default_rng(0)
    study = delayed(partial(compare, budget=60, budgets=(), repeats=repeats, workers=1))
    studies = Parallel(jobs)(study(population(rng, rows), seed=seed) for seed in range(tables))
    shares, widths = {}, {}
    for key in studies[0].differences:
        differences = [one.differences[key] for one in studies if key in one.differences]
        means, margins = np.transpose([(one.mean, one.margin) for one in differences])
        errors = abs(means - means.mean())
        shares[key] = np.mean(errors <= margins)
        widths[key] = np.median(margins) / np.quantile(errors, 0.95)
    return shares, widths


def coverage():
    yield "Population", "Rows", "Repeats", "Mean coverage", "Lowest", "Of", "Width"
    for population in POPULATIONS:
        for rows, tables, repeats in (300, 200, 100), (2000, 100, 20):
            shares, widths = covered(population, rows, tables, repeats, jobs=-1)
            worst = min(shares, key=shares.get)
            figures = f"{np.mean([*shares.values()]):.1%}", f"{shares[worst]:.1%}"
            width = f"{np.median([*widths.values()]):.1f}"
            yield population.__name__, f"{rows:,}", str(repeats), *figures, " ".join(worst), width
