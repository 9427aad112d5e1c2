"""Cases for a pipeline: tables that it takes, a held-out mask and a budget."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any

import numpy as np
from attrs import evolve

from labelcheck.addresses import OUR_FOLDERS
from labelcheck.inputs.generator import TableGenerator, some_seed, up_to
from labelcheck.inputs.probing import Ask, InputProbe
from labelcheck.inputs.table import InputTable
from labelspec.data import Dataset
from labelspec.kind import CaseMaker
from labelspec.kinds.parameters import named_roles
from labelspec.kinds.pipeline import PIPELINE, PipelineAnswer, PipelineCase, RowMask, budget_modes
from labelspec.probes.calls import is_varied
from labelspec.probes.errors import is_about_form

USUAL = TableGenerator(rows=240, shares=((0.8, 0.2), (0.75, 0.25), (0.55, 0.45)))
"""Enough rows for boosted trees to split, and a class that is often rare enough to oversample."""

TYPICAL_SHARE = 0.7
"""The share of cases with a typical table. The others have a small or an odd one."""

TINY_BUDGET_SHARE = 0.3
"""The share of those with so small a budget that the labels may all be of one class."""

LARGEST_BUDGET = 600
"""However large the table. A loop that refits after each label would seem to hang on more."""

LOOP_BUDGETS, SEVERAL_ROUNDS = (24, 48, 96), 6
"""A loop mostly gets the first of these budgets that takes so many times the work of a tiny one."""

LONG_LOOP_SHARE, LONG_LOOP_FACTOR = 0.1, 4
"""This share of its cases get so many times that budget, for the faults of late rounds."""


def _case(
    has_budget: bool, table: InputTable, rng: np.random.Generator, most: int = LARGEST_BUDGET
) -> PipelineCase:
    """A typical case has a budget for most of its train rows, and any other has any budget."""
    held_out = _held_out(table, rng)
    kept = ~(held_out & _has_a_new_category(table, ~held_out))
    if not kept.all() and 2 * (kept & held_out).sum() >= held_out.sum():
        table, held_out = table.take(kept), held_out[kept]
    keys: dict[str, Any] = {"groups": table.groups, "time": table.time, "form": table.form}
    case = PipelineCase(table.X, table.y, held_out, None, some_seed(rng), **keys)
    if not has_budget:
        return case
    off_limits = int(case.shares_a_group.sum()) if table.time is None else 0
    most = min(most, max(1, len(case.train) - off_limits))
    if table.form.origin == "corner":
        return evolve(case, budget=up_to(rng, most))
    return evolve(case, budget=max(1, int(most * rng.uniform(0.6, 1))))


def _held_out(table: InputTable, rng: np.random.Generator) -> RowMask:
    """A fifth to two fifths of the rows: the latest, or parts of a few groups, or any."""
    count = max(1, int(len(table) * rng.uniform(0.2, 0.4)))
    if table.time is not None:
        later: RowMask = table.time > table.time[-count - 1]
        return later if later.any() else np.arange(len(table)) >= len(table) - count
    turn = rng.random(len(table))
    if table.groups is not None:
        # A group's rows are held out together, but for a third of them, which come last.
        groups = np.unique(table.groups, return_inverse=True)[1]
        turn = rng.random(groups.max() + 1)[groups] + (turn < 1 / 3)
    return np.isin(np.arange(len(table)), np.argsort(turn, kind="stable")[:count])


def _has_a_new_category(table: InputTable, train: RowMask) -> RowMask:
    """Rows with a value that train lacks, though mostly by the bad luck of a small sample."""
    is_new = np.zeros(len(table), dtype=bool)
    for column, cells in zip(table.form.columns, table.X.T, strict=False):
        unseen = ~np.isin(cells, cells[train]) & ~np.isnan(cells)
        if column.role == "category" and 10 * unseen.sum() < (~train).sum():
            is_new |= unseen
    return is_new


def case_maker(subject: Any, data: Sequence[InputTable], ask: Ask) -> CaseMaker:
    roles = named_roles(subject)
    usual = evolve(USUAL, has_groups="groups" in roles, has_time="time" in roles)
    for has_budget in budget_modes(subject):
        make = partial(_case, has_budget)
        probe = InputProbe(ask, make, PipelineCase.held_out_predictions, _buys_wrongly)
        if found := probe.best(usual.variants(data)):
            generator = probe.with_output_type(*found)
            break
    else:
        probe.refuse(PIPELINE.description, lambda error: is_about_form(error, subject))
        generator = next(usual.variants(data))[0]
    short = _budget_of_a_short_loop(ask, found[1][0][0]) if found and has_budget else None

    def case(table: Dataset, rng: np.random.Generator) -> PipelineCase:
        most = LARGEST_BUDGET
        if short:
            most = short if rng.random() >= LONG_LOOP_SHARE else LONG_LOOP_FACTOR * short
        if rng.random() >= TYPICAL_SHARE:
            return make(generator.corner(table, rng), rng, most)
        typical = make(generator.typical(rng), rng, most)
        if typical.budget and rng.random() < TINY_BUDGET_SHARE:
            budget = min(typical.budget, int(rng.integers(2, 5)))
            return evolve(typical, budget=budget, form=evolve(typical.form, origin="corner"))
        return typical

    return case


def _buys_wrongly(case: PipelineCase, answer: PipelineAnswer) -> bool:
    return len({*answer.bought} & {*case.train}) < len(answer.bought)


def _budget_of_a_short_loop(ask: Ask, case: PipelineCase) -> int | None:
    """For a pipeline that refits as it buys: a small budget at which it plays several rounds.

    Work is measured in function calls, which unlike seconds are the same on every machine.
    """
    one_round, _ = _counting_calls(ask, evolve(case, budget=min(4, case.budget or 1)))
    for budget in (one for one in LOOP_BUDGETS if 2 * one <= (case.budget or 0)):
        calls, answer = _counting_calls(ask, evolve(case, budget=budget))
        if answer is None or calls < SEVERAL_ROUNDS * one_round:
            continue
        if is_varied(case.held_out_predictions(answer)) or _buys_wrongly(case, answer):
            return budget if _counting_calls(ask, case)[0] >= 1.5 * calls else None
    return None


def _counting_calls(ask: Ask, case: PipelineCase) -> tuple[int, PipelineAnswer | None]:
    """How many functions the subject calls, and its answer unless it raises."""
    calls, answer = 0, None

    def count(frame: FrameType, event: str, _: object) -> None:
        nonlocal calls
        calls += event.endswith("call") and not frame.f_code.co_filename.startswith(OUR_FOLDERS)

    if sys.getprofile() is None:  # Another profiler could not be put back.
        sys.setprofile(count)
        try:
            with suppress(Exception, SystemExit):
                answer = ask(case)
        finally:
            sys.setprofile(None)
    return calls, answer
