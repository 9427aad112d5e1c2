"""Ties each score of the first run to the rows that it scores and the rows that were fitted."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from attrs import define

from labelcheck.script.records import (
    BY_HAND,
    MONITORED,
    NO_ROWS,
    POSITION_BITS,
    Origin,
    Recording,
    Traced,
)
from labelcheck.script.tables import as_vector
from labelspec.fields import Ints
from labelspec.kinds.script import FitEvent, PredictEvent, ScoreEvent, seen_rows

NEARLY_ALL = 0.95

A_GLANCE = 10
"""So few fitted rows are examples, if the model has a held-out score as well."""

UNSCORED = "predictions"
"""Stands for the metric of predictions on held-out rows that nothing scores."""


@define(eq=False, slots=False)
class Assessment:
    """A score, or one fold of it: some rows, and the model that predicted them."""

    first: Recording
    score: ScoreEvent
    rows: Ints
    predicts: tuple[PredictEvent, ...]

    kind: Literal["held out", "overlapping", "training", "untraced"] = "held out"

    is_final: bool = True
    """False for a validation score: other rows judge the models later."""

    @cached_property
    def fits(self) -> tuple[FitEvent, ...]:
        steps = dict.fromkeys(step for predict in self.predicts for step in predict.fits)
        return tuple(self.first.fits[step] for step in steps)

    @cached_property
    def fitted(self) -> Ints:
        return np.unique(np.concatenate([NO_ROWS, *(fit.rows for fit in self.fits)]))

    @cached_property
    def monitored(self) -> Ints:
        return np.concatenate([NO_ROWS, *(fit.monitored for fit in self.fits)])

    @cached_property
    def seen(self) -> Ints:
        return seen_rows(self.rows, self.fits)

    @cached_property
    def ancestors(self) -> list[Traced]:
        folds = [predict.step for predict in self.predicts]
        return self.first.ancestors(
            [*folds, self.score.labels] if self.is_folded else [self.score.step]
        )

    @property
    def tables(self) -> list[int]:
        """The steps of the tables that are fitted, predicted and scored."""
        events: list[FitEvent | PredictEvent] = [*self.fits, *self.predicts]
        inputs = [step for event in events for step in event.inputs]
        return [*inputs, self.score.labels, *([] if self.predicts else self.node.inputs)]

    @property
    def node(self) -> Traced:
        return self.first.nodes[self.score.step]

    @property
    def is_folded(self) -> bool:
        """Whether a library's cross-validation computed it, out of our sight."""
        return self.score.step in self.first.folds

    @property
    def is_sure(self) -> bool:
        """False for a comparison by hand that never became a number."""
        return self.score.metric != BY_HAND or self.score.value is not None

    @property
    def is_tested(self) -> bool:
        return self.kind in ("held out", "overlapping")

    @cached_property
    def invented(self) -> dict[Traced, Ints]:
        """The rows that each resampler on the way made up."""
        found = {
            node: np.setdiff1d(node.ids, self.first.nodes[node.parent].ids)
            for node in self.ancestors
            if node.role == "resamples" and node.parent
        }
        return {node: rows for node, rows in found.items() if len(rows)}

    def known_labels(self, fits: tuple[FitEvent, ...]) -> pd.Series:
        """By id, the labels that are scored and those that these fits were given."""
        steps = [self.score.labels, *(step for fit in fits for step in fit.inputs[1:2])]
        nodes = [it for it in map(self.first.nodes.__getitem__, steps) if it.values is not None]
        known = pd.concat(
            [pd.Series(as_vector(it.values), it.ids) for it in nodes] or [pd.Series()]
        )
        return known[~known.index.duplicated()]

    def real(self, rows: Ints) -> Ints:
        return rows[~np.isin(rows, np.concatenate([NO_ROWS, *self.invented.values()]))]

    @cached_property
    def resampler(self) -> Traced | None:
        """One whose made-up rows, or the rows that it made them of, are on both sides."""
        for node, made in self.invented.items():
            sides = self.rows, self.fitted
            if any(np.isin(side, made).any() for side in sides) and all(
                np.isin(side, node.ids).any() for side in sides
            ):
                return node
        return None

    @property
    def side(self) -> str:
        """The side of the last library split that the scored rows took, if any."""
        roles = (node.role for node in self.first.row_path(self.score.labels))
        return next((role for role in roles if role in ("train", "held out")), "")


def assess(first: Recording) -> list[Assessment]:
    found = [each for score in first.scores.values() for each in _folds_of(first, score)]
    found = [each for each in found if each.predicts or (each.is_sure and not _is_typed_in(each))]
    for each in found:
        each.kind = _kind(each)
    if not any(each.is_tested for each in found):
        found += _unscored(first)
    proper = [each for each in found if each.is_tested and each.score.metric != MONITORED]
    held_out = [each for each in proper if each.kind == "held out"]
    scored_fits = {each.fits[-1].step for each in held_out if each.fits}
    for each in found:
        if each.kind == "overlapping" and _is_a_training_score(each, scored_fits):
            each.kind = "training"
    _mark_validation([each for each in found if each.is_tested])
    proper = [each for each in proper if each.is_tested]
    found = [each for each in found if not _is_only_a_curve(each, proper)]
    return [each for each in found if each.is_sure or each.is_tested]


def _is_only_a_curve(each: Assessment, proper: list[Assessment]) -> bool:
    """A monitored score counts if there is no other, or if it is read and has the last word."""
    if each.score.metric != MONITORED or not proper:
        return False
    is_scored_again = any(each.fits[-1] in other.fits for other in proper)
    return is_scored_again or not each.is_final or each.score.step not in each.first.read_monitors


def _is_typed_in(each: Assessment) -> bool:
    """A few numbers that owe nothing to any data, as in an example of a metric."""
    is_new = all(node.origin == Origin.LOST or not node.is_table for node in each.ancestors)
    return len(each.rows) <= A_GLANCE and is_new


def _folds_of(first: Recording, score: ScoreEvent) -> Iterator[Assessment]:
    predicts = [first.predicts[step] for step in score.predicts]
    scored = first.predictions.get(score.step)
    exact = [it for it in predicts if np.array_equal(first.predictions.get(it.step, 0), scored)]  # type: ignore[arg-type]
    predicts = exact[-1:] or predicts
    by_rows: dict[bytes, list[PredictEvent]] = defaultdict(list)
    for predict in predicts:
        is_aligned = len(predicts) == 1 and len(predict.rows) == len(score.rows)
        is_fold = score.step in first.folds
        rows = (
            predict.rows if is_fold else score.rows[is_aligned | np.isin(score.rows, predict.rows)]
        )
        if len(rows):
            by_rows[rows.tobytes()].append(predict)
    for key, group in (by_rows or {score.rows.tobytes(): predicts}).items():
        yield Assessment(first, score, np.frombuffer(key, np.int64), tuple(group))


def _unscored(first: Recording) -> Iterator[Assessment]:
    for predict in [*first.predicts.values()][-3:]:
        fits = [first.fits[step] for step in predict.fits]
        if fits and len(predict.rows) > A_GLANCE:
            labels = predict.inputs[0] if predict.inputs else predict.step
            fields = UNSCORED, None, (predict.step,), labels
            score = ScoreEvent(predict.step, predict.place, predict.rows, *fields)
            each = Assessment(first, score, predict.rows, (predict,))
            if _kind(each) == "held out":
                yield each


def _kind(each: Assessment) -> Literal["held out", "overlapping", "training", "untraced"]:
    origin = each.first.origins_of(each.rows).max(initial=Origin.LOST)
    reads_data = any(node.origin == Origin.LOADED for node in each.ancestors)
    if len(each.seen) or each.resampler:
        return "overlapping"
    if origin == Origin.LOST or (origin == Origin.GENERATED and reads_data):
        return "untraced"
    if any(predict.step in each.first.pretrained for predict in each.predicts):
        return "untraced"
    return "held out" if each.fits or _looks_held_out(each) else "training"


def _looks_held_out(each: Assessment) -> bool:
    """Where no fit was seen: whether the scored rows were set apart from others."""
    if each.side:
        return each.side == "held out"
    tables = [node.ids for node in each.ancestors if node.is_table and node.origin > Origin.LOST]
    table = each.rows[0] >> POSITION_BITS
    whole = max(
        (len(ids) for ids in tables if (ids[:1] >> POSITION_BITS == table).any()), default=0
    )
    origin = each.first.origins_of(each.rows[:1])
    others = (
        ids
        for ids in tables
        if A_GLANCE < len(ids) != len(each.rows)  # One as long is the features beside the labels.
        and each.first.origins_of(ids[:1]) == origin > Origin.GENERATED
    )
    return 2 * len(each.rows) <= whole or any(not np.isin(ids, each.rows).any() for ids in others)


def _is_a_training_score(each: Assessment, scored_fits: set[int]) -> bool:
    """A score on the fitted rows claims nothing about new ones, unless they had been set aside."""
    if each.is_folded or each.first.nodes[each.predicts[0].step].site.name == "cross_val_predict":
        return False
    is_a_glance = len(each.rows) <= A_GLANCE and len(np.unique(_rows_of_its_line(each))) <= A_GLANCE
    if scored_fits and (is_a_glance or not each.is_sure):
        return True
    covers_fitted, is_within_fitted = (
        np.isin(each.real(side), each.seen).mean() > NEARLY_ALL for side in (each.fitted, each.rows)
    )
    if each.fits[-1].step in scored_fits:
        is_aside = each.side == "train" or len(each.rows) <= A_GLANCE
        return bool(covers_fitted or is_within_fitted or is_aside)
    if covers_fitted:
        return each.side != "held out" if is_within_fitted else not each.is_sure
    return bool(is_within_fitted) and (each.side == "train" or _is_a_train_batch(each))


def _is_a_train_batch(each: Assessment) -> bool:
    """Whether a loader gave the rows, and the same line scores the other fitted rows too."""
    is_a_batch = any(node.site.name == "for" for node in each.first.row_path(each.score.labels))
    return is_a_batch and np.isin(each.fitted, _rows_of_its_line(each)).mean() > NEARLY_ALL


def _rows_of_its_line(each: Assessment) -> Ints:
    scores = each.first.scores.values()
    return np.concatenate([it.rows for it in scores if it.place == each.score.place])


def by_rows(assessments: list[Assessment]) -> list[list[Assessment]]:
    """The assessments of each set of rows, in the order of their last scores."""
    groups = defaultdict(list)
    for each in assessments:
        groups[np.unique(each.rows).tobytes()].append(each)
    return sorted(groups.values(), key=lambda group: group[-1].node.time)


def _mark_validation(assessments: list[Assessment]) -> None:
    groups = by_rows(assessments)
    last_by_line = {group[-1].score.place: group for group in groups if not group[-1].is_folded}
    for group in groups:
        if any(_overrules(test, group) for test in last_by_line.values()):
            for each in group:
                each.is_final = False


def _overrules(test: list[Assessment], validation: list[Assessment]) -> bool:
    """Rows may choose if quite other rows of the same data judge: later, or fewer of the models."""
    ours, theirs = test[-1], validation[-1]
    is_later = ours.node.time > theirs.node.time
    is_narrower = len(test) < len(validation) and ours.node.time > validation[0].node.time
    is_same_loop = ours.score.place == theirs.score.place and len(test) == len(validation)
    if np.isin(ours.rows, theirs.rows).any() or np.isin(ours.rows, ours.monitored).all():
        return False
    if not (is_later or is_narrower or np.isin(theirs.rows, ours.monitored).all()):
        return False
    if (
        is_same_loop
        and np.isin(theirs.rows, ours.fitted).any()
        and np.isin(ours.rows, theirs.fitted).any()
    ):
        return False  # They are folds of one cross-validation.
    return bool(np.isin(ours.fitted, theirs.fitted).any()) or not ours.fits
