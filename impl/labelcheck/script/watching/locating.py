"""Works out, for one step of a script, where each row of its result came from."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labelcheck.script.records import Origin, Site, Traced
from labelcheck.script.tables import (
    PANDAS,
    as_array,
    find,
    is_table,
    length,
    library_of,
    names,
    row_hashes,
    width,
)
from labelspec.fields import Ints

JOINS = {"merge", "merge_asof", "join"}
REORDERS = {"sort_values", "sort_index", "sort", "sorted", "sample", "shuffle", "permutation"}
REORDERS |= JOINS | {"reindex", "reverse", "collect", "unique", "explode"}
FILTERS = {"[]", "query", "filter", "drop", "delete", "where", "remove", "compress"}
"""The steps that keep rows by a condition."""

_SELECTS = REORDERS | FILTERS | {"dropna", "drop_nulls", "drop_duplicates", "nlargest", "nsmallest"}
_SELECTS |= {"head", "tail", "take", "truncate", "apply", "for", "resample", "fit_resample"}
_BY_POSITION = {"head", "tail", "take", "slice", "limit", "gather", "filter", "delete", "repeat"}
_BY_POSITION |= {"flip", "flipud", "compress", "tile"}
_STACKS = {"concat", "concatenate", "vstack", "append", "cat", "hstack", "r_", "[]", "+", "_append"}

_FOUND = 0.95
"""The share of a result's rows that must be found among its input's."""


class Operand(NamedTuple):
    node: Traced

    table: Any
    """The value if it is a table. For an object such as `frame.loc`, the table behind it."""

    value: Any

    name: Any = None
    """Its keyword or its key in a dict, or "owner" or "key"."""


class Location(NamedTuple):
    rows: Ints
    parent: Operand

    positions: Ints | None = None
    """Where the rows stand in the parent. None if they are just the parent's, or have others."""


def primary(operands: Sequence[Operand]) -> Operand | None:
    """Of operands that are combined row by row, the one whose ids the result takes."""
    with_rows = [operand for operand in operands if operand.node.rows is not None]
    return max(with_rows, key=lambda it: (it.node.origin, it.node.is_table), default=None)


def locate(
    site: Site, result: Any, operands: Sequence[Operand], arguments: Sequence[tuple[Any, Any]]
) -> Location | None:
    """None if the result's rows are new ones, as a sum by day's are."""
    count = length(result)
    parents = [operand for operand in operands if operand.node.rows is not None]
    if not parents:
        return None
    if (positions := _by_position(site, parents[0], arguments)) is not None:
        is_lookup = parents[0].node.origin < Origin.LOADED and parents[0].node.parent is None
        if len(positions) == count and not (is_lookup and count > len(parents[0].node.ids)):
            return selection(parents[0], positions)
    parts = [it for it in parents if it.node.is_table or len(it.node.ids) == 1]
    if site.name in _STACKS and len(parts) > 1 and sum(len(it.node.ids) for it in parts) == count:
        rows = np.concatenate([part.node.ids for part in parts])
        return Location(rows, max(parts, key=lambda it: (it.node.origin, len(it.node.ids))))
    alike = primary([it for it in parents if len(it.node.ids) == count and not _is_grouped(it)])
    if alike and site.name not in REORDERS:
        return Location(alike.node.ids, alike)
    for parent in sorted(parents, key=lambda it: (it.node.origin, len(it.node.ids)), reverse=True):
        positions = _by_index(site, result, parent)
        if positions is None and site.name in _SELECTS:
            positions = by_values(result, parent.table)
        if positions is not None:
            return selection(parent, positions)
    return None


def selection(parent: Operand, positions: Ints) -> Location:
    return Location(parent.node.ids[positions], parent, positions)


def _is_grouped(operand: Operand) -> bool:
    return "GroupBy" in type(operand.value).__name__


def _by_position(site: Site, parent: Operand, arguments: Sequence[tuple[Any, Any]]) -> Ints | None:
    """Do to the row numbers what the step did to the table."""
    table, whole = parent.table, len(parent.node.ids)
    if site.name not in _BY_POSITION and (site.name, parent.name) != ("[]", "owner"):
        return None
    with suppress(Exception):  # It selects columns, or needs them to select rows.
        numbers: Any = np.arange(whole)
        if site.name == "[]":
            return _subscript(parent, numbers, arguments[-1][1])
        if isinstance(table, PANDAS):
            numbers = pd.Series(numbers, table.index)
        elif library_of(table) == "polars":
            numbers = __import__("polars").Series(numbers)
        (_, owner), *rest = [(k, numbers if v is parent.value else v) for k, v in arguments]
        function = getattr(owner, site.name, owner)
        keywords = {name: value for name, value in rest if name}
        result = function(*(value for name, value in rest if not name), **keywords)
        return as_array(result).ravel()
    return None


def _subscript(owner: Operand, numbers: Ints, key: Any) -> Ints | None:
    key = key[0] if isinstance(key, tuple) else key
    if key is None or key is Ellipsis or (isinstance(key, slice) and key == slice(None)):
        return None
    if not isinstance(owner.table, PANDAS):
        is_sequence = is_table(key) or isinstance(key, list)
        if not owner.node.is_table or (is_sequence and not len(key)):
            return None
        return np.ravel(numbers[as_array(key) if is_sequence else key])
    indexer = {"_iLocIndexer": "iloc", "_LocIndexer": "loc"}.get(type(owner.value).__name__)
    if not indexer and not isinstance(owner.value, pd.Series):
        is_mask = (is_table(key) or isinstance(key, list)) and as_array(key).dtype == bool
        if not (isinstance(owner.value, PANDAS) and (is_mask or isinstance(key, slice))):
            return None
    probe = pd.Series(numbers, owner.table.index)
    return np.ravel((getattr(probe, indexer) if indexer else probe)[key])


def single_row(site: Site, owner: Operand, key: Any) -> Ints | None:
    """The position of the row that a subscript such as `X[3]` or `y.iloc[3]` takes."""
    first = key[0] if isinstance(key, tuple) and key else key
    if site.name != "[]" or owner.name != "owner" or not isinstance(first, int | np.integer):
        return None
    with suppress(Exception):
        return _subscript(owner, np.arange(len(owner.node.ids)), first)
    return None


def _by_index(site: Site, result: Any, parent: Operand) -> Ints | None:
    if not (isinstance(result, PANDAS) and isinstance(parent.table, PANDAS)):
        return None
    index, theirs = result.index, parent.table.index
    if index is theirs or (index.equals(theirs) and site.name not in REORDERS):
        return np.arange(len(index))
    is_renumbered = index.equals(pd.RangeIndex(len(index))) and site.name not in ("head", "drop")
    is_summary = _is_grouped(parent) and site.name == "apply"
    if site.name not in _SELECTS or is_renumbered or not theirs.is_unique or is_summary:
        return None
    if index.nlevels != theirs.nlevels or site.name.startswith("merge"):
        return None
    positions: Ints = theirs.get_indexer(index)
    return positions if (positions >= 0).all() else None


def by_index_or_values(part: Any, table: Any) -> Ints | None:
    if isinstance(table, PANDAS) and table.index.is_unique:
        return np.asarray(table.index.get_indexer(part.index))
    return by_values(part, table)


def by_values(result: Any, table: Any) -> Ints | None:
    """Match rows on the columns that both have. Equal rows are paired in their order."""
    if table is None:
        return None
    ours, theirs = names(result), names(table)
    if ours and theirs and len(result.shape) == len(table.shape) == 2:
        if not (shared := [name for name in dict.fromkeys(ours) if name in theirs]):
            return None
        result, table = result[shared], table[shared]
    wanted, among = row_hashes(result), row_hashes(table)
    if width(table) == 1 and len(np.unique(among)) < _FOUND * len(among):
        return None
    firsts = find(wanted, among)
    if not len(wanted) or (firsts < 0).any():
        return None
    paired = find(_numbered(wanted), _numbered(among))
    return np.where(paired < 0, firsts, paired)


def _numbered(hashes: Any) -> Any:
    return hashes + pd.Series(hashes).groupby(hashes).cumcount().to_numpy().astype(np.uint64)
