"""Makes a node for each value that the script computes from its data, and follows its rows."""

import pickle
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from labelcheck.script import tables
from labelcheck.script.records import POSITION_BITS, Intervention, Origin, Recording, Site, Traced
from labelcheck.script.running import Run
from labelcheck.script.tables import (
    PANDAS,
    RowHashes,
    find,
    is_table,
    length,
    names,
    row_hashes,
    width,
)
from labelcheck.script.watching import seeding
from labelcheck.script.watching.locating import (
    FILTERS,
    JOINS,
    Location,
    Operand,
    locate,
    primary,
    selection,
    single_row,
)
from labelcheck.script.watching.tags import NUMBERS, Tags
from labelspec.fields import Ints

Arguments = Sequence[tuple[Any, Any]]
"""The operands of an expression, each with its keyword, or "owner" or "key", or None."""

FEWEST_ROWS = 6
"""A smaller table that comes from no other is not taken for data."""

MOST_KEPT_CELLS = 40_000_000
"""How many cells of computed tables the first run keeps, besides those that it loads."""

MOST_CELLS = 4_000_000

MOST_ALIGNED_TURNS = 50

MOST_KEPT_TURNS = 12
"""A loop's later tables are not kept."""

_AGGREGATES = {"pivot", "pivot_table", "melt", "crosstab", "unstack", "stack", "value_counts"}
_AGGREGATES |= {"agg", "asfreq", "T", "transpose", "unpivot"}
_CONVERSIONS = {"array", "asarray", "DataFrame", "Series", "tensor", "stack", "vstack", "for"}
_MEASURES = {"shape", "size", "dtype", "device"}
_COPIES = {"deepcopy", "copy", "FrozenEstimator"}


class _ThreadState(threading.local):
    number = 0

    depth = 0
    """Above 0 inside a library's call, where the user's callbacks go untraced."""

    def __init__(self) -> None:
        self.operands: list[tuple[int, Any, Any]] = []


class Tracer:
    def __init__(self, run: Run, plan: Intervention | None) -> None:
        self.run, self.plan = run, plan
        self.recording, self.tags, self.thread = Recording(), Tags(), _ThreadState()
        self.turns: Counter[tuple[int, int, str]] = Counter()
        self.on_node: Callable[[Traced, int], None] = lambda node, turn: None
        self.notes: dict[Hashable, Any] = {}
        """What the adapters remember from call to call."""
        self._joins: list[tuple[Ints, Ints]] = []
        self._kept_cells = 0

    def step(self, site: Site, kind: str = "") -> int:
        key = site.id, self.thread.number, kind
        self.turns[key] += 1
        return hash((*key, self.turns[key]))

    def turn(self, site: Site, kind: str = "") -> int:
        return self.turns[site.id, self.thread.number, kind]

    def add(self, site: Site, inputs: Sequence[Traced], kind: str = "", **fields: Any) -> Traced:
        steps = tuple(dict.fromkeys(node.step for node in inputs))
        node = Traced(self.step(site, kind), len(self.recording.nodes), site, steps, **fields)
        self.recording.nodes[node.step] = node
        self.on_node(node, self.turn(site, kind))
        return node

    def operands(self, arguments: Arguments) -> list[Operand]:
        return [*self.tags.among(arguments)]

    def derive(self, site: Site, value: Any, arguments: Arguments, **fields: Any) -> Any:
        """Tag the result of an expression. Returns it, or what this run puts in its place."""
        if not self.tags.can_tag(value) or self.tags.get(value):
            return value
        if site.name in _MEASURES and not is_table(value):  # It says nothing of the cells.
            return value
        operands = self.operands(arguments)
        if _is_a_bundle(value):
            parts = [self.derive(site, part, arguments, **fields) for part in value]
            is_replaced = any(new is not old for new, old in zip(parts, value, strict=True))
            return type(value)(parts) if is_replaced else value
        if not (operands or is_table(value)):
            return value
        if operands and (at := single_row(site, operands[0], arguments[-1][1])) is not None:
            self._carry(site, value, operands[:1], rows=operands[0].node.ids[at])
        elif is_table(value) or type(value) is list:
            location = locate(site, value, operands, arguments)
            if location or (is_table(value) and length(value) >= FEWEST_ROWS):
                return self.table(site, value, operands, location, arguments=arguments, **fields)
            if operands:
                self._carry(site, value, operands, rows=None, **fields)
        else:
            self._carry(site, value, operands, **fields)
        return value

    def _carry(self, site: Site, value: Any, operands: list[Operand], **fields: Any) -> None:
        """Tag an object that is no table, such as a `groupby`, a mean or a model."""
        main = primary(operands)
        is_summary = isinstance(value, NUMBERS) and main and len(main.node.ids) > 1
        inherited: dict[str, Any] = {"predicts": _predicts(value, operands)}
        if main and not is_summary:
            inherited |= {"rows": main.node.rows, "origin": main.node.origin}
            inherited |= {"parent": main.node.step}
        if operands[0].name == "owner" or site.name in _COPIES:
            inherited |= {"fits": operands[0].node.fits, "packed": operands[0].node.packed}
        node = self.add(site, [operand.node for operand in operands], **inherited | fields)
        is_view = main and tables.library_of(value) in ("pandas", "polars")
        self.tags.set(value, node, main.table if main and is_view else None)

    def table(
        self,
        site: Site,
        value: Any,
        operands: Sequence[Operand],
        location: Location | None,
        kind: str = "",
        arguments: Arguments = (),
        **fields: Any,
    ) -> Any:
        """Tag a table whose rows have been located, or else are new."""
        node = self.add(site, [operand.node for operand in operands], kind, is_table=True, **fields)
        if location:
            if location.positions is not None and self.plan:
                value, location = self._replayed(node, value, location, arguments)
            node.rows, node.positions = location.rows, location.positions
            node.parent, node.origin = location.parent.node.step, location.parent.node.origin
        elif node.rows is None:
            node.origin = self._origin(site, operands, arguments)
            node.rows = self.new_rows(node.step, length(value), node.origin)
        is_selection = location and location.positions is not None and site.name in FILTERS
        sources = [location.parent] if location and is_selection else operands
        node.predicts = node.predicts or _predicts(value, sources)
        before = location.parent.node.columns if location and not is_selection else None
        value = self._finish(node, value, before)
        self.tags.set(value, node)
        return value

    def _finish(self, node: Traced, value: Any, columns_before: Any = None) -> Any:
        node.width, node.columns = width(value), names(value)
        if columns_before and node.columns and node.columns[:-1] == columns_before:
            node.written = node.columns[-1:]
        if not self.plan:
            self._keep(node, value)
            return value
        if edit := self.plan.edits.get(node.step):
            value = edit(value, node.ids)
        if node.step in self.plan.followed and not self.plan.repair:
            node.hashes = _written_hashes(value, node.written)
        return value

    def _keep(self, node: Traced, value: Any) -> None:
        """Copy a table in which labels, or generated features, might first appear."""
        is_new = node.parent is None and node.origin == Origin.AGGREGATED
        is_new |= node.site.name in JOINS
        is_made = node.origin == Origin.GENERATED and not node.written
        cells = length(value) * node.width
        is_affordable = cells <= MOST_CELLS and self._kept_cells + cells <= MOST_KEPT_CELLS
        is_dense = tables.library_of(value) != "scipy" and not isinstance(value, pd.Index)
        is_wanted = (is_new or is_made or node.width == 1) and length(value) >= FEWEST_ROWS
        if is_dense and is_affordable and is_wanted and self.turn(node.site) <= MOST_KEPT_TURNS:
            node.values = value.copy() if isinstance(value, PANDAS) else tables.as_frame(value)
            self._kept_cells += cells

    def _origin(self, site: Site, operands: Sequence[Operand], arguments: Arguments) -> Origin:
        best = max((operand.node.origin for operand in operands), default=Origin.GENERATED)
        owners = " ".join(type(operand.value).__name__ for operand in operands)
        if "GroupBy" in owners or "Resampler" in owners or site.name in _AGGREGATES:
            return Origin.AGGREGATED if operands and best != Origin.LOST else Origin.LOST
        # Data may have got into a list, or a table without a tag, by steps that we did not see.
        is_unseen = site.name in _CONVERSIONS or any(
            is_table(it) and length(it) >= FEWEST_ROWS and not self.tags.get(it)
            for _, it in arguments
        )
        is_lost = any(
            operand.node.origin == Origin.LOST and operand.node.is_table for operand in operands
        )
        is_lost |= best > Origin.GENERATED or (is_unseen and bool(self.recording.loads))
        return Origin.LOST if is_lost else Origin.GENERATED

    def new_rows(self, name: int, count: int, origin: Origin) -> Ints:
        number = name % 2**30
        self.recording.origins[number] = origin
        rows = (number << POSITION_BITS) + np.arange(count, dtype=np.int64)
        return self.plan.first.canonical(rows) if self.plan else rows

    def _replayed(
        self, node: Traced, value: Any, location: Location, arguments: Arguments
    ) -> tuple[Any, Location]:
        """Select the rows that the first run did, since changed values would select others."""
        assert self.plan
        parent, first = location.parent, self.plan.first.nodes
        if self.plan.repair and node.step in self.plan.repair.selections:
            positions = self.plan.repair.selections[node.step](parent.node.ids)
        elif node.step not in self.plan.replayed or (before := first[node.step]).parent is None:
            return value, location
        elif np.array_equal(first[before.parent].ids, parent.node.ids):
            whole = np.arange(len(parent.node.ids))
            positions = whole if before.positions is None else before.positions
            if node.site.name in FILTERS:
                self.recording.diverged[node.step] = np.setxor1d(before.ids, location.rows)
        elif self.plan.repair or ((positions := find(before.ids, parent.node.ids)) < 0).any():
            return value, location
        if not np.array_equal(positions, location.positions):  # type: ignore[arg-type]
            with suppress(Exception):  # A join has columns that its parent lacks.
                retaken = _like(tables.take(parent.table, positions), value, node.site, arguments)
                return retaken, selection(parent, positions)
        return value, location

    def stored(self, site: Site, owner: Any, arguments: Arguments, key: Any = None) -> None:
        """Note that an object was altered in place."""
        if not (found := self.tags.get(owner)) or found.table is None:
            return
        if not (target := self.tags.get(found.table)) or length(target.table) != len(
            found.node.ids
        ):
            return
        key = key[-1] if isinstance(key, tuple) and found.value is not found.table else key
        keys = tuple(key) if isinstance(key, list | pd.Index) else (key,)
        columns = names(target.table) if target.node.width > 1 or is_frame(target.table) else ()
        is_named = columns and all(isinstance(it, str | int) and it in columns for it in keys)
        written = keys if is_named and "iLoc" not in type(owner).__name__ else ()
        others = [it for it in self.operands(arguments) if it.value is not owner]
        predicts = dict(target.node.predicts)
        added = frozenset().union(*(it.node.all_predicts for it in others if it.name != "key"))
        for column in written or [None]:
            kept = () if written and owner is target.table else predicts.get(column, ())
            predicts[column] = added.union(kept)
        node = self.add(
            site,
            [target.node, *(operand.node for operand in others)],
            "store",
            rows=target.node.rows,
            origin=target.node.origin,
            is_table=True,
            parent=target.node.step,
            written=written,
            predicts={column: steps for column, steps in predicts.items() if steps},
        )
        node.width, node.columns = width(target.table), names(target.table)
        if self.plan and node.step in self.plan.followed and not self.plan.repair:
            node.hashes = _written_hashes(target.table, written)
        self.tags.set(target.table, node)
        if not self.plan and node.origin == Origin.GENERATED and isinstance(owner, pd.DataFrame):
            self._note_generated(node, owner, others)

    def _note_generated(self, node: Traced, frame: pd.DataFrame, others: list[Operand]) -> None:
        """A new column that owes nothing to a generated frame's others is data, as they are."""
        made = [it for it in self.recording.row_path(node.step) if it.site.name == "DataFrame"]
        is_derived = any(operand.node.rows is node.rows for operand in others)
        if made and made[-1].rows is node.rows and not is_derived:
            added = self.recording.added.setdefault(made[-1].step, {})
            added |= {str(name): frame[name].to_numpy() for name in node.written}

    def known(self, site: Site, value: Any) -> Operand:
        """The table's tag. One that has none gets new rows."""
        found = self.tags.get(value)
        if not (found and found.node.is_table):
            origin = Origin.LOST if self.recording.loads else Origin.GENERATED
            rows = self.new_rows(self.step(site, "rows"), length(value), origin)
            node = self.add(site, [found.node] if found else [], "new", rows=rows, origin=origin)
            node.is_table, node.width = True, width(value)
            node.predicts = found.node.predicts if found else {}
            self.tags.set(value, node)
            return Operand(node, value, value)
        return found

    def given(self, site: Site, value: Any, kind: str) -> tuple[Any, Traced]:
        """An input of a model or a metric. Its rows are hashed in every run."""
        source = self.known(site, value).node
        node = self.add(site, [source], kind, rows=source.rows, origin=source.origin, is_table=True)
        node.parent, node.predicts = source.step, source.predicts
        node.width, node.columns = width(value), names(value)
        if self.plan and (edit := self.plan.edits.get(node.step)):
            value = edit(value, node.ids)
        matrix = tables.as_matrix(value)
        node.hashes = row_hashes(matrix)
        if kind == "labels":
            node.values = pd.Series(tables.as_vector(value))
        elif kind == "predicted" and self.turn(site, kind) <= MOST_KEPT_TURNS:
            node.matrix = matrix if matrix.size <= MOST_CELLS else None
        return value, node

    def join(self, features: Ints, labels: Ints) -> Ints:
        """Note that two tables hold the same rows. Returns the better traced id of each row."""
        if features is labels or len(features) != len(labels):
            return labels
        is_better = self.recording.origins_of(features) > self.recording.origins_of(labels)
        ids = np.where(is_better, features, labels)
        if not self.plan and (differ := features >> POSITION_BITS != labels >> POSITION_BITS).any():
            self._joins.append((np.where(is_better, labels, features)[differ], ids[differ]))
        return ids

    def joins(self) -> tuple[Ints, Ints]:
        """Each alias, in order, with the id that it stands for."""
        aliases, ids = map(np.concatenate, zip(self.recording.aliases, *self._joins, strict=True))
        aliases, firsts = np.unique(aliases, return_index=True)
        ids = ids[firsts]
        for _ in range(2):  # An id may be an alias in turn.
            at = find(ids, aliases)
            ids = np.where(at < 0, ids, ids[at])
        return aliases, ids

    def replay(self, step: int, compute: Callable[[], Any]) -> Any:
        """What the first run got at this step, or else `compute()`."""
        if self.plan and step in self.plan.first.results:
            return pickle.loads(self.plan.first.results[step])
        result = compute()
        if not self.plan:
            with suppress(Exception):  # What cannot be pickled is computed in each run.
                self.recording.results[step] = pickle.dumps(result)
        return result

    def score(self, step: int, compute: Callable[[], Any]) -> Any:
        """A score. It is replayed, so that a choice by scores is no effect of changed rows."""
        return compute() if self.plan and self.plan.computes_scores else self.replay(step, compute)

    def align(self, site: Site, moment: str) -> None:
        """Put the generators where the first run had them. It may have drawn more, or less."""
        kind = f"chance {moment}"
        if self.turn(site, kind) < MOST_ALIGNED_TURNS:
            saved = self.replay(self.step(site, kind), seeding.states)
            if self.plan:
                seeding.restore(saved)

    def is_changed(self, site: Site, table: Any) -> bool:
        """Whether the table differs from the one that stood here in the first run."""
        now = tables.digest(table)
        return bool(self.replay(self.step(site, "digest"), lambda: now) != now)

    def reached(self, step: int) -> None:
        if self.plan and step == self.plan.until:
            self.run.stop()


def _written_hashes(table: Any, written: tuple[Hashable, ...]) -> RowHashes:
    """Of just these columns, if any. Taking one is quick, however many others there are."""
    if len(written) == 1:
        return row_hashes(table[written[0]])
    return row_hashes(table[[*written]] if written else table)


def _is_a_bundle(value: Any) -> bool:
    """A few results that the script will unpack, such as the parts of a split."""
    if type(value) not in (tuple, list) or not 0 < len(value) <= 20:
        return False
    return all(is_table(part) or hasattr(type(part), "__getitems__") for part in value)


def is_frame(value: Any) -> bool:
    return is_table(value) and len(value.shape) == 2 and names(value) is not None


def _predicts(value: Any, operands: Sequence[Operand]) -> dict[Hashable, frozenset[int]]:
    """The predictions that a result holds, column by column where columns have names."""
    found: dict[Hashable, frozenset[int]] = {}
    if not any(operand.node.predicts for operand in operands):
        return found
    columns, keeps_columns = names(value), is_frame(value) or not is_table(value)
    for operand in operands:
        for column, steps in operand.node.predicts.items():
            if column is not None and columns is not None and column not in columns:
                continue
            own = (
                [operand.name, *(operand.node.columns or ())[:1]] if operand.node.width == 1 else []
            )
            named = [it for it in own if it is not None and it in (columns or ())]
            key = (named[0] if column is None and named else column) if keeps_columns else None
            found[key] = steps.union(found.get(key, ()))
    return found


def _like(rows: Any, value: Any, site: Site, arguments: Arguments) -> Any:
    """Whole rows of a table, cut to the columns of `value`, and numbered as its rows are."""
    if is_frame(rows) and (columns := names(value)) and columns != names(rows):
        rows = rows[[*columns] if is_frame(value) else columns[0]]
    elif site.name == "[]" and names(rows) is None and isinstance(arguments[-1][1], tuple):
        rows = rows[(slice(None), *arguments[-1][1][1:])]
    if isinstance(rows, PANDAS) and ("ignore_index", True) in [it for it in arguments if it[0]]:
        rows = rows.reset_index(drop=True)
    if type(rows) is not type(value) or width(rows) != width(value) or "merge" in site.name:
        raise TypeError("the result is not just rows of its parent")
    return rows
