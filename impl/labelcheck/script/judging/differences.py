"""What differs, for one assessment, between the first run and a run with changed rows."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from attrs import define

from labelcheck.script.judging.assessments import Assessment
from labelcheck.script.judging.changing import MOST_LEVELS
from labelcheck.script.judging.findings import Inconclusive
from labelcheck.script.judging.lineage import contributors, learns_from, moved_rows
from labelcheck.script.judging.sources import Sources
from labelcheck.script.records import NO_ROWS, Recording, Traced
from labelcheck.script.tables import find
from labelspec.fields import Ints
from labelspec.kinds.pipeline import RowMask

OWN_SHIFT = 3
"""A column holds a row's own label if changed rows move this many times as far as others."""


@define(slots=False)
class Differences:
    each: Assessment
    sources: Sources
    second: Recording
    changed: Literal["labels", "features"]
    rows: Ints

    @cached_property
    def _watched(self) -> Ints:
        """The scored rows whose predictions must stay. In a series, later ones may move."""
        rows = np.unique(self.each.real(self.each.rows))
        if self.sources.is_a_series and len(self.rows):
            moments, start = self.sources.moments(rows), self.sources.moments(self.rows).min()
            is_unknown = np.isnan(moments) & (not self.sources.is_lagged)
            rows = rows[
                is_unknown | (moments <= start if self.changed == "labels" else moments < start)
            ]
        return rows

    @cached_property
    def train_rows(self) -> Ints:
        return np.setdiff1d(self.each.real(self.each.fitted), self.rows)

    @cached_property
    def other_rows(self) -> Ints:
        return np.setdiff1d(self._watched, self.rows)

    @cached_property
    def own_rows(self) -> Ints:
        return np.intersect1d(self._watched, self.rows) if self.changed == "labels" else NO_ROWS

    def _moved(self, step: int, rows: Ints) -> bool:
        before = self.each.first.nodes[step]
        moved = moved_rows(before, self.second.nodes.get(step), rows)
        return moved is not None and bool(moved.any())

    @cached_property
    def fit_inputs(self) -> list[int]:
        """The steps of the fitted tables that moved."""
        steps = dict.fromkeys(step for fit in self.each.fits for step in fit.inputs)
        return [step for step in steps if self._moved(step, self.train_rows)]

    @cached_property
    def settings(self) -> bool:
        return any(fit.settings != self.second.fits[fit.step].settings for fit in self.each.fits)

    @cached_property
    def inputs(self) -> list[int]:
        return [*dict.fromkeys(step for predict in self.each.predicts for step in predict.inputs)]

    @cached_property
    def other_inputs(self) -> list[int]:
        return [step for step in self.inputs if self._moved(step, self.other_rows)]

    @cached_property
    def filters(self) -> dict[Traced, Literal["fit", "scored rows"]]:
        """The filters that would have kept other rows."""
        truth = self.sources.truth
        is_by_class = truth is None or truth.values.nunique() <= MOST_LEVELS
        if self.changed == "labels" and is_by_class:
            return {}  # Taking rows class by class is stratification.
        found: dict[Traced, Literal["fit", "scored rows"]] = {}
        path = {node.step: node for node in self.each.first.row_sources(self.each.tables)}
        for step, rows in self.second.diverged.items():
            if (node := path.get(step)) and node.parent and len(rows):
                dropped = np.setdiff1d(self.each.first.nodes[node.parent].ids, node.ids)
                is_lost = len(dropped) and not np.isin(dropped, self.each.fitted).any()
                if self.changed == "labels" and is_lost and np.isin(rows, self.rows).any():
                    found[node] = "scored rows"
                elif len(np.setdiff1d(rows, self.rows)):
                    found[node] = "fit"
        return found

    @cached_property
    def rankings(self) -> list[Traced]:
        """Rankings of columns on changed rows. The same columns may win, but only by luck."""
        first, steps = self.each.first, [fit.step for fit in self.each.fits]
        ranks = [node for node in self.each.ancestors if node.role == "ranks"]
        if self.changed == "labels" or not ranks or self.each.kind == "overlapping":
            return []
        reaching = {*contributors(first, steps)}
        return [node for node in ranks if node in reaching and learns_from(first, node, self.rows)]

    def predictions(self, rows: Ints, only_predicts: bool = False) -> bool:
        """Whether any of these rows' predictions moved, as made or as scored."""
        each, events = (
            self.each,
            [*self.each.predicts, *([] if only_predicts else [self.each.score])],
        )
        for event in events:
            before, after = (run.predictions.get(event.step) for run in (each.first, self.second))
            if before is None or after is None or len(before) != len(event.rows):
                continue
            ids = (
                each.score.rows
                if len(before) == len(each.score.rows) == len(each.rows)
                else event.rows
            )
            if before.shape[1:] != after.shape[1:]:
                return True
            again = (self.second.scores.get(event.step) or self.second.predicts[event.step]).rows
            here = np.flatnonzero(np.isin(ids, rows))
            there = here if np.array_equal(again, event.rows) else find(event.rows[here], again)
            if _differ(before[here[there >= 0]], after[there[there >= 0]]).any():
                return True
        return False

    @cached_property
    def own_columns(self) -> Ints:
        """The model's input columns that follow a row's own label."""
        for step in self.inputs if len(self.own_rows) else ():
            before, after = self.each.first.nodes[step], self.second.nodes[step]
            if (
                before.matrix is None
                or after.matrix is None
                or before.matrix.shape != after.matrix.shape
            ):
                continue
            truth = self.each.first.nodes[self.each.score.labels]
            ids = truth.ids if len(truth.ids) == len(before.ids) else before.ids
            shift = np.nan_to_num(abs(before.matrix.astype(float) - after.matrix))
            own, others = (shift[np.isin(ids, rows)] for rows in (self.own_rows, self.other_rows))
            limit = OWN_SHIFT * others.mean(axis=0) if len(others) else 0
            if len(own):
                return np.flatnonzero(own.mean(axis=0) > limit)
        return NO_ROWS

    @cached_property
    def own(self) -> bool:
        if len(self.own_columns):
            # A series has one own row, whose class may well stay. So any changed row will do,
            # unless the column is the target itself, which a pipeline may drop.
            inputs, truth = (
                self.each.first.nodes[it] for it in (self.inputs[0], self.each.score.labels)
            )
            names = {inputs.columns[at] for at in self.own_columns} if inputs.columns else None
            rows = self.own_rows if names == {*(truth.columns or ())} else self.rows
            return self.each.is_folded or self.predictions(rows)
        is_alone = not (self.is_explained or self.predictions(self.other_rows))
        return is_alone and not self.is_monitored and self.predictions(self.own_rows)

    @property
    def is_monitored(self) -> bool:
        return bool(np.isin(self.rows, self.each.monitored).any())

    @property
    def is_explained(self) -> bool:
        """Whether something else accounts for predictions that move."""
        has_moved = self.fit_inputs or self.settings or self.other_inputs
        return bool(has_moved or self.each.kind == "overlapping")

    @cached_property
    def unexplained(self) -> bool:
        is_allowed = self.is_monitored and (not self.each.is_final or self.changed == "features")
        if self.is_explained or is_allowed:
            return False
        probes = [
            [run.predictions.get(fit.step) for run in (self.each.first, self.second)]
            for fit in self.each.fits
        ]
        return any(
            _differ(a, b).any() for a, b in probes if a is not None and b is not None
        ) or self.predictions(self.other_rows)

    @property
    def differs(self) -> bool:
        has_moved = self.fit_inputs or self.settings or self.other_inputs or self.filters
        return bool(has_moved or self.own or self.unexplained)

    @property
    def is_felt(self) -> bool:
        """Whether the change reached the model's inputs, where they can tell."""
        inputs = [self.each.first.nodes[step] for step in self.inputs]
        moved = [moved_rows(it, self.second.nodes.get(it.step), self.rows) for it in inputs]
        return not moved or any(rows is None or rows.any() for rows in moved)

    @property
    def any(self) -> bool:
        truth = self.each.first.nodes[self.each.score.labels]
        is_hashed = truth.hashes is not None and truth.step in self.second.nodes
        if self.changed == "labels" and is_hashed and not self._moved(truth.step, self.rows):
            raise Inconclusive(
                "the scored labels do not move; take them straight from a loaded column"
            )
        return self.differs or bool(self.rankings)


def _differ(before: Any, after: Any) -> RowMask:
    if before.dtype.kind == "f" == after.dtype.kind:
        tolerance = 1e-4 if before.dtype == np.float32 else 1e-7
        scale = tolerance * np.nan_to_num(abs(before), posinf=0).mean() if before.size else 0
        return np.asarray(~np.isclose(before, after, tolerance, scale, equal_nan=True))
    return np.asarray(before.astype(str) != after.astype(str))
