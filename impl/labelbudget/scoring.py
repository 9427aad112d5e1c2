"""Counting what a model got right."""

import numpy as np

from labelspec.fields import Ints
from labelspec.metrics import ConfusionMatrix


def tally(truth: Ints, predicted: Ints, classes: int) -> ConfusionMatrix:
    cells = np.bincount(predicted * classes + truth, minlength=classes * classes)
    return ConfusionMatrix(cells.reshape(classes, classes))
