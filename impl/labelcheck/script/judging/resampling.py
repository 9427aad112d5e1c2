"""Scores random halves of the recorded predictions, for a score's noise and a choice's luck."""

from contextlib import suppress

import numpy as np

from labelcheck.script.directions import is_a_loss
from labelcheck.script.judging.assessments import Assessment
from labelcheck.script.records import Recording
from labelspec.fields import Floats
from labelspec.kinds.script import ScoreEvent

DRAWS = 20

MOST_HALVINGS = 600
"""A long sweep gets fewer draws. Trying only its best scores would keep their luck."""


def _halves(run: Recording, score: ScoreEvent, count: int = DRAWS) -> Floats | None:
    """The score on each of two halves of its rows, for several draws, in its reported scale."""
    metric, predicted = run.metrics.get(score.step), run.predictions.get(score.step)
    labels, rng = run.nodes[score.labels].values, np.random.default_rng(0)
    if not metric or predicted is None or score.value is None:
        return None
    with suppress(Exception):  # A half may lack a class.
        labels = labels.to_numpy()
        draws = [np.array_split(rng.permutation(len(labels)), 2) for _ in range(count)]
        values = np.array(
            [[metric(labels[at], predicted[at]) for at in draw] for draw in draws], float
        )
        whole = metric(labels, predicted)
        return np.asarray(values * (score.value / whole if whole else 1))
    return None


def noise(run: Recording, score: ScoreEvent) -> float:
    """The score's standard error. A half drawn without replacement varies by just that much."""
    if folds := run.folds.get(score.step):
        return float(np.std(folds) / max(len(folds) - 1, 1) ** 0.5)
    if (halves := _halves(run, score)) is not None:
        return float(np.nanstd(halves))
    # The metric cannot be called again, so it is taken for a share or a mean of errors.
    value = abs(score.value or 0)
    return float(np.sqrt((value * (1 - value) if value <= 1 else value**2) / len(score.rows)))


def optimism(run: Recording, sweeps: list[list[ScoreEvent]], each: Assessment) -> float:
    """How far a sweep's best score is above that of a choice made on one half, on the other."""
    alike = [it for it in sweeps if len(it) > 1 and each.score.value in [s.value for s in it]]
    if not alike or each.score.value is None:
        return 0
    sweep = max(alike, key=len)
    values = np.array([score.value for score in sweep], float)
    is_loss = is_a_loss(sweep[0].metric) or each.score.value == values.min() < values.max()
    sign = -1 if is_loss else 1
    best = [sweep[at] for at in np.argsort(-sign * values, kind="stable")]
    best = best[:: 1 + len(best) // MOST_HALVINGS]
    if len({score.rows.tobytes() for score in best}) > 1:  # The luckiest of several splits.
        return float(each.score.value - values.mean())
    halves = [_halves(run, score, min(DRAWS, MOST_HALVINGS // len(best))) for score in best]
    if any(it is None for it in halves):
        return 0
    scores = np.array(halves)
    winners = (sign * scores).argmax(axis=0)
    others = np.take_along_axis(scores[:, :, ::-1], winners[None], axis=0)
    return float(scores[0].mean() - others.mean()) or sign * 1e-12
