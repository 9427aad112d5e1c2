"""Notes each table that a statement makes, with the tables that the statement read."""

import pickle
import sys
import threading
import weakref
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np
from attrs import Factory, define

from labelcheck.script.reading import Piece
from labelcheck.script.records import Key, Orders, Recording, Score, Sighting
from labelcheck.script.snapshots import Snapshot, is_table, snapshot
from labelcheck.script.watching.changing import change_rows
from labelcheck.script.watching.rewriting import HOOK, Mention, Statement
from labelspec.kinds.script import Place

TRACED_TURNS = 12
"""A statement that has run this often goes untraced from then on, so that loops stay quick."""

MOST_AT_HAND = 16
"""How many tables a statement, or a container that it names, is taken to bring together."""

MESH_ROWS, MESH_GROWTH = 20_000, 20
"""A table with over so many rows, and times the rows that were loaded, is a mesh for a plot."""

MOST_COPIES = 4
"""A generated table with over this many times the rows of those it was made of has new rows."""

FEWEST_ROWS = 6
"""A smaller table that the file makes up itself is not taken for data."""


@define
class Tracer:
    orders: Orders

    stop: Callable[[], object]
    """Ends the run."""

    arrive: Callable[[Place], object]
    """Is told of each traced statement, in case the run never comes back from it."""

    recording: Recording = Factory(Recording)
    statements: list[Statement] = Factory(list)

    pieces: dict[str, Piece] = Factory(dict)
    """The user's code, by the file name that its frames show."""

    is_inside_library: bool = False
    """True during a watched call, which may call the user's code in turn."""

    fitted: dict[int, tuple[Place, Sighting | None]] = Factory(dict)
    """Where each estimator was last fitted and on what, by its id."""

    _runs: Counter[int] = Factory(Counter)
    _turns: Counter[tuple[Place, str]] = Factory(Counter)
    _known: dict[int, tuple[Callable[[], object], Sighting]] = Factory(dict)
    _states: dict[bytes, bytes] = Factory(dict)
    _sources: dict[tuple[int, ...], Sighting] = Factory(dict)

    _under_way: list[tuple[FrameType, list[Sighting]]] = Factory(list)
    """The traced statements that have not ended, with the tables that each has read or made."""

    @property
    def is_watching(self) -> bool:
        return not self.is_inside_library and threading.current_thread() is threading.main_thread()

    def traces(self, number: int) -> bool:
        return self._runs[number] < TRACED_TURNS and self.is_watching

    @contextmanager
    def statement(self, number: int) -> Iterator[None]:
        self._runs[number] += 1
        statement, frame = self.statements[number], self._frame()
        self.arrive(statement.place)
        self._align_chance(statement.place)
        moments = len(self.recording.moments)
        read = self._sightings(_tables(statement.reads, frame))
        self._under_way.append((frame, read.copy()))
        try:
            yield
            if statement.compares and len(self.at_hand()) > 1:
                for prediction in predictions_behind(self.at_hand()):
                    score = Score(self.key("score"), prediction, is_whole=False)
                    self.recording.scores.append(score)
            if statement.draws and len(self.recording.moments) == moments:
                self.recording.drawing.add(statement.place)
            for mention in statement.writes:
                for table in _tables([mention], frame):
                    self._written(table, str(mention[0]), statement.place, moments)
        finally:
            made = self._under_way.pop()[1][len(read) :]
            for _, tables in self._under_way[-1:]:
                tables += made[-MOST_AT_HAND:]

    def _written(self, value: Any, name: str, place: Place, since: int) -> None:
        known = self.known(value)
        if self._is_a_mesh(value):
            return
        if known and self.recording.moments[known.key] >= since:
            return  # A watched call made it, and knows better where its rows came from.
        parents = [known, *self.at_hand()] if known else self.at_hand()
        rows_at_hand = sum(len(parent.table) for parent in parents if parent.is_loaded)
        is_from_nothing = not self._has_read_data and MOST_COPIES * rows_at_hand < value.shape[0]
        if is_from_nothing and len(value.shape) == 2 and value.shape[0] >= FEWEST_ROWS:
            self.load(value, what="generated")
        elif table := snapshot(value):
            self.remember(value, self.note(self.key(name, place), table, parents))

    @property
    def _has_read_data(self) -> bool:
        """Until it has, a table that the file makes of nothing is taken for its data."""
        return any(source.key.what == "load" for source in self._sources.values())

    @property
    def loaded_rows(self) -> int:
        return sum(len(source.table) for source in self._sources.values())

    def _is_a_mesh(self, value: Any) -> bool:
        loaded = self.loaded_rows
        return (
            is_table(value) and loaded > 0 and value.shape[0] > max(MESH_ROWS, MESH_GROWTH * loaded)
        )

    def _align_chance(self, place: Place) -> None:
        """A fit on changed rows may draw more random numbers, which would shift all later draws."""
        first, moment = self.orders.first, self._turn("statement", place)
        if not first:
            state = pickle.dumps(np.random.get_state())
            self.recording.chance[moment] = self._states.setdefault(state, state)
        elif moment in first.chance:
            np.random.set_state(pickle.loads(first.chance[moment]))

    def at_hand(self) -> list[Sighting]:
        """The tables of the statement that is running. An untraced one has none."""
        frame = self._frame()
        is_an_expression = frame.f_code.co_name.startswith("<")  # A lambda or a comprehension.
        for owner, tables in self._under_way[-1:]:
            if owner is frame or is_an_expression:
                return tables
        return []

    def place(self) -> Place:
        frame = self._frame()
        piece = self.pieces.get(frame.f_code.co_filename)
        return piece.place(frame.f_lineno) if piece else Place("", 0, 0, "")

    def _frame(self) -> FrameType:
        """The innermost frame of the user's code."""
        frame = sys._getframe()
        while frame.f_code.co_filename not in self.pieces and frame.f_back:
            frame = frame.f_back
        return frame

    def key(self, what: str, place: Place | None = None) -> Key:
        key = self._turn(what, place or self.place())
        self.recording.moments[key] = len(self.recording.moments)
        return key

    def _turn(self, what: str, place: Place) -> Key:
        self._turns[place, what] += 1
        return Key(place, what, self._turns[place, what] - 1)

    def note(self, key: Key, table: Snapshot, parents: Iterable[Sighting], **more: Any) -> Sighting:
        parents = list(dict.fromkeys(parents))[: 2 * MOST_AT_HAND]
        inherited: dict[str, Any] = {
            "is_loaded": any(parent.is_loaded for parent in parents),
            "predictions": predictions_behind(parents),
        }
        keys = tuple(parent.key for parent in parents)
        sighting = self.recording.sightings[key] = Sighting(key, table, keys, **inherited | more)
        self.at_hand().append(sighting)
        return sighting

    def remember(self, value: Any, sighting: Sighting) -> None:
        if is_table(value):
            self._known[id(value)] = weakref.ref(value), sighting

    def known(self, value: Any) -> Sighting | None:
        reference, sighting = self._known.get(id(value), (lambda: None, None))
        return sighting if reference() is value else None

    def _sightings(self, values: Iterable[Any]) -> list[Sighting]:
        return list(filter(None, map(self.known, values)))

    def given(self, value: Any, what: str) -> Sighting | None:
        """An argument of a watched call, as it is now."""
        if self._is_a_mesh(value):
            return None
        known, table = self.known(value), snapshot(value)
        if not table or (known and known.table.digests == table.digests):
            return known
        return self.note(self.key(what), table, [known] if known else self.at_hand())

    def load(
        self, value: Any, beside: Sighting | None = None, what: str = "load"
    ) -> Sighting | None:
        """Rows enter the run here, so this is where they are changed."""
        if not (table := snapshot(value)):
            return None
        twin = self._sources.get(table.digests) or beside or self._other_half(table)
        source = twin.source if twin and twin.source is not None else len(self._sources)
        key = self.key(what)
        self._sources.setdefault(table.digests, Sighting(key, table, source=source))
        orders = self.orders
        if orders.change and source in orders.changed:
            change_rows(value, orders.changed[source], orders.held_out[source], orders.change)
        sighting = self.note(key, snapshot(value) or table, [], source=source, is_loaded=True)
        self.remember(value, sighting)
        return sighting

    def _other_half(self, table: Snapshot) -> Sighting | None:
        """Features and labels may come from two files, row for row."""
        for other in reversed(self._sources.values()):
            widths = sorted([len(table.columns), len(other.table.columns)])
            if len(other.table) == len(table) and widths[0] == 1 < widths[1]:
                return other
        return None


def predictions_behind(tables: Iterable[Sighting]) -> tuple[Key, ...]:
    keys = dict.fromkeys(key for table in tables for key in table.predictions)
    return tuple(keys)[-MOST_AT_HAND:]


def _tables(mentions: Iterable[Mention], frame: FrameType) -> Iterator[Any]:
    """The tables that these names stand for or hold. None of the user's code is run to find out."""
    names = ChainMap(frame.f_locals, frame.f_globals)
    for name, *steps in mentions:
        value = names.get(name)
        for step in steps:
            if step in (members := _members(value)):
                value = members[step]
        yield from filter(is_table, [value, *list(_members(value).values())[-MOST_AT_HAND:]])


def _members(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, dict):
        return value if len(value) <= 4 * MOST_AT_HAND else {}
    if isinstance(value, list | tuple):
        return dict(enumerate(value[:MOST_AT_HAND]))
    if HOOK in getattr(sys.modules.get(type(value).__module__), "__dict__", {}):
        return getattr(value, "__dict__", {})
    return {}
