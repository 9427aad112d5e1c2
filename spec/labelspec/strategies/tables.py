"""Tables: tiny ones for the corners, larger ones for the leaks, and samples of a user's own."""

import math

import numpy as np
from hypothesis import strategies as st

from labelspec.data import Dataset

Tables = st.SearchStrategy[Dataset]

_TINY_SHAPES = st.tuples(
    st.integers(1, 3),
    st.sampled_from([(0, 3), (0, 1), (-2, 2), (0, 9)]),
    st.sampled_from([2, 2, 2, 3, 4]),
)
"""A tiny table's width, the range of its cells, and how many classes it may have."""

_LARGER_SHAPES = st.tuples(st.sampled_from([2, 2, 2, 3]), st.booleans(), st.booleans())
"""A larger table's number of classes, whether they are skewed, and whether cells are signed."""


def seeds() -> st.SearchStrategy[int]:
    """Seeds small enough that a subject may derive further ones by arithmetic."""
    return st.integers(0, 9999)


def datasets() -> st.SearchStrategy[Dataset]:
    """Tiny and larger tables alike. Either sort can shrink to two rows."""
    return tiny_datasets() | larger_datasets(min_rows=2)


@st.composite
def tiny_datasets(draw: st.DrawFn) -> Dataset:
    """2 to 9 rows of small integers, with ties, duplicates, constant columns and lone classes."""
    width, (low, high), classes = draw(_TINY_SHAPES)
    digits = *[high - low + 1] * width, classes
    # Each row is drawn as one number, which is several times quicker than cell by cell.
    rows = draw(st.lists(st.integers(0, math.prod(digits) - 1), min_size=2, max_size=9))
    *columns, labels = np.unravel_index(rows, digits)
    return Dataset(np.transpose(columns) + low, labels)


@st.composite
def larger_datasets(draw: st.DrawFn, min_rows: int = 10) -> Dataset:
    """Up to 90 rows whose columns differ in scale and in how much they say about the class.

    Some are coarse enough to tie, or have duplicate rows or a constant column.
    """
    rows = draw(st.integers(min_rows, 90))
    classes, skewed, signed = draw(_LARGER_SHAPES)
    rng = np.random.default_rng(draw(seeds()))
    width = rng.integers(4, 7)
    shares = (0.3 if skewed else 1.0) ** rng.permutation(classes)
    centres = rng.normal(size=(classes, width)) * rng.uniform(0.3, 1.5)
    scales = rng.choice([1, 1, 3, 10], width)
    # The first rows are the same however many are kept, so fewer rows is a simpler table.
    labels = rng.choice(classes, 90, p=shares / shares.sum())
    features = (centres[labels] + rng.normal(size=(90, width))) * scales
    flaw = rng.choice(["none", "coarse", "duplicates", "constant"], p=[0.7, 0.1, 0.1, 0.1])
    if flaw == "coarse":
        features = (features / scales).round()
    elif flaw == "duplicates":
        features[1::3] = features[::3]
    elif flaw == "constant":
        features[:, rng.integers(width)] = 1
    if not signed:
        features -= features.min(axis=0)
    return Dataset(features[:rows].round(2), labels[:rows])


@st.composite
def samples(draw: st.DrawFn, dataset: Dataset) -> Dataset:
    """Up to 120 rows of a table, with every column. Half of the samples favour its rare classes."""
    rows = min(len(dataset), draw(st.integers(2, 9) | st.integers(10, 120)))
    weights = np.ones(len(dataset))
    if draw(st.booleans()):
        weights /= np.bincount(dataset.labels)[dataset.labels]
    arrivals = np.random.default_rng(draw(seeds())).exponential(1 / weights)
    kept = np.sort(np.argpartition(arrivals, rows - 1)[:rows])
    return Dataset(dataset.features[kept], dataset.labels[kept], dataset.columns, dataset.classes)
