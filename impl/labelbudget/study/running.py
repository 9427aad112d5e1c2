"""Runs a plan's repeats in parallel, and adds them up in order."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import joblib
import numpy as np
from tqdm import tqdm

from labelbudget.learners.streams import REPEATS, indices, stream
from labelbudget.study.paired import Pairing, overlap
from labelbudget.study.repeat import Arm, Repeat, run_repeat
from labelbudget.study.results import Scores, Study
from labelbudget.tables import Table
from labelspec.fields import is_whole, require
from labelspec.regimes import Reinforcement
from labelspec.study import Plan

WORKING_MEMORY = 3 * 2**30
"""Bytes. By default, no more repeats run at once than fit in this; one always does."""


def _repeats(table: Table, plan: Plan, workers: int | None) -> Iterator[Repeat]:
    require(workers is None or is_whole(workers, 1), "workers", "at least 1", workers)
    fitting = WORKING_MEMORY // (3 * table.values.nbytes)
    jobs = workers or (-1 if fitting >= joblib.cpu_count() else max(1, fitting))
    seeds = indices(stream(plan.seed, REPEATS), plan.repeats, 2**53).tolist()
    # Threads start at once and share the table, and the hot loops release the interpreter's lock.
    parallel = joblib.Parallel(jobs, prefer="threads", return_as="generator")
    done = parallel(joblib.delayed(run_repeat)(table, plan, seed) for seed in seeds)
    try:
        # Disabled unless stderr is a terminal.
        with tqdm(total=plan.repeats, unit="repeat", disable=None, leave=False, delay=0.5) as bar:
            for repeat in done:
                yield repeat
                bar.update()
    finally:
        with warnings.catch_warnings(action="ignore"):  # After Ctrl-C, about the repeats dropped.
            done.close()


def run_study(table: Table, plan: Plan, workers: int | None = None) -> Study:
    """Run a plan. A self-supervised regime's `series` are positions among the table's columns."""
    campaigns = {it.name: it for it in plan.regimes if isinstance(it, Reinforcement)}
    records: dict[Arm, list[Any]] = defaultdict(list)
    pairings: dict[tuple[str, str], Pairing] = defaultdict(lambda: Pairing(len(table)))
    counter = np.min_scalar_type(plan.repeats)
    purchases = {it.name: np.zeros(len(table), counter) for it in plan.regimes}
    rules = ""
    for repeat in _repeats(table, plan, workers):
        rules, rows = rules or repeat.rules, repeat.held_out
        sizes = np.bincount(table.target[rows])
        balance = 1 / (sizes[table.target[rows]] * np.count_nonzero(sizes))
        for arm, trial in repeat.trials.items():
            campaign = campaigns.get(arm.name)
            hits = table.target[trial.bought] == campaign.positive if campaign else None
            records[arm].append((len(trial.bought), trial.matrix, hits))
            control = repeat.trials.get(arm._replace(control=True))
            if arm.control or arm.budget or not control:
                continue
            purchases[arm.name][trial.bought] += 1
            ahead = trial.right.astype(np.int8) - control.right
            pairings[arm.name, "accuracy"].add((rows, ahead / len(rows)))
            if trial.matrix.has_both_sides:
                pairings[arm.name, "balanced_accuracy"].add((rows, ahead * balance))
            if campaign:
                pairings[arm.name, "found"].add(
                    (trial.bought, 1.0 * (table.target[trial.bought] == campaign.positive)),
                    (control.bought, -1.0 * (table.target[control.bought] == campaign.positive)),
                )
    return Study(
        plan,
        rows=len(table),
        train_rows=len(table) - len(rows),
        classes=table.classes,
        scores={arm: Scores.of(*zip(*trials, strict=True)) for arm, trials in records.items()},
        differences={
            (name, score): pairing.difference(
                0 if score == "found" else overlap(purchases[name], plan.repeats)
            )
            for (name, score), pairing in pairings.items()
        },
        rules=rules,
        notes=table.notes,
    )
