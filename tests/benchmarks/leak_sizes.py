"""How near a script check's `without_leaks` comes to the score of the mended script.

An estimate is near if it is within a quarter of the true fall, or within the noise: the standard
error of the mended score, from resampling its held-out rows.
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.mended_scripts import PAIRS, text_of, write_tables


def score_and_noise(text):
    names = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(text, names)
    metric, truth, predicted = names["metric"], np.array(names["y_test"]), np.array(names["pred"])
    samples = np.random.default_rng(0).integers(len(truth), size=(200, len(truth)))
    return metric(truth, predicted), np.std([metric(truth[s], predicted[s]) for s in samples])


def estimate(text):
    """`without_leaks` of the last score. None if the check gives none."""
    Path("leaky.py").write_text(text)
    command = [sys.executable, "-m", "labelbudget", "check", "leaky.py", "--as", "script", "--json"]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    scores = json.loads(output)["scores"] if output else []
    return scores[-1]["without_leaks"] if scores else None


def leak_sizes():
    yield ["Leak", "As written", "Mended", "Estimate", "Near"]
    near = 0
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_tables(Path(folder))
        for name in PAIRS:
            leaky = score_and_noise(text_of(name, is_mended=False))[0]
            mended, noise = score_and_noise(text_of(name, is_mended=True))
            found = estimate(text_of(name, is_mended=False))
            allowed = max(abs(leaky - mended) / 4, noise)
            is_near = found is not None and abs(found - mended) <= allowed
            near += is_near
            shown = "none" if found is None else f"{found:.3g}"
            yield [name, f"{leaky:.3g}", f"{mended:.3g} ± {noise:.2g}", shown, str(is_near)]
    yield ["All", "", "", "", f"{near} of {len(PAIRS)}"]
