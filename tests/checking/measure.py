"""Prints the figures in docs/checking.md. Run `python -m checking.measure` in the tests folder."""

import time
from collections import defaultdict

from checking.sound import SOUND
from faulty import faulty_subjects
from labelbudget import check
from labelspec.laws import catalogue

SEEDS_FOR_FAULTS, SEEDS_FOR_SOUND = range(20), range(3)


def slowed(subject):
    """The same subject at a millisecond more for each call."""
    if isinstance(subject, type):
        methods = {name: slowed(getattr(subject, name)) for name in ("fit", "predict")}
        return type(subject.__name__, (subject,), methods)

    def slow(*arguments):
        time.sleep(0.001)
        return subject(*arguments)

    return slow


def seconds(subject, kind):
    started = time.perf_counter()
    check(slowed(subject), kind)
    return time.perf_counter() - started


def main():
    faulty = defaultdict(list)
    for name, subject in faulty_subjects():
        faulty[catalogue()[name].kind].append((name, subject))
    print("| Kind | Faults caught | False alarms | Slowest check |\n| --- | --- | --- | --- |")
    for kind, sound in SOUND.items():
        caught = [
            bool(check(subject, kind, only=[name], shrink=False, seed=seed).violated)
            for name, subject in faulty[kind]
            for seed in SEEDS_FOR_FAULTS
        ]
        alarms = [not check(it, kind, seed=seed) for it in sound for seed in SEEDS_FOR_SOUND]
        slowest = max(seconds(subject, kind) for _, subject in faulty[kind])
        counts = " | ".join(f"{sum(runs)} of {len(runs)}" for runs in (caught, alarms))
        print(f"| `{kind}` | {counts} | {slowest:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
