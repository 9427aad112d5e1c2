"""A whole check of a script, against one plain run of it."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scripts.forms import FORMS, write_data

FORESTS = """
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.model_selection import cross_val_score
for forest in (RandomForestClassifier(400), ExtraTreesClassifier(400)):
    print(forest.fit(X_train, y_train).score(X_test, y_test))
print(cross_val_score(RandomForestClassifier(100), X_train, y_train))
"""
SLOW_START = "sum(number * number for number in range(20_000_000))\n"
SCRIPTS = {
    "Small and sound": FORMS["scaling_after_the_split"],
    "Small and leaky": FORMS["outliers_column_by_column"],
    "Leaky; mostly fitting": FORMS["scaling"] + FORESTS,
    "Leaky; mostly work that every run repeats": SLOW_START + FORMS["scaling"] + FORESTS,
}


def scripts():
    yield ["Script", "One run", "The check", "Ratio"]
    with tempfile.TemporaryDirectory() as folder:
        write_data(Path(folder))
        for name, text in SCRIPTS.items():
            Path(folder, "analysis.py").write_text(text)
            alone = _seconds(folder, "analysis.py")
            checked = _seconds(folder, "-m", "labelbudget", "check", "analysis.py", "--as=script")
            yield [name, f"{alone:.1f} s", f"{checked:.1f} s", f"{checked / alone:.1f}"]


def _seconds(folder, *words):
    started = time.perf_counter()
    settings = os.environ | {"MPLBACKEND": "agg"}
    done = subprocess.run([sys.executable, *words], cwd=folder, env=settings, capture_output=True)
    assert done.returncode in (0, 1), done.stderr.decode()
    return time.perf_counter() - started
