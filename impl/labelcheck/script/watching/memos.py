"""What the first run's slow calls gave, so that further runs need not wait for the same again."""

import os
import pickle
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from attrs import frozen

SLOW = 0.02
"""The seconds from which a call is worth keeping."""


@frozen
class Memos:
    """One file of entries, opened before the run is confined. Only the first run adds to it."""

    file: IO[bytes]
    is_first: bool

    places: dict[Hashable, int]
    """Where each entry starts."""

    @classmethod
    def open(cls, path: Path, is_first: bool) -> "Memos":
        file, places = path.open("wb" if is_first else "rb", buffering=0), {}
        while not is_first and file.tell() < path.stat().st_size:
            name, size = pickle.load(file)
            places[name] = file.tell()
            file.seek(size, os.SEEK_CUR)
        return cls(file, is_first, places)

    def recall(self, name: Hashable, compute: Callable[[], Any], always: bool = False) -> Any:
        """The first run's result under this name, with the global generator as it left it."""
        if name in self.places:
            with suppress(Exception):  # It may be of a class that cannot be found again.
                self.file.seek(self.places[name])
                result, generator = pickle.load(self.file)
                np.random.set_state(generator)
                return result
        started = time.perf_counter()
        result = compute()
        if self.is_first and (always or time.perf_counter() - started > SLOW):
            with suppress(Exception):  # Or of one that cannot be pickled.
                entry = pickle.dumps((result, np.random.get_state()))
                self.file.write(pickle.dumps((name, len(entry))) + entry)
        return result
