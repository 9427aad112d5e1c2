"""The winner, fitted on all of train and ready for rows that were not in the table."""

from typing import Any

import numpy as np
from attrs import asdict, evolve, frozen
from numpy.typing import NDArray

from labelbudget.evaluation import stored
from labelbudget.evaluation.scoring import decisions
from labelbudget.evaluation.techniques import Training, estimate
from labelbudget.tables import Encoder, Table
from labelbudget.tables.encoder import Rule
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.spreadsheet import as_csv
from labelspec.fields import Floats, require


@frozen(eq=False, repr=False)
class Predictor:
    """Takes a file, a frame, a dict of columns or a matrix, spelled as its table was.

    Columns are found by name, and extras ignored. A gap is filled with train's median, and a level
    or a word that train never saw is ignored. Keywords, such as `sheet`, are those of `read_table`.
    """

    fitted: Any
    """The model itself, over the encoder's columns."""

    encoder: Encoder
    classes: tuple[str, ...]
    threshold: float | None
    spelling: Spelling

    @classmethod
    def of(cls, model: Any, training: Training) -> "Predictor":
        """The predictor for a fitted model.

        New rows may have a gap where the table had none, so every number gets its median.
        """
        table = training.table
        rules = tuple(
            Rule(fill=float(np.median(cells[training.rows]))) if rule == Rule() else rule
            for rule, cells in zip(training.encoder.rules, table.values.T, strict=True)
        )
        vocabulary, threshold = training.encoder.vocabulary, training.workflow.threshold
        encoder = Encoder(table.columns, rules, vocabulary and evolve(vocabulary, sample=None))
        return cls(training.worded(model), encoder, table.classes, threshold, table.spelling)

    def predict(self, rows: Any, /, **reading: Any) -> NDArray[Any]:
        """Each row's estimated number, or the name of its class."""
        return self._decided(self._estimates(self._read(rows, reading)))

    def shares(self, rows: Any, /, **reading: Any) -> Floats:
        """Rows by `classes`: how likely each is. The last is the score that meets the threshold."""
        require(self.classes, "the task", "classification, to give shares", "regression")
        return self._estimates(self._read(rows, reading))

    def to_csv(self, rows: Any, /, **reading: Any) -> str:
        """Each row's `id`, or its number from 1, with its prediction and its scores."""
        new = self._read(rows, reading)
        estimates = self._estimates(new)
        listed = {"predicted": [*map(str, self._decided(estimates).tolist())]}
        if len(self.classes) == 2:
            listed["score"] = _decimals(estimates[:, 1])
        elif self.classes:
            for name, shares in zip(self.classes, estimates.T, strict=True):
                listed[f"score_{name}"] = _decimals(shares)
        header = [f"model_{name}" if name == new.id_name else name for name in listed]
        ids = map(str, range(1, len(estimates) + 1) if new.ids is None else new.ids)
        return as_csv([new.id_name or "row", *header], zip(ids, *listed.values(), strict=True))

    def _table(self, values: Floats) -> Table:
        return Table(values, self.encoder.columns, np.zeros(len(values)), spelling=self.spelling)

    def _read(self, rows: Any, reading: dict[str, Any]) -> Any:
        from labelbudget.tables.new_rows import read_new_rows

        return read_new_rows(rows, self._table(np.empty((0, len(self.encoder.columns)))), **reading)

    def _estimates(self, new: Any) -> Floats:
        table = evolve(self._table(new.values), corpus=new.corpus)
        return estimate(self.fitted, self.encoder.encode(table), len(self.classes))

    def _decided(self, estimates: Floats) -> NDArray[Any]:
        decided = decisions(estimates, self.threshold)
        return np.array(self.classes)[decided] if self.classes else decided

    def __repr__(self) -> str:
        return repr(self.fitted)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (stored.FORMAT, stored.flattened(asdict(self, recurse=False)))


def restore(version: int, state: Any) -> Predictor:
    """Rebuild a pickled model from its stored state.

    Users' pickles call this function by its module and name, so neither may ever change.
    """
    return Predictor(**stored.rebuilt(stored.upgraded(version, state)))


def _decimals(shares: Floats) -> list[str]:
    return [f"{share:.6f}" for share in shares.tolist()]
