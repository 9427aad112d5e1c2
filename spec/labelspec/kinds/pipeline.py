"""The kind `pipeline`: a whole analysis, from a table to its predictions."""

import inspect
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike, NDArray

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints, by_value, floats
from labelspec.kind import CaseMaker, Kind
from labelspec.kinds.cases import Malformed, as_indices, as_pair, some_seed, up_to
from labelspec.kinds.forms import Form, TableCase, by_value_if_given, vector
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.kinds.parameters import bind, named_roles
from labelspec.kinds.rows import Rows
from labelspec.kinds.simplify import simpler
from labelspec.kinds.suiting import Ask, Suiting, is_about_form
from labelspec.kinds.supply import Supply

USUAL = Supply(rows=240, shares=((0.8, 0.2), (0.75, 0.25), (0.55, 0.45)))
"""Enough rows for boosted trees to split, and a class that is often rare enough to oversample."""

TYPICAL_SHARE = 0.7
"""The share of cases with a typical table. The others have a small or an odd one."""

FRUGAL_SHARE = 0.3
"""The share of those with so small a budget that the labels may all be of one class."""

Mask = NDArray[np.bool_]


class PipelineAnswer(NamedTuple):
    bought: list[int]
    """The rows whose labels the pipeline says it used, ascending. With no budget, all of train."""

    predictions: list[Any]
    """Each row's class, number or list of shares. None for a row that was not predicted."""


def _mask(values: ArrayLike) -> Mask:
    return np.frombuffer(np.asarray(values, dtype=bool).tobytes(), dtype=bool)


@frozen
class PipelineCase(TableCase[PipelineAnswer]):
    """Everything that a notebook can see, including what it should not look at."""

    X: Floats = field(converter=floats, eq=by_value)
    """One row per example, held out or not. NaN is a gap."""

    y: NDArray[Any] = field(converter=vector, eq=by_value)
    """Every row's class, or its number as a float, paid for or not."""

    held_out: Mask = field(converter=_mask, eq=by_value)
    """True for the rows kept for scoring: at least one. Where there is a time, the latest."""

    budget: int | None
    """How many labels may be bought, from one to all of train. None if the subject takes none."""

    seed: int
    """The only source of chance that the subject may use."""

    groups: Ints | None = field(default=None, converter=vector, eq=by_value_if_given, kw_only=True)
    """Each row's entity. Some entities have rows on both sides."""

    time: Floats | None = field(default=None, converter=vector, eq=by_value_if_given, kw_only=True)
    """Each row's moment. The rows are in this order."""

    form: Form = field(default=Form(), kw_only=True)

    @property
    def train(self) -> list[int]:
        return as_indices(np.flatnonzero(~self.held_out))

    @property
    def known(self) -> NDArray[Any]:
        return self.y.compress(~self.held_out)

    @property
    def shares_a_group(self) -> Mask:
        """True for the train rows of the entities that are also held out."""
        if self.groups is None:
            return np.zeros_like(self.held_out)
        return ~self.held_out & np.isin(self.groups, self.groups[self.held_out])

    def held_out_predictions(self, answer: PipelineAnswer) -> list[Any]:
        return [answer.predictions[row] for row in np.flatnonzero(self.held_out)]

    def within_means(self) -> Self | None:
        if self.budget == 0 or not 1 <= len(self.train) < len(self.X):
            return None
        return evolve(self, budget=self.budget and min(self.budget, len(self.train)))

    def named_arguments(self) -> dict[str, Any]:
        return super().named_arguments() | {
            "X": self.form.table(self.X),
            "y": self.form.target(self.y),
            "groups": self.form.key("groups", self.X, self.groups),
            "time": self.form.key("time", self.X, self.time),
        }

    def apply(self, subject: Any, arguments: list[Any]) -> PipelineAnswer:
        positional, named = bind(subject, *arguments)
        bought, answer = self._purchases_and_rest(subject(*positional, **named))
        predictions = self.form.predictions(answer, len(self.X), int(self.held_out.sum()))
        if len(predictions) < len(self.X):
            in_turn = iter(predictions)
            predictions = [next(in_turn) if is_held_out else None for is_held_out in self.held_out]
        return PipelineAnswer(bought, predictions)

    def _purchases_and_rest(self, answer: Any) -> tuple[list[int], Any]:
        if self.budget is None and not (isinstance(answer, tuple) and len(answer) == 2):
            return self.train, answer
        bought, rest = as_pair(answer, "(bought, predictions)")
        rows = sorted(as_indices(bought))
        if self.budget is None and len({*rows}) < len(rows):
            raise Malformed("with no budget, the answer must be the predictions alone", answer)
        return rows, rest


def _case(has_budget: bool, table: Rows, rng: np.random.Generator) -> PipelineCase:
    """A typical case has a budget for most of its train rows, and any other has any budget."""
    held_out = _held_out(table, rng)
    kept = ~(held_out & _has_a_new_category(table, ~held_out))
    if not kept.all() and 2 * (kept & held_out).sum() >= held_out.sum():
        table, held_out = table.take(kept), held_out[kept]
    keys: dict[str, Any] = {"groups": table.groups, "time": table.time, "form": table.form}
    case = PipelineCase(table.X, table.y, held_out, None, some_seed(rng), **keys)
    if not has_budget:
        return case
    most = max(1, len(case.train) - (case.shares_a_group.sum() if table.time is None else 0))
    if table.form.origin == "corner":
        return evolve(case, budget=up_to(rng, most))
    return evolve(case, budget=max(1, int(most * rng.uniform(0.6, 1))))


def _held_out(table: Rows, rng: np.random.Generator) -> Mask:
    """A fifth to two fifths of the rows: the latest, or parts of a few groups, or any."""
    count = max(1, int(len(table) * rng.uniform(0.2, 0.4)))
    if table.time is not None:
        later: Mask = table.time > table.time[-count - 1]
        return later if later.any() else np.arange(len(table)) >= len(table) - count
    turn = rng.random(len(table))
    if table.groups is not None:
        # A group's rows are held out together, but for a third of them, which come last.
        groups = np.unique(table.groups, return_inverse=True)[1]
        turn = rng.random(groups.max() + 1)[groups] + (turn < 1 / 3)
    return np.isin(np.arange(len(table)), np.argsort(turn, kind="stable")[:count])


def _has_a_new_category(table: Rows, train: Mask) -> Mask:
    """Rows with a value that train lacks, though mostly by the bad luck of a small sample."""
    is_new = np.zeros(len(table), dtype=bool)
    for column, cells in zip(table.form.columns, table.X.T, strict=False):
        unseen = ~np.isin(cells, cells[train]) & ~np.isnan(cells)
        if column.role == "category" and 10 * unseen.sum() < (~train).sum():
            is_new |= unseen
    return is_new


def _budgets(subject: Any) -> list[bool]:
    """Whether it can be called with a budget, without, or either way."""
    ways = []
    for budget in (1, None):
        with suppress(TypeError):
            bind(subject, "X", "y", "held_out", budget, "seed", "groups", "time")
            ways.append(budget is not None)
    if not ways:
        raise TypeError(f"it takes {inspect.signature(subject)}")
    return ways


def _suit(subject: Any, data: Sequence[Rows], ask: Ask) -> CaseMaker:
    roles = named_roles(subject)
    usual = evolve(USUAL, has_groups="groups" in roles, has_time="time" in roles)
    for has_budget in _budgets(subject):
        suiting = Suiting(ask, partial(_case, has_budget), PipelineCase.held_out_predictions)
        if found := suiting.best(usual.variants(data)):
            supply = suiting.with_its_predictions(*found)
            break
    else:
        suiting.refuse(PIPELINE.description, is_about_form)
        supply = next(usual.variants(data))[0]

    def case(table: Dataset, rng: np.random.Generator) -> PipelineCase:
        if rng.random() >= TYPICAL_SHARE:
            return _case(has_budget, supply.corner(table, rng), rng)
        typical = _case(has_budget, supply.typical(rng), rng)
        if typical.budget and rng.random() < FRUGAL_SHARE:
            budget = min(typical.budget, int(rng.integers(2, 5)))
            return evolve(typical, budget=budget, form=evolve(typical.form, origin="corner"))
        return typical

    return case


PIPELINE = Kind(
    "pipeline",
    "`f(X, y, held_out)` gives predictions, and `f(X, y, held_out, budget, seed)` gives "
    "`(bought, predictions)`. Either may also take `seed`, `groups` and `time`.",
    suit=_suit,
    interface=_budgets,
    needs=TABLE_NEEDS,
    simpler=simpler,
)
