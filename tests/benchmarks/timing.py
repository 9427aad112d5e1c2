"""Timing a function or a command."""

import os
import resource
import subprocess
import time
from typing import NamedTuple


class Seconds(NamedTuple):
    wall: float
    cpu: float
    """Of all threads and child processes. Other work on the machine changes it far less."""


def once(work):
    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    before = now()
    work()
    return Seconds(*(end - start for start, end in zip(before, now(), strict=True)))


def best(work, patience=1):
    """The least times of as many runs as fit in `patience`: at least two, unless it is slow."""
    runs = [once(work)]
    while sum(run.wall for run in runs) < patience or (len(runs) < 2 and runs[0].wall < 8):
        runs.append(once(work))
    return Seconds(*map(min, zip(*runs, strict=True)))


def process(*words, **environment):
    """Run a command, and give its peak memory in bytes."""
    timed = ["/usr/bin/time", "-f", "%M", *map(str, words)]
    done = subprocess.run(timed, env=os.environ | environment, capture_output=True, check=True)
    return 1024 * int(done.stderr.split()[-1])


def shown(seconds):
    unit, factor = ("s", 1) if seconds > 0.1 else ("ms", 1e3) if seconds > 1e-3 else ("µs", 1e6)
    return f"{seconds * factor:.3g} {unit}"


def row(work, ours, peer):
    return work, shown(ours), shown(peer), f"{peer / ours:.1f}"
