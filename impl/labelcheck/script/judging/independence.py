"""Puts the loaded table and the script's own split to the trials of `evaluate`."""

import multiprocessing
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import entry_points
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve

from labelcheck.script.judging import changing
from labelcheck.script.judging.assessments import UNSCORED, Assessment, by_rows
from labelcheck.script.judging.differences import Differences
from labelcheck.script.judging.findings import Finding, Inconclusive, Inquiry, Remedy, recording_of
from labelcheck.script.judging.lineage import contributors
from labelcheck.script.judging.sources import Sources, as_dates, is_dates
from labelcheck.script.records import NO_ROWS, POSITION_BITS, Declarations, Traced
from labelspec.escaping import plain
from labelspec.fields import InputError, Ints
from labelspec.kinds.script import Leak, Place

_TARGET = "the target"


@contextmanager
def trials(inquiry: Inquiry, request: Declarations) -> Iterator[None]:
    """The trials go on beside the block, in a process of their own: their threads upset a fork."""
    by_line: dict[Place, list[Assessment]] = {}
    for group in by_rows([each for each in inquiry.tested if each.score.metric != UNSCORED]):
        by_line.setdefault(_split_at(group[0]), []).extend(group)
    groups = [*by_line.values()]
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(
        target=lambda: sender.send([_tried(inquiry.sources(it[0]), request) for it in groups])
    )
    process.start()
    sender.close()
    yield
    outcomes = receiver.recv()
    process.join()
    for group, outcome in zip(groups, outcomes, strict=True):
        try:
            if isinstance(outcome, Exception):
                raise outcome
            for found in _findings(inquiry, group[0], *outcome):
                inquiry.findings += [evolve(found, each=each) for each in group]
        except Inconclusive as error:
            inquiry.doubt("split", group, str(error))


def _tried(sources: Sources, request: Declarations) -> tuple[Ints, Sequence[Any]] | Exception:
    try:
        return _try(sources, request)
    except (Inconclusive, InputError) as error:
        return error
    except Exception as error:
        return Inconclusive(f"its table could not be put to the trials: {error!r:.200}")


def _split_at(each: Assessment) -> Place:
    """The line that sets the scored rows apart."""
    path = each.first.row_path(each.score.labels)
    others = each.fitted if each.fits else np.setdiff1d(path[-1].ids, each.rows)
    cuts = [it for it in path if it.positions is not None and np.isin(others, it.ids).mean() < 0.9]
    if each.is_folded:
        return each.score.place
    places = {node.site.place for node in path}
    splits = [it for it in each.first.splits.values() if np.isin(each.rows, it.rows).any()]
    marked = [split.place for split in splits if split.place in places]
    return [each.score.place, *(node.site.place for node in cuts), *marked][-1]


def _try(sources: Sources, request: Declarations) -> tuple[Ints, Sequence[Any]]:
    """The ids of the table's rows, and what the trials found in it."""
    each = sources.each
    if not (entries := [*entry_points(group="labelcheck", name="find_leaks")]):
        raise Inconclusive("the trials need labelbudget to be installed")
    find_leaks = entries[0].load()
    table = _table(sources)
    for option, name in {"group": request.group, "time": request.time}.items():
        if name is not None and name not in table.columns:
            columns = ", ".join(it for it in table.columns[:20] if it != _TARGET)
            raise InputError(
                plain(f"--{option}: the loaded table has no column {name!r}; it has {columns}")
            )
    held_out = table.index.isin(each.rows)
    train = table.index.isin(each.fitted) if each.fits else ~held_out
    if (train & held_out).sum() > held_out.sum() / 2:
        return NO_ROWS, ()  # The overlap is a leak of its own, and leaves too few rows to try.
    held_out &= ~train
    target = next((it for it in table.attrs["labels"] if it in table.columns), _TARGET)
    table = table.drop(
        columns=[it for it in (*table.attrs["labels"], _TARGET) if it != target], errors="ignore"
    )
    declared = {"group": request.group, "time": request.time, "independent": request.independent}
    is_a_forecast = sources.is_lagged and sources.is_in_order
    if (table.shape[1] < 2 or is_a_forecast) and not (request.group or request.time):
        return NO_ROWS, ()
    used = _used_columns(each, table, target, sources)
    try:
        sides = np.flatnonzero(train), np.flatnonzero(held_out)
        found = find_leaks(table.reset_index(drop=True), target, *sides, features=used, **declared)
    except InputError as error:
        raise Inconclusive(f"the table could not be tried: {error}") from error
    return table.index.to_numpy(), found


def _findings(
    inquiry: Inquiry, each: Assessment, rows: Ints, found: Sequence[Any]
) -> Iterator[Finding]:
    for leak in found:
        groups, order = (
            it if it is None else pd.Series(it, rows) for it in (leak.groups, leak.order)
        )
        place, remedy = _split_at(each), Remedy(groups=groups, order=order)
        if leak.kind == "recoded":
            place, remedy = (
                _picked_at(each),
                Remedy(edits=_if_used(inquiry, each, str(leak.column), rows)),
            )
        if leak.kind != "recoded" or remedy.edits:
            yield Finding(Leak(place, "split", "score", plain(leak)), each, remedy, leak.is_evident)


def _table(sources: Sources) -> pd.DataFrame:
    """The fitted and scored rows, by id, with every loaded column and their labels."""
    each, by_table, labels = sources.each, defaultdict(list), []
    for node in sources.features:
        frame = _with_added_columns(each, node)
        labels += [frame.columns[at] for at in sources.label_positions(node)]
        is_indexed = frame.index.name is not None or isinstance(frame.index, pd.DatetimeIndex)
        frame = frame.reset_index(drop=not is_indexed, allow_duplicates=True).set_axis(node.ids)
        frame = frame[~frame.index.duplicated()].rename(columns=str)
        by_table[frozenset(node.ids >> POSITION_BITS)].append(frame)
    sides = [pd.concat(frames, axis=1) for frames in by_table.values()]
    sides = [side.loc[:, ~side.columns.duplicated()] for side in sides]
    if not sides:
        raise Inconclusive("its table was not seen to be loaded; load it as a dense table")
    table = pd.concat(sides)
    table = table[~table.index.duplicated()]
    table = table.assign(**{name: as_dates(it) for name, it in table.items() if is_dates(it)})
    table = (
        table[table.index.isin(np.concatenate([each.rows, each.fitted]))] if each.fits else table
    )
    table = table.assign(**{_TARGET: each.known_labels(each.fits).reindex(table.index)})
    is_kept = not sources.pinned and labels and table[labels[0]].notna().all()
    table = table if is_kept else table.drop(columns=labels).dropna(subset=[_TARGET])
    table.attrs["labels"] = labels
    return table


def _with_added_columns(each: Assessment, node: Traced) -> pd.DataFrame:
    """A kept table. One that the script generates also has the columns that it adds."""
    frame = pd.DataFrame(node.values)
    prefix = (
        ""
        if node.columns
        else "column "
        if node.width > 1
        else f"line {node.site.place.line}, column "
    )
    frame = frame.rename(columns=lambda name: f"{prefix}{name}")
    return frame.assign(**each.first.added.get(node.step, {}))


def _used_columns(
    each: Assessment, table: pd.DataFrame, target: str, sources: Sources
) -> list[str] | None:
    """The loaded columns that reach the model, if its input has kept their names."""
    inputs = [each.first.nodes[step] for predict in each.predicts[:1] for step in predict.inputs]
    named = [
        it
        for node in inputs
        for it in each.first.row_path(node.step)
        if it.columns and it.width > 1
    ]
    if not named:
        return None
    reaching = contributors(each.first, [inputs[0].step])
    names = {str(name) for it in reaching if it.width == 1 for name in it.columns or ()}
    names |= {str(name) for name in named[0].columns or ()}
    used = [it for it in table.columns if any(name.startswith(it) for name in names)]
    used = [it for it in used if it != target or sources.is_lagged]
    return used or None


def _if_used(inquiry: Inquiry, each: Assessment, column: str, rows: Ints) -> dict[int, Any]:
    """The edits that shuffle a loaded column, if they move the predictions."""
    edits = {}
    for node in inquiry.sources(each).features:
        names = [*_with_added_columns(each, node).columns][: node.width]
        if column in names:
            edits[node.step] = changing.edit(rows, [names.index(column)], changing.shuffled)
    [result] = inquiry.run([inquiry.plan([each], edits=edits)])
    found = Differences(
        each, inquiry.sources(each), recording_of(result, each), "features", NO_ROWS
    )
    is_used = found.other_inputs if each.is_folded else found.predictions(each.rows)
    return edits if is_used else {}


def _picked_at(each: Assessment) -> Place:
    """The line that parts the features from the labels."""
    labels = {*each.first.row_path(each.score.labels)}
    inputs = [step for predict in each.predicts[:1] for step in predict.inputs]
    path = [node for step in inputs for node in each.first.row_path(step) if node not in labels]
    return (path[-1] if path else each.node).site.place
