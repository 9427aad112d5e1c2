"""What a run is told to do differently, and what it hands back."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from enum import IntEnum
from typing import Any, Literal

import numpy as np
from attrs import Factory, define, frozen

from labelcheck.script.tables import Matrix, RowHashes
from labelspec.fields import Ints
from labelspec.kinds.script import (
    FitEvent,
    LoadEvent,
    Place,
    PredictEvent,
    ScoreEvent,
    SplitEvent,
)

NO_ROWS: Ints = np.empty(0, np.int64)

BY_HAND = "by hand"
"""The metric of a score that the script computes with operators."""

MONITORED = "validation"
"""The metric of a score that a model computes as it is fitted."""

POSITION_BITS = 32
"""A row's id is the number of its first table above this many bits, and its position below."""


@frozen
class Declarations:
    """What the user declares about the script."""

    budget: int | None = None
    group: str | None = None
    time: str | None = None
    independent: bool = False


class Origin(IntEnum):
    """Where a table's rows began. Of tables combined row by row, the highest names them."""

    LOST = 0
    """Built by steps that could not be followed."""

    GENERATED = 1
    AGGREGATED = 2
    LOADED = 3


@frozen
class Site:
    """An expression or an assignment in the user's code."""

    id: int
    place: Place

    name: str
    """The function, attribute or operator: `fit`, `values`, `[]`, `==`."""

    guard: int
    """The id under which its outermost expression can stop being traced."""

    is_inplace: bool = False


@define(eq=False)
class Traced:
    """A value that the script computed from its data, with the nodes that it was computed from."""

    step: int
    """Its site and turn, which are the same in every run."""

    time: int
    site: Site
    inputs: tuple[int, ...]

    rows: Ints | None = None
    """Each row's id. An object that is no table, such as a `groupby`, has those of its table."""

    origin: Origin = Origin.LOST
    is_table: bool = False
    width: int = 0
    columns: tuple[Hashable, ...] | None = None

    parent: int | None = None
    """The table that gave it its rows."""

    positions: Ints | None = None
    """Where its rows stand in the parent, if it is a selection of them."""

    written: tuple[Hashable, ...] = ()
    """The columns that this step set, if it left all the others alone."""

    role: Literal["", "train", "held out", "learns", "ranks", "encodes", "resamples"] = ""

    predicts: Mapping[Hashable, frozenset[int]] = Factory(dict)
    """The predictions in each column. Those under None may be in any column."""

    fits: tuple[int, ...] = ()
    """For a model, its fits."""

    packed: tuple["Traced", ...] = ()
    """For a library's own data set, the features and labels in it."""

    comparison: int | None = None
    """The score that is being computed by hand, if this is a step towards one."""

    hashes: RowHashes | None = None
    matrix: Matrix | None = None

    values: Any = None
    """A copy of the table, if labels or features might have to be changed here."""

    @property
    def ids(self) -> Ints:
        return NO_ROWS if self.rows is None else self.rows

    @property
    def all_predicts(self) -> frozenset[int]:
        return frozenset().union(*self.predicts.values())


@define
class Recording:
    nodes: dict[int, Traced] = Factory(dict)
    loads: dict[int, LoadEvent] = Factory(dict)
    splits: dict[int, SplitEvent] = Factory(dict)
    fits: dict[int, FitEvent] = Factory(dict)
    predicts: dict[int, PredictEvent] = Factory(dict)
    scores: dict[int, ScoreEvent] = Factory(dict)

    predictions: dict[int, Any] = Factory(dict)
    """The predicted values at each prediction and each score."""

    metrics: dict[int, Callable[[Any, Any], Any]] = Factory(dict)
    """How to compute a score again from true and predicted values."""

    folds: dict[int, list[float]] = Factory(dict)
    """For a score by cross-validation, each fold's."""

    searches: dict[int, Ints] = Factory(dict)
    """The rows on which each search chose its settings."""

    results: dict[int, bytes] = Factory(dict)
    """Results that later runs may replay, by step."""

    reported_at: dict[int, int] = Factory(dict)
    """For a score by hand, the step at which it became one number."""

    origins: dict[int, Origin] = Factory(dict)
    """By the number of a row's first table."""

    aliases: tuple[Ints, Ints] = (NO_ROWS, NO_ROWS)
    """Pairs of ids that name the same rows, as when features and labels come from two files."""

    diverged: dict[int, Ints] = Factory(dict)
    """For each replayed selection, the rows that it would have kept or dropped otherwise."""

    failures: list[str] = Factory(list)
    """The errors of statements that a changed run went past."""

    added: dict[int, dict[str, Any]] = Factory(dict)
    """The columns that the script adds to a frame that it generates, by the frame's step."""

    pretrained: set[int] = Factory(set)
    """The predictions by a library's model whose fit was not seen."""

    read_monitors: set[int] = Factory(set)
    """The monitored scores that the script looks at."""

    unwatched: list[str] = Factory(list)
    """Why parts of the run, in which there may be scores, were not recorded."""

    def canonical(self, rows: Ints) -> Ints:
        """The ids, with each alias replaced."""
        aliases, ids = self.aliases
        if not np.isin(np.unique(rows >> POSITION_BITS), aliases >> POSITION_BITS).any():
            return rows
        at = np.searchsorted(aliases, rows).clip(max=len(aliases) - 1)
        return np.where(aliases[at] == rows, ids[at], rows)

    def origins_of(self, rows: Ints) -> Ints:
        tables, inverse = np.unique(rows >> POSITION_BITS, return_inverse=True)
        return np.array([self.origins.get(table, 0) for table in tables.tolist()], int)[inverse]

    def ancestors(self, steps: Iterable[int]) -> list[Traced]:
        """These nodes and all that they were computed from, the oldest first."""
        found: dict[int, Traced] = {}
        waiting = [*steps]
        while waiting:
            if (step := waiting.pop()) not in found and step in self.nodes:
                found[step] = self.nodes[step]
                waiting += found[step].inputs
        return sorted(found.values(), key=lambda node: node.time)

    def label_readers(self) -> list[Traced]:
        """The steps that compute something from a column that fitted labels were taken from."""
        fitted = {step for fit in self.fits.values() for step in fit.inputs[1:2]}
        labels = {node.step for step in fitted for node in self.row_path(step) if node.width == 1}
        others = (node for node in self.nodes.values() if node.step not in labels)
        return [node for node in others if labels & {*node.inputs}]

    def row_path(self, step: int) -> list[Traced]:
        """The node, the table that gave it its rows, and so on back."""
        path = [self.nodes[step]]
        while (parent := path[-1].parent) is not None:
            path.append(self.nodes[parent])
        return path

    def row_sources(self, steps: Iterable[int]) -> list[Traced]:
        """The ancestors that gave these nodes rows: parents, stacked parts and added columns."""
        wanted, found = {*steps}, []
        for node in reversed(self.ancestors(wanted)):
            if node.step in wanted and node.parent is not None:
                found.append(node)
                is_stack = node.positions is None and len(node.ids) > len(
                    self.nodes[node.parent].ids
                )
                sources = (self.nodes[step] for step in node.inputs)
                wanted |= {
                    it.step for it in sources if is_stack or np.array_equal(it.ids, node.ids)
                }
                wanted.add(node.parent)
        return found


Edit = Callable[[Any, Ints], Any]
"""Takes a table and its rows' ids, and gives the table to use instead."""


@frozen
class Repair:
    """How a run mends leaks, to measure the score without them."""

    held_out: Ints

    selections: Mapping[int, Callable[[Ints], Ints]] = Factory(dict)
    """For a step that selects rows: from the parent's ids to the positions to take."""

    hidden_from: Collection[int] = ()
    """The sites that must not learn from the held-out rows."""

    deferred: Collection[int] = ()
    """The sites of resamplers, which wait until a model is fitted."""

    revalidated: Collection[int] = ()
    """The sites of fits that must monitor some of their train rows instead."""


@frozen
class Intervention:
    """How a run departs from the first. Row selections and scores are replayed from that one."""

    first: Recording

    scores: Collection[int]
    """The scores of interest."""

    followed: Collection[int] = ()
    """The steps that lead to them, whose tables are hashed."""

    replayed: Collection[int] = ()
    """The steps that give them their rows."""

    until: int | None = None
    """The step after which the run may stop."""

    edits: Mapping[int, Edit] = Factory(dict)

    amplified: Ints = NO_ROWS
    """Changed rows, which count many times in a median or a mode so that they move it."""

    spoiled: Mapping[int, float | None] = Factory(dict)
    """The values that scores report instead. With None, the true labels are shuffled."""

    computes_scores: bool = False
    """Whether scores and searches are computed, not replayed, as they may read unbought labels."""

    repair: Repair | None = None
