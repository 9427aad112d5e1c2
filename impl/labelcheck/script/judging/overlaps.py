"""Finds rows, or copies of them, that were both fitted and scored. It needs no further run."""

from typing import Any

import numpy as np

from labelcheck.script.judging.evaluations import STRAY, Evaluation, Evaluations
from labelcheck.script.judging.lineage import INVENTED, ROW_BITS
from labelcheck.script.judging.matching import likeness
from labelcheck.script.records import Sighting
from labelspec.kinds.script import Finding, Leak

A_GLANCE = 10
"""So few rows are examples, if the model has a proper score as well."""

ALIKE = 0.9
"""Rows traced to one origin must look it: this share equal, or columns this well correlated."""


def overlaps(seen: Evaluations) -> Finding:
    leaks = {}
    for evaluation in seen.scored:
        if (leak := _leak(evaluation, seen)) and leak.place not in leaks:
            leaks[leak.place] = leak
    return Finding(tuple(leaks.values()))


def _leak(evaluation: Evaluation, seen: Evaluations) -> Leak | None:
    prediction = evaluation.prediction
    if not (len(evaluation.shared) or evaluation.resamplers):
        return None
    if _is_a_training_score(evaluation, seen):
        return None
    scored = f"{len(evaluation.met):,} rows scored at {evaluation.scores[0].key.place}"
    fitted = f"the {prediction.fit.model} fitted at {prediction.fit.key.place}"
    for resampler in evaluation.resamplers:
        made = (
            f"rows made up here, and those they are made of, go to both the {scored} and {fitted}"
        )
        return Leak(resampler.place, "", made)
    if not _look_alike(evaluation, seen):
        return None
    count = np.isin(evaluation.met, evaluation.shared).sum()
    if copier := _copier(evaluation, seen):
        copied = f"rows are copied here, and {count:,} of the {scored} have a copy in {fitted}"
        return Leak(copier.key.place, "", copied)
    return Leak(prediction.fit.key.place, "", f"{count:,} of the {scored} were fitted here")


def _is_a_training_score(evaluation: Evaluation, seen: Evaluations) -> bool:
    """A score on the fitted rows claims nothing about new ones, unless they had been set aside."""
    prediction = evaluation.prediction
    if prediction.within != "split":
        return False
    covers_fitted, is_within_fitted = (
        np.isin(side[side >> ROW_BITS < INVENTED], evaluation.shared).mean() > 1 - STRAY
        for side in (evaluation.fitted, evaluation.met)
    )
    properly_scored = {other.prediction.fit.key for other in seen.held_out if other.scores}
    if properly_scored and not evaluation.is_surely_scored:
        return True
    if prediction.fit.key in properly_scored:
        return bool(covers_fitted or is_within_fitted or len(evaluation.met) <= A_GLANCE)
    made = [table.key.what for table in seen.lineage.ancestry(prediction.rows)]
    side = next((what for what in reversed(made) if what in ("train", "held out")), None)
    if covers_fitted:
        return side != "held out" if is_within_fitted else not evaluation.is_surely_scored
    return bool(is_within_fitted) and side == "train"


def _look_alike(evaluation: Evaluation, seen: Evaluations) -> bool:
    """A check on the tracing, before anything is said on its word alone."""
    sides: list[Any] = []
    for key in (evaluation.prediction.fit.features, evaluation.prediction.rows):
        at = np.intersect1d(seen.lineage.rows(key), evaluation.shared, return_indices=True)[1]
        sides += [seen.recording.sightings[key].table, at]
    fitted, fitted_at, met, met_at = sides
    equal = fitted.row_hashes()[fitted_at] == met.row_hashes()[met_at]
    return bool(equal.mean() >= ALIKE or likeness(*sides).correlation >= ALIKE)


def _copier(evaluation: Evaluation, seen: Evaluations) -> Sighting | None:
    """The first table on the way to both sides that holds a shared row twice."""
    fitted = seen.lineage.ancestry(evaluation.prediction.fit.features)
    for table in seen.lineage.ancestry(evaluation.prediction.rows):
        rows = seen.lineage.rows(table.key)
        if table in fitted and np.isin(rows, evaluation.shared).sum() >= 2 * len(evaluation.shared):
            return table
    return None
