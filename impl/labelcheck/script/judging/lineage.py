"""Follows a table back through the steps that made it, to name the line at which a leak begins."""

from collections.abc import Callable, Hashable, Iterable

import numpy as np

from labelcheck.script.records import Recording, Traced
from labelcheck.script.tables import find
from labelspec.fields import Ints
from labelspec.kinds.pipeline import RowMask

_PROJECTIONS = {"[]", "drop", "select", "pop", "select_dtypes", "get", "filter"}
_KEEPS_COLUMNS = {"loc", "iloc", "copy", "reset_index", "fillna", "astype", "dropna", "concat"}


def contributors(
    recording: Recording, steps: Iterable[int], passes: Callable[[Traced], bool] = lambda node: True
) -> list[Traced]:
    """The ancestors whose values reach these nodes: an unused column's are left out."""
    needs: dict[int, frozenset[Hashable] | None] = dict.fromkeys(steps)
    found = []
    for node in reversed(recording.ancestors([*needs])):
        if node.step not in needs or not passes(node):
            continue
        needed = needs[node.step]
        is_unused = node.written and needed is not None and needed.isdisjoint(node.written)
        found += [] if is_unused else [node]
        for step in [node.parent] if is_unused and node.parent else node.inputs:
            wanted = _wanted(node, recording.nodes[step], needed)
            before = needs.get(step, frozenset())
            needs[step] = None if wanted is None or before is None else wanted | before
    return found[::-1]


def _wanted(
    node: Traced, source: Traced, needed: frozenset[Hashable] | None
) -> frozenset[Hashable] | None:
    """The source's columns that go into the needed columns of a node. None stands for all."""
    if source.step != node.parent:
        return None
    own = None if node.columns is None else frozenset(node.columns)
    is_projection = node.site.name in _PROJECTIONS or node.columns == (node.site.name,)
    if own is not None and (is_projection or node.positions is not None):
        return own if needed is None else own & needed or own
    is_unchanged = node.written or node.site.name in _KEEPS_COLUMNS
    return needed if is_unchanged else None


def moved_rows(before: Traced, after: Traced | None, rows: Ints) -> RowMask | None:
    """Which of the rows differ between two runs. None if the table cannot tell."""
    if after is None or before.hashes is None or after.hashes is None:
        return None
    if np.array_equal(before.ids, after.ids) and len(before.hashes) == len(before.ids):
        holds = np.isin(rows, before.ids)
        return np.isin(rows, before.ids[before.hashes != after.hashes]) if holds.any() else None
    here, there = find(rows, before.ids), find(rows, after.ids)
    is_known = (here >= 0) & (there >= 0)
    return is_known & (before.hashes[here] != after.hashes[there]) if is_known.any() else None


def culprits(
    control: Recording, changed: Recording, step: int, rows: Ints, changed_rows: Ints
) -> dict[Traced, Traced]:
    """The causes of a change to these rows of a table, each with the step that applies it.

    A cause is a fit or a statistic of the changed rows, or else the first step that moves a row.
    """
    carried: dict[int, RowMask] = {}
    learners: dict[int, list[Traced]] = {}
    causes: dict[int, list[Traced]] = {}
    for node in control.ancestors([step]):
        before = np.zeros(len(rows), bool)
        for source in node.inputs:
            before = before | carried.get(source, False)
        own = moved_rows(node, changed.nodes.get(node.step), rows)
        carried[node.step] = before if own is None else own | (before & bool(node.written))
        applied = [*dict.fromkeys(it for source in node.inputs for it in learners.get(source, ()))]
        if own is None:
            is_learner = learns_from(control, node, changed_rows)
            learners[node.step] = applied or ([node] if is_learner else [])
        elif own.any():
            is_new = (own & ~before).any()
            applied = [it for it in applied if is_new or it.role != "encodes"]
            causes[node.step] = applied or ([node] if is_new else [])
    reaching = contributors(control, [step], lambda node: bool(carried[node.step].any()))
    pairs = [(cause, node) for node in reaching for cause in causes.get(node.step, ())]
    return dict(reversed(dict(reversed(pairs)).items()))


def learns_from(recording: Recording, node: Traced, rows: Ints) -> bool:
    """Whether the step is a fit or a statistic, of a table with some of these rows."""
    if node.role not in ("learns", "ranks", "encodes") or not node.inputs:
        return False
    ids = node.ids if node.site.name.startswith("fit") and not node.is_table else None
    return bool(np.isin(recording.nodes[node.inputs[0]].ids if ids is None else ids, rows).any())
