"""The kind `script`: a Python file or a notebook, run as it is written.

A run is a list of events. A row keeps one number, its id, from where it is loaded to where it is
scored, and its copies share that id. The case holds what pairs of runs showed about each score.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np
from attrs import field

from labelspec.escaping import plain
from labelspec.fields import InputError, Ints, ints
from labelspec.kind import Kind
from labelspec.records import record


@record(order=True)
class Place:
    """A line of the user's code."""

    file: str

    cell: int
    """Counted from 1, with the cells of text. It is 0 outside a notebook."""

    line: int
    code: str

    def __str__(self) -> str:
        cell = f", cell {self.cell}" if self.cell else ""
        return f"{plain(self.file)}{cell}, line {self.line}"

    def abbreviate(self, text: str) -> str:
        """The text, with this file's name left out of the places that it mentions."""
        return text.replace(f"{plain(self.file)}, ", "")


@record(eq=False)
class Event:
    step: int
    """Names the event. It has the same name in every run."""

    place: Place

    rows: Ints = field(converter=ints)
    """The ids of the rows that it concerns, in their order."""


@record(eq=False)
class LoadEvent(Event):
    """Rows are read from a file or a library. A changed run changes them here."""


@record(eq=False)
class SplitEvent(Event):
    """A library sets the rows aside. A changed run keeps the split as it was."""

    train: Ints = field(converter=ints)


@record(eq=False)
class FitEvent(Event):
    """A model learns from the rows."""

    model: str

    settings: str
    """A digest of all that the model was told beforehand."""

    inputs: tuple[int, ...]
    """The steps of the tables that it learns from: features, labels and weights."""

    monitored: Ints = field(converter=ints, default=())
    """The rows that it scores itself on as it learns, as for early stopping."""


@record(eq=False)
class PredictEvent(Event):
    """A model predicts the rows."""

    fits: tuple[int, ...]
    """The steps of all the fits that the model still rests on."""

    inputs: tuple[int, ...]


@record(eq=False)
class ScoreEvent(Event):
    """The rows' true labels are set against predictions."""

    metric: str

    value: float | None
    """None for a result that is not one number, such as a confusion matrix."""

    predicts: tuple[int, ...]
    """The steps of the predictions. Empty if they were computed by hand."""

    labels: int
    """The step of the table of true labels."""


def seen_rows(scored: Ints, fits: tuple[FitEvent, ...]) -> Ints:
    """Those of the scored rows that any of a model's fits learned from."""
    return scored[np.isin(scored, np.concatenate([scored[:0], *(fit.rows for fit in fits)]))]


Changed = Literal["labels", "features", "scores", "unbought labels", "split", "nothing"]
"""What the second run of a pair alters: the held-out rows' labels, features or scores, the labels
that were never bought, or the split. "nothing" stands for what the first run shows by itself."""

Moved = Literal["fit", "other rows", "own row", "scored rows", "choice", "score", "seen rows"]
"""What differs in the second run.

- fit: the model, or what it is fitted on.
- other rows: the inputs or predictions of held-out rows that were left alone.
- own row: the prediction of a row whose own label, or a later one, was changed.
- scored rows: which rows are scored.
- choice: which model, round, threshold or score is reported.
- score: the score, by more than its noise.
- seen rows: nothing, but `seen_rows` is not empty.
"""


@record
class Leak:
    """One difference between a pair of runs, traced to the line that causes it."""

    place: Place
    changed: Changed
    moved: Moved

    detail: str
    """The evidence, as a sentence."""

    fall: float | None = None
    """How far mending it moves the score, in units of the score's noise. None if not measured."""

    size: str = ""
    """That measurement, as a sentence."""

    def __str__(self) -> str:
        evidence = self.place.abbreviate(f"{self.detail}\n  {self.size}")
        return f"{self.place}: {plain(self.place.code)}\n  {evidence}"


@record
class ReportedScore:
    """A score of the first run, and what became of it."""

    place: Place
    metric: str
    value: float | None

    is_held_out: bool
    """False for a score on the fitted rows, which claims nothing about new ones."""

    labels: int | None
    """How many train labels it rests on. None if no fit was seen."""

    has_leaks: bool = False

    without_leaks: float | None = None
    """Its value in a run with the leaks mended. None if that could not be measured."""

    doubt: str = ""
    """Why it could not be checked, and what to do next. Empty if it was checked."""


@record(eq=False)
class ScriptCase:
    """All that the runs of one file showed. The laws share it."""

    scores: tuple[ReportedScore, ...]
    """In the order in which they were computed."""

    leaks: tuple[Leak, ...]
    """The largest first."""

    doubts: Mapping[Changed, str]
    """For each change that could not be tried on every score, why not."""

    budget: int | None = None


def _file(address: str) -> Path:
    file = Path(address).absolute()
    if file.suffix not in (".py", ".ipynb"):
        raise InputError(f"a script is a FILE.py or a FILE.ipynb, got {plain(address)}")
    if not file.is_file():
        raise InputError(f"there is no file {plain(address)}")
    return file


SCRIPT = Kind(
    "script",
    "A `.py` file or a notebook that loads data, holds rows out and scores a model on them.",
    interface=_file,
    load=_file,
    only_case=ScriptCase,  # type: ignore[arg-type]  # The checker makes it, by running the file.
    timeout=600,
    show=lambda case: "",
)
