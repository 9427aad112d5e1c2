"""Which rows each model of a run was fitted on, and which it then met."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import frozen

from labelcheck.script.judging.lineage import INVENTED, ROW_BITS, Lineage
from labelcheck.script.records import Key, Prediction, Recording, Score
from labelcheck.script.watching.tracing import FEWEST_ROWS
from labelspec.fields import Ints

STRAY = 0.05
"""Rows count as held out although this share of them was fitted."""


@frozen(eq=False)
class Evaluation:
    prediction: Prediction
    scores: tuple[Score, ...]

    moment: int
    """Its place in the order of the run."""

    fitted: Ints
    """The identities of the fitted rows, ascending."""

    met: Ints
    """Those of the predicted rows, in their own order."""

    resamplers: tuple[Key, ...]
    """Those that made up rows for one side out of rows of the other."""

    @property
    def is_surely_scored(self) -> bool:
        return any(score.is_whole for score in self.scores)

    @cached_property
    def shared(self) -> Ints:
        return np.intersect1d(self.fitted, self.met)

    @cached_property
    def unseen(self) -> Ints:
        """The loaded rows that it met and was not fitted on."""
        return self.met[~np.isin(self.met, self.fitted) & (self.met >> ROW_BITS < INVENTED)]

    @cached_property
    def is_held_out(self) -> bool:
        is_apart = len(self.shared) <= STRAY * len(self.met) and not self.resamplers
        return is_apart and len(self.unseen) > 0


@frozen
class Evaluations:
    recording: Recording
    lineage: Lineage
    traced: dict[Key, Evaluation]

    lost: list[Prediction]
    """The scored predictions whose rows could not be followed."""

    @classmethod
    def of(cls, recording: Recording) -> "Evaluations":
        lineage, traced, lost = Lineage(recording), {}, []
        scores: dict[Key, list[Score]] = {key: [] for key in recording.predictions}
        for score in recording.scores:
            scores[score.prediction].append(score)
        for key, prediction in recording.predictions.items():
            if not scores[key] and len(recording.sightings[prediction.rows].table) < FEWEST_ROWS:
                continue  # An example.
            fitted, met = lineage.trace(prediction.fit.features), lineage.trace(prediction.rows)
            if fitted.is_known and met.is_known:
                rows = np.unique(fitted.rows[fitted.rows >= 0]), met.rows[met.rows >= 0]
                mixers = (*_mixers(lineage, *rows), *_mixers(lineage, *rows[::-1]))
                moment = recording.moments[key]
                traced[key] = Evaluation(prediction, tuple(scores[key]), moment, *rows, mixers)
            elif any(score.is_whole for score in scores[key]):
                lost.append(prediction)
        followed = {key.place for key in traced}  # A loop's first turns stand for the later ones.
        return cls(recording, lineage, traced, [p for p in lost if p.key.place not in followed])

    @cached_property
    def scored(self) -> list[Evaluation]:
        return [evaluation for evaluation in self.traced.values() if evaluation.scores]

    @cached_property
    def held_out(self) -> list[Evaluation]:
        """Those that were scored on unseen rows; failing that, those that only predicted some."""
        apart = [each for each in self.traced.values() if each.is_held_out]
        sure = {each.prediction.fit.key for each in apart if each.is_surely_scored}
        scored = [
            each
            for each in apart
            if each.is_surely_scored or (each.scores and each.prediction.fit.key not in sure)
        ]
        return scored or [each for each in apart if each.prediction.within == "split"]

    def lack(self) -> str:
        """Why no law can be said to hold of the whole file. Empty if there is no such reason."""
        if not self.recording.fits:
            return "no model of scikit-learn, XGBoost or LightGBM was seen to be fitted"
        if self.lost:
            return f"the rows scored at {self.lost[0].key.place} could not be traced to any data"
        if not self.scored:
            return "no model was seen to be scored"
        if not any(evaluation.scores for evaluation in self.held_out):
            return "no split was seen: every model was scored on rows that it was fitted on"
        return ""


def _mixers(lineage: Lineage, side: Ints, other_side: Ints) -> Iterator[Key]:
    for source in np.unique(side >> ROW_BITS):
        if resampler := lineage.resamplers.get(source):
            [given] = lineage.recording.sightings[resampler].parents
            if np.isin(other_side, lineage.rows(given)).any():
                yield resampler
