"""The target column: which rows are labelled, with what, and which class is sought."""

import difflib
from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl
from attrs import evolve, frozen
from numpy.typing import NDArray

from labelbudget.tables.cells import (
    BLANKS,
    TYPED_BLANKS,
    Cells,
    Spelling,
    as_levels,
    as_text,
    finite,
    key,
)
from labelbudget.tables.numbers import as_numbers
from labelbudget.tables.request import Request
from labelbudget.tables.table import Task
from labelbudget.tables.text import counted, listed, quoted, suggestion
from labelspec.fields import UNKNOWN, Floats, InputError, Ints

MOST_CLASSES = 100
MOST_INFERRED_CLASSES = 20

_DOUBTFUL = TYPED_BLANKS | {"none", "unknown", "pending", "tbd", "todo", "not visited", "unvisited"}
_YES, _NO = {"yes", "y", "true", "t", "1"}, {"no", "n", "false", "f", "0"}


@frozen
class Target:
    name: str
    task: Task
    values: NDArray[Any]
    classes: tuple[str, ...]
    notes: list[str]

    @property
    def labelled(self) -> NDArray[np.bool_]:
        known = ~np.isnan(self.values) if self.task == "regression" else self.values != UNKNOWN
        return np.asarray(known)


def read_target(cells: Cells, request: Request, spelling: Spelling) -> Target:
    name, rows = cells.name, len(cells.series)
    cells = evolve(cells, series=as_text(cells.series))
    outcome = {*map(key, request.outcome)}
    blanks = _blank_words(cells, request, outcome)
    cells = evolve(cells, series=cells.series.replace(blanks, None) if blanks else cells.series)
    notes = []
    if unlabelled := cells.series.null_count():
        if unlabelled == rows and not request.unvisited:
            raise InputError(f"the target {quoted(name)} is blank in every row")
        fate = "Not yet visited" if request.unvisited else "Left out"
        how = " or ".join(["blank", *map(quoted, blanks)])
        notes.append(f"{fate}: {counted(unlabelled, 'row')} where {name} is {how}")
    if not rows:
        raise InputError("the table has no rows")

    if request.task == "regression" or not (
        request.task or request.unvisited or request.positive is not None
    ):
        numbers = as_numbers(cells, spelling)
        if request.task or (numbers is not None and _is_quantity(numbers)):
            values = _as_quantity(cells, numbers)
            span = f"a number from {np.nanmin(values):.6g} to {np.nanmax(values):.6g}"
            return Target(name, "regression", values, (), [f"Target {name}: {span}", *notes])
    codes, classes = _as_classes(cells, request.positive, outcome, request.unvisited)
    counts = np.bincount(codes + 1, minlength=len(classes) + 1)[1:]
    tally = [f"{count:,} {quoted(word)}" for word, count in zip(classes, counts, strict=True)]
    if request.positive is not None:
        tally = [f"{tally[-1]} (positive)", *tally[:-1]]
    notes.insert(0, f"Target {name}: {listed(tally) or 'no labels yet'}")
    return Target(name, "classification", codes, classes, notes)


def _blank_words(cells: Cells, request: Request, outcome: Collection[str]) -> list[str]:
    """The words in the target that stand for no label."""
    blank, found = {*map(key, request.blank)}, []
    words = cells.series.drop_nulls().unique().sort()
    is_number = words.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    if len(words) > 10 * MOST_CLASSES:
        words = words.filter(
            (~is_number & (words.str.len_chars() < 12)) | words.is_in(request.blank)
        )
    for word in words:
        if key(word) in outcome or (
            request.positive is not None and key(word) == key(request.positive)
        ):
            continue
        if request.unvisited and key(word) in _DOUBTFUL - blank:
            cells.refuse(
                (cells.series == word).arg_true()[0],
                f"which is unclear: give --blank={quoted(word)} if such rows are not yet visited, "
                f"or --outcome={quoted(word)} if it is what a visit found",
            )
        if key(word) in blank or key(word) in BLANKS:
            found.append(word)
    return found


def _as_quantity(cells: Cells, numbers: Floats | None) -> Floats:
    values = cells.series.cast(pl.Float64, strict=False).to_numpy() if numbers is None else numbers
    if (odd := np.isnan(values) & cells.series.is_not_null().to_numpy()).any():
        cells.refuse(int(odd.argmax()), "but regression needs a number")
    if np.nanmin(finite(cells, values)) == np.nanmax(values):
        raise InputError(f"the target {quoted(cells.name)} is the same in every row")
    return values


def _is_quantity(values: Floats) -> bool:
    """Whether a target of numbers is a measurement rather than a set of classes."""
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) > (2 if (distinct % 1).any() else MOST_INFERRED_CLASSES)


def _as_classes(
    cells: Cells, positive: object, outcome: Collection[str], unvisited: bool
) -> tuple[Ints, tuple[str, ...]]:
    name, labelled = quoted(cells.name), cells.series.count()
    count = cells.series.drop_nulls().n_unique()
    if count <= 10 * MOST_CLASSES:
        codes, classes = as_levels(cells.series)
        count = len(classes)
    if count > min(MOST_CLASSES, max(10, labelled // 2)):
        raise InputError(
            f"the target {name} has {count:,} different values in {labelled:,} rows, too many "
            "to be classes: choose a column that says which class each row is in"
        )
    if count < 2 and not unvisited:
        raise InputError(
            f"the target {name} has one class only, {quoted(classes[0])}: two are needed"
        )
    if positive is None:
        return codes, tuple(classes)
    keys, sought = [*map(key, classes)], key(positive)
    if not sought:
        raise InputError("the positive value is blank: name the value that marks a find")
    unexplained = {word for word in keys if word not in outcome}
    if sought not in keys:
        if not unvisited or _is_typo(sought, unexplained):
            raise InputError(
                f"the positive value {quoted(positive)} is not in the target {name}; "
                + suggestion(positive, classes)
                + " (if it is right, and not found yet, name the other values with --outcome)"
                * unvisited
            )
        return codes, (*classes, str(positive).strip())
    if (
        sought in _YES
        and (twins := sorted(unexplained & _YES - {sought}))
        and len(keys) <= len(_YES | _NO)
        and {*keys} <= _YES | _NO
    ):
        raise InputError(
            f"the target {name} has {listed([*map(quoted, twins)])} as well as {quoted(positive)}: "
            "spell them alike, or give --outcome for each that is a class of its own"
        )
    last = keys.index(sought)
    order = [*(code for code in range(count) if code != last), last]
    return np.append(np.argsort(order), UNKNOWN)[codes], tuple(classes[code] for code in order)


def _is_typo(sought: str, seen: set[str]) -> bool:
    """Whether the values filled in so far leave no room for the sought one."""
    if sought.isdigit() and all(word.isdigit() for word in seen):
        return False
    if seen & _YES and (seen & _NO or sought not in _NO):
        return True
    alike = [word for word in seen if abs(len(word) - len(sought)) <= 1]
    return bool(difflib.get_close_matches(sought, alike, cutoff=0.65))
