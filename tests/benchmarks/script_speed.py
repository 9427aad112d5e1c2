"""A whole check of a script or a notebook, against one plain run of it."""

import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

VERDICTS = {0: "held", 1: "violated", 2: "unchecked"}
WIDE = """import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
df = pd.read_csv("table.csv")
for step in range({steps}):
    df[f"f{{step}}"] = df[f"x{{step % 10}}"] * df[f"x{{step % 7}}"] + step
X_train, X_test, y_train, y_test = train_test_split(df.drop(columns="y"), df["y"], random_state=0)
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
"""


def scripts():
    """A script that adds one column a step to 5,000 rows."""
    yield ["Columns added", "One run", "The check", "Ratio"]
    with tempfile.TemporaryDirectory() as folder:
        random = np.random.default_rng(0)
        table = pd.DataFrame(random.normal(size=(5000, 10))).add_prefix("x")
        table["y"] = table["x0"] + random.normal(size=len(table))
        table.to_csv(Path(folder, "table.csv"), index=False)
        for steps in (50, 200, 800):
            file = Path(folder, "analysis.py")
            file.write_text(WIDE.format(steps=steps))
            alone, _, checked = _compare(file)
            yield [str(steps), f"{alone:.1f} s", f"{checked:.1f} s", f"{checked / alone:.1f}"]


def notebooks():
    """NOTEBOOKS is a TSV file with each notebook's path and its label, `sound` or `leaky`.

    Each notebook is in a folder of its own, with its data. Read them first: they are run plainly.
    """
    listing, verdicts, ratios = Path(os.environ["NOTEBOOKS"]), Counter(), []
    yield ["Notebook", "Label", "Verdict", "One run", "Ratio"]
    for row in csv.DictReader(listing.read_text().splitlines(), delimiter="\t"):
        file = listing.parent / row["notebook"]
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copytree(file.parent, Path(folder, "copy"))
            alone, verdict, checked = _compare(copy / file.name)
        verdicts[f"{row['label']} {verdict}"] += 1
        ratios.append(checked / alone)
        yield [row["notebook"], row["label"], verdict, f"{alone:.1f} s", f"{ratios[-1]:.1f}"]
    counts = ", ".join(f"{name} {count}" for name, count in sorted(verdicts.items()))
    yield ["All", "", counts, "", f"median {statistics.median(ratios):.1f}, most {max(ratios):.1f}"]


def _compare(file):
    """The seconds of a plain run, and the verdict and seconds of a check."""
    code, checked = _timed(file, "-m", "labelbudget", "check", file.name, "--as=script")
    failure, alone = _timed(file, *["-m", "IPython"] * (file.suffix == ".ipynb"), file.name)
    assert not failure, f"{file} fails by itself"
    return alone, VERDICTS[code], checked


def _timed(file, *words):
    started, settings = time.perf_counter(), os.environ | {"MPLBACKEND": "agg"}
    done = subprocess.run(
        [sys.executable, *words], cwd=file.parent, env=settings, capture_output=True
    )
    return done.returncode, time.perf_counter() - started
