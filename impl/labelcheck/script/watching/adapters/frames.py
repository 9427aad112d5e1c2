"""pandas, Polars and NumPy: loading rows, reordering them, and statistics of them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from labelcheck.script import tables
from labelcheck.script.records import NO_ROWS, Origin, Site
from labelcheck.script.tables import PANDAS, is_table, length, take
from labelcheck.script.watching.adapters.call import Call, Callee, Handler
from labelcheck.script.watching.locating import (
    Location,
    Operand,
    by_index_or_values,
    by_values,
    selection,
)
from labelcheck.script.watching.tracing import Arguments, Tracer
from labelspec.kinds.script import LoadEvent

_LOADERS = re.compile(
    r"(pandas|polars)\S* (read|scan)_|numpy\S* (loadtxt|genfromtxt|load)$|\S* load_data(set)?$"
    r"|sklearn\.datasets\S* (load|fetch|make)_|(joblib|_?pickle|torch|keras)\S* load(_model)?$"
    r"|(xgboost|lightgbm|catboost)\S* load_model$"
)
_SAVERS = re.compile(r"dump$|save|write_|to_(csv|pickle|parquet|excel|feather|json)")
_DROPS_ROWS = {"drop", "dropna", "drop_duplicates", "sort_values", "sort_index", "query"}

_BY_RANK = {
    "median",
    "nanmedian",
    "mode",
    "quantile",
    "percentile",
    "nanpercentile",
    "value_counts",
}
_RANKINGS = {"corr", "corrwith", "chi2", "f_classif", "f_regression", "feature_importances_"}
_RANKINGS |= {"mutual_info_classif", "mutual_info_regression", "coef_", "pvalues"}
_STATISTICS = _BY_RANK | {"mean", "nanmean", "std", "nanstd", "var", "min", "max", "skew", "cov"}
_STATISTICS |= {"lstsq", "polyfit"}
_ENCODINGS = {"get_dummies", "to_dummies", "factorize", "codes", "to_categorical", "unique"}


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    name, is_pandas = target.name, isinstance(target.owner, PANDAS)
    if name.startswith(("read", "scan", "load", "fetch", "make", "gen")):
        is_loader = _LOADERS.match(f"{target.module} {name}") and not target.is_the_users
        return _load if is_loader else None
    if is_pandas and target.site.is_inplace and name in _DROPS_ROWS:
        return None if "@" in target.site.place.code else _drop_in_place
    if is_pandas and name in ("duplicated", "nunique"):
        return _as_in_the_first_run
    if name == "shuffle" and "random" in f"{target.module} {type(target.owner).__module__}":
        return _shuffle
    if name in ("split", "array_split") and target.library == "numpy":
        return _split
    is_hidden = (
        tracer.plan and tracer.plan.repair and target.site.id in tracer.plan.repair.hidden_from
    )
    if name in _BY_RANK or (is_hidden and name in _STATISTICS | _RANKINGS):
        return _statistic
    return None


def fallback(tracer: Tracer, target: Callee) -> Handler | None:
    repair = tracer.plan and tracer.plan.repair
    return _without_held_out_rows if repair and target.site.id in repair.hidden_from else None


def role(site: Site) -> dict[str, str]:
    for name, members in {"learns": _STATISTICS, "ranks": _RANKINGS, "encodes": _ENCODINGS}.items():
        if site.name in members:
            return {"role": name}
    return {}


def _load(call: Call) -> Any:
    loaded, tracer = call.run(), call.tracer
    saved = tracer.notes.get(("saved", _path(call.get(0, "filepath_or_buffer", "path", "file"))))
    if is_lazy := type(loaded).__name__ == "LazyFrame":
        loaded = loaded.collect()
    if saved and not is_table(loaded):
        tracer.tags.set(call.owner if loaded is None else loaded, saved.node)
    elif saved and length(loaded) == len(saved.node.ids):
        loaded = tracer.table(call.site, loaded, [saved], Location(saved.node.ids, saved), "load")
    else:
        loaded = _loaded(call, loaded, {})
    if not is_lazy:
        return loaded
    return tracer.derive(call.site, loaded.lazy(), [("owner", loaded)])


def _loaded(call: Call, value: Any, rows_by_length: dict[int, Any]) -> Any:
    """Tables that are loaded together, and are equally long, hold the same rows."""
    if type(value) is tuple:
        return tuple(_loaded(call, it, {} if type(it) is tuple else rows_by_length) for it in value)
    if isinstance(value, dict):
        is_bunch = "data" in value
        for key in [it for it in ("data", "target", "frame") if it in value] or [*value][:20]:
            value[key] = _loaded(call, value[key], rows_by_length if is_bunch else {})
        return value
    is_text = type(value) is list and bool(value) and isinstance(value[0], str)
    if not (is_table(value) or is_text) or (count := length(value)) < 2:
        return value
    tracer = call.tracer
    if count not in rows_by_length:  # By its contents, as a file may be read twice.
        name = tables.digest(take(value, np.linspace(0, count - 1, 50).astype(np.int64)))
        rows_by_length[count] = tracer.new_rows(name + count, count, Origin.LOADED)
    rows = rows_by_length[count]
    value = tracer.table(call.site, value, [], None, "load", rows=rows, origin=Origin.LOADED)
    node = tracer.known(call.site, value).node
    if not tracer.plan and tables.library_of(value) != "scipy":
        node.values = tables.as_frame(value)
    tracer.recording.loads[node.step] = LoadEvent(node.step, call.site.place, rows)
    return value


def _path(value: Any) -> str | None:
    name = value if isinstance(value, str | os.PathLike) else getattr(value, "name", None)
    return os.path.abspath(name) if isinstance(name, str | os.PathLike) else None


def note_changes(tracer: Tracer, site: Site, arguments: Arguments) -> None:
    """Follow calls that alter or save an object, rather than return one."""
    if site.is_inplace or site.name in ("insert", "update", "fill_", "copy_"):
        tracer.stored(site, arguments[0][1], arguments)
    elif site.name == "append" and type(arguments[0][1]) is list:
        _appended(tracer, site, arguments[0][1], arguments[-1][1])
    elif site.name == "extend" and type(arguments[0][1]) is list:
        _appended(tracer, site, arguments[0][1], arguments[-1][1], length(arguments[-1][1]))
    elif _SAVERS.match(site.name) and (operands := tracer.operands(arguments)):
        for _, value in arguments:
            if not is_table(value) and (path := _path(value)):
                tracer.notes["saved", path] = operands[0]._replace(table=None, value=None)


def _appended(tracer: Tracer, site: Site, items: list[Any], added: Any, count: int = 1) -> None:
    """A list that is filled from rows of tables is a table of those rows."""
    if not (part := tracer.tags.get(added)) or len(part.node.ids) != count:
        return
    if len(items) == count:
        new = tracer.add(site, [], "list", is_table=True, width=1, rows=part.node.ids[:0])
        new.origin, new.parent = part.node.origin, part.node.parent
        tracer.notes["list", id(items)] = new
        tracer.tags.set(items, new)
    node = tracer.notes.get(("list", id(items)))
    if node and len(node.ids) + count == len(items):
        node.rows = np.append(node.ids, part.node.ids)
        source = part.node.step if count > 1 else part.node.parent
        node.inputs = tuple(dict.fromkeys([*node.inputs, *filter(None, [source])]))
        node.predicts = {None: node.all_predicts | part.node.all_predicts}
        node.time = len(tracer.recording.nodes)
        tracer.on_node(node, 0)


def groups(tracer: Tracer, site: Site, items: Iterable[Any]) -> Iterable[Any]:
    """The groups of a `groupby` are selections of its table."""
    found = tracer.tags.get(items) if "GroupBy" in type(items).__name__ else None
    return _traced_groups(tracer, site, found) if found and found.table is not None else items


def _traced_groups(tracer: Tracer, site: Site, grouped: Operand) -> Iterator[Any]:
    for key, group in grouped.value:
        with suppress(Exception):
            if (positions := by_index_or_values(group, grouped.table)) is not None:
                group = tracer.table(site, group, [grouped], selection(grouped, positions))
        yield key, group


def _drop_in_place(call: Call) -> None:
    """As pandas itself does it: make the new table, and then put it in the old one's place."""
    call.keywords["inplace"] = False
    result = call.run()
    try:
        result = call.tracer.derive(call.site, result, call.named())
    finally:
        call.owner._update_inplace(result)
        call.results.append(None)
    if found := call.tracer.tags.get(result):
        call.tracer.tags.set(call.owner, found.node)


def _as_in_the_first_run(call: Call) -> Any:
    """A changed row stays a copy of its twin, and a column keeps its number of levels."""
    step = call.tracer.step(call.site, f"replay {call.owner.shape}")
    return call.tracer.replay(step, call.run)


def _shuffle(call: Call) -> None:
    table, tracer = call.get(0, "x"), call.tracer
    if not (found := tracer.tags.get(table)) or not isinstance(table, np.ndarray | list):
        return call.run()  # type: ignore[no-any-return]
    before, order = table.copy(), np.arange(len(table))
    if isinstance(table, np.ndarray) and len(call.slots()) == 1:
        call[call.slots()[0]] = order  # The same swaps, made on the row numbers.
        call.run()
        table[:] = before[order]
    else:
        call.run()
        order = by_values(table, before)  # type: ignore[assignment]
    parent = found._replace(table=before)
    tracer.table(call.site, table, [found], None if order is None else selection(parent, order))
    return None


def _split(call: Call) -> Any:
    parts, found = call.run(), call.tracer.tags.get(call.get(0, "ary"))
    if not found or not found.node.is_table or call.get(2, "axis"):
        return parts
    sides = call.target.function(np.arange(len(found.node.ids)), call.get(1, "indices_or_sections"))
    return [
        call.tracer.table(call.site, part, [found], selection(found, side), "part")
        for part, side in zip(parts, sides, strict=True)
    ]


def _statistic(call: Call) -> Any:
    """Compute it on other rows, if this run amplifies some or hides them."""
    is_method = is_table(call.owner) and not isinstance(call.owner, pd.Index)
    table = call.owner if is_method else call.get(0, "a", "X")
    found = call.tracer.tags.get(table)
    if not found or not found.node.is_table or call.keywords.get("axis") not in (None, 0):
        return call.run()
    rows = found.node.ids
    positions = call.visible(rows)
    if not call.repair and call.target.name != "value_counts":
        positions = call.amplified(table, rows)
    if positions is None or not len(positions):
        return call.run()
    call.select(positions, len(rows))
    with suppress(AttributeError):
        if is_method:
            call.target.function = getattr(take(table, positions), call.target.name)
    return call.run()


def _without_held_out_rows(call: Call) -> Any:
    """Give the other rows what a function such as `scale` makes of them alone."""
    result, operands = call.run(), [it for it in call.operands() if it.node.is_table]
    rows = operands[0].node.ids if operands else NO_ROWS
    if (visible := call.visible(rows)) is None or not len(visible):
        return result
    call.select(visible, len(rows))
    if operands[0].value is call.owner:
        call.target.function = getattr(take(call.owner, visible), call.target.name)
    alone, columns = call.run(), {}
    for position in range(tables.width(result)):
        columns[position] = tables.column_of(result, position).copy()
        columns[position][visible] = tables.column_of(alone, position)
    return tables.with_columns(result, columns)
