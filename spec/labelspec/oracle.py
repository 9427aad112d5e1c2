"""The one door to a label, and the record of who went through it."""

from collections.abc import Iterable

import numpy as np
from attrs import field
from numpy.typing import ArrayLike

from labelspec.fields import (
    InputError,
    Ints,
    by_value,
    ints,
    is_whole,
    require,
    vector_from,
)
from labelspec.records import record


class RefusedSale(InputError):
    """The oracle would not sell these labels. Nothing was charged and nothing was shown."""


def _sizes(rounds: Iterable[int]) -> tuple[int, ...]:
    return tuple(rounds)


@record
class Ledger:
    """Every label that was paid for, in the order of sale. Its length is the labels spent."""

    rows: Ints = field(default=(), converter=ints, validator=vector_from(0), eq=by_value)
    """The rows sold, each once, by position in train: `split.train[rows]` are the dataset's."""

    labels: Ints = field(default=(), converter=ints, validator=vector_from(0), eq=by_value)
    """The class that each of those rows turned out to have."""

    rounds: tuple[int, ...] = field(default=(), converter=_sizes)
    """How many rows each sale covered."""

    def __attrs_post_init__(self) -> None:
        spent = len(self.rows)
        require(np.diff(np.sort(self.rows)).all(), "Ledger.rows", "distinct", self.rows)
        require(len(self.labels) == spent, "Ledger.labels", f"{spent} long", self.labels)
        adds_up = all(is_whole(size, 1) for size in self.rounds) and sum(self.rounds) == spent
        require(adds_up, "Ledger.rounds", f"positive and add up to {spent}", self.rounds)

    def __len__(self) -> int:
        return len(self.rows)

    def returns(self, positive: int) -> tuple[int, ...]:
        """The running total of rows of one class found, after each round."""
        found = np.cumsum(self.labels == positive)
        return tuple(int(found[end - 1]) for end in np.cumsum(self.rounds))


_NO_SALES = Ledger()


class Oracle:
    """Sells the labels of train rows, each at most once, until the budget is gone.

    The `known` rows had their labels before anything was spent. They are not on sale.
    """

    def __init__(self, labels: ArrayLike, budget: int, known: ArrayLike = ()) -> None:
        require(is_whole(budget), "Oracle.budget", "a whole number of at least 0", budget)
        self.__labels = ints(labels)
        self.__budget = budget
        self.__ledger = self.__known = _NO_SALES
        if not np.size(known):
            return
        rows = ints(known)
        inside = rows.ndim == 1 and ((rows >= 0) & (rows < len(self.__labels))).all()
        require(inside, "Oracle.known", f"row numbers below {len(self.__labels)}", known)
        self.__known = Ledger(rows, self.__labels[rows], [len(rows)])

    @property
    def known(self) -> Ledger:
        return self.__known

    @property
    def ledger(self) -> Ledger:
        return self.__ledger

    @property
    def remaining(self) -> int:
        return self.__budget - len(self.__ledger)

    def buy(self, rows: ArrayLike) -> Ints:
        """Sell these rows' labels as one round: all of them, or none."""
        asked, sold = ints(rows), self.__ledger
        if asked.ndim != 1 or np.asarray(rows).dtype == bool:
            raise RefusedSale(f"rows are bought by a list of their positions, got {rows!r}")
        if len(asked) > self.remaining:
            raise RefusedSale(f"{len(asked)} labels asked for, {self.remaining} left to spend")
        if strangers := asked[(asked < 0) | (asked >= len(self.__labels))].tolist():
            raise RefusedSale(f"row {strangers[0]} is not among the {len(self.__labels)} on sale")
        every = np.concatenate([sold.rows, asked])
        ordered = np.sort(np.concatenate([self.__known.rows, every]))
        if twice := ordered[1:][np.diff(ordered) == 0].tolist():
            raise RefusedSale(f"row {twice[0]} would be bought twice")
        if len(asked):
            self.__ledger = Ledger(every, self.__labels[every], (*sold.rounds, len(asked)))
        return self.__labels[asked]
