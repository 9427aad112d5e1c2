"""A feature matrix in the compact form that the learners work on."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from attrs import Factory, define
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.feature_loops import Bins, binned, column_moments
from labelspec.fields import Floats, Ints, require

if TYPE_CHECKING:
    from labelbudget.learners.text.vocabulary import TermVectors

LARGEST = 1e300
"""Beyond this, the difference of two values may be infinite, and so cannot be standardised."""

_CACHED_ROWS = 2048  # Blocks that fit the processor's cache are transposed several times faster.


class Moments(NamedTuple):
    mean: Floats
    scale: Floats
    """Each column's population standard deviation, or 1 if it is constant."""


@define(eq=False, slots=False)
class Features:
    """A matrix stored by source: a numeric column, or a category's one-hot columns as codes."""

    cells: Floats
    """`cells[source, row]`. For a category of k columns the index of the 1, or k for none."""

    starts: Ints
    """Each source's first column, and last the width. A source of several columns is a category."""

    text: "TermVectors | None" = None
    """The rows' free text, which is none of the columns. There may be no column beside it."""

    _bins: dict[int, Bins] = Factory(dict)

    def __len__(self) -> int:
        return int(self.cells.shape[1])

    @property
    def width(self) -> int:
        return int(self.starts[-1])

    def take(self, rows: NDArray[np.integer[Any]]) -> "Features":
        return Features(
            self.cells.take(rows, axis=1), self.starts, self.text and self.text.take(rows)
        )

    def without_text(self) -> "Features":
        return Features(self.cells, self.starts) if self.text else self

    def dense(self) -> "Features":
        """The rows with topics in place of any free text, for methods that have no labels."""
        if not self.text:
            return self
        return self.without_text().with_columns(*self.text.topics(len(self.cells)))

    def column(self, column: int) -> Floats:
        source = int(self.starts.searchsorted(column, "right")) - 1
        first, end = self.starts[source : source + 2]
        cells: Floats = self.cells[source]
        return cells if end - first == 1 else np.asarray(cells == column - first, np.float64)

    def with_columns(self, *columns: Floats) -> "Features":
        further = self.width + np.arange(1, len(columns) + 1)
        cells = np.vstack([self.cells, *columns])
        return Features(cells, np.append(self.starts, further), self.text)

    def bins(self, most: int) -> Bins:
        """Each source in at most so many ordered bins, which all trees on these rows share."""
        if most not in self._bins:
            self._bins[most] = binned(self.cells, self.starts, most)
        return self._bins[most]

    @cached_property
    def moments(self) -> Moments:
        mean, scale = np.empty(self.width), np.empty(self.width)
        largest = column_moments(self.cells, self.starts, mean, scale)
        require(largest <= LARGEST, "a value to standardise", f"within ±{LARGEST}", largest)
        return Moments(mean, scale)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """The plain matrix, with a column for each level and each topic."""
        if self.text:
            return np.asarray(self.dense(), dtype)
        if self.width == len(self.cells):
            return np.array(self.cells.T, dtype) if copy else np.asarray(self.cells.T, dtype)
        columns = np.empty((self.width, len(self)), dtype)
        for cells, first, end in zip(self.cells, self.starts, self.starts[1:], strict=False):
            codes = np.arange(end - first)[:, None]
            columns[first:end] = cells if end - first == 1 else cells == codes
        return columns.T


Scorer = Callable[[Features], Floats]


class TakesFeatures:
    """Marks a model whose methods take `Features` as well as a matrix."""

    __slots__ = ()


def predictions(model: Any, rows: Features) -> NDArray[Any]:
    """Call `predict`, with a plain matrix unless the model takes `Features`."""
    return np.asarray(model.predict(rows if isinstance(model, TakesFeatures) else np.asarray(rows)))


def as_features(rows: ArrayLike, width: int | None = None) -> Features:
    """Check a caller's rows and lay them out by column, with no copy if they already are."""
    if not isinstance(rows, Features):
        rows = _by_column(np.asarray(rows, dtype=np.float64))
    require(width in (None, rows.width), "features", f"{width} columns wide", rows.width)
    return rows


def _by_column(matrix: Floats) -> Features:
    require(matrix.ndim == 2 and matrix.shape[1], "features", "rows by columns", matrix.shape)
    require(np.isfinite(matrix).all(), "features", "finite numbers", matrix)
    cells = matrix.T
    if not cells.flags.c_contiguous:
        cells = np.empty(cells.shape)
        for start in range(0, len(matrix), _CACHED_ROWS):
            cells[:, start : start + _CACHED_ROWS] = matrix[start : start + _CACHED_ROWS].T
    return Features(cells, np.arange(len(cells) + 1))
