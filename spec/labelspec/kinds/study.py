"""The kind `study`: regimes compared over repeats."""

from collections.abc import Callable
from typing import NamedTuple

from labelspec.data import Dataset
from labelspec.kind import Kind, takes
from labelspec.study import Plan, StudyResult

StudyRunner = Callable[[Dataset, Plan, int], StudyResult]


class StudyCase(NamedTuple):
    dataset: Dataset
    plan: Plan
    workers: int = 1


STUDY = Kind(
    "study",
    "`f(dataset, plan, workers)` runs regimes side by side, and gives a `StudyResult`.",
    interface=takes("dataset", "plan", "workers"),
    may_be_incomplete=True,
)
