"""What one run of a file is told to do, and what is written down as it goes."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from attrs import Factory, define, frozen
from numpy.typing import NDArray

from labelcheck.script.snapshots import Snapshot
from labelspec.fields import Ints
from labelspec.kinds.script import Place

Settings = tuple[tuple[str, str], ...]
"""A model's parameters, by name, as text."""


class Key(NamedTuple):
    """Names the same moment in every run of a file."""

    place: Place
    what: str

    turn: int
    """How often this has happened here before."""


@frozen(eq=False)
class Sighting:
    """A table as it stood at one moment."""

    key: Key
    table: Snapshot

    parents: tuple[Key, ...] = ()
    """The tables that it may have been made of, likeliest first."""

    positions: Ints | None = None
    """Where its rows stood in the first parent, if a watched call shows that. -1 is a new row."""

    source: int | None = None
    """Its number, if its rows enter the run here."""

    is_loaded: bool = False
    """Whether it is a source or was made of one."""

    learned_at: Place | None = None
    """Where the transformer that made it was fitted."""

    selected_on: Key | None = None
    """The rows on which a selector chose its columns."""

    predictions: tuple[Key, ...] = ()
    """The predictions that it was made of."""


@frozen
class Fit:
    """One fitting of a model."""

    key: Key
    model: str
    settings: Settings
    features: Key
    labels: Key | None

    digest: int
    """Equal for fits of equal models on equal data."""

    stopped_on: Key | None = None
    """The rows by whose score the fitting stopped early."""


@frozen
class Prediction:
    """A fitted model meets some rows."""

    key: Key
    fit: Fit
    rows: Key

    reached: Key
    """The same rows, after the model's own preprocessing if it is a pipeline."""

    within: Literal["split", "folds", "search"] = "split"
    """Who held the rows out. Of a cross-validation or a search, only the first fold is recorded."""


@frozen
class Score:
    """Predictions are compared with labels."""

    key: Key
    prediction: Key
    value: float | None = None

    is_whole: bool = True
    """Whether every predicted row is known to have counted. Arithmetic by hand may take a few."""


@define
class Recording:
    sightings: dict[Key, Sighting] = Factory(dict)
    fits: dict[Key, Fit] = Factory(dict)
    predictions: dict[Key, Prediction] = Factory(dict)
    scores: list[Score] = Factory(list)

    moments: dict[Key, int] = Factory(dict)
    """The order in which all of those came."""

    splits: dict[Key, list[tuple[Ints, Ints]]] = Factory(dict)
    """What each splitter answered: pairs of train and held-out positions."""

    inputs: dict[Key, NDArray[Any]] = Factory(dict)
    """What each sort, median, mode or selector was given."""

    chance: dict[Key, bytes] = Factory(dict)
    """The state of NumPy's global generator as each traced statement began."""

    printed: dict[Place, list[str]] = Factory(dict)

    drawing: set[Place] = Factory(set)
    """The statements that did nothing but draw."""

    failure: str = ""
    """Why the file did not run to its end."""


@frozen
class Change:
    """A way to alter held-out rows as they are loaded."""

    numbers: Literal["beyond", "within", "repeated"]
    """Measurements go beyond their column's range, to its top, or only to values that repeat."""

    categories: bool
    """Whether labels, categories and texts change too."""


@frozen(eq=False)
class Orders:
    """How a run is to differ from the first one."""

    first: Recording | None = None
    """None in the first run itself."""

    change: Change | None = None

    held_out: Mapping[int, Ints] = Factory(dict)
    """For each source, its held-out rows. They lend their values."""

    changed: Mapping[int, Ints] = Factory(dict)
    """Those of them to change."""

    spoiled: frozenset[Key] = frozenset()
    """The predictions to make wrong."""

    until: Key | None = None
    """The last moment that is of interest."""
