"""Has a worker process examine a file, once for all the laws."""

import os
import pickle
import subprocess
import sys
import tempfile
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from labelspec.fields import InputError
from labelspec.kinds.script import Finding, ScriptCase

_NO_WINDOW = {
    "MPLBACKEND": "agg",
    "PLOTLY_RENDERER": "json",
    "QT_QPA_PLATFORM": "offscreen",
    "BROWSER": "true",
    "DISPLAY": "",
    "WAYLAND_DISPLAY": "",
}


@frozen
class Findings:
    fitted: Finding
    """Whether changing held-out rows moved what was fitted."""

    others: Finding
    """Whether it moved the other held-out rows."""

    overlap: Finding
    """Whether a row was both fitted and scored."""

    choice: Finding
    """Whether spoiling held-out scores changed which model is reported."""


def examine(file: Path, case: ScriptCase) -> Findings:
    """Raises `InputError` if the file fails by itself."""
    outcome = _outcome(file, case)
    if isinstance(outcome, str):
        raise InputError(outcome)
    return outcome


@lru_cache(maxsize=8)
def _outcome(file: Path, case: ScriptCase) -> Findings | str:
    if os.name != "posix":
        return "checking a script needs Linux or macOS; on Windows, use WSL"
    with tempfile.TemporaryDirectory(prefix="labelbudget-") as folder:
        result = Path(folder, "findings")
        worker = [sys.executable, "-B", "-P", "-m", f"{__package__}.worker"]
        done = subprocess.run(
            [*worker, str(file), str(case.seconds), str(result)],
            env=os.environ | _NO_WINDOW | {"PYTHONHASHSEED": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            check=False,
        )
        if done.returncode:
            return f"the process that examines {file.name} ended with code {done.returncode}"
        outcome: Findings | str = pickle.loads(result.read_bytes())
        return outcome
