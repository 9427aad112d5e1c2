"""The kind `query`: a strategy that picks the rows to label next."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from attrs import evolve, field, frozen

from labelspec.data import Dataset
from labelspec.fields import UNKNOWN, Floats, Ints, by_value, floats, ints
from labelspec.kind import CaseMaker, Kind, takes
from labelspec.kinds.cases import Malformed, as_indices, some_seed, up_to
from labelspec.kinds.forms import Form, TableCase, by_value_if_given, vector
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.kinds.rows import Rows
from labelspec.kinds.simplify import simpler
from labelspec.kinds.suiting import Ask, Suiting
from labelspec.kinds.supply import Supply

USUAL_ROWS = 120


@frozen
class QueryCase(TableCase[list[int]]):
    """A partly labelled table, and a request for the rows to label next."""

    X: Floats = field(converter=floats, eq=by_value)
    """One row per example."""

    labels: Ints = field(converter=ints, eq=by_value)
    """Each row's class, or -1 where it is unknown."""

    batch: int
    """How many rows to pick: at least one, and no more than the pool holds."""

    seed: int
    """The only source of chance that the subject may use."""

    y: Ints = field(default=None, converter=vector, eq=by_value_if_given, kw_only=True)
    """Every row's true class, with which a law can play on. The subject is not given it."""

    form: Form = field(default=Form(), kw_only=True)

    @property
    def pool(self) -> list[int]:
        """The rows whose class is unknown."""
        return as_indices(np.flatnonzero(self.labels == UNKNOWN))

    @property
    def known(self) -> Ints:
        return self.labels.compress(self.labels != UNKNOWN)

    def after_buying(self, rows: Sequence[int]) -> Self | None:
        """The next round, in which these rows' classes are known. None if the pool is spent."""
        is_bought = np.isin(np.arange(len(self.X)), rows)
        return evolve(self, labels=np.where(is_bought, self.y, self.labels)).within_means()

    def within_means(self) -> Self | None:
        batch = min(self.batch, len(self.pool))
        return evolve(self, batch=batch) if batch and len(self.X) >= 2 else None

    def named_arguments(self) -> dict[str, Any]:
        return super().named_arguments() | {"X": self.form.table(self.X)}

    def apply(self, subject: Any, arguments: list[Any]) -> list[int]:
        return as_indices(subject(*arguments))


def _case(table: Rows, rng: np.random.Generator) -> QueryCase:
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


def _midway(table: Rows, rng: np.random.Generator) -> QueryCase:
    """A case that any strategy should answer: half of the labels are known."""
    case, batch = _case(table, rng), min(int(rng.integers(1, 4)), (len(table) + 1) // 2)
    return evolve(case, labels=np.where(np.arange(len(table)) % 2, case.y, UNKNOWN), batch=batch)


def _suit(subject: Any, data: Sequence[Rows], ask: Ask) -> CaseMaker:
    """A matrix, unless the strategy takes only a frame."""
    suiting, usual = Suiting(ask, _midway), Supply(rows=USUAL_ROWS)
    sizes = [
        sorted(supplies, key=lambda supply: supply.form.library != "numpy")
        for supplies in usual.variants(data)
    ]
    if not (found := suiting.best(sizes)):
        suiting.refuse(QUERY.description, lambda error: isinstance(error, Malformed))
    supply = found[0] if found else sizes[0][0]

    def case(table: Dataset, rng: np.random.Generator) -> QueryCase:
        if not supply.own and (supply.rows, supply.width) == (usual.rows, usual.width):
            return _case(Rows(table.features, table.labels, supply.form), rng)
        return _case(supply.typical(rng) if rng.random() < 0.4 else supply.corner(table, rng), rng)

    return case


QUERY = Kind(
    "query",
    "`f(X, labels, batch, seed)` gives the indices of `batch` rows to label next.",
    suit=_suit,
    interface=takes("X", "labels", "batch", "seed"),
    needs=TABLE_NEEDS,
    simpler=simpler,
)
