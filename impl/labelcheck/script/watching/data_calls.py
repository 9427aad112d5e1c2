"""Watches the calls that load, split, transform and resample rows."""

import os
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np
from attrs import evolve, frozen

from labelcheck.script.records import Sighting
from labelcheck.script.safety.scratch import Scratch
from labelcheck.script.snapshots import is_table, rows_of, snapshot
from labelcheck.script.watching.rank_calls import fit_transformer
from labelcheck.script.watching.tracing import Tracer
from labelcheck.script.watching.watched import Call
from labelspec.fields import Ints

Splits = list[tuple[Ints, Ints]]


@frozen
class DataCalls:
    tracer: Tracer
    scratch: Scratch

    def load(self, call: Call) -> Any:
        loaded = call.run()
        if call.name.startswith("scan_"):
            loaded = loaded.collect()
        if self._was_written_by_the_run(call.argument(0)):
            if table := snapshot(loaded):  # Its rows are looked for among the earlier tables.
                key = self.tracer.key("read back")
                self.tracer.remember(loaded, self.tracer.note(key, table, []))
        elif type(loaded).__name__ == "NpzFile":
            loaded = _Archive(loaded)  # NumPy would read its arrays anew at each use.
            for table in loaded.values():
                self.tracer.load(table)
        else:
            self._load_together(loaded)
        return loaded.lazy() if call.name.startswith("scan_") else loaded

    def _load_together(self, loaded: Any) -> None:
        if isinstance(loaded, dict) and "data" in loaded:
            loaded = tuple(map(loaded.get, ["data", "target", "frame"]))
        elif isinstance(loaded, dict):
            for sheet in loaded.values():
                self._load_together(sheet)
        tables = list(filter(is_table, loaded if isinstance(loaded, tuple) else [loaded]))
        first = None
        for table in tables:
            if table.shape[0] == tables[0].shape[0]:
                first = self.tracer.load(table, beside=first)

    def _was_written_by_the_run(self, path: Any) -> bool:
        is_file = isinstance(path, str | os.PathLike) and os.path.isfile(path)
        return is_file and os.stat(path).st_mtime_ns >= self.scratch.entered

    def split(self, call: Call) -> Any:
        given = [self.tracer.given(table, "split") for table in call.arguments]
        if not given or not all(given):
            return call.run()
        rows = np.arange(len(given[0].table))  # type: ignore[union-attr]

        def split() -> Splits:
            return [tuple(evolve(call, arguments=(*call.arguments, rows)).run()[-2:])]

        [sides] = self._as_in_the_first_run(split, len(rows))
        parts = []
        for table, parent in zip(call.arguments, given, strict=True):
            for side, name in zip(sides, ["train", "held out"], strict=True):
                parts.append(rows_of(table, side))
                self._made(parts[-1], name, parent, positions=side)
        return parts

    def folds(self, call: Call) -> Any:
        table = call.argument(0)
        rows = table.shape[0] if is_table(table) else len(table)
        folds = self._as_in_the_first_run(lambda: call.unwatched(list, call.run()), rows)
        return (fold for fold in folds)

    def deduplicate(self, call: Call) -> Any:
        """A changed row no longer equals its twin, which must be dropped all the same."""
        frame_type, duplicated = type(call.owner), type(call.owner).duplicated

        def as_before(frame: Any, *arguments: Any, **keywords: Any) -> Any:
            marks = duplicated(frame, *arguments, **keywords)
            sides = np.flatnonzero(marks), np.flatnonzero(~marks)
            [(dropped, _)] = self._as_in_the_first_run(lambda: [sides], len(frame))
            marks[:] = np.isin(np.arange(len(frame)), dropped)
            return marks

        with patch.object(frame_type, "duplicated", as_before):
            return evolve(call, redirected=getattr(call.owner, call.name)).run()

    def _as_in_the_first_run(self, split: Callable[[], Splits], rows: int) -> Splits:
        """Changed labels would move a stratified split, and with it everything."""
        key, orders = self.tracer.key(f"split of {rows}"), self.tracer.orders
        if orders.change and orders.first and key in orders.first.splits:
            return orders.first.splits[key]
        splits = self.tracer.recording.splits[key] = split()
        return [(train.copy(), held_out.copy()) for train, held_out in splits]

    def transform(self, call: Call) -> Any:
        given, owner = self.tracer.given(call.argument(0), "transformed"), id(call.owner)
        if call.name.startswith("fit"):
            self.tracer.fitted[owner] = self.tracer.place(), given
        made = fit_transformer(call) if call.name.startswith("fit") else call.run()
        if given and is_table(made) and made.shape[0] == len(given.table):
            place, fitted_on = self.tracer.fitted.get(owner, (None, None))
            selects = hasattr(call.owner, "get_support") and made.shape[1] < given.table.width
            selected_on = fitted_on.key if selects and fitted_on else None
            rows = np.arange(len(given.table))
            self._made(
                made, "transform", given, positions=rows, learned_at=place, selected_on=selected_on
            )
        return made

    def resample(self, call: Call) -> Any:
        given, made = self.tracer.given(call.argument(0), "resampled"), call.run()
        self._made(
            made[0], "resample", given, positions=getattr(call.owner, "sample_indices_", None)
        )
        return made

    def _made(self, value: Any, what: str, parent: Sighting | None, **more: Any) -> None:
        if parent and (table := snapshot(value)):
            made = self.tracer.note(self.tracer.key(what), table, [parent], **more)
            self.tracer.remember(value, made)


class _Archive(dict[str, Any]):
    @property
    def files(self) -> list[str]:
        return list(self)

    def close(self, *error: object) -> None:
        pass

    def __enter__(self) -> "_Archive":
        return self

    __exit__ = close
