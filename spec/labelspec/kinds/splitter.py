"""The kind `splitter`: a function that divides rows into train and held-out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, frozen

from labelspec.data import Dataset
from labelspec.kind import CaseMaker, Kind, takes
from labelspec.kinds.cases import Case, Malformed, as_indices, as_pair, some_seed
from labelspec.kinds.suiting import Ask, Suiting
from labelspec.kinds.supply import Supply


class SplitterAnswer(NamedTuple):
    train: list[int]
    held_out: list[int]


@frozen
class SplitterCase(Case[SplitterAnswer]):
    """A request to divide some rows."""

    n: int
    """How many rows there are: at least two."""

    fraction: float
    """The share to hold out, strictly between 0 and 1."""

    seed: int
    """The only source of chance that the subject may use."""

    def apply(self, subject: Any, arguments: list[Any]) -> SplitterAnswer:
        return SplitterAnswer(*map(as_indices, as_pair(subject(*arguments), "(train, held_out)")))


def splitter_case(table: Dataset, rng: np.random.Generator) -> SplitterCase:
    """Shares that divide the rows exactly, and shares that do not."""
    rows = [len(table), int(rng.integers(2, 41)), int(rng.integers(2, 1501))][rng.integers(3)]
    fraction = rng.choice([rng.choice([0.5, 0.25, 0.75, 0.2]), rng.integers(1, 100) / 100])
    return SplitterCase(rows, float(fraction), some_seed(rng))


def _suit(subject: Any, data: object, ask: Ask) -> CaseMaker:
    """A splitter's cases are always the same. It remains to see that it gives indices."""
    suiting = Suiting(ask, lambda table, rng: SplitterCase(len(table), 0.25, some_seed(rng)))
    if not suiting.exchanges(Supply(rows=100)):
        suiting.refuse(SPLITTER.description, lambda error: isinstance(error, Malformed))
    return splitter_case


def _simpler(case: SplitterCase) -> Iterator[SplitterCase]:
    for rows in sorted({*range(2, min(case.n, 30)), max(2, case.n // 2), case.n - 1} - {1}):
        if rows < case.n:
            yield from (evolve(case, n=rows), evolve(case, n=rows, fraction=0.5))
    if case.fraction != 0.5:
        yield evolve(case, fraction=0.5)
    if case.seed:
        yield evolve(case, seed=0)


SPLITTER = Kind(
    "splitter",
    "`f(n, fraction, seed)` gives `(train, held_out)` indices.",
    suit=_suit,
    interface=takes("n", "fraction", "seed"),
    needs={"rows=N": lambda case, rows: case.n >= rows},
    simpler=_simpler,
)
