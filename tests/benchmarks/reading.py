"""Reading a table, as ratios from one run."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from timing import best

from labelbudget import read_table

ROWS = 1_000_000


def compared(work, against, ours, other):
    ours, other = (best(job).cpu for job in (ours, other))
    return work, f"{ours:.3g} s", against, f"{other:.3g} s", f"{ours / other:.2f}"


def reading():
    yield "Work", "CPU time", "Against", "Its time", "Ratio"
    rng = np.random.default_rng(0)
    numbers = {f"n{column}": rng.normal(size=ROWS).round(4) for column in range(20)}
    levels = pl.Series([f"level {level}" for level in range(60)])
    words = {f"c{column}": levels.gather(rng.integers(0, 60, ROWS)) for column in range(8)}
    labels = rng.integers(0, 2, ROWS)
    read = partial(read_table, target="label", unvisited=True)
    tables = {
        "20 numbers": numbers,
        "3 numbers, 8 categories": dict([*numbers.items()][:3]) | words,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in tables.items():
            pl.DataFrame(columns | {"label": labels}).write_csv(file := Path(folder, "table.csv"))
            jobs = partial(read, file), partial(pd.read_csv, file)
            yield compared(f"`read_table`, CSV, {ROWS:,} rows of {name}", "`pd.read_csv`", *jobs)

    plain = pd.DataFrame(numbers).mask(rng.random((ROWS, 20)) < 0.05)
    jobs = (partial(read, frame.assign(label=labels)) for frame in (plain.astype("Float64"), plain))
    yield compared("`read_table`, pandas' nullable floats", "plain floats", *jobs)
