"""Put somebody else's split to the trials that `evaluate` uses. Script checks call this."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any, Literal

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike

from labelbudget.holdout.copies import EQUAL
from labelbudget.holdout.search import search
from labelbudget.holdout.suspects import SIMILAR, TIMES, Sort, Suspect, suspects
from labelbudget.holdout.trial import Loss, try_out, try_without
from labelbudget.tables import Table, read_table
from labelbudget.tables.declaring import entities, keys_of, moments, without
from labelbudget.tables.table import Column, Key
from labelcheck.text import folded, plain, quoted
from labelspec.fields import Floats, Ints

LEAST_OVERLAP = 0.25
"""A split leaks if it has this share of the overlap that a random split would have."""

LEAST_RISE, LEAST_SHARE = 0.2, 0.1
"""A large leak raises the squared error by these shares: of what it was, and of
the target's variance."""


@frozen(eq=False)
class DataLeak:
    """Something in the table that makes a split's held-out rows easier than new rows."""

    kind: Literal["copies", "entity", "time", "recoded"]

    column: str | None
    """None for copies, and for an entity that no column names."""

    measure: str
    """AUC, accuracy or RMSE."""

    before: float
    """A quick model's score with the leak."""

    after: float
    """Its score without it."""

    is_evident: bool
    """False for a small loss, or for loose clusters. It may be the quick model's alone."""

    rows: Ints = field(repr=False)
    """The held-out rows that are not new."""

    groups: Ints | None = field(default=None, repr=False)
    """For each of the source's rows. A fair split keeps each group whole."""

    order: Floats | None = field(default=None, repr=False)
    """For each of the source's rows. A fair split holds out the largest."""

    def __str__(self) -> str:
        rows, column = f"{len(self.rows):,} held-out rows", quoted(self.column)
        cause = {
            "copies": f"{rows} have an equal or nearly equal row in train",
            "entity": f"{rows} share their {column} with a train row",
            "time": f"by {column}, {rows} are earlier than a train row",
            "recoded": f"the column {column} is the target, recoded",
        }[self.kind]
        scores = f"{self.measure} {self.before:.3g}, and {self.after:.3g} without that"
        return plain(f"{cause}: a quick model has {scores}")


def find_leaks(
    source: Any,
    target: Any,
    train: ArrayLike,
    held_out: ArrayLike,
    *,
    features: Collection[str] | None = None,
    group: str | None = None,
    time: str | None = None,
    independent: bool = False,
    seed: int = 0,
) -> tuple[DataLeak, ...]:
    """What in the table flatters this split's score, largest first.

    `source` and `target` are as for `read_table`, and `train` and `held_out` are positions among
    the source's rows. `features` names the columns that reach the model, if that is known; the
    others may still be an entity or a time. A declared `group` or `time` must be respected whatever
    it does to the score. With either of them, or `independent`, nothing else is searched for.
    """
    declared = {"group": group, "time": time, "independent": independent}
    read = partial(
        read_table, source, target=target, task=None, labelled_only=True, decimal="point"
    )
    table = read(**declared)
    seen, unseen = _rows_at(table, train), _rows_at(table, held_out)
    if not (len(seen) and len(unseen)):
        return ()
    losses = _declared_losses if group or time or independent else _found_losses
    found = [
        (loss.share, _as_leak(loss, table, _not_new(loss.suspect, seen, unseen)))
        for loss in losses(_as_modelled(table, features), seen, unseen, seed)
    ]
    # Reading leaves out a copy of the target, so it is looked for among what was left out.
    known = {key.column.name for key in keys_of(table)}
    names = [name for name in table.source_columns if name not in known]
    if names := [name for name in names if _is_among(name, features)]:
        fuller = read(keep=names)
        rows = _rows_at(fuller, np.union1d(train, held_out))
        kept = [key for key in keys_of(fuller) if key.column.name in names]
        rest = _as_modelled(without(fuller, *(key.column for key in kept)), features)
        for loss in filter(None, (try_without(key, rest, rows, seed) for key in kept)):
            found.append((loss.share, _as_leak(loss, fuller, _rows_at(fuller, held_out))))
    return tuple(leak for _, leak in sorted(found, key=lambda pair: -pair[0]))


def _rows_at(table: Table, positions: ArrayLike) -> Ints:
    """The table's rows that have these positions in its source."""
    assert table.unsettled is not None
    return np.flatnonzero(np.isin(table.unsettled.places, positions))


def _as_leak(loss: Loss, table: Table, not_new: Ints) -> DataLeak:
    """In terms of the source's rows, which reading has sorted."""
    assert table.unsettled is not None
    key, sort, places = loss.suspect.key, loss.suspect.sort, table.unsettled.places
    cells = np.full(len(table.unsettled.ids), np.nan)
    cells[places] = key.values
    found = (
        loss.measure,
        loss.before,
        loss.after,
        _is_large(loss) and sort != "clusters",
        np.sort(places[not_new]),
    )
    if sort == "recoded":
        return DataLeak("recoded", key.column.name, *found)
    if sort in TIMES:
        return DataLeak("time", key.column.name, *found, order=moments(cells))
    if sort in SIMILAR:
        return DataLeak("copies", None, *found, groups=entities(cells))
    return DataLeak("entity", key.column.name, *found, groups=entities(cells))


def _declared_losses(table: Table, seen: Ints, unseen: Ints, seed: int) -> Iterator[Loss]:
    """The trials of the declared groups and time, if this split does not respect them."""
    undeclared, rows = read_table(table, independent=True), np.union1d(seen, unseen)
    declared: dict[Sort, Any] = {"name": table.groups, "date": table.time}
    for (sort, cells), name in zip(
        declared.items(), (table.group_name, table.time_name), strict=True
    ):
        if cells is not None:
            suspect = Suspect(Key(Column(str(name)), cells.astype(float)), sort)
            if len(_not_new(suspect, seen, unseen)):
                yield from filter(None, [try_out(suspect, undeclared, rows, seed, sure=True)])


def _found_losses(table: Table, seen: Ints, unseen: Ints, seed: int) -> Iterator[Loss]:
    """The trials that show a loss, of dependences that this split does not respect."""
    mixed = np.random.default_rng(seed).permutation(rows := np.union1d(seen, unseen))

    def overlaps(suspect: Suspect) -> bool:
        at_random = _not_new(suspect, mixed[len(unseen) :], mixed[: len(unseen)])
        return len(_not_new(suspect, seen, unseen)) >= LEAST_OVERLAP * len(at_random)

    # A forecast may meet the same entities again, and a test on new entities the same dates.
    respected = [each.sort in TIMES for each in suspects(table, rows) if not overlaps(each)]
    by_time, by_entity = any(respected), not all(respected)
    for loss in search(table, rows, seed, strict=True).losses:
        is_excused = by_entity if loss.suspect.sort in TIMES else by_time
        is_exact = loss.suspect.key.column.name == EQUAL
        is_plausible = _is_large(loss) or loss.suspect.sort == "date"
        if overlaps(loss.suspect) and (is_exact or (is_plausible and not is_excused)):
            yield loss


def _is_large(loss: Loss) -> bool:
    return loss.rise >= LEAST_RISE and loss.share >= LEAST_SHARE


def _not_new(suspect: Suspect, seen: Ints, unseen: Ints) -> Ints:
    """The unseen rows that share an entity with a seen one, or are earlier than one."""
    cells = suspect.key.values
    if suspect.sort in TIMES:
        return unseen.compress(cells[unseen] < moments(cells)[seen].max())
    return unseen[np.isin(cells[unseen], cells[seen])]


def _as_modelled(table: Table, features: Collection[str] | None) -> Table:
    """With only the model's columns as features, and dates, which stand in for lagged targets."""
    unused = [
        column.name
        for column in table.columns
        if column.kind != "date" and not _is_among(column.name, features)
    ]
    return read_table(table, drop=unused) if 0 < len(unused) < len(table.columns) else table


def _is_among(name: str, names: Collection[str] | None) -> bool:
    return names is None or folded(name) in map(folded, names)
