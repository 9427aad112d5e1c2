"""The lesson's data: a fictional water utility's subscribers, generated from a seed.

Each person has streams of their own, so every line below acts on all people at once. Arithmetic is
IEEE double, in the order written.
"""

import math
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelspec.data import Columns, Dataset, Split
from labelspec.fields import Floats, Ints
from labelspec.lesson import SEED
from labelspec.streams import SPLITTING, LessonStream

FEATURES = (
    "mean", "per_person", "drop", "zero_readings", "reading_count",
    "satisfaction", "household_size", "highest", "lowest",
)  # fmt: skip
"""In this order, which settles ties in the tree."""

READINGS = "reading_1", "reading_2", "reading_3"
"""Like the region, they belong to a subscriber and are not features."""

TARGET, CLASSES = "suspicion", ("ordinary", "suspicious")

BASE_CONSUMPTION = MappingProxyType(
    {"north": 21, "south": 17, "east": 26, "west": 14, "central": 23}
)


def lesson_split(seed: int = SEED) -> Split:
    """The subscribers' features and labels, with about 70% of them in train."""
    table = subscriber_table(seed)
    features = np.array([table[name] for name in FEATURES], float).T
    dataset = Dataset(features, table[TARGET], FEATURES, CLASSES)
    is_train = LessonStream((seed + SPLITTING) % 2**32).random(len(dataset)) < 0.70
    return Split(dataset, np.flatnonzero(is_train), np.flatnonzero(~is_train))


def subscriber_table(seed: int = SEED) -> Columns:
    """The subscribers in id order, by column: id, region, readings, features and `suspicion`.

    A reading that was never taken is NaN.
    """
    seed %= 2**32
    people = np.arange(1400)
    ids, person = 10001 + people, LessonStream(seed + people)
    region = person.choose(
        {"north": 0.28, "south": 0.22, "east": 0.18, "west": 0.14, "central": 0.18}
    )
    household_size = person.choose({0: 0.06, 1: 0.24, 2: 0.30, 3: 0.24, 4: 0.11, 5: 0.05})
    satisfaction = person.choose({1: 0.08, 2: 0.14, 3: 0.27, 4: 0.34, 5: 0.17})
    is_left_out = person.draw() < 0.046
    readings = _readings(LessonStream(seed + 7000 + ids), region)

    kept = ~is_left_out & ~np.isnan(readings[0])
    features = _features(readings[:, kept], household_size[kept], satisfaction[kept])
    return {
        "id": ids[kept],
        "region": region[kept],
        **dict(zip(READINGS, readings[:, kept], strict=True)),
        **features,
        TARGET: _suspicion(LessonStream(seed + 31000 + ids[kept]), features),
    }


def _readings(meter: LessonStream, region: NDArray[Any]) -> Floats:
    """Periods by people."""
    base = np.array([BASE_CONSUMPTION[name] for name in region.tolist()])
    count = meter.choose({0: 0.05, 1: 0.12, 2: 0.21, 3: 0.62})
    readings = []
    for period in range(len(READINGS)):
        is_zero = meter.draw() < 0.038
        a, b, c = (meter.draw(where=~is_zero) for _ in range(3))
        meter.draw()  # Thrown away.
        # math.exp, as NumPy's own may differ in the last bit from one processor to another.
        noise = np.array([*map(math.exp, ((a + b + c - 1.5) * 0.62).tolist())])
        reading = np.floor(base * noise * (1 - period * 0.05) * 100 + 0.5) / 100
        readings.append(np.where(period < count, np.where(is_zero, 0.0, reading), np.nan))
    return np.array(readings)


def _features(readings: Floats, household_size: Ints, satisfaction: Ints) -> Columns:
    count = np.sum(~np.isnan(readings), axis=0)
    mean = np.nancumsum(readings, axis=0)[-1] / count  # Added strictly left to right.
    first, last = readings[0], readings[count - 1, np.arange(len(count))]
    return {
        "mean": mean,
        "per_person": mean / np.maximum(1, household_size),
        "drop": np.divide(first - last, first, out=np.zeros(len(count)), where=first > 0),
        "zero_readings": np.sum(readings == 0, axis=0),
        "reading_count": count,
        "satisfaction": satisfaction,
        "household_size": household_size,
        "highest": np.nanmax(readings, axis=0),
        "lowest": np.nanmin(readings, axis=0),
    }


def _suspicion(luck: LessonStream, features: Columns) -> Ints:
    a, b = luck.draw(), luck.draw()
    risk = (
        1.30 * features["zero_readings"]
        + 1.25 * (features["drop"] > 0.45)
        + 1.05 * (features["per_person"] > 12)
        + 0.65 * (features["reading_count"] < 3)
        + 0.45 * (features["satisfaction"] <= 2)
        - 1.55
        + (a + b - 1) * 1.1
    )
    return np.asarray(risk > 0, np.int64)
