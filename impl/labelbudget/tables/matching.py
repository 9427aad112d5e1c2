"""Matching worksheets' rows to the table's by id, though a spreadsheet may have respelled it."""

import polars as pl

from labelbudget.tables.worksheets import Entry
from labelcheck.text import quoted
from labelspec.fields import InputError


def entries_by_id(entries: list[Entry], ids: pl.Series) -> dict[str, list[Entry]]:
    """The entries under their id as the table spells it, or as they do if it has left."""
    given = pl.Series([entry.id for entry in entries], dtype=pl.String)
    typed = pl.Series([entry.typed_id for entry in entries], dtype=pl.String)
    known = {*ids.filter(ids.is_in([*given, *typed.drop_nulls()]))}
    short, alike = _unpadded(given), dict[str, set[str]]()
    if not known.issuperset(given):
        short_ids = _unpadded(ids)
        near = short_ids.is_in([*short])
        for short_id, id in zip(short_ids.filter(near), ids.filter(near), strict=True):
            alike.setdefault(short_id, set()).add(id)
    # A stamp's id is exact. It is another spelling of the table's only if the table was saved anew.
    pairs = [*zip(entries, short, _unpadded(typed), strict=True)]
    keeps_zeros = any(it.stamp and it.id in known and it.id != own for it, own, _ in pairs)
    stamped = {own: {it.id} for it, own, _ in pairs if it.stamp}
    by_id: dict[str, list[Entry]] = {}
    for entry, short_id, short_typed in pairs:
        is_rounded = str(short_typed).isdigit() and len(short_typed) > 15
        if entry.stamp and entry.typed_id in known and short_typed != short_id and not is_rounded:
            raise InputError(
                f"{entry.where} has the id {quoted(entry.typed_id)}, but its last cell says "
                f"that it was listed for {quoted(entry.id)}: sort whole rows only, and empty that "
                "cell in a row that you copied"
            )
        is_exact = entry.id in known or (entry.stamp and keeps_zeros)
        departed = {entry.id} if entry.stamp else stamped.get(short_id, {entry.id})
        matches = sorted({entry.id} if is_exact else alike.get(short_id, departed))
        if len(matches) > 1:
            choices = " or ".join(map(quoted, matches))
            raise InputError(f"the id {quoted(entry.id)} in {entry.where} could be {choices}")
        by_id.setdefault(matches[0], []).append(entry)
    return by_id


def rows_by_id(ids: pl.Series, sought: list[str]) -> dict[str, list[int]]:
    """The rows of each sought id that the table has."""
    rows: dict[str, list[int]] = {}
    found = ids.is_in(sought).arg_true()
    for row, id in zip(found, ids[found], strict=True):
        rows.setdefault(id, []).append(row)
    return rows


def _unpadded(ids: pl.Series) -> pl.Series:
    """007 and 7.0 as 7, since a spreadsheet saves one as another."""
    return ids.str.replace(r"^0*(\d+)(?:[.,]0+)?$", "${1}")
