"""The lesson's data: a water utility's subscribers, generated from a seed."""

import math

import numpy as np

from labelbudget.learners.streams import SPLITTING, LessonStream, stream
from labelspec.data import Dataset, Split
from labelspec.fields import Floats, Ints
from labelspec.lesson import SEED

PEOPLE, FIRST_ID, PERIODS = 1400, 10001, 3
REGIONS = {"north": 21, "south": 17, "east": 26, "west": 14, "central": 23}
"""Each region's base consumption."""

FEATURES = (
    "mean", "per_person", "drop", "zero_readings", "reading_count",
    "satisfaction", "household_size", "highest", "lowest",
)  # fmt: skip
READINGS = tuple(f"reading_{period + 1}" for period in range(PERIODS))
CLASSES = ("ordinary", "suspicious")


def _choose(draws: Floats, weights: list[float]) -> Ints:
    return np.searchsorted(np.cumsum(weights), draws, side="right").clip(max=len(weights) - 1)


def _readings(base: Floats, draws: Floats) -> Floats:
    """Three periods' readings each. A zero reading uses two draws, and any other uses five."""
    everyone, used = np.arange(len(base)), np.zeros(len(base), int)
    readings = np.empty((len(base), PERIODS))
    for period in range(PERIODS):
        first, a, b, c = (draws[everyone, used + step] for step in range(4))
        # math.exp, as NumPy's own may differ in the last bit from one processor to another.
        noise = np.array([math.exp(power) for power in ((a + b + c - 1.5) * 0.62).tolist()])
        reading = np.floor(base * noise * (1 - period * 0.05) * 100 + 0.5) / 100
        readings[:, period] = np.where(first < 0.038, 0.0, reading)
        used += np.where(first < 0.038, 2, 5)
    return readings


def subscriber_table(seed: int = SEED) -> dict[str, np.ndarray]:
    """The subscribers in id order, by column: id, region, readings, features and `suspicion`.

    A reading that was never taken is NaN.
    """
    seed %= 2**32
    ids = FIRST_ID + np.arange(PEOPLE)
    person = LessonStream(seed + np.arange(PEOPLE)).random(4).T
    region = _choose(person[0], [0.28, 0.22, 0.18, 0.14, 0.18])
    household = _choose(person[1], [0.06, 0.24, 0.30, 0.24, 0.11, 0.05])
    satisfaction = 1 + _choose(person[2], [0.08, 0.14, 0.27, 0.34, 0.17])

    meter = LessonStream(seed + 7000 + ids).random(1 + 5 * PERIODS)
    count = _choose(meter[:, 0], [0.05, 0.12, 0.21, 0.62])
    kept = (person[3] >= 0.046) & (count > 0)
    ids, region, household, satisfaction, meter, count = (
        column[kept] for column in (ids, region, household, satisfaction, meter, count)
    )
    readings = _readings(np.array([*REGIONS.values()], float)[region], meter[:, 1:])
    readings[np.arange(PERIODS) >= count[:, None]] = np.nan

    mean = np.nancumsum(readings, axis=1)[:, -1] / count  # Added strictly left to right.
    per_person = mean / np.maximum(1, household)
    first, last = readings[:, 0], readings[np.arange(len(ids)), count - 1]
    drop = np.divide(first - last, first, out=np.zeros(len(ids)), where=first > 0)
    zeros = (readings == 0).sum(axis=1)
    highest, lowest = np.nanmax(readings, axis=1), np.nanmin(readings, axis=1)

    a, b = LessonStream(seed + 31000 + ids).random(2).T
    risk = (
        1.30 * zeros + 1.25 * (drop > 0.45) + 1.05 * (per_person > 12) + 0.65 * (count < 3)
        + 0.45 * (satisfaction <= 2) - 1.55 + (a + b - 1) * 1.1
    )  # fmt: skip
    features = mean, per_person, drop, zeros, count, satisfaction, household, highest, lowest
    return {
        "id": ids,
        "region": np.array([*REGIONS])[region],
        **dict(zip(READINGS, readings.T, strict=True)),
        **dict(zip(FEATURES, features, strict=True)),
        "suspicion": (risk > 0).astype(np.int64),
    }


def lesson_split(seed: int = SEED) -> Split:
    """The subscribers' features and labels, split as the lesson splits them."""
    table = subscriber_table(seed)
    features = np.array([table[name] for name in FEATURES], float).T
    dataset = Dataset(features, table["suspicion"], FEATURES, CLASSES)
    is_train = stream(seed, SPLITTING, "lesson").random(len(dataset)) < 0.70
    return Split(dataset, np.flatnonzero(is_train), np.flatnonzero(~is_train))
