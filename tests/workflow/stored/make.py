"""Pickle a model of each sort, with what it answers: python make.py FOLDER [TECHNIQUE ...]

Run it once for each stored format, with the release that wrote that format on the path, and name
any technique that is new since the first. `format-1` was made by commit c526850. The folders stand
for the files that users hold, so none is ever made again.
"""

import datetime
import json
import pickle
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier

import labelbudget


def generated(rows, seed):
    """Numbers, gaps, categories, a flag and dates, in an order that the reader does not keep."""
    rng = np.random.default_rng(seed)
    size, age = rng.normal(size=(2, rows)).round(2)
    home, day = rng.integers(0, 3, rows), rng.integers(0, 900, rows)
    flag, gap = rng.random((2, rows)) < [[0.5], [0.2]]
    signal = size + (home == 1) - gap + day / 450 + flag + age / 2 + rng.normal(size=rows) / 3
    first = datetime.date(2020, 1, 1)
    table = {
        "size": size.tolist(),
        "home": [
            ["own", "rent", "café"][code] if row % 9 else None for row, code in enumerate(home)
        ],
        "age": np.where(gap, None, age).tolist(),
        "joined": [str(first + datetime.timedelta(int(days))) for days in day],
        "flag": flag.tolist(),
    }
    targets = {
        "number": signal.round(3),
        "two": np.where(signal > 1.5, "bad", "good"),
        "three": np.digitize(signal, [1, 2]) + 1,
    }
    return table, targets


def with_notes(table, signal):
    """The table with a column of free text, which says how high the signal is."""
    verbs = ["called", "wrote", "came", "left", "paid", "asked"]
    words = np.random.default_rng(0).choice(verbs, (120, 5))
    moods = np.take(["calm", "Uneasy,", "très fâché 怒!"], np.digitize(signal, [1, 2]))
    notes = [" ".join([mood, *others]) for mood, others in zip(moods, words, strict=False)]
    return table | {"notes": [note if row % 7 else None for row, note in enumerate(notes)]}


def models(further):
    table, targets = generated(120, seed=0)
    estimators = {"number": Ridge(), "two": LogisticRegression(), "three": RidgeClassifier()}
    for task, target in targets.items():
        options = {"positive": "bad", "threshold": 0.3} if task == "two" else {}
        for technique in ["baseline", "tree:3:2", "linear", estimators[task], *further]:
            result = labelbudget.evaluate(table, target, techniques=[technique], **options)
            yield f"{task}-{result.winner.split(':')[0].removesuffix('()')}", result.model
        noted = with_notes(table, targets["number"])
        yield f"{task}-text", labelbudget.evaluate(noted, target, **options).model


def main(folder, *further):
    rows, targets = generated(8, seed=1)
    rows = with_notes(rows, targets["number"])
    rows["size"][1], rows["home"][2], rows["joined"][3], rows["flag"][4] = None, "boat", None, None
    answers = {}
    Path(folder).mkdir()
    for place, (name, model) in enumerate(models(further)):
        protocol = place % (pickle.HIGHEST_PROTOCOL + 1)
        Path(folder, f"{name}.pickle").write_bytes(pickle.dumps(model, protocol))
        answers[name] = {
            "predicted": model.predict(rows).tolist(),
            "shares": model.shares(rows).tolist() if model.classes else None,
            "printed": str(model),
        }
    Path(folder, "answers.json").write_text(json.dumps({"rows": rows, "models": answers}) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
