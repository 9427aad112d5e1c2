"""The test AUC of `evaluate`'s winner, against a forest with leaves of five on the same split."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from labelbudget import evaluate
from real_tables import TASKS, load_task

BEHIND = 0.02


def forest_auc(result, seed):
    table, encoder = result.table, result.model.encoder
    positive = table.target == len(table.classes) - 1
    train, test = result.train_rows, result.test_rows
    forest = RandomForestClassifier(min_samples_leaf=5, random_state=seed)
    forest.fit(encoder.transform(table, train), positive[train])
    return roc_auc_score(positive[test], forest.predict_proba(encoder.transform(table, test))[:, 1])


def winners(seed=2):
    """The candidates were chosen on the splits of seeds 0 and 1."""
    yield "Task", "Winner", "Its AUC", "The forest's"
    figures = []
    for item in TASKS:
        frame, target, positive = load_task(item)
        result = evaluate(frame, target, positive=positive, seed=seed)
        figures.append((result.ranking.auc, forest_auc(result, seed)))
        yield item, result.winner, *(f"{auc:.3f}" for auc in figures[-1])
    ours, theirs = np.transpose(figures)
    behind = f"{np.sum(ours < theirs - BEHIND)} over {BEHIND} behind"
    yield "Mean", behind, f"{ours.mean():.3f}", f"{theirs.mean():.3f}"
