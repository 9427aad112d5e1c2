"""The kind `pipeline`: a whole analysis, from a table to its predictions."""

from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike, NDArray

from labelspec.data import Dataset
from labelspec.fields import Floats, Ints, by_value, floats, ints
from labelspec.kind import Kind, takes
from labelspec.kinds.cases import Case, as_classes, as_indices, as_pair, some_seed, up_to
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.kinds.simplify import simpler


class PipelineAnswer(NamedTuple):
    bought: list[int]
    """The rows whose labels the pipeline says it used, ascending."""

    predictions: list[int]
    """A class for every row."""


def _mask(values: ArrayLike) -> NDArray[np.bool_]:
    return np.frombuffer(np.asarray(values, dtype=bool).tobytes(), dtype=bool)


@frozen
class PipelineCase(Case[PipelineAnswer]):
    """Everything that a notebook can see, including what it should not look at."""

    X: Floats = field(converter=floats, eq=by_value)
    """One row per example, held out or not."""

    y: Ints = field(converter=ints, eq=by_value)
    """Every row's class, paid for or not."""

    held_out: NDArray[np.bool_] = field(converter=_mask, eq=by_value)
    """True for the rows kept for scoring: at least one."""

    budget: int
    """How many labels may be bought: at least one, and no more than there are train rows."""

    seed: int
    """The only source of chance that the subject may use."""

    @property
    def train(self) -> list[int]:
        return as_indices(np.flatnonzero(~self.held_out))

    @property
    def known(self) -> Ints:
        return self.y.compress(~self.held_out)

    @property
    def is_possible(self) -> bool:
        return 1 <= self.budget <= len(self.train) < len(self.X)

    def within_means(self) -> "PipelineCase":
        return evolve(self, budget=min(self.budget, len(self.train)))

    def apply(self, subject: Any, arguments: list[Any]) -> PipelineAnswer:
        bought, predictions = as_pair(subject(*arguments), "(bought, predictions)")
        return PipelineAnswer(sorted(as_indices(bought)), as_classes(predictions, len(self.X)))


def pipeline_case(table: Dataset, rng: np.random.Generator) -> PipelineCase:
    """A fifth to a half of the rows held out, anywhere in the table, and any affordable budget."""
    held_out = rng.permutation(len(table)) < max(1, int(len(table) * rng.uniform(0.2, 0.5)))
    budget = up_to(rng, int((~held_out).sum()))
    return PipelineCase(table.features, table.labels, held_out, budget, some_seed(rng))


PIPELINE = Kind(
    "pipeline",
    "`f(X, y, held_out, budget, seed)` gives `(bought, predictions)`.",
    case=pipeline_case,
    interface=takes("X", "y", "held_out", "budget", "seed"),
    needs=TABLE_NEEDS,
    simpler=simpler,
)
