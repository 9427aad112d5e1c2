"""Reading one filled-in worksheet of `next`, as a spreadsheet has saved it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self
from urllib.parse import quote, unquote

import numpy as np
from attrs import evolve, frozen

from labelbudget.tables.opening import open_sheet
from labelbudget.tables.request import Request
from labelbudget.tables.rows import data_rows
from labelbudget.tables.sheet import Sheet
from labelbudget.tables.spreadsheet import as_typed_by_user
from labelbudget.tables.target import read_target
from labelcheck.text import folded, quoted
from labelspec.fields import UNKNOWN, InputError

AUDIT, STAMP = "audit", "labelbudget"
"""The names of the worksheet's own columns that are read back."""

_STAMP = re.compile(
    r"round (\d{1,6})(?: seed (-?\d{1,40}) rows ([0-9a-f]{12}))? id (\S+)(?: group (\S+))?"
)


@frozen
class Stamp:
    """A worksheet row's round, id and audit, as ASCII text that no spreadsheet converts."""

    round: int
    id: str
    group: str | None = None

    seed: int | None = None
    """Of the audit's order. None for a row that is not in the audit."""

    checksum: int | None = None
    """Of the ids that the audit was drawn from, in 48 bits."""

    def __str__(self) -> str:
        audit = "" if self.seed is None else f" seed {self.seed} rows {self.checksum:012x}"
        group = "" if self.group is None else f" group {quote(self.group)}"
        return f"round {self.round}{audit} id {quote(self.id)}{group}"

    @classmethod
    def parse(cls, cell: str | None) -> Self | None:
        if not (found := _STAMP.fullmatch(cell or "")):
            return None
        number, seed, checksum, id, group = found.groups()
        audit = (int(seed), int(checksum, 16)) if seed else ()
        return cls(int(number), unquote(id), group and unquote(group), *audit)


@frozen
class Entry:
    """One row of a worksheet."""

    worksheet: "Worksheet"
    place: int
    """Among the worksheet's rows."""

    typed_id: str | None
    """What the id column holds, which a spreadsheet may have rounded or made a date."""

    stamp: Stamp | None
    """None in a row that was added by hand, or if the column was deleted."""

    outcome: str | None
    skip_word: str | None
    """A target such as "pending", if --skip names it."""

    is_audit: bool

    @property
    def id(self) -> str:
        return self.stamp.id if self.stamp else str(self.typed_id)

    @property
    def where(self) -> str:
        return f"row {self.worksheet.sheet.first_row + self.place:,} of {self.worksheet.name}"


@frozen(eq=False)
class Worksheet:
    name: str
    sheet: Sheet


def own_name(name: str, table: Sheet) -> str:
    """The name of one of the worksheet's own columns, which gives way to the table's."""
    return own_name(f"visit_{name}", table) if table.has(name) else name


@contextmanager
def errors_in(name: str) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"in {name}: {error}") from None


def read_entries(source: Any, number: int, table: Sheet, request: Request) -> list[Entry]:
    """The rows of the `number`th worksheet. The request names the table's target and id."""
    is_file = isinstance(source, str | os.PathLike)
    name = quoted(os.fspath(source)) if is_file else f"worksheet {number}"
    with errors_in(name):
        # The table's other options do not fit: a worksheet has its own format and header.
        options = Request(request.target, id=request.id, encoding=request.encoding, header=True)
        sheet = open_sheet(source, options)
        worksheet = Worksheet(name, evolve(sheet, names=[*map(as_typed_by_user, sheet.names)]))
        return [*_entries(worksheet, table, request)]


def _entries(worksheet: Worksheet, table: Sheet, request: Request) -> Iterator[Entry]:
    sheet = worksheet.sheet
    id_place, target_place = sheet.find(request.id, "id"), sheet.find(request.target, "target")
    own = [own_name(name, table) for name in (STAMP, AUDIT)]
    stamp_place, audit_place = (sheet.find(name, name) if sheet.has(name) else None for name in own)
    used, _ = data_rows(sheet, [id_place, target_place, *filter(None, [stamp_place])])

    def words(place: int | None) -> list[str | None]:
        if place is None:
            return [None] * int(used.sum())
        return sheet.cells(place, used).as_text().series.to_list()

    target = read_target(sheet.cells(target_place, used), request, sheet.spelling)
    skipped = np.zeros(used.sum(), bool) if target.skipped is None else target.skipped
    columns = map(words, (id_place, stamp_place, audit_place, target_place))
    rows = zip(np.flatnonzero(used).tolist(), target.values, skipped, *columns, strict=True)
    for place, code, is_skipped, id, cell, mark, word in rows:
        stamp = Stamp.parse(cell)
        is_marked = folded(mark or "") not in ("", "no", "false", "0")
        entry = Entry(
            worksheet,
            place,
            typed_id=id and as_typed_by_user(id),
            stamp=stamp,
            outcome=None if code == UNKNOWN else word,
            skip_word=word if is_skipped else None,
            is_audit=stamp.seed is not None if stamp else is_marked,
        )
        if stamp or id:
            yield entry
        elif entry.outcome:
            raise InputError(f"row {sheet.first_row + place:,} has an outcome and no id")
