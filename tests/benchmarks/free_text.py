"""Searching free text: finds beside ASReview's, time beside scikit-learn's, and the cost of noise.

TEXT_SETS names a folder with the files below, and ASREVIEW_PYTHON a Python that has asreview.
Reviews: asreview/synergy-dataset at commit 9c5874f, `datasets/*/output/` (Cohen's: `online/`).
Code comments: ai-se/Jitterbug, `data/`. Messages: justmarkham/pycon-2016-tutorial, `data/sms.tsv`.
"""

import json
import os
import subprocess
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from timing import best, row

import real_tables
from labelbudget import next_visits, read_table
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.scout import Scout
from labelbudget.tables import Encoder
from labelspec import Reinforcement

TUNED_ON = {
    "reviews": "ACEInhibitors Antihistamines BetaBlockers Estrogens Opiods ProtonPumpInhibitors "
    "Triptans Bannach-Brown_2019",
    "comments": "apache-ant-1.7.0 argouml emf-2.4.1 jEdit-4.2 jruby-1.4.0",
}
SET_ASIDE = {
    "reviews": "ADHD AtypicalAntipsychotics CalciumChannelBlockers NSAIDS OralHypoglycemics "
    "SkeletalMuscleRelaxants UrinaryIncontinence Kitchenham_2010 Nagtegaal_2019",
    "comments": "apache-jmeter-2.10 columba-1.4-src hibernate-distribution-3.3.2.GA "
    "jfreechart-1.0.19 sql12",
    "messages": "sms",
}
READS, BATCH, STARTS = 200, 10, 20


def load(name):
    """Every column that a user would have, and the labels."""
    folder = Path(os.environ["TEXT_SETS"])
    if name == "sms":
        frame = pd.read_csv(folder / "sms.tsv", sep="\t", names=["label", "abstract"], quoting=3)
        return frame[["abstract"]], (frame.label == "spam").to_numpy(int)
    frame = pd.read_csv(folder / f"{name}.csv").rename(columns={"commenttext": "abstract"})
    if "classification" in frame:
        return frame[["abstract"]], (frame.classification != "WITHOUT_CLASSIFICATION").to_numpy(int)
    return frame.filter(regex="^(?!label_)"), frame.label_included.to_numpy(int)


def starts(labels):
    """One known case and one cleared row, for each search."""
    sides = np.flatnonzero(labels), np.flatnonzero(labels == 0)
    return [[*map(int, map(np.random.default_rng(seed).choice, sides))] for seed in range(STARTS)]


def our_finds(frame, labels, known, reads=READS, batch=BATCH):
    """The mean over searches that start from these rows. Each round is one of `next`."""
    table = read_table(frame, target=labels, positive=1, unvisited=True)
    pool, finds = Pool(Encoder.fit(table).encode(table)), []
    for seed, start in enumerate(known):
        rows = np.array(start, int)
        while len(rows) < len(start) + reads:
            scout = Scout(Reinforcement(), pool, seed)
            rows = np.append(rows, scout.choose(rows, labels[rows], batch).rows)
        finds.append(labels[rows[len(start) :]].sum())
    return np.mean(finds)


def asreview_finds(frame, labels, known, batch=BATCH):
    texts = frame.reindex(columns=["title", "abstract"]).astype(object).fillna("").to_dict("list")
    job = texts | {"labels": labels.tolist(), "starts": known, "reads": READS, "batch": batch}
    command = [os.environ["ASREVIEW_PYTHON"], Path(__file__).with_name("asreview_peer.py")]
    said = subprocess.run(
        command, input=json.dumps(job), capture_output=True, text=True, check=True
    )
    return np.mean([*map(int, said.stdout.split())])


def text_finds(sets=SET_ASIDE):
    yield "Set", "Rows", "Positives", "Ours", "ASReview", "Ratio"
    every = []
    for kind, names in sets.items():
        for name in names.split():
            frame, labels = load(name)
            ours, theirs = (f(frame, labels, starts(labels)) for f in (our_finds, asreview_finds))
            every.append(ours / theirs)
            counts = f"{len(labels):,}", f"{labels.sum()}", f"{ours:.1f}", f"{theirs:.1f}"
            yield name, *counts, f"{every[-1]:.2f}"
        yield f"all {kind}", *[""] * 4, f"{geometric_mean(every[-len(names.split()) :]):.3f}"
    yield "all", *[""] * 4, f"{geometric_mean(every):.3f}"


def text_noise():
    """Finds in 120 visits on the thirty tasks with a column of unrelated text, over without."""
    rng = np.random.default_rng(0)
    words = " ".join(load("Triptans")[0].abstract.dropna()).split()
    noises = {
        "12 random words": [
            " ".join(drawn) for drawn in rng.choice(words, (real_tables.MOST_ROWS, 12))
        ],
        "a random message": load("sms")[0].abstract,
        "a random abstract": load("ACEInhibitors")[0].abstract.dropna(),
    }
    ratios = {name: [] for name in noises}
    for item in real_tables.TASKS:
        frame, target, positive = real_tables.load_task(item)
        labels = (frame.pop(target) == positive).to_numpy(int)
        plain = our_finds(frame, labels, [[]] * STARTS, 120, 20)
        for name, texts in noises.items():
            noisy = frame.assign(note=rng.choice(np.array(texts, object), len(frame)))
            ratios[name].append(our_finds(noisy, labels, [[]] * STARTS, 120, 20) / plain)
    yield "Noise", "Geometric mean", "Lowest"
    for name, each in ratios.items():
        yield name, f"{geometric_mean(each):.3f}", f"{min(each):.2f}"


def abstracts(rows):
    """Real titles, with abstracts made of ten real sentences each, and 200 rows visited."""
    frames = [load(name)[0] for sets in (TUNED_ON, SET_ASIDE) for name in sets["reviews"].split()]
    real, rng = pd.concat(frames)[["title", "abstract"]].dropna(), np.random.default_rng(0)
    sentences = real.abstract.str.split(". ", regex=False).explode().to_numpy(object)
    found = np.full(rows, None)
    found[:200] = np.where(rng.random(200) < 0.1, "yes", "no")
    made = [". ".join(drawn) for drawn in rng.choice(sentences, (rows, 10))]
    return pd.DataFrame({"title": rng.choice(real.title, rows), "abstract": made, "found": found})


def sklearn_round(frame, longest):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    vectoriser = TfidfVectorizer(ngram_range=(1, longest), sublinear_tf=True)
    features, known = (
        vectoriser.fit_transform(frame.title + " " + frame.abstract),
        frame.found.notna(),
    )
    model = LinearSVC().fit(features[known.to_numpy()], frame.found[known])
    return np.argsort(-model.decision_function(features))[:20]


def text_speed():
    """One round, from a frame."""
    yield "scikit-learn's terms", "Ours", "Peer", "Times as fast", "In CPU time"
    warm_up, frame = abstracts(300), abstracts(50_000)
    next_visits(warm_up, target="found", positive="yes")
    sklearn_round(warm_up, 1)
    ours = best(partial(next_visits, frame, target="found", positive="yes"))
    for terms, longest in ("Words and pairs, as ours", 2), ("Words only", 1):
        peer = best(partial(sklearn_round, frame, longest))
        yield *row(terms, ours.wall, peer.wall), f"{peer.cpu / ours.cpu:.1f}"
