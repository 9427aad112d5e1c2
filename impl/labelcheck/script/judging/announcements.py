"""Finds a line that prints the best of several held-out scores, whichever that is."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from labelcheck.script.records import Key, Recording, Score
from labelspec.kinds.script import Place

FEWEST_IN_A_SWEEP = 3
"""From this many settings of one model on, trying them all is tuning."""

_NUMBER = re.compile(r"-?\d+\.(\d+)")


def announcement(
    scores: list[Score],
    first: Recording,
    recordings: Sequence[Recording],
    spoiled: Sequence[frozenset[Key]],
) -> Place | None:
    """Naming the best of several different models is no leak, if the others' scores are shown."""
    by_place: dict[Place, list[Score]] = defaultdict(list)
    for score in scores:
        if score.value is not None:
            by_place[score.key.place].append(score)
    for sweep in by_place.values():
        values = [_values(sweep, recording) for recording in [first, *recordings]]
        is_spoiled = np.array([score.prediction in spoiled[0] for score in sweep])
        if len(sweep) < FEWEST_IN_A_SWEEP or np.isnan(values).any() or not is_spoiled.any():
            continue
        worse = np.sign((values[1] - values[0])[is_spoiled].mean())
        ends = [(each[(worse * each).argmin()], each[(worse * each).argmax()]) for each in values]
        if len({first.predictions[score.prediction].fit.model for score in sweep}) > 1:
            losers = values[0][values[0] != ends[0][0]]
            is_shown = any(_shows(first, place, v) for place in first.printed for v in losers)
            if is_shown or first.drawing or sweep[0].key.place.cell:
                continue
        for place in first.printed:
            shown = zip([first, *recordings], ends, strict=True)
            is_best = all(_shows(run, place, best) for run, (best, _) in shown)
            has_worst = any(
                _shows(r, place, e[1]) for r, e in zip(recordings, ends[1:], strict=True)
            )
            differs = any(run.printed.get(place) != first.printed[place] for run in recordings)
            if is_best and differs and not has_worst:
                return place
    return None


def _values(scores: list[Score], recording: Recording) -> np.ndarray:
    values = {score.key: score.value for score in recording.scores}
    return np.array([values.get(score.key) for score in scores], dtype=float)


def _shows(recording: Recording, place: Place, value: float) -> bool:
    """As it is or in per cent, to however many decimals."""
    return any(
        abs(float(number[0]) - value * scale) <= 0.51 * 10 ** -min(len(number[1]), 12)
        for number in _NUMBER.finditer(" ".join(recording.printed.get(place, [])))
        for scale in (1, 100)
    )
