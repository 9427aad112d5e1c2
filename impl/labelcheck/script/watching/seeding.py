"""Makes chance fall alike in every run, without overriding the script's own seeds."""

import random
import sys
from collections import Counter
from typing import Any

import numpy as np

from labelcheck.script.records import Site
from labelcheck.script.running import Run
from labelcheck.script.watching.tracing import Tracer

_MOST_TURNS = 50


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


def align(tracer: Tracer, site: Site) -> None:
    """Restore NumPy's global generator: a fit on changed rows may have drawn more numbers."""
    if tracer.turn(site, "chance") < _MOST_TURNS:
        np.random.set_state(tracer.replay(tracer.step(site, "chance"), np.random.get_state))
