"""The kind `pipeline`: a whole analysis, from a table to its predictions."""

import inspect
from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np
from attrs import evolve, field
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import Floats, Ints, by_value, floats
from labelspec.kind import Kind
from labelspec.kinds.cases import Malformed, as_indices, as_pair
from labelspec.kinds.forms import Form, TableCase, by_value_if_given, vector
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.kinds.parameters import bind
from labelspec.records import record

RowMask = NDArray[np.bool_]


class PipelineAnswer(NamedTuple):
    bought: list[int]
    """The rows whose labels the pipeline says it used, ascending. With no budget, all of train."""

    predictions: list[Any]
    """Each row's class, number or list of shares. None for a row that was not predicted."""


def _mask(values: ArrayLike) -> RowMask:
    return np.frombuffer(np.asarray(values, dtype=bool).tobytes(), dtype=bool)


@record
class PipelineCase(TableCase[PipelineAnswer]):
    """A whole table, with the held-out rows and the unbought labels that must not be used."""

    X: Floats = field(converter=floats, eq=by_value)
    """One row per example, held out or not. NaN is a gap."""

    y: NDArray[Any] = field(converter=vector, eq=by_value)
    """Every row's class, or its number as a float, paid for or not."""

    held_out: RowMask = field(converter=_mask, eq=by_value)
    """True for the rows kept for scoring: at least one. Where there is a time, the latest."""

    budget: int | None
    """How many labels may be bought, from one to all of train. None if the subject takes none."""

    seed: int
    """The only source of chance that the subject may use."""

    groups: Ints | None = field(default=None, converter=vector, eq=by_value_if_given, kw_only=True)
    """Each row's entity. Some entities have rows on both sides."""

    time: Floats | None = field(default=None, converter=vector, eq=by_value_if_given, kw_only=True)
    """Each row's moment. The rows are in this order."""

    form: Form = field(default=Form(), kw_only=True)

    @property
    def train(self) -> list[int]:
        return as_indices(np.flatnonzero(~self.held_out))

    @property
    def known(self) -> NDArray[Any]:
        return self.y.compress(~self.held_out)

    @property
    def shares_a_group(self) -> RowMask:
        """True for the train rows of the entities that are also held out."""
        if self.groups is None:
            return np.zeros_like(self.held_out)
        return ~self.held_out & np.isin(self.groups, self.groups[self.held_out])

    def held_out_predictions(self, answer: PipelineAnswer) -> list[Any]:
        return [answer.predictions[row] for row in np.flatnonzero(self.held_out)]

    def clamped(self) -> Self | None:
        if self.budget == 0 or not 1 <= len(self.train) < len(self.X):
            return None
        return evolve(self, budget=self.budget and min(self.budget, len(self.train)))

    def named_arguments(self) -> dict[str, Any]:
        return super().named_arguments() | {
            "X": self.form.table(self.X),
            "y": self.form.target(self.y),
            "groups": self.form.key("groups", self.X, self.groups),
            "time": self.form.key("time", self.X, self.time),
        }

    def apply(self, subject: Any, arguments: list[Any]) -> PipelineAnswer:
        positional, named = bind(subject, *arguments)
        bought, answer = self._purchases_and_rest(subject(*positional, **named))
        predictions = self.form.predictions(answer, len(self.X), int(self.held_out.sum()))
        if len(predictions) < len(self.X):
            in_turn = iter(predictions)
            predictions = [next(in_turn) if is_held_out else None for is_held_out in self.held_out]
        return PipelineAnswer(bought, predictions)

    def _purchases_and_rest(self, answer: Any) -> tuple[list[int], Any]:
        if self.budget is None and not (isinstance(answer, tuple) and len(answer) == 2):
            return self.train, answer
        bought, rest = as_pair(answer, "(bought, predictions)")
        rows = sorted(as_indices(bought))
        if self.budget is None and len({*rows}) < len(rows):
            raise Malformed("with no budget, the answer must be the predictions alone", answer)
        return rows, rest


def budget_modes(subject: Any) -> list[bool]:
    """Whether it can be called with a budget, without, or either way."""
    ways = []
    for budget in (1, None):
        with suppress(TypeError):
            bind(subject, "X", "y", "held_out", budget, "seed", "groups", "time")
            ways.append(budget is not None)
    if not ways:
        raise TypeError(f"it takes {inspect.signature(subject)}")
    return ways


PIPELINE = Kind(
    "pipeline",
    "`f(X, y, held_out)` gives predictions, and `f(X, y, held_out, budget, seed)` gives "
    "`(bought, predictions)`. Either may also take `seed`, `groups` and `time`.",
    interface=budget_modes,
    needs=TABLE_NEEDS,
)
