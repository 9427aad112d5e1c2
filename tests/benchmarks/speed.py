"""Seconds and memory, ours beside the peer's."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import evaluate_speed
import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

import labelbudget
from checking import measure
from real_tables import CONFIRMED_ON, load

OURS = [sys.executable, "-m", "labelbudget"]
PEER = [sys.executable, Path(__file__).with_name("sklearn_peer.py")]
OPTIONS = "--target", "label", "--positive", "yes", "--id", "id"
HEADER = "Work", "Ours", "Peer", "Times as fast"
SHAPES = (883, 9), (100_000, 20)


def best(work, patience=3):
    """The least time over as many runs as fit in a few seconds: at least two, unless it is slow."""
    times = [timeit.timeit(work, number=1)]
    while sum(times) < patience or (len(times) < 2 and times[0] < 8):
        times.append(timeit.timeit(work, number=1))
    return min(times)


def process(*words, **environment):
    """Run a command, and give its peak memory in bytes."""
    timed = ["/usr/bin/time", "-f", "%M", *map(str, words)]
    done = subprocess.run(timed, env=os.environ | environment, capture_output=True, check=True)
    return 1024 * int(done.stderr.split()[-1])


def shown(seconds):
    unit, factor = ("s", 1) if seconds > 0.1 else ("ms", 1e3) if seconds > 1e-3 else ("µs", 1e6)
    return f"{seconds * factor:.3g} {unit}"


def row(work, ours, peer):
    return work, shown(ours), shown(peer), f"{peer / ours:.1f}"


def generated(rows, width):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, width))
    return X, (X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=rows) > 2).astype(int)


def saved(folder, rows, visited, categories=0):
    """A table with ids, of 20 numbers or of 3 and categories. The first rows have been visited."""
    X, y = generated(rows, 3 if categories else 20)
    rng, levels = np.random.default_rng(1), pl.Series([f"v{level}" for level in range(60)])
    words = {f"c{column}": levels.gather(rng.integers(0, 60, rows)) for column in range(categories)}
    labels = pl.Series(np.where(y, "yes", "no")[:visited]).extend_constant(None, rows - visited)
    frame = pl.DataFrame(X.round(4, out=X)).with_columns(**words, id=np.arange(rows), label=labels)
    frame.write_csv(file := Path(folder, "table.csv"))
    return file


def studies(names=CONFIRMED_ON):
    """The peer's 100 repeats take up to two minutes, so its time is extrapolated from 2 and 22."""
    yield "Table", "Rows", *HEADER[1:]
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            frame, target, positive = load(name)
            frame.to_csv(file := Path(folder, "table.csv"), index=False)
            options = "--target", target, "--positive", positive
            ours = best(partial(process, *OURS, "compare", file, *options))
            few, more = (
                best(partial(process, *PEER, "compare", file, target, positive, repeats))
                for repeats in (2, 22)
            )
            peer = few + (more - few) * (100 - 2) / (22 - 2)
            ratios.append(peer / ours)
            yield name, *row(f"{len(frame):,}", ours, peer)
    yield "Geometric mean", "", "", "", f"{geometric_mean(ratios):.1f}"


def _sklearn_clusters(X):
    KMeans(6, init="random", n_init=1, max_iter=20, tol=0, algorithm="lloyd").fit(scale(X))


def loops():
    yield HEADER
    tree = DecisionTreeClassifier(max_depth=3, min_samples_split=12)
    jobs = {
        "`fit_tree`": (labelbudget.fit_tree, tree.fit),
        "`cluster`": (lambda X, _: labelbudget.cluster(X), lambda X, _: _sklearn_clusters(X)),
    }
    for name, sides in jobs.items():
        for rows, width in SHAPES:
            X, y = generated(rows, width)
            yield row(f"{name}, {rows:,} x {width}", *(best(partial(it, X, y), 1) for it in sides))


def visits():
    yield *HEADER, "Our memory", "The peer's"
    sizes = (5_000, 120, 0), (1_000_000, 120, 0), (1_000_000, 5_000, 0), (1_000_000, 120, 8)
    with tempfile.TemporaryDirectory() as folder:
        for rows, visited, categories in sizes:
            file = saved(folder, rows, visited, categories)
            ours = partial(process, *OURS, "next", file, *OPTIONS)
            peer = partial(process, *PEER, "next", file, "label", "yes")
            work = f"`next`, {rows:,} rows of {columns(categories)}, {visited:,} visited"
            yield *row(work, best(ours), best(peer)), megabytes(ours()), megabytes(peer())


def columns(categories):
    return f"3 numbers and {categories} categories" if categories else "20 numbers"


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"


def evaluations():
    yield HEADER
    yield from (row(*timed) for timed in evaluate_speed.rows())


def starts():
    yield "Work", "Time"
    yield "`run_lesson()`", shown(best(labelbudget.run_lesson))
    for command in "--help", "lesson", "compare":
        yield f"`labelbudget {command}`", shown(best(partial(process, *OURS, command)))

    def first_run():
        with tempfile.TemporaryDirectory() as cache:
            process(*OURS, "compare", NUMBA_CACHE_DIR=cache)

    yield "`labelbudget compare`, first run, compiling", shown(best(first_run))


def checks():
    yield "`labelbudget check` of", "Time"
    yield from measure.speed()


def scaling():
    yield "Work", "Table", "Time", "Peak memory"
    sizes = (100_000, 0), (1_000_000, 0), (10_000_000, 0)
    jobs = {
        "compare --repeats 2 --workers 1": sizes,
        "compare --repeats 8": [(800_000, 8)],
        "next": sizes,
    }
    for job, tables in jobs.items():
        command, *extra = job.split()
        for rows, categories in tables:
            with tempfile.TemporaryDirectory() as folder:
                file = saved(folder, rows, rows if extra else 120, categories)
                started = time.perf_counter()
                peak = process(*OURS, command, file, *OPTIONS, *extra)
                took = shown(time.perf_counter() - started)
            yield f"`{job}`", f"{rows:,} rows of {columns(categories)}", took, megabytes(peak)
