"""Laws of a study. The subject is `f(dataset, plan, workers)`, whose results compare by value."""

from collections.abc import Callable

from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.law import expect_equal, law
from labelspec.strategies.implementation import Tables
from labelspec.strategies.records import plans, splits
from labelspec.study import Plan


@st.composite
def _studies(draw: st.DrawFn, tables: Tables) -> tuple[Dataset, Plan, int]:
    split = draw(splits(tables))
    return split.dataset, draw(plans(split)), draw(st.integers(2, 4))


@law("study", cases=_studies, examples=20)
def workers_change_nothing(
    subject: Callable[[Dataset, Plan, int], object], case: tuple[Dataset, Plan, int]
) -> None:
    """A study's results are identical for any number of workers.

    A figure from a cluster must be one that a laptop can reproduce.
    """
    dataset, plan, workers = case
    expect_equal(subject(dataset, plan, workers), subject(dataset, plan, 1))
