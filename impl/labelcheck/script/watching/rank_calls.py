"""Watches calls that go by rank: they would shuffle changed rows away, or ignore them."""

from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from labelcheck.script.snapshots import GAP, Snapshot, is_table, rows_of, snapshot
from labelcheck.script.watching.tracing import Tracer
from labelcheck.script.watching.watched import Call
from labelspec.fields import Ints

SORTED_SHARE = 0.25
"""A sorted table with under this share of the loaded rows is taken for a summary of them."""

MOST_INPUTS = 100
"""How many inputs of each length are kept for one line."""


def sort(call: Call) -> Any:
    """Changed rows keep their places in sorted data. A summary is sorted anew."""
    is_frame = getattr(call.owner, "ndim", None) == 2
    is_data = is_frame and len(call.owner) >= SORTED_SHARE * call.tracer.loaded_rows
    if not is_data or "key" in call.keywords:
        return call.run()

    def as_before(column: Any) -> Any:
        is_numeric = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
        return _first_input(call.tracer, np.array(column)) if is_numeric else column

    return evolve(call, keywords=call.keywords | {"key": as_before}).run()


def median_or_mode(call: Call) -> Any:
    if call.arguments or call.keywords.get("axis") or not is_table(call.owner):
        return call.run()
    return evolve(call, redirected=getattr(_weighted(call.tracer, call.owner), call.name)).run()


def fit_transformer(call: Call) -> Any:
    if getattr(call.owner, "strategy", None) in ("median", "most_frequent"):
        return _fit_imputer(call)
    made = call.run()
    if hasattr(made, "get_support") and hasattr(made, "scores_"):
        scores = _first_input(call.tracer, np.array(made.scores_))
        if len(_changed_rows(call.tracer, snapshot(call.argument(0)))):
            made.scores_ = -scores  # Else the same columns may win, and be taken by name.
    return made


def _fit_imputer(call: Call) -> Any:
    table = call.argument(0)
    if (weighted := _weighted(call.tracer, table)) is table:
        return call.run()
    imputer = call.unwatched(call.owner.fit, weighted)
    return imputer if call.name == "fit" else call.unwatched(imputer.transform, table)


def _weighted(tracer: Tracer, value: Any) -> Any:
    """Where there are gaps to fill, changed rows are repeated until they outnumber the others."""
    table = snapshot(value)
    if not table or not any(GAP in column for column in table.columns):
        return value
    changed = _changed_rows(tracer, table)
    if not len(changed):
        return value
    if table.width == 1:  # Changed measurements scatter, and one alone is sure to win.
        changed = changed[-1:]
    return rows_of(value, np.append(np.arange(len(table)), np.resize(changed, 2 * len(table))))


def _changed_rows(tracer: Tracer, table: Snapshot | None) -> Ints:
    hashes = table.row_hashes() if table else np.empty(0)
    return np.flatnonzero(hashes != _first_input(tracer, hashes))


def _first_input(tracer: Tracer, values: NDArray[Any]) -> NDArray[Any]:
    """What stood in their place in the first run, if rows are being changed."""
    key, first = tracer.key(f"input of {len(values)}"), tracer.orders.first
    if not first and key.turn < MOST_INPUTS:
        tracer.recording.inputs[key] = values
    return first.inputs.get(key, values) if first and tracer.orders.change else values
