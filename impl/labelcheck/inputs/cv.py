"""Cases for a cross-validator, and which promises it seems to make."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from labelcheck.inputs.generator import TableGenerator
from labelcheck.inputs.probing import Ask, Exchange, InputProbe
from labelcheck.inputs.table import InputTable
from labelspec.data import Dataset
from labelspec.kind import CaseMaker
from labelspec.kinds.cv import CV, CvCase
from labelspec.probes.errors import is_about_form

USUAL = TableGenerator(rows=120, shares=((0.7, 0.3), (1 / 3,) * 3), has_groups=True, has_time=True)


MOSTLY = 0.9
"""A cross-validator that keeps this share of rows apart, or in order, means to keep them all."""

_NAMES_GROUPS = re.compile("Group|Entity|Customer|Patient")
_NAMES_TIME = re.compile(
    "Time(?!s(?![a-z]))|Temporal|Chrono|Forward|Rolling|Expanding|Sliding|Backtest"
)
_TRAINS_ON_BOTH_SIDES = re.compile("Purged.*KFold|Combinatorial")


def _case(table: InputTable, in_runs: bool) -> CvCase:
    """Synthetic groups may be contiguous, as periods do. The user's own stay as they are."""
    assert table.groups is not None
    groups = np.sort(table.groups) if in_runs else table.groups
    return CvCase(table.X, table.y, groups, time=table.time, form=table.form)


def case_maker(subject: Any, data: Sequence[InputTable], ask: Ask) -> CaseMaker:
    may_run = not data or data[0].groups is None
    probe = InputProbe(ask, lambda table, rng: _case(table, may_run))
    if not (found := probe.best(USUAL.variants(data))):
        probe.refuse(CV.description, is_about_form)
    generator, in_runs = found or (next(USUAL.variants(data))[0], [])
    scattered = InputProbe(ask, lambda table, rng: _case(table, False)).exchanges(generator)
    promises = {
        "groups": _says_groups(subject) or _mostly_keeps_groups(scattered),
        "time": _says_time(subject) or _mostly_looks_back(in_runs),
        "count": hasattr(subject, "get_n_splits"),
    }
    promised = tuple(name for name, is_made in promises.items() if is_made)
    if rows := _fixed_rows(in_runs):
        generator = evolve(generator, rows=2 * rows)

    def case(table: Dataset, rng: np.random.Generator) -> CvCase:
        drawn = (
            generator.typical(rng) if rows or rng.random() < 0.5 else generator.corner(table, rng)
        )
        runs = may_run and (promises["time"] or rng.random() < 0.3)
        return evolve(_case(drawn, runs), promises=promised)

    return case


def _names(subject: Any) -> str:
    """Its class's name, and those of its public bases."""
    lineage = (subject if isinstance(subject, type) else type(subject)).__mro__
    return " ".join(one.__name__ for one in lineage if not one.__name__.startswith("_"))


def _says_groups(subject: Any) -> bool:
    """Whether its name promises groups, as scikit-learn's `GroupsConsumerMixin` does."""
    return bool(_NAMES_GROUPS.search(_names(subject)))


def _says_time(subject: Any) -> bool:
    names = _names(subject)
    return bool(_NAMES_TIME.search(names)) and not _TRAINS_ON_BOTH_SIDES.search(names)


def _folds(exchanges: list[Exchange]) -> list[tuple[CvCase, list[int], list[int]]]:
    """Those that are whole and in range, each with its case."""
    return [
        (case, *fold)
        for case, folds in exchanges
        for fold in folds
        if all(fold) and case.has_rows(fold)
    ]


def _mostly_keeps_groups(exchanges: list[Exchange]) -> bool:
    """Whether it keeps over half of the groups apart. One that ignores them keeps hardly any."""
    shared = []
    for case, train, held_out in _folds(exchanges):
        has_company = len(case.groups) > 3 * len({*case.groups})
        if has_company and 2 * len(train) > len(case.X):
            shared.append(np.isin(case.groups[held_out], case.groups[train]).mean())
    return bool(shared) and bool(np.mean(shared) < 0.5)


def _mostly_looks_back(exchanges: list[Exchange]) -> bool:
    folds = _folds(exchanges)
    in_order = [np.less.outer(train, held_out).mean() >= MOSTLY for _, train, held_out in folds]
    return len(folds) > len(exchanges) and all(in_order)


def _fixed_rows(exchanges: list[Exchange]) -> int:
    """How many rows it divides, if it was told its folds beforehand and ignores the table."""
    ends = {
        max([-1, *(row for fold in folds for side in fold for row in side)]) + 1
        for _, folds in exchanges
    }
    is_fixed = len(ends) == 1 < len({len(case.X) for case, _ in exchanges})
    return ends.pop() if is_fixed else 0
