"""The kind `cv`: a cross-validator with scikit-learn's `split(X, y, groups)`."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints, by_value, floats
from labelspec.kind import CaseMaker, Kind
from labelspec.kinds.cases import as_indices, as_pair, has_method, new_instance
from labelspec.kinds.forms import Form, TableCase, vector
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.kinds.rows import Rows
from labelspec.kinds.simplify import simpler
from labelspec.kinds.splitter import SplitterAnswer
from labelspec.kinds.suiting import Ask, Exchange, Suiting, is_about_form
from labelspec.kinds.supply import Supply

USUAL = Supply(rows=120, shares=((0.7, 0.3), (1 / 3,) * 3), has_groups=True, has_time=True)

MOST_FOLDS = 200
"""Only so many folds are looked at, as some cross-validators have all but no end of them."""

MOSTLY = 0.9
"""A cross-validator that keeps this share of rows apart, or in order, means to keep them all."""

_NAMES_GROUPS = re.compile("Group|Entity|Customer|Patient")
_NAMES_TIME = re.compile(
    "Time(?!s(?![a-z]))|Temporal|Chrono|Forward|Rolling|Expanding|Sliding|Backtest"
)
_TRAINS_ON_BOTH_SIDES = re.compile("Purged.*KFold|Combinatorial")


@frozen
class CvCase(TableCase[list[SplitterAnswer]]):
    """A table to divide. The answer is each fold's train and held-out rows."""

    X: Floats = field(converter=floats, eq=by_value)
    y: NDArray[Any] = field(converter=vector, eq=by_value)

    groups: Ints = field(converter=vector, eq=by_value)
    """Each row's entity."""

    time: Floats = field(converter=vector, eq=by_value, kw_only=True)
    """Each row's moment. The subject knows it only by the rows' order."""

    promises: tuple[str, ...] = field(default=(), kw_only=True)
    """Which of "groups", "time" and a "count" of its folds the subject means to keep to."""

    form: Form = field(default=Form(), kw_only=True)

    @property
    def known(self) -> NDArray[Any]:
        return self.y

    def has_rows(self, fold: SplitterAnswer) -> bool:
        return {*fold.train, *fold.held_out} <= {*range(len(self.X))}

    def named_arguments(self) -> dict[str, Any]:
        groups = self.form.key("groups", self.X, self.groups)
        return {"X": self.form.table(self.X), "y": self.form.target(self.y), "groups": groups}

    def apply(self, subject: Any, arguments: list[Any]) -> list[SplitterAnswer]:
        folds = islice(new_instance(subject).split(*arguments), MOST_FOLDS)
        return [SplitterAnswer(*map(self._rows, as_pair(one, "(train, test)"))) for one in folds]

    def _rows(self, side: Any) -> list[int]:
        """scikit-learn takes a mask as well as row numbers."""
        is_mask = getattr(side, "dtype", None) == np.bool_ and side.shape == self.y.shape
        return as_indices(np.flatnonzero(side) if is_mask else side)


def _case(table: Rows, in_runs: bool) -> CvCase:
    """Made-up groups may come in runs, as periods do. The user's own stay as they are."""
    assert table.groups is not None
    groups = np.sort(table.groups) if in_runs else table.groups
    return CvCase(table.X, table.y, groups, time=table.time, form=table.form)


def _suit(subject: Any, data: Sequence[Rows], ask: Ask) -> CaseMaker:
    may_run = not data or data[0].groups is None
    suiting = Suiting(ask, lambda table, rng: _case(table, may_run))
    if not (found := suiting.best(USUAL.variants(data))):
        suiting.refuse(CV.description, is_about_form)
    supply, in_runs = found or (next(USUAL.variants(data))[0], [])
    scattered = Suiting(ask, lambda table, rng: _case(table, False)).exchanges(supply)
    promises = {
        "groups": _says_groups(subject) or _mostly_keeps_groups(scattered),
        "time": _says_time(subject) or _mostly_looks_back(in_runs),
        "count": hasattr(subject, "get_n_splits"),
    }
    promised = tuple(name for name, is_made in promises.items() if is_made)
    if rows := _fixed_rows(in_runs):
        supply = evolve(supply, rows=2 * rows)

    def case(table: Dataset, rng: np.random.Generator) -> CvCase:
        drawn = supply.typical(rng) if rows or rng.random() < 0.5 else supply.corner(table, rng)
        runs = may_run and (promises["time"] or rng.random() < 0.3)
        return evolve(_case(drawn, runs), promises=promised)

    return case


def _names(subject: Any) -> str:
    """Its class's name, and those of its public bases."""
    lineage = (subject if isinstance(subject, type) else type(subject)).__mro__
    return " ".join(one.__name__ for one in lineage if not one.__name__.startswith("_"))


def _says_groups(subject: Any) -> bool:
    """By its name; scikit-learn's own all descend from a `GroupsConsumerMixin`."""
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
    """One that ignores scattered groups keeps hardly any apart, so here most is more than half."""
    shared = []
    for case, train, held_out in _folds(exchanges):
        has_company = np.unique_counts(case.groups).counts.mean() > 3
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


CV = Kind(
    "cv",
    "An object or class with scikit-learn's `split(X, y, groups)`.",
    suit=_suit,
    interface=lambda subject: has_method(subject, "split", "X", "y", "groups"),
    needs=TABLE_NEEDS,
    simpler=simpler,
)
