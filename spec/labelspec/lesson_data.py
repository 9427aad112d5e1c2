"""The lesson's data: a fictional water utility's subscribers, as a process that a seed settles.

Each person has streams of their own, keyed by the seed plus an offset. Arithmetic is IEEE double,
in the order written here. A table of weights maps each value to the chance of drawing it.
"""

from attrs import frozen

PEOPLE, FIRST_ID = 1400, 10001
"""Person i has the id FIRST_ID + i, and the stream keyed by seed + i. Its four draws give the
region, the household's size, the satisfaction, and whether the person is left out."""

REGIONS = {"north": 0.28, "south": 0.22, "east": 0.18, "west": 0.14, "central": 0.18}
HOUSEHOLD_SIZES = {0: 0.06, 1: 0.24, 2: 0.30, 3: 0.24, 4: 0.11, 5: 0.05}
SATISFACTIONS = {1: 0.08, 2: 0.14, 3: 0.27, 4: 0.34, 5: 0.17}
LEFT_OUT = 0.046

METER_OFFSET = 7000
"""The stream keyed by seed + this + id gives the number of readings, and then each reading."""

READING_COUNTS = {0: 0.05, 1: 0.12, 2: 0.21, 3: 0.62}
"""A person with no reading is left out."""

ZERO_READING = 0.038
"""A period's reading is 0 if its first draw is below this. Its last draw is always thrown away."""

BASE_CONSUMPTION = {"north": 21, "south": 17, "east": 26, "west": 14, "central": 23}
VOLATILITY, DECLINE = 0.62, 0.05
"""Any other reading takes three more draws a, b and c. In period d = 0, 1, ... it is
base * exp((a + b + c - 1.5) * VOLATILITY) * (1 - d * DECLINE), rounded half up to hundredths."""

READINGS = "reading_1", "reading_2", "reading_3"
"""Like the region, they belong to a subscriber and are not features."""

FEATURES = {
    "mean": "the readings added left to right, over their count",
    "per_person": "that mean over the household's size, or over 1 if the size is 0",
    "drop": "(first - last) / first reading, or 0 if the first is 0",
    "zero_readings": "how many readings are 0",
    "reading_count": "how many readings there are",
    "satisfaction": "as drawn",
    "household_size": "as drawn",
    "highest": "the largest reading",
    "lowest": "the smallest reading",
}
"""In this order, which settles ties in the tree."""


@frozen
class Sign:
    """One term of a subscriber's risk: a weight times a feature, or times a test of it."""

    weight: float
    feature: str

    above: float | None = None
    """If given, the feature counts as 1 where it is above this, and as 0 elsewhere."""

    below: float | None = None
    """Likewise, where it is below this."""


SIGNS = (
    Sign(1.30, "zero_readings"),
    Sign(1.25, "drop", above=0.45),
    Sign(1.05, "per_person", above=12),
    Sign(0.65, "reading_count", below=3),
    Sign(0.45, "satisfaction", below=3),
)

LABEL_OFFSET, INTERCEPT, NOISE = 31000, -1.55, 1.1
"""With two draws a and b from the stream keyed by seed + LABEL_OFFSET + id, a subscriber is
suspicious if the signs + INTERCEPT + (a + b - 1) * NOISE is above 0."""

TARGET, CLASSES = "suspicion", ("ordinary", "suspicious")

SPLIT_OFFSET, TRAIN_SHARE = 90001, 0.70
"""The stream keyed by seed + SPLIT_OFFSET gives each subscriber a draw, in id order. One below
TRAIN_SHARE means train."""
