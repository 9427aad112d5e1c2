"""The winner, fitted on all of train and ready for rows that were not in the table."""

from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from labelbudget.evaluation.scoring import decisions
from labelbudget.evaluation.techniques import Fitted, estimate
from labelbudget.tables import Encoder, Table
from labelspec.fields import Floats, require


@frozen(eq=False, repr=False)
class Predictor:
    """Takes a frame, a dict of columns or a matrix. Columns are found by name, and extras ignored.

    A gap is filled with train's median, and a level that train never saw matches no level.
    """

    fitted: Fitted
    """The model itself, over the encoder's columns."""

    encoder: Encoder
    threshold: float | None

    _blank: Table
    """The table without its rows."""

    _fills: dict[int, float]
    """Train's medians for the columns that had no gap, which the encoder has no rule for."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self._blank.classes

    def predict(self, rows: Any, /) -> NDArray[Any]:
        """Each row's estimated number, or the name of its class."""
        decided = decisions(self._estimates(rows), self.threshold)
        return np.array(self.classes)[decided] if self.classes else decided

    def shares(self, rows: Any, /) -> Floats:
        """Rows by `classes`: how likely each is. The last is the score that meets the threshold."""
        require(self.classes, "the task", "classification, to give shares", self._blank.task)
        return self._estimates(rows)

    def _estimates(self, rows: Any) -> Floats:
        from labelbudget.tables.new_rows import read_like

        values = read_like(rows, self._blank.columns)
        for index, fill in self._fills.items():
            values[np.isnan(values[:, index]), index] = fill
        table = Table(values, self._blank.columns, np.zeros(len(values)))
        return estimate(self.fitted, self.encoder.transform(table), len(self.classes))

    def __repr__(self) -> str:
        return repr(self.fitted)
