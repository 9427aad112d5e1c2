"""The kind `splitter`: a function that divides rows into train and held-out."""

from typing import Any, NamedTuple

from labelspec.kind import Kind, takes
from labelspec.kinds.cases import Case, as_indices, as_pair
from labelspec.records import record


class SplitterAnswer(NamedTuple):
    train: list[int]
    held_out: list[int]


@record
class SplitterCase(Case[SplitterAnswer]):
    """A request to divide some rows."""

    n: int
    """How many rows there are: at least two."""

    fraction: float
    """The share to hold out, strictly between 0 and 1."""

    seed: int
    """The only source of chance that the subject may use."""

    def apply(self, subject: Any, arguments: list[Any]) -> SplitterAnswer:
        return SplitterAnswer(*map(as_indices, as_pair(subject(*arguments), "(train, held_out)")))


SPLITTER = Kind(
    "splitter",
    "`f(n, fraction, seed)` gives `(train, held_out)` indices.",
    interface=takes("n", "fraction", "seed"),
    needs={"rows=N": lambda case, rows: case.n >= rows},
)
