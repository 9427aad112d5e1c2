"""Which columns become features, which are kept as keys, and the notes that say so."""

from collections import defaultdict

import numpy as np
import polars as pl
from attrs import evolve
from numpy.typing import NDArray

from labelbudget.tables.cells import Cells, repeats
from labelbudget.tables.encoder import MOST_LEVELS
from labelbudget.tables.features import BLANK_CELLS, Feature, as_feature, filled
from labelbudget.tables.free_text import Texts
from labelbudget.tables.leakage import COPY, LeakageCheck
from labelbudget.tables.prose import PROSE
from labelbudget.tables.screening import (
    CONSTANT,
    GLANCE,
    SCATTERED,
    SERIAL,
    VARIED,
    reason_to_leave_out,
)
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.table import Column, Key
from labelbudget.tables.target import Target
from labelcheck.text import counted, listed, plain
from labelspec.fields import Floats, InputError, Ints

MOSTLY_BLANK = 0.5
"""Of text that is no category, with over this share of blanks, it is kept whether it is filled."""

_LONG_ID = r"^-?\d{16,}$"
_CODE = r"^\pL.*\d|\d{5}|^[\da-fA-F-]{16,}$|^\d+([-:._/]\d+){2,}$"
"""How ids are written: `P017`, `12-34567`, a hash, `2:13:1`. Not so `114/72` or `12 kg`."""

_TIME_OF_DAY = r"^\d\d?:[0-5]\d:[0-5]\d(\.\d+)?$"


class Selection:
    def __init__(self, target: Target, rows: Ints, width: int, spelling: Spelling, scored: bool):
        self.leakage = LeakageCheck(target, rows, width)
        self.spelling, self.scored = spelling, scored
        self.matrix = np.empty((len(rows), width), order="F")
        self.columns: list[Column] = []
        self.keys: list[Key] = []
        self.serials: list[Key] = []  # Apart, since they may be no more than the file's order.
        self.left_out: dict[str, list[str]] = defaultdict(list)
        self.warnings: list[str] = []
        self.copy: Feature | None = None
        self.texts = Texts()

    def declared(self, cells: Cells, as_group: bool) -> None:
        if as_group:
            self.keys.append(_entities(cells))
        elif isinstance(feature := as_feature(cells, self.spelling, kept=True), Feature):
            self.keys.append(feature)

    def consider(self, cells: Cells, kept: bool, heading: str) -> bool:
        """Use the column or leave it out. True if it may describe rows with no target too."""
        name, (feature, reason) = cells.name, self._screened(cells, kept)
        if reason == PROSE:
            self._consider_text(cells, kept)
            return False
        no_category = not kept and reason in (VARIED, SCATTERED)
        if no_category and 1 - (marks := filled(cells)).mean() > MOSTLY_BLANK:
            feature, reason = _whether_filled(name, marks), None
        if feature and not reason:
            reason = self.leakage.copies(feature.column, feature.values)
            self.copy = self.copy or (feature if reason == COPY else None)
        if not feature or (reason and not kept):
            if heading.strip() or reason != "empty":
                self.left_out[str(reason)].append(name)
            return reason == CONSTANT
        if reason:
            self.warnings.append(f"Kept as asked, though {reason}: {name}")
        elif self.leakage.nearly_determines(feature.column, feature.values):
            self.warnings.append(
                f"Warning: {name} alone all but gives the target away; "
                "--drop it if it is only known afterwards"
            )
        if feature.odd:
            self.warnings.append(f"Warning: cells of {name} are taken as missing: {feature.odd}")
        self._use(feature)
        return True

    def _consider_text(self, cells: Cells, kept: bool) -> None:
        """Use a free-text column, unless its blanks leak the target.

        Notes that were written after a visit show it by where they are filled in.
        """
        marks = _whether_filled(cells.name, filled(cells))
        reason = None if marks.values.all() else self.leakage.copies(marks.column, marks.values)
        if reason and not kept:
            self.left_out[reason].append(cells.name)
            return
        if reason:
            self.warnings.append(f"Kept as asked, though {reason}: {cells.name}")
        self._use(Feature(Column(cells.name, "text"), self.texts.add(cells)))

    def set_aside(self, cells: Cells) -> None:
        feature, reason = self._screened(cells, kept=False)
        if feature and not reason:
            self.keys.append(feature)

    def finished(self) -> tuple[Floats, list[str]]:
        if self.copy and not self.columns:
            name = self.copy.column.name
            self.left_out[COPY].remove(name)
            self.warnings.append(f"Warning: the only usable column, {name}, is {COPY}")
            self._use(self.copy)
        reasons = _lines({f"Left out, {why}": names for why, names in self.left_out.items()})
        if not self.columns:
            lack = "no column is left to learn from (--keep holds one in)"
            raise InputError(plain("; ".join([lack, *reasons])))
        notes = [*_uses(self.columns, len(self.matrix)), *reasons, *self.warnings]
        return self.matrix[:, : len(self.columns)], notes

    def _screened(self, cells: Cells, kept: bool) -> tuple[Feature | None, str | None]:
        """The feature and what is against it. If rows are to be scored, that may make it a key."""
        read = as_feature(cells, self.spelling, kept)
        feature = read if isinstance(read, Feature) else None
        reason = reason_to_leave_out(feature.column, feature.values) if feature else str(read)
        if feature and _has_long_ids(cells, feature):
            reason = SERIAL
        if self.scored and not kept and reason in (SERIAL, VARIED, SCATTERED, PROSE):
            if repeats(cells.series):
                self.keys.append(_entities(cells))
            elif feature:
                self.serials.append(feature)
        return feature, reason

    def _use(self, feature: Feature) -> None:
        self.matrix[:, len(self.columns)] = feature.values
        blank_share = np.count_nonzero(np.isnan(feature.values)) / len(feature.values)
        self.columns.append(evolve(feature.column, blank_share=blank_share))


def _whether_filled(name: str, marks: NDArray[np.bool_]) -> Feature:
    column = Column(name, "category", ("blank", "filled"), whether_filled=True)
    return Feature(column, marks.astype(float))


def _has_long_ids(cells: Cells, feature: Feature) -> bool:
    """Whether most cells have more digits than a float holds. Nothing is measured so finely."""
    if feature.column.kind != "number" or cells.series.dtype.is_float():
        return False
    first = evolve(cells, series=cells.series.drop_nulls()[:GLANCE]).as_text(BLANK_CELLS).series
    return bool(first.str.contains(_LONG_ID).sum() > first.count() / 2)


def _entities(cells: Cells) -> Key:
    """Code each distinct cell by its text, since a long id loses digits as a number."""
    words = cells.words(BLANK_CELLS)
    codes = words.series.str.to_lowercase().rank("dense").cast(pl.Float64)
    coded = words.series.str.contains(_CODE) & ~words.series.str.contains(_TIME_OF_DAY)
    is_code = coded.sum() > words.series.count() / 2
    return Key(Column(cells.name, "category"), words.spread(codes), is_code)


def _uses(columns: list[Column], rows: int) -> list[str]:
    titles = {"number": "Numbers", "date": "Dates, as years", "category": "Categories"}
    titles["text"] = "Free text, as words and pairs"
    uses: dict[str, list[str]] = defaultdict(list, {title: [] for title in titles.values()})
    for column in columns:
        if column.whether_filled:
            uses["Mostly blank, so used as filled or not"].append(column.name)
        elif column.levels:
            uses["Categories"].append(f"{column.name} ({counted(len(column.levels), 'level')})")
        else:
            uses[titles[column.kind]].append(column.name)
        if len(column.levels) > MOST_LEVELS:
            uses[f"Cut to their {MOST_LEVELS} commonest levels"].append(column.name)
        if column.blank_share:
            uses["Missing cells"].append(f"{column.name} ({round(column.blank_share * rows):,})")
    return _lines(uses)


def _lines(lists: dict[str, list[str]]) -> list[str]:
    return [f"{title}: {listed(names)}" for title, names in lists.items() if names]
