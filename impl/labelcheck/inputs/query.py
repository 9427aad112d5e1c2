"""Cases for a query strategy: every stage of a campaign."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from labelcheck.inputs.generator import TableGenerator, some_seed, up_to
from labelcheck.inputs.probing import Ask, InputProbe
from labelcheck.inputs.table import InputTable
from labelspec.data import Dataset
from labelspec.fields import UNKNOWN
from labelspec.kind import CaseMaker
from labelspec.kinds.cases import Malformed
from labelspec.kinds.forms import Form
from labelspec.kinds.query import QUERY, QueryCase

USUAL_ROWS = 120


def _case(table: InputTable, rng: np.random.Generator) -> QueryCase:
    """Every stage of a campaign: no labels, one class seen, midway, and the pool's last rows."""
    y = table.y if table.has_classes else table.dataset().labels
    known = rng.permutation(len(table))[: up_to(rng, len(table) - 1)]
    stage = rng.random()
    if stage < 0.12:
        known = known[:0]
    elif stage < 0.24:
        known = known[y[known] == y[known[0]]]
    labels = np.full(len(table), UNKNOWN)
    labels[known] = y[known]
    batch = up_to(rng, min(len(table) - len(known), (8, 8, 30)[rng.integers(3)]))
    form = Form(library=table.form.library, columns=table.form.columns)
    return QueryCase(table.X, labels, batch, some_seed(rng), y=y, form=form)


def _midway(table: InputTable, rng: np.random.Generator) -> QueryCase:
    """A case that any strategy should answer: half of the labels are known."""
    case, batch = _case(table, rng), min(int(rng.integers(1, 4)), (len(table) + 1) // 2)
    return evolve(case, labels=np.where(np.arange(len(table)) % 2, case.y, UNKNOWN), batch=batch)


def case_maker(subject: Any, data: Sequence[InputTable], ask: Ask) -> CaseMaker:
    """A matrix, unless the strategy takes only a frame."""
    probe, usual = InputProbe(ask, _midway), TableGenerator(rows=USUAL_ROWS)
    sizes = [
        sorted(generators, key=lambda generator: generator.form.library != "numpy")
        for generators in usual.variants(data)
    ]
    if not (found := probe.best(sizes)):
        probe.refuse(QUERY.description, lambda error: isinstance(error, Malformed))
    generator = found[0] if found else sizes[0][0]

    def case(table: Dataset, rng: np.random.Generator) -> QueryCase:
        if not generator.own and (generator.rows, generator.width) == (usual.rows, usual.width):
            return _case(InputTable(table.features, table.labels, generator.form), rng)
        return _case(
            generator.typical(rng) if rng.random() < 0.4 else generator.corner(table, rng), rng
        )

    return case
