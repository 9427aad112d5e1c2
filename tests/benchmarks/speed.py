"""Seconds and memory, ours beside the peer's."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier
from timing import Seconds, best, once, process, row, shown

import labelbudget
from checking import measure
from real_tables import CONFIRMED_ON, load

OURS = [sys.executable, "-m", "labelbudget"]
PEER = [sys.executable, Path(__file__).with_name("sklearn_peer.py")]
OPTIONS = "--target", "label", "--positive", "yes", "--id", "id"
HEADER = "Work", "Ours", "Peer", "Times as fast"
SHAPES = (883, 9), (100_000, 20)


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


def studies(repeats=22):
    """The peer's 100 repeats take up to two minutes, so its time is extrapolated from fewer."""
    yield "Table", "Rows", *HEADER[1:], "In CPU time"
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for name in CONFIRMED_ON:
            frame, target, positive = load(name)
            frame.to_csv(file := Path(folder, "table.csv"), index=False)
            options = "--target", target, "--positive", positive
            ours = best(partial(process, *OURS, "compare", file, *options), 4)
            command = partial(process, *PEER, "compare", file, target, positive)
            few, more = np.array([best(partial(command, count)) for count in (2, repeats)])
            peer = Seconds(*few + (more - few) * (100 - 2) / (repeats - 2))
            ratios.append(np.divide(peer, ours))
            yield name, *row(f"{len(frame):,}", ours.wall, peer.wall), f"{peer.cpu / ours.cpu:.1f}"
    means = (f"{geometric_mean(each):.1f}" for each in np.transpose(ratios))
    yield "Geometric mean", "", "", "", *means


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
            yield row(f"{name}, {rows:,} x {width}", *(best(partial(it, X, y)).cpu for it in sides))


def visits():
    yield *HEADER, "In CPU time", "Our memory", "The peer's"
    sizes = (5_000, 120, 0), (1_000_000, 120, 0), (1_000_000, 5_000, 0), (1_000_000, 120, 8)
    with tempfile.TemporaryDirectory() as folder:
        for rows, visited, categories in sizes:
            file = saved(folder, rows, visited, categories)
            ours = partial(process, *OURS, "next", file, *OPTIONS)
            peer = partial(process, *PEER, "next", file, "label", "yes")
            work = f"`next`, {rows:,} rows of {columns(categories)}, {visited:,} visited"
            memory = megabytes(ours()), megabytes(peer())
            ours, peer = best(ours, 4), best(peer, 4)
            yield *row(work, ours.wall, peer.wall), f"{peer.cpu / ours.cpu:.1f}", *memory


def columns(categories):
    return f"3 numbers and {categories} categories" if categories else "20 numbers"


def megabytes(size):
    return f"{size / 1e6:,.0f} MB"


def starts():
    yield "Work", "CPU time"
    yield "`run_lesson()`", shown(best(labelbudget.run_lesson).cpu)
    for command in "--help", "lesson", "compare":
        yield f"`labelbudget {command}`", shown(best(partial(process, *OURS, command)).cpu)

    def first_run():
        with tempfile.TemporaryDirectory() as cache:
            process(*OURS, "compare", NUMBA_CACHE_DIR=cache)

    yield "`labelbudget compare`, first run, compiling", shown(best(first_run).cpu)


def checks():
    yield "`labelbudget check` of", "Time"
    yield from measure.speed()


def scaling():
    yield "Work", "Rows of 20 numbers", "CPU time", "Peak memory"
    for job, visited in ("compare --repeats 2 --workers 1", None), ("next", 120):
        command, *extra = job.split()
        for rows in 100_000, 1_000_000:
            with tempfile.TemporaryDirectory() as folder:
                file = saved(folder, rows, visited or rows)
                work = partial(process, *OURS, command, file, *OPTIONS, *extra)
                peak, took = work(), once(work).cpu
            yield f"`{job}`", f"{rows:,}", shown(took), megabytes(peak)
