"""Prints the figures in docs/checking.md. Run `python -m checking.measure` in the tests folder."""

import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from tabulate import tabulate

from checking.loop import one_at_a_time
from checking.sound import SOUND
from faulty import faulty_subjects
from labelbudget import check
from labelspec.laws import catalogue

SLOW_QUERY = """
import time

def subject(X, labels, batch, seed):
    time.sleep(0.001)
    return (labels == -1).nonzero()[0][:batch]
"""


def counts(name, kind, faulty, sound, fault_seeds=range(5), sound_seeds=range(2)):
    """A row of the table. An unchecked law on a sound subject counts as a false alarm."""
    caught, alarms = [], []
    for law, subject, options in faulty:
        for seed in fault_seeds:
            report = check(subject, kind, only=[law], shrink=False, seed=seed, **options)
            caught.append(bool(report.violated))
            if not report.violated:
                print("Missed:", subject, seed, file=sys.stderr)
    for subject, options in sound:
        for seed in sound_seeds:
            report = check(subject, kind, shrink=False, seed=seed, **options)
            alarms.append(not report.ok)
            if not report.ok:
                print("Alarm:", subject, seed, report.violated, report.unchecked, file=sys.stderr)
    return [name, *(f"{sum(runs)} of {len(runs)}" for runs in (caught, alarms))]


def accuracy():
    from checking.notebooks import NOTEBOOKS

    faulty = defaultdict(list)
    for law, subject in faulty_subjects():
        faulty[catalogue()[law].kind].append((law, subject, {}))
    for kind, sound in SOUND.items():
        yield counts(f"`{kind}`", kind, faulty[kind], [(subject, {}) for subject in sound])
    leaky = [(law, subject, options) for subject, law, options in NOTEBOOKS if law]
    sound = [(subject, options) for subject, law, options in NOTEBOOKS if not law]
    yield counts("`pipeline`, on libraries", "pipeline", leaky, sound, range(3), [1])


def seconds_of(*words):
    """Of a whole command, from a cold start."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "labelbudget", "check", *words]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def speed():
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "slow.py")).write_text(SLOW_QUERY)
        yield ["our own code", f"{seconds_of():.1f} s"]
        yield ["a 1 ms query strategy", f"{seconds_of(f'{file}:subject', '--as=query'):.1f} s"]
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 7))
    call = partial(
        one_at_a_time, X, 1 * (X[:, 0] > rng.normal(size=400)), rng.random(400) < 0.3, 60
    )
    one_call = statistics.median(timeit.repeat(partial(call, 0), number=1, repeat=9))
    whole = seconds_of("checking.loop:one_at_a_time", "--as=pipeline")
    yield ["an active-learning loop", f"{whole:.1f} s, or {whole / one_call:.0f} calls"]


if __name__ == "__main__":
    print(tabulate(speed(), ["`labelbudget check` of", "Time"], "github"), end="\n\n")
    print(tabulate(accuracy(), ["Kind", "Faults caught", "False alarms"], "github"))
