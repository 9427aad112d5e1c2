"""Generates the subscribers that `labelspec.lesson_data` describes."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labelbudget.learners.streams import LessonStream
from labelspec import lesson_data as data
from labelspec.data import Dataset, Split
from labelspec.fields import Floats, Ints
from labelspec.lesson import SEED

Columns = dict[str, NDArray[Any]]

_DRAWS_FOR_ZERO, _DRAWS_FOR_READING = 2, 5


def subscriber_table(seed: int = SEED) -> Columns:
    """The subscribers in id order, by column: id, region, readings, features and `suspicion`.

    A reading that was never taken is NaN.
    """
    seed %= 2**32
    ids = data.FIRST_ID + np.arange(data.PEOPLE)
    person = LessonStream(seed + np.arange(data.PEOPLE)).random(4).T
    region = _choose(person[0], data.REGIONS)
    household = _choose(person[1], data.HOUSEHOLD_SIZES)
    satisfaction = _choose(person[2], data.SATISFACTIONS)

    most_draws = 1 + _DRAWS_FOR_READING * len(data.READINGS)
    meter = LessonStream(seed + data.METER_OFFSET + ids).random(most_draws)
    count = _choose(meter[:, 0], data.READING_COUNTS)
    kept = (person[3] >= data.LEFT_OUT) & (count > 0)
    ids, region, household, satisfaction, meter, count = (
        column[kept] for column in (ids, region, household, satisfaction, meter, count)
    )
    base = np.array([data.BASE_CONSUMPTION[name] for name in region.tolist()], float)
    readings = _readings(base, count, meter[:, 1:])
    features = _features(readings, count, household, satisfaction)

    a, b = LessonStream(seed + data.LABEL_OFFSET + ids).random(2).T
    signs = sum(sign.weight * _strength(sign, features[sign.feature]) for sign in data.SIGNS)
    risk = signs + data.INTERCEPT + (a + b - 1) * data.NOISE
    return {
        "id": ids,
        "region": region,
        **dict(zip(data.READINGS, readings.T, strict=True)),
        **features,
        data.TARGET: (risk > 0).astype(np.int64),
    }


def lesson_split(seed: int = SEED) -> Split:
    """The subscribers' features and labels, split as the lesson splits them."""
    table = subscriber_table(seed)
    features = np.array([table[name] for name in data.FEATURES], float).T
    dataset = Dataset(features, table[data.TARGET], tuple(data.FEATURES), data.CLASSES)
    draws = LessonStream((seed + data.SPLIT_OFFSET) % 2**32).random(len(dataset))
    is_train = draws < data.TRAIN_SHARE
    return Split(dataset, np.flatnonzero(is_train), np.flatnonzero(~is_train))


def _choose(draws: Floats, weights: Mapping[Any, float]) -> NDArray[Any]:
    places = np.searchsorted(np.cumsum([*weights.values()]), draws, side="right")
    return np.array([*weights]).take(places, mode="clip")


def _readings(base: Floats, count: Ints, draws: Floats) -> Floats:
    everyone, used = np.arange(len(base)), np.zeros(len(base), int)
    readings = np.empty((len(base), len(data.READINGS)))
    for period in range(len(data.READINGS)):
        first, a, b, c = (draws[everyone, used + step] for step in range(4))
        # math.exp, as NumPy's own may differ in the last bit from one processor to another.
        noise = np.array([*map(math.exp, ((a + b + c - 1.5) * data.VOLATILITY).tolist())])
        reading = np.floor(base * noise * (1 - period * data.DECLINE) * 100 + 0.5) / 100
        is_zero = first < data.ZERO_READING
        readings[:, period] = np.select([period >= count, is_zero], [np.nan, 0.0], reading)
        used += np.where(is_zero, _DRAWS_FOR_ZERO, _DRAWS_FOR_READING)
    return readings


def _features(readings: Floats, count: Ints, household: Ints, satisfaction: Ints) -> Columns:
    mean = np.nancumsum(readings, axis=1)[:, -1] / count  # Added strictly left to right.
    first, last = readings[:, 0], readings[np.arange(len(count)), count - 1]
    return {
        "mean": mean,
        "per_person": mean / np.maximum(1, household),
        "drop": np.divide(first - last, first, out=np.zeros(len(count)), where=first > 0),
        "zero_readings": (readings == 0).sum(axis=1),
        "reading_count": count,
        "satisfaction": satisfaction,
        "household_size": household,
        "highest": np.nanmax(readings, axis=1),
        "lowest": np.nanmin(readings, axis=1),
    }


def _strength(sign: data.Sign, feature: NDArray[Any]) -> NDArray[Any]:
    if sign.above is not None:
        return feature > sign.above
    if sign.below is not None:
        return feature < sign.below
    return feature
