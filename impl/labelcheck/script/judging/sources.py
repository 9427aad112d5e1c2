"""Finds where an assessment's labels and features enter the script, and their order in time."""

import re
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from attrs import define
from numpy.typing import NDArray

from labelcheck.script.judging.assessments import UNSCORED, Assessment
from labelcheck.script.judging.lineage import contributors
from labelcheck.script.records import POSITION_BITS, Origin, Traced
from labelcheck.script.tables import find
from labelcheck.script.watching.locating import JOINS
from labelspec.fields import Floats, Ints

LAGS = {"shift", "rolling", "diff", "ewm", "expanding", "pct_change", "cumsum", "interpolate"}
LAGS |= {"ffill", "bfill", "backfill", "rolling_mean", "forecast", "roll"}

_LAG_IN_A_LAMBDA = re.compile(rf"lambda .*\.({'|'.join(LAGS)})\(")

DATE = re.compile(r"\d+[-/:]\w+[-/:]\d+|\d{4}-\d\d")

_ENOUGH_LABELS, _ENOUGH_VALUES = 30, 7
"""A column is recognised by so many labels, or by more than so many different ones."""

KeptColumn = tuple[Traced, int]
"""A table that the first run kept, and the position of a column in it."""


@define(eq=False, slots=False)
class Sources:
    each: Assessment

    @cached_property
    def truth(self) -> Traced | None:
        """A table of the labels: the scored ones, unless they are too few to recognise."""
        nodes = self.each.first.nodes
        fitted = [nodes[step] for fit in self.each.fits[-1:] for step in fit.inputs[1:2]]
        scored = [] if self.each.score.metric == UNSCORED else [nodes[self.each.score.labels]]
        known = [it for it in scored + fitted if it.values is not None and it.values.ndim == 1]
        tables = set(self.each.rows >> POSITION_BITS)
        known = [it for it in known if tables & set(it.ids >> POSITION_BITS)]
        levels = {it: it.values.nunique() for it in known}
        telling = (
            it
            for it in known
            if levels[it] > (1 if len(it.ids) >= _ENOUGH_LABELS else _ENOUGH_VALUES)
        )
        return next(telling, max(known, key=lambda it: len(it.ids), default=None))

    @cached_property
    def _lineage(self) -> list[Traced]:
        return contributors(self.each.first, [self.truth.step]) if self.truth else []

    def _likeness(self, node: Traced) -> Iterator[tuple[tuple[bool, ...], KeptColumn]]:
        """The columns that determine the labels, each with how surely it is their source."""
        assert self.truth
        at = find(self.truth.ids, node.ids)
        if (at >= 0).sum() < min(5, len(at)):
            return
        names = {name for it in self._lineage if it.width == 1 for name in it.columns or ()}
        labels, table = self.truth.values.to_numpy()[at >= 0], pd.DataFrame(node.values)
        for position, name in enumerate(table.columns):
            is_equal, is_recoded, is_coarser = _relation(table.iloc[at[at >= 0], position], labels)
            is_named = node.columns is not None and name in names
            if is_recoded or (is_named and is_coarser):
                yield (is_named, is_equal, is_recoded), (node, position)

    @cached_property
    def computed_labels(self) -> KeptColumn | None:
        """Where the labels first appear as they are, or recoded one to one."""
        return self._first_column(is_exact=True)

    def _first_column(self, is_exact: bool) -> KeptColumn | None:
        """The first on the labels' way that determines them, as a return does its sign."""
        for node in self._lineage:
            if node.values is not None and node is not self.truth:
                found = [it for it in self._likeness(node) if it[0][2] or not is_exact]
                if found and np.isin(self.each.real(self.each.rows), node.ids).mean() > 0.5:
                    return max(reversed(found), key=lambda it: it[0])[1]
        return None

    @cached_property
    def _loaded_labels(self) -> list[tuple[tuple[bool, ...], KeptColumn]]:
        found = [it for node in self._loaded for it in self._likeness(node)] if self.truth else []
        best: dict[int, tuple[tuple[bool, ...], KeptColumn]] = {}
        for rank, column in found:
            if rank >= best.get(column[0].step, (rank,))[0]:
                best[column[0].step] = rank, column
        top = max((rank for rank, _ in best.values()), default=())
        return [(rank, column) for rank, column in best.values() if rank[1:] >= top[1:]]

    @cached_property
    def labels(self) -> list[KeptColumn]:
        """The columns in which to change the labels."""
        loaded = [column for _, column in self._loaded_labels]
        return loaded or [*filter(None, [self._first_column(is_exact=False)])]

    @property
    def pinned(self) -> KeptColumn | None:
        """Labels that the script computes, say by a quantile, which must not move with others."""
        is_loaded = any(rank[2] for rank, _ in self._loaded_labels)
        return None if is_loaded else self.computed_labels

    @cached_property
    def _loaded(self) -> list[Traced]:
        first = self.each.first
        made = [
            it for it in self.each.ancestors if it.origin == Origin.AGGREGATED and not it.parent
        ]
        rows = np.concatenate([self.each.rows, self.each.fitted])
        nodes = [*(first.nodes[step] for step in first.loads), *made]
        return [it for it in nodes if it.values is not None and np.isin(it.ids, rows).any()]

    @cached_property
    def features(self) -> list[Traced]:
        """The tables in which to change the features."""
        if self._loaded:
            return self._loaded
        inputs = [step for predict in self.each.predicts for step in predict.inputs]
        made = [
            node
            for node in self.each.first.ancestors(inputs or [self.each.score.step])
            if node.values is not None
            and node.origin == Origin.GENERATED
            and np.isin(self.each.real(self.each.rows), node.ids).all()
            and (node.width > 1 or isinstance(node.values, pd.DataFrame))
            and node.site.name not in ("arange", "zeros", "ones", "permutation", "empty", "full")
        ]
        frames = [it for it in made if it.site.name == "DataFrame"]
        return (frames or [it for it in made if it.width > 1] or made)[:1]

    @cached_property
    def joined(self) -> dict[Traced, list[int]]:
        """The joins on the way, each with the positions of the features that it adds."""
        nodes, found = self.each.first.nodes, {}
        labels = {name for it in self._lineage if it.width == 1 for name in it.columns or ()}
        for node in self.each.first.row_sources(self.each.tables):
            if node.site.name in JOINS and node.columns and node.parent:
                old = labels.union(nodes[node.parent].columns or node.columns)
                found[node] = [at for at, name in enumerate(node.columns) if name not in old]
        return found

    def label_positions(self, node: Traced) -> list[int]:
        return [position for table, position in self.labels if table is node]

    @cached_property
    def is_lagged(self) -> bool:
        sites = {node.site for node in self.each.ancestors}
        return any(it.name in LAGS or _LAG_IN_A_LAMBDA.search(it.place.code) for it in sites)

    @cached_property
    def _order(self) -> tuple[pd.Series, bool]:
        """Each row's moment, by id, and whether the split keeps to that order."""
        rows, fitted = self.each.real(self.each.rows), self.each.real(self.each.fitted)
        ids = np.union1d(rows, fitted)
        by_position = pd.Series(ids % 2**POSITION_BITS, ids, float)
        is_beside = np.isin(fitted >> POSITION_BITS, rows >> POSITION_BITS)
        dates = [it[~it.index.duplicated()].reindex(ids) for it in self._dates()]
        dates = [it for it in dates if it.notna().all()]
        for moments in dates:
            if len(fitted) and moments[fitted].max() <= moments[rows].min():
                return moments, True
        if (np.diff(np.sort(rows)) > 0).all() and self._is_a_block(rows):
            return by_position.where(
                ~np.isin(ids, rows), pd.Series(range(len(rows)), rows) + 2.0**40
            ), True
        if len(fitted) and by_position[fitted[is_beside]].max() < by_position[rows].min():
            return by_position, True
        return (dates[0] if dates and self.is_lagged else by_position), False

    def _is_a_block(self, rows: Ints) -> bool:
        """Whether the scored rows stood together, in this order, in the table that was split."""
        path = self.each.first.row_path(self.each.score.labels)
        whole = next((node.ids for node in path if len(node.ids) > 1.2 * len(rows)), None)
        return whole is None or bool((np.diff(find(rows, whole)) == 1).all())

    def _dates(self) -> Iterator[pd.Series]:
        by_name: dict[Hashable, list[pd.Series]] = {}
        for node in self.features:
            for name, column in (
                pd.DataFrame(node.values).reset_index(allow_duplicates=True).items()
            ):
                if is_dates(column):
                    seconds = (as_dates(column) - pd.Timestamp(0)).dt.total_seconds()
                    by_name.setdefault(name, []).append(seconds.set_axis(node.ids))
        return map(pd.concat, by_name.values())

    def moments(self, rows: Ints) -> Floats:
        moments: Floats = self._order[0].reindex(rows).to_numpy(float)
        return moments

    @property
    def is_in_order(self) -> bool:
        return self._order[1]

    @property
    def is_a_series(self) -> bool:
        """Whether a row's prediction may fairly use earlier rows."""
        return self.is_in_order or self.is_lagged


def is_dates(column: pd.Series) -> bool:
    known = column.iloc[:50].dropna()
    is_text = len(known) > 0 and all(DATE.match(str(cell)) for cell in known)
    return column.dtype.kind == "M" or (column.dtype.kind == "O" and is_text)


def as_dates(column: pd.Series) -> pd.Series:
    """With the month first, unless more of them can be read with the day first."""
    readings = [
        pd.to_datetime(column, errors="coerce", utc=True, dayfirst=it) for it in (False, True)
    ]
    return max(readings, key=pd.Series.count).dt.tz_localize(None)


def _relation(column: pd.Series, labels: NDArray[Any]) -> tuple[bool, bool, bool]:
    """Whether the labels equal the column, recode it one to one, or merge some of its values."""
    if column.isna().mean() > 0.5:  # A few cells would match any labels.
        return False, False, False
    cells, labels = column.to_numpy()[column.notna()], labels[column.notna()]
    try:
        (codes, levels), (classes, names) = pd.factorize(cells), pd.factorize(labels)
    except TypeError:  # Cells that are lists.
        return False, False, False
    if len(names) < 2 or len(np.unique(codes * (len(names) + 1) + classes)) > len(levels):
        return False, False, False
    is_equal = bool((cells.astype(object) == labels.astype(object)).all())
    is_telling = is_equal or len(levels) <= max(2, len(cells) / 4) or _is_monotone(cells, labels)
    is_one_to_one = len(names) == len(levels) or len(names) > max(
        _ENOUGH_LABELS, 0.98 * len(levels)
    )
    return is_equal, is_telling and is_one_to_one, is_telling


def _is_monotone(cells: NDArray[Any], labels: NDArray[Any]) -> bool:
    try:
        ordered = labels[np.argsort(cells.astype(float), kind="stable")]
        steps = np.diff(
            ordered.astype(float) if labels.dtype != object else pd.factorize(ordered)[0]
        )
    except (TypeError, ValueError):
        return False
    return bool((steps >= 0).all() or (steps <= 0).all())
