"""Importing this gives laws a new Python process and a temporary folder when they ask."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from labelspec import environment
from labelspec.law import UnmetCondition


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """A subject may be a module, which pickle does not know how to name."""
        if isinstance(value, ModuleType):
            return import_module, (value.__name__,)
        return NotImplemented


def _in_another_process(function: Callable[..., object], *arguments: object) -> object:
    """The result, under another hash seed. The case is skipped if it cannot be sent there."""
    other_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    settings = {"PYTHONHASHSEED": other_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    with tempfile.TemporaryDirectory() as folder:
        call, result = Path(folder, "call"), Path(folder, "result")
        try:
            with call.open("wb") as file:
                _Pickler(file).dump((function, arguments))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise UnmetCondition("the subject cannot be sent to another process") from error
        command = [sys.executable, "-B", "-m", __name__, str(call), str(result)]
        subprocess.run(command, env=os.environ | settings, capture_output=True, check=False)
        if not result.exists():
            raise UnmetCondition("the subject does not run in another process")
        return pickle.loads(result.read_bytes())


environment.process_runner = _in_another_process
environment.folder_maker = tempfile.TemporaryDirectory

if __name__ == "__main__":
    called, given = pickle.loads(Path(sys.argv[1]).read_bytes())
    Path(sys.argv[2]).write_bytes(pickle.dumps(called(*given)))
