"""Runs a plan, and adds up its repeats."""

from statistics import fmean

import numpy as np
from attrs import Factory, define
from numpy.typing import NDArray

from labelbudget.regimes.scoring import tally
from labelbudget.report.progress import with_progress
from labelbudget.study.findings import Performance, Spread
from labelbudget.study.paired import Pairing
from labelbudget.study.repeat import finds
from labelbudget.study.results import Study
from labelbudget.study.workers import repeats_of
from labelbudget.tables import Table
from labelspec.metrics import ConfusionMatrix
from labelspec.study import Plan


def run_study(table: Table, plan: Plan, workers: int | None = None) -> Study:
    """Run a plan. A column that a regime names is a position among the table's columns."""
    logs = {arm: _Log() for arm in plan.arms}
    pairings = {key: Pairing(table, plan, one) for key, one in plan.comparisons.items()}
    with repeats_of(table, plan, workers) as repeats:
        for repeat in with_progress(repeats, plan.repeats, "repeat"):
            truth = table.target[repeat.held_out]
            for pairing in pairings.values():
                pairing.add(repeat)
            for arm, attempt in repeat.attempts.items():
                logs[arm].labels.append(len(attempt.bought))
                logs[arm].known.append(len(attempt.known))
                logs[arm].matrices.append(tally(truth, attempt.predicted, len(table.classes)))
                if arm.name in plan.campaigns:
                    logs[arm].finds.append(finds(table, attempt, plan.campaigns[arm.name]))
    scores = {arm: log.performance() for arm, log in logs.items()}
    differences = {key: made for key, one in pairings.items() if (made := one.difference())}
    return Study(table, plan, scores, differences)


@define
class _Log:
    """One arm's repeats."""

    labels: list[int] = Factory(list)
    known: list[int] = Factory(list)
    matrices: list[ConfusionMatrix] = Factory(list)
    finds: list[NDArray[np.bool_]] = Factory(list)

    def performance(self) -> Performance:
        balanced = [matrix.balanced_accuracy for matrix in self.matrices if matrix.has_both_sides]
        return Performance(
            round(fmean(self.labels)),
            round(fmean(self.known)),
            Spread.of([matrix.accuracy for matrix in self.matrices]),
            Spread.of(balanced) if balanced else None,
            ConfusionMatrix(sum(matrix.counts for matrix in self.matrices)),
            self._running_finds() if self.finds else (),
        )

    def _running_finds(self) -> tuple[Spread, ...]:
        """A campaign that ran out of rows to visit stays at what it had found."""
        padded = np.zeros((len(self.finds), max(*self.labels, 1)))
        for row, found in zip(padded, self.finds, strict=True):
            row[: len(found)] = found
        running = padded.cumsum(axis=1)
        summary = running.mean(axis=0), running.min(axis=0), running.max(axis=0)
        return tuple(map(Spread, *np.array(summary).tolist()))
