"""The observer of a run, and the hooks that the rewritten code calls."""

import ast
import builtins
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from attrs import define, evolve, field

from labelcheck.script.records import Intervention, Recording, Site, Traced
from labelcheck.script.running import Run, Source
from labelcheck.script.watching import adapters, seeding
from labelcheck.script.watching.rewriting import HOOK, Rewriter
from labelcheck.script.watching.tracing import Tracer
from labelspec.escaping import plain

MOST_IDLE = 200
"""An expression is no longer traced after so many steps in a row that gave no rows."""

MOST_ARITHMETIC, MOST_SELECTIONS = 300, 20_000
"""After so many turns, steps of these sorts count as idle too, so that loops stay quick."""


@define
class Watcher:
    plan: Intervention | None = None
    _hooks: "Hooks" = field(init=False)

    def start(self, run: Run) -> None:
        self._hooks = Hooks(Tracer(run, self.plan))
        run.namespace[HOOK] = vars(builtins)[HOOK] = self._hooks
        seeding.seed(run)

    def transform(self, tree: ast.Module, source: Source) -> ast.Module:
        with suppress(SyntaxError):
            adapters.parallel.note_source(self._hooks.tracer, tree, source.filename)
        return Rewriter(source, self._hooks.sites).module(tree, is_tolerant=bool(self.plan))

    def result(self) -> Recording:
        tracer = self._hooks.tracer
        recording = tracer.recording
        events = [*recording.fits, *recording.predicts, *recording.scores, *recording.loads]
        events += [node.step for node in recording.label_readers()] if not self.plan else []
        recording.nodes = {node.step: node for node in recording.ancestors(events)}
        if not self.plan:
            recording.aliases = tracer.joins()
            _resolve_aliases(recording)
        return recording


def _resolve_aliases(recording: Recording) -> None:
    if not len(recording.aliases[0]):
        return
    resolved: dict[int, Any] = {}
    for node in recording.nodes.values():
        if node.rows is not None:
            if id(node.rows) not in resolved:
                resolved[id(node.rows)] = node.rows, recording.canonical(node.rows)
            node.rows = resolved[id(node.rows)][1]
    kinds: list[Any] = [recording.loads, recording.fits, recording.predicts, recording.scores]
    for events in [*kinds, recording.splits]:
        for step, event in events.items():
            names = {"rows", "monitored", "train"} & {*dir(event)}
            rows = {name: recording.canonical(getattr(event, name)) for name in names}
            events[step] = evolve(event, **rows)


class Hooks(set[int]):
    """As a set, it holds the guards of the expressions that are no longer traced."""

    def __init__(self, tracer: Tracer) -> None:
        super().__init__()
        self.tracer, self.thread = tracer, tracer.thread
        self.sites: dict[int, Site] = {}
        self._idle: Counter[int] = Counter()
        self._idle_in_library: Counter[int] = Counter()
        tracer.on_node = self._credit

    def __reduce__(self) -> tuple[Any, ...]:
        return range, (2**62,)  # In another process, nothing is traced.

    def __repr__(self) -> str:
        return "<hooks>"

    def _credit(self, node: Traced, turn: int) -> None:
        is_arithmetic = node.site.name in ("operator", "+", "-", "/", "dot", "exp", "=", "T", "sum")
        most = MOST_ARITHMETIC if is_arithmetic else MOST_SELECTIONS
        if (node.is_table or len(node.ids) == 1) and turn <= most:
            self._idle[node.site.guard] = 0

    def mark(self, site: int) -> int:
        guard = self.sites[site].guard
        idle = self._idle_in_library if self.thread.depth else self._idle
        idle[guard] += 1
        if idle[guard] > MOST_IDLE:
            self.add(guard)
        return len(self.thread.operands)

    def use(self, site: int, value: Any, name: Any) -> Any:
        self.thread.operands.append((site, name, value))
        return value

    def released(self, site: int, value: Any) -> Any:
        """NumPy will not resize an array to which we hold even a weak reference."""
        self.tracer.tags.remove(value)
        return value

    def unpacked(self, site: int, value: Any) -> Any:
        """Numbers that are unpacked from a result, such as a line's slope, owe what it owes."""
        tags = self.tracer.tags
        found = tags.get(value) if isinstance(value, tuple | np.ndarray) else None
        if not found or found.node.is_table or not np.iterable(value):
            return value
        parts = tuple(value)
        for part in parts:
            if tags.can_tag(part) and not tags.get(part):
                tags.set(part, found.node)
        return parts

    def yielded(self, site: int, value: Any) -> Any:
        if len(self.thread.operands) < MOST_IDLE and self.tracer.tags.get(value):
            self.use(site, value, None)
        return value

    def call(self, site: int, function: Any) -> Any:
        if self.thread.depth:
            return function
        if self._idle_in_library:  # The script may yet call what a library called for it.
            self.difference_update(self._idle_in_library)
            self._idle_in_library.clear()
        receiver = self.thread.operands[-1][2]
        return adapters.watched(self.tracer, self.sites[site], function, self._stay, receiver)

    def _stay(self, site: Site) -> None:
        self._idle[site.guard] = 0
        self.discard(site.guard)

    def made(self, site: int, mark: int, value: Any) -> Any:
        operands = self.thread.operands
        arguments = [(name, it) for user, name, it in operands[mark:] if user == site]
        del operands[mark:]
        if not self.thread.depth:
            with suppress(Exception):  # The value goes on without a tag, as if made of nothing.
                return adapters.follow(self.tracer, self.sites[site], value, arguments)
        return value

    def stored(self, site: int) -> None:
        self.mark(site)
        operands, arguments = self.thread.operands, {}
        while operands and operands[-1][0] == site:
            _, name, arguments[name] = operands.pop()
        if not self.thread.depth:
            with suppress(Exception):
                owner, key = arguments["owner"], arguments.get("key")
                self.tracer.stored(self.sites[site], owner, [*arguments.items()], key)

    def each(self, site: int, items: Iterable[Any]) -> Iterable[Any]:
        if self.thread.depth:
            return items
        return adapters.looped(self.tracer, self.sites[site], items)

    def failed(self, site: int) -> None:
        error = sys.exception()
        assert error
        cause = f"{type(error).__name__}: {error}".strip().partition("\n")[0]
        self.tracer.recording.failures.append(
            f"{self.tracer.run.place_of(error)} fails: {plain(cause):.200}"
        )
