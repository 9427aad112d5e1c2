"""A campaign's state: the user's table, joined with the filled-in worksheets of `next`."""

import difflib
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NoReturn

import numpy as np
import polars as pl
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from labelbudget.tables.assembly import assemble_sheet
from labelbudget.tables.cells import Cells, key
from labelbudget.tables.departed import require_cells, with_departed
from labelbudget.tables.matching import entries_by_id, rows_by_id
from labelbudget.tables.opening import open_sheet, open_source
from labelbudget.tables.request import Request
from labelbudget.tables.rows import data_rows, read_ids
from labelbudget.tables.sheet import Sheet
from labelbudget.tables.table import Table
from labelbudget.tables.target import Target, read_target
from labelbudget.tables.worksheets import Entry, Stamp, read_entries
from labelcheck.text import counted, folded, listed, plain, quoted
from labelspec.fields import UNKNOWN, InputError, require

TYPO = 0.7
"""A target that the table lacks is taken for a slip if a column's name is this like it."""


@frozen
class Listing:
    """That a worksheet listed an id."""

    round: int
    is_audit: bool
    stamp: Stamp | None
    has_left: bool
    """Whether the id is no longer in the table."""


@frozen
class CampaignState:
    table: Table
    """The source's rows with the worksheets' outcomes, and then the rows that have left it."""

    listings: Mapping[str, Listing] = field(factory=dict)
    """By the id as `table` has it."""

    source: Sheet | None = None
    """The source's cells as they were, and with `present` which of its rows are in `table`."""

    present: NDArray[np.bool_] | None = None


def read_campaign(source: Any, request: Request) -> CampaignState:
    """Read the table with its worksheets' outcomes, and the listed rows that have left it.

    Columns that people added to a worksheet are ignored, and so are their edits to the cells of a
    row that the table still has.
    """
    require(request.id is not None, "id (--id)", "given, as worksheets name rows by it", None)
    require(request.task != "regression", "task", "classification with results", request.task)
    sheet, target_place, notes = _open_with_target(source, request)
    id_place = sheet.find(request.id, "id")
    group = None if request.group is None else sheet.find(request.group, "group")
    request = evolve(request, target=sheet.name(target_place), id=sheet.name(id_place))
    others = [place for place in range(len(sheet.names)) if place not in (id_place, target_place)]
    present, footer = data_rows(sheet, [id_place, target_place, *others])
    ids = read_ids(sheet.cells(id_place, present), unique=id_place != group)

    reading = evolve(request, unvisited=True, task="classification")
    cells = sheet.cells(target_place, present).as_text()
    target = read_target(cells, reading, sheet.spelling)
    if request.unvisited:
        require_unvisited(target.name, target.values, target.classes, target.skipped)
    numbered = enumerate(request.results, 1)
    entries = [entry for at, one in numbered for entry in read_entries(one, at, sheet, reading)]
    by_id = entries_by_id(entries, ids)
    rows = rows_by_id(ids, [*by_id])
    departed = {id: own[0] for id, own in by_id.items() if id not in rows}
    for entry in departed.values():
        require_cells(entry, [*map(sheet.name, others)])

    merged = evolve(sheet, columns=[*sheet.columns])  # Assembly frees the columns that it is given.
    if departed:
        merged, warnings = with_departed(sheet, present, [*departed.values()], request)
        notes += [*footer, *warnings]
    places, words = np.flatnonzero(present), dict[int, str]()
    added = {id: [sheet.height + at] for at, id in enumerate(departed)}
    for id, own in by_id.items():
        if word := _agreed(own, rows.get(id, []), cells, target):
            words |= dict.fromkeys(added.get(id) or places[rows[id]].tolist(), word)
    if words:
        outcomes = merged.cells(target_place).as_text().series.clone()
        filled = [*merged.columns]
        filled[target_place] = outcomes.scatter(sorted(words), [*map(words.get, sorted(words))])
        merged = evolve(merged, columns=filled)

    table = assemble_sheet(merged, target_place, request)
    if request.results:
        notes.insert(0, _worksheets_note(len(request.results), len(by_id), len(departed)))
    table = evolve(table, notes=(table.notes[0], *map(plain, notes), *table.notes[1:]))
    if request.unvisited and not sheet.origin:
        table = evolve(table, own_ids=sheet.own(id_place).filter(present))
    rounds = _round_numbers(entries)
    listings = {}
    for id, own in by_id.items():
        first = min(own, key=lambda entry: (not entry.outcome, rounds[entry]))
        audit = next((entry for entry in own if entry.is_audit), first)
        listings[id] = Listing(rounds[first], audit.is_audit, audit.stamp, id in departed)
    return CampaignState(table, listings, sheet, present)


def require_unvisited(
    name: str, codes: NDArray[Any], classes: Sequence[str], skipped: NDArray[np.bool_] | None
) -> None:
    """Refuse a table with no blank target.

    A table with no blank target most likely has a word of its own for "not yet visited".
    """
    if not ((codes == UNKNOWN) if skipped is None else (codes == UNKNOWN) & ~skipped).any():
        counts = np.bincount(codes + 1, minlength=len(classes) + 1)[1:]
        tally = [
            f"{counts[at]:,} {quoted(classes[at])}" for at in np.argsort(-counts, kind="stable")
        ]
        raise InputError(
            f"no row is left to visit, as {quoted(name)} is blank in none ({listed(tally)}). Does "
            "one of these mean 'not yet visited'? Then name it with --blank"
        )


def _open_with_target(source: Any, request: Request) -> tuple[Sheet, int, list[str]]:
    """The sheet, with a blank target column added if it has none.

    Outcomes can live in the worksheets alone, so the table need have no column for them.
    """
    sheet, target = open_sheet(source, request), request.target
    if isinstance(target, str) and request.header is not False and len(sheet.names) > 1:
        names = [*map(folded, sheet.names)]
        if not difflib.get_close_matches(folded(target), names, cutoff=TYPO):
            blank = pl.repeat(None, sheet.height, dtype=pl.String, eager=True)
            sheet = evolve(sheet, names=[*sheet.names, target], columns=[*sheet.columns, blank])
            note = f"The table has no column {quoted(target)}, so only worksheets give outcomes"
            return sheet, len(names), [note]
    return *open_source(sheet, request), []


def _agreed(entries: list[Entry], rows: list[int], cells: Cells, target: Target) -> str | None:
    """What the worksheets add to the table's target for one id. They must agree with it."""
    said = [(entry.outcome, entry.where) for entry in entries if entry.outcome]
    own = [row for row in rows if target.values[row] != UNKNOWN]
    if not said:
        return None if own else next(filter(None, (entry.skip_word for entry in entries)), None)

    def refuse(other: str, where: str) -> NoReturn:
        raise InputError(
            f"the id {quoted(entries[0].id)} has {quoted(said[0][0])} in {said[0][1]}, but "
            f"{quoted(other)} in {where}: mend one of them"
        )

    for word, where in said:
        if key(word) != key(said[0][0]):
            refuse(word, where)
    if own and key(said[0][0]) not in (key(cells.series[row]) for row in own):
        refuse(cells.series[own[0]], f"row {cells.row(own[0]):,} of the table")
    return None if own else said[0][0]


def _round_numbers(entries: list[Entry]) -> dict[Entry, int]:
    """Each entry's round: its stamp's, its worksheet's, or else one after the last."""
    rounds, number = dict[Entry, int](), 0
    for _, group in groupby(entries, lambda entry: entry.worksheet):
        own = [*group]
        stamped = Counter(entry.stamp.round for entry in own if entry.stamp)
        number = stamped.most_common(1)[0][0] if stamped else number + 1
        rounds |= {entry: entry.stamp.round if entry.stamp else number for entry in own}
    return rounds


def _worksheets_note(worksheets: int, ids: int, departed: int) -> str:
    note = f"Read {counted(worksheets, 'worksheet')}, with {counted(ids, 'id')}"
    return note + (
        f"; {departed:,} have left the table, and count among its rows" if departed else ""
    )
