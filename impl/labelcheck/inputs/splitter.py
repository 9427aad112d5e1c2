"""Cases for a splitter."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import evolve

from labelcheck.inputs.generator import TableGenerator, some_seed
from labelcheck.inputs.probing import Ask, InputProbe
from labelspec.data import Dataset
from labelspec.kind import CaseMaker
from labelspec.kinds.cases import Malformed
from labelspec.kinds.splitter import SPLITTER, SplitterCase


def _case(table: Dataset, rng: np.random.Generator) -> SplitterCase:
    """Shares that divide the rows exactly, and shares that do not."""
    rows = [len(table), int(rng.integers(2, 41)), int(rng.integers(2, 1501))][rng.integers(3)]
    fraction = rng.choice([rng.choice([0.5, 0.25, 0.75, 0.2]), rng.integers(1, 100) / 100])
    return SplitterCase(rows, float(fraction), some_seed(rng))


def case_maker(subject: Any, data: object, ask: Ask) -> CaseMaker:
    """A splitter's cases are always the same. It remains to see that it gives indices."""
    probe = InputProbe(ask, lambda table, rng: SplitterCase(len(table), 0.25, some_seed(rng)))
    if not probe.exchanges(TableGenerator(rows=100)):
        probe.refuse(SPLITTER.description, lambda error: isinstance(error, Malformed))
    return _case


def simpler(case: SplitterCase) -> Iterator[SplitterCase]:
    for rows in sorted({*range(2, min(case.n, 30)), max(2, case.n // 2), case.n - 1} - {1}):
        if rows < case.n:
            yield from (evolve(case, n=rows), evolve(case, n=rows, fraction=0.5))
    if case.fraction != 0.5:
        yield evolve(case, fraction=0.5)
    if case.seed:
        yield evolve(case, seed=0)
