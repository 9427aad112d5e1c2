"""The test AUC of `evaluate`'s winner, against a forest with leaves of five on the same split."""

import sys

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


def rows(seed=0):
    """Each task, its winner, the winner's AUC and the forest's; and last their means."""
    figures = []
    for item in TASKS:
        frame, target, positive = load_task(item)
        result = evaluate(frame, target, positive=positive, seed=seed)
        figures.append((result.ranking.auc, forest_auc(result, seed)))
        yield item, result.winner, *figures[-1]
    ours, theirs = np.transpose(figures)
    behind = f"{np.sum(ours < theirs - BEHIND)} over {BEHIND} behind"
    yield "mean", behind, ours.mean(), theirs.mean()


if __name__ == "__main__":
    for item, winner, ours, theirs in rows(*map(int, sys.argv[1:])):
        print(f"{item:20} {winner:20} {ours:.4f} {theirs:.4f}", flush=True)
