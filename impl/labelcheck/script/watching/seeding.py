"""Makes chance fall alike in every run, without overriding the script's own seeds."""

import pickle
import random
import sys
from collections import Counter
from typing import Any

import numpy as np

from labelcheck.script.running import Run


def seed(run: Run) -> None:
    """Seed the global generators. A new one without a seed gets one from the line that makes it."""
    turns: Counter[object] = Counter()

    def next_seed(bits: int = 0) -> int:
        place = run.place()
        turns[place] += 1
        return abs(hash((place or 0, turns[place])))

    def seed_random(generator: random.Random, a: Any = None, version: int = 2) -> None:
        original(generator, next_seed() if a is None else a, version)

    random.seed(0)
    np.random.seed(0)
    vars(np.random.bit_generator)["randbits"] = next_seed
    original, random.Random.seed = random.Random.seed, seed_random  # type: ignore[assignment, method-assign]
    for library, function in [("polars", "set_random_seed"), ("torch", "manual_seed")]:
        if library in sys.modules:
            getattr(sys.modules[library], function)(0)


def states() -> bytes:
    """Where the global generators stand."""
    torch = sys.modules.get("torch")
    drawn = torch.get_rng_state().numpy() if hasattr(torch, "get_rng_state") and torch else None
    return pickle.dumps((random.getstate(), np.random.get_state(), drawn))


def restore(saved: bytes) -> None:
    python, numpy, drawn = pickle.loads(saved)
    random.setstate(python)
    np.random.set_state(numpy)
    if drawn is not None and (torch := sys.modules.get("torch")):
        torch.set_rng_state(torch.from_numpy(drawn))
