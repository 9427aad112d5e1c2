"""Finds and accuracy per label, against a forest's, on the same splits and encoded columns."""

import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn_peer import BATCH, BUDGET, forest_search

from labelbudget import learn, lesson_split, read_table, split_rows
from labelbudget.tables import Encoder, Table
from labelspec import Oracle, Reinforcement
from real_tables import ADJUSTED_ON, CONFIRMED_ON, SETTLED_ON, load

REPEATS = 50
GROUPS = {
    "Chosen on": ["lesson", *SETTLED_ON],
    "Adjusted on": list(ADJUSTED_ON),
    "Confirmed on": list(CONFIRMED_ON),
}


def table_named(name):
    if name == "lesson":
        dataset = lesson_split().dataset
        return Table.of(dataset.features, dataset.labels)
    frame, target, positive = load(name)
    return read_table(frame, target=target, positive=positive)


def encoded(table, seed):
    train, test = split_rows(len(table), 0.3, seed)
    encoder = Encoder.fit(table, train)
    return [
        it for rows in (train, test) for it in (encoder.transform(table, rows), table.target[rows])
    ]


def over_repeats(measure, name):
    table, seeds = table_named(name), range(1000, 1000 + REPEATS)
    return np.transpose(Parallel(-1)(delayed(measure)(*encoded(table, it), it) for it in seeds))


def margin_of(differences):
    return 2 * differences.std(ddof=1) / np.sqrt(len(differences))


def _finds(X, y, _, __, seed):
    ours = learn(Reinforcement(), X, Oracle(y, BUDGET), seed).returns[-1]
    distance = np.sum(((X - X.mean(0)) / np.where(X.std(0), X.std(0), 1)).clip(-3, 3) ** 2, axis=1)
    outlying = y[distance >= np.quantile(distance, 0.9)].mean() / y.mean()
    return ours, y[forest_search(X, y, seed)].sum(), BUDGET * y.mean(), outlying


def finds():
    yield "Table", "Outlier lift", "At random", "Forest", "Ours", "Ours / forest"
    for group, names in GROUPS.items():
        ratios = []
        for name in names:
            ours, peer, chance, lift = over_repeats(_finds, name)
            ratios.append(ours.mean() / peer.mean())
            ratio = f"{ratios[-1]:.2f} ± {margin_of(ours - peer) / peer.mean():.2f}"
            yield name, *(f"{it.mean():.1f}" for it in (lift, chance, peer, ours)), ratio
        yield f"**{group}**", "", "", "", "", f"**{np.exp(np.log(ratios).mean()):.2f}**"


def _accuracies(X, y, X_test, y_test, seed):
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling

    warnings.simplefilter("ignore")
    ours = learn(Reinforcement(aim="accuracy"), X, Oracle(y, BUDGET), seed).model
    order, known = np.random.default_rng(seed).permutation(len(y)), np.full(len(y), np.nan)
    known[order[:BATCH]] = y[order[:BATCH]]
    forest = RandomForestClassifier(random_state=seed)
    margin = SklearnClassifier(forest, classes=[0, 1], random_state=seed)
    strategy = UncertaintySampling(method="margin_sampling", random_state=seed)
    for _ in range(BUDGET // BATCH - 1):
        picks = strategy.query(X, known, margin, batch_size=BATCH)
        known[picks] = y[picks]
    models = ours, margin.fit(X, known), forest.fit(X[order[:360]], y[order[:360]])
    return [100 * np.mean(model.predict(X_test) == y_test) for model in models]


def accuracy():
    yield "Table", "Margin sampling, 120", "Random, 360", "Ours, 120", "Ours less margin"
    for group in "Chosen on", "Confirmed on":
        means, names = [], GROUPS[group]
        for name in names:
            ours, margin, at_random = over_repeats(_accuracies, name)
            means.append([margin.mean(), at_random.mean(), ours.mean()])
            ahead = f"{(ours - margin).mean():+.2f} ± {margin_of(ours - margin):.2f}"
            yield name, *(f"{it:.2f}" for it in means[-1]), ahead
        mean = np.mean(means, axis=0)
        yield f"**{group}**", *(f"**{it:.2f}**" for it in mean), f"**{mean[2] - mean[0]:+.2f}**"
