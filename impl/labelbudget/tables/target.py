"""The target column: which rows are labelled, with what, and which class is sought."""

import difflib
import re
from typing import Any

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

from labelbudget.tables.cells import BLANKS, TYPED_BLANKS, Cells, as_levels, finite, key
from labelbudget.tables.numerals import as_numbers
from labelbudget.tables.request import Request
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.table import Task
from labelspec.fields import UNKNOWN, Floats, InputError, Ints, require
from labelspec.text import counted, listed, quoted, suggestion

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
    name, cells = cells.name, cells.as_text()
    if blanks := _blank_words(cells, request):
        cells = cells.as_text(blanks)
    notes, how = [], " or ".join(["blank", *map(quoted, blanks)])
    if unlabelled := cells.series.null_count():
        fate = "Not yet visited" if request.unvisited else "Left out"
        notes.append(f"{fate}: {counted(unlabelled, 'row')} where {name} is {how}")
    if not (request.unvisited or cells.series.count()):
        raise InputError(f"the target {quoted(name)} is {how} in every row")

    inferred = request.task is None and request.positive is None and not request.unvisited
    if inferred or request.task == "regression":
        numbers = as_numbers(cells, spelling)
        if not inferred or (numbers is not None and _is_quantity(numbers)):
            values = _as_quantity(cells, numbers)
            span = f"a number from {np.nanmin(values):.6g} to {np.nanmax(values):.6g}"
            return Target(name, "regression", values, (), [f"Target {name}: {span}", *notes])
    codes, classes = _as_classes(cells)
    if len(classes) < 2 and not request.unvisited:
        hint = f"; if {quoted(blanks[0])} is another, name it with --outcome" if blanks else ""
        raise InputError(
            f"the target {quoted(name)} has only one class, {quoted(classes[0])}{hint}"
        )
    if request.positive is not None:
        last = _positive_code(name, classes, request)
        classes += [str(request.positive).strip()] * (last == len(classes))
        order = [*(code for code in range(len(classes)) if code != last), last]
        codes, classes = np.append(np.argsort(order), UNKNOWN)[codes], [classes[it] for it in order]
    counts = np.bincount(codes + 1, minlength=len(classes) + 1)[1:]
    tally = [f"{count:,} {quoted(word)}" for word, count in zip(classes, counts, strict=True)]
    if request.positive is not None:
        tally = [f"{tally[-1]} (positive)", *tally[:-1]]
        for word in filter(lambda word: _alike(key(word), key(classes[-1])), classes[:-1]):
            notes.append(f"Warning: {quoted(word)} is not counted as {quoted(classes[-1])}")
    notes.insert(0, f"Target {name}: {listed(tally) or 'no labels yet'}")
    return Target(name, "classification", codes, (*classes,), notes)


def _blank_words(cells: Cells, request: Request) -> list[str]:
    """The words in the target that stand for no label."""
    words = cells.series.drop_nulls().unique()
    if len(words) > 10 * MOST_CLASSES:  # Too many to go through, but few are short words.
        words = words.filter(words.str.contains(r"^\D{0,12}$") | words.is_in(request.blank))
    blank, outcomes = {*map(key, request.blank)}, {*map(key, request.outcome)}
    outcomes |= {key(request.positive)} if request.positive is not None else set()
    outcomes |= {"-"} if "+" in {*words, *outcomes} else set()
    keys = {word: key(word) for word in sorted(words) if key(word) not in outcomes}
    for word in keys:
        if request.unvisited and keys[word] in _DOUBTFUL - blank:
            cells.refuse(
                cells.series == word,
                f"which is unclear: give --blank={quoted(word)} if such rows are not yet visited, "
                f"or --outcome={quoted(word)} if it is what a visit found",
            )
    return [word for word in keys if keys[word] in blank or keys[word] in BLANKS]


def _as_quantity(cells: Cells, numbers: Floats | None) -> Floats:
    values = cells.series.cast(pl.Float64, strict=False).to_numpy() if numbers is None else numbers
    if (odd := np.isnan(values) & cells.series.is_not_null().to_numpy()).any():
        cells.refuse(odd, "but regression needs a number")
    if np.nanmin(finite(cells, values)) == np.nanmax(values):
        raise InputError(f"the target {quoted(cells.name)} is the same in every row")
    return values


def _is_quantity(values: Floats) -> bool:
    """Whether a target of numbers is a measurement rather than a set of classes."""
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) > (2 if (distinct % 1).any() else MOST_INFERRED_CLASSES)


def _as_classes(cells: Cells) -> tuple[Ints, list[str]]:
    labelled, count = cells.series.count(), cells.series.drop_nulls().n_unique()
    if count <= 10 * MOST_CLASSES:
        codes, classes = as_levels(cells.series)
        if (count := len(classes)) <= min(MOST_CLASSES, max(10, labelled // 2)):
            return codes, classes
    raise InputError(
        f"the target {quoted(cells.name)} has {count:,} different values in {labelled:,} rows, too "
        "many to be classes: choose a column that says which class each row is in"
    )


def _positive_code(name: str, classes: list[str], request: Request) -> int:
    """The positive class's place among the classes: just after them, if it is yet to be found."""
    keys, sought, shown = [*map(key, classes)], key(request.positive), quoted(request.positive)
    require(sought, "positive", "the value that marks a find", request.positive)
    others = {*keys} - {sought, *map(key, request.outcome)}
    if sought in keys:
        if sought in _YES and others & _YES and others <= _YES | _NO:
            raise InputError(
                f"the target {quoted(name)} has {quoted(min(others & _YES))} as well as {shown}: "
                "spell them alike, or name it with --outcome if it is a class of its own"
            )
        return keys.index(sought)
    absent = f"the positive value {shown} is not in the target {quoted(name)}"
    if not request.unvisited:
        raise InputError(f"{absent}; {suggestion(sought, classes)}")
    numbered = all(word.isdigit() for word in {sought, *others})
    answered = others & _YES and (others & _NO or sought not in _NO) and not numbered
    if answered or any(_alike(word, sought) for word in others):
        raise InputError(
            f"{absent}; {suggestion(sought, classes)} "
            "(if it is right but not found yet, name each other value with --outcome)"
        )
    return len(classes)


def _alike(word: str, other: str) -> bool:
    """Whether one looks like a slip for the other, unlike paid and unpaid, or type 1 and 2."""
    stems = {re.sub(r"[\W_]\w$|\d+$", "", it) for it in (word, other)}
    close = difflib.SequenceMatcher(None, word, other).ratio() >= 0.65
    return close and abs(len(word) - len(other)) <= 1 and len(stems) == 2
