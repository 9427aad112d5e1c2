"""The target column: which rows are labelled, with what, and which class is sought."""

import difflib
import re
from typing import Any

import numpy as np
import polars as pl
from attrs import frozen
from numpy.typing import NDArray

from labelbudget.tables.cells import BLANKS, TYPED_BLANKS, Cells, Words, as_levels, key
from labelbudget.tables.numerals import as_numbers
from labelbudget.tables.request import Request
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.table import Task
from labelcheck.text import counted, listed, quoted, suggestion
from labelspec.fields import UNKNOWN, Floats, InputError, Ints, require

MOST_CLASSES = 100
FEW_CLASSES = 10
"""More classes than this need two rows each, on average."""

MOST_INFERRED_CLASSES = 20
MOST_SPELLINGS = 10 * MOST_CLASSES
"""A target with more different cells is not gone through one by one."""

SLIP_BESIDE, SLIP_INSTEAD = 0.8, 0.65
"""How like the positive value a class is, to be a slip for it: if both occur, and if not."""

_DOUBTFUL = TYPED_BLANKS | {
    "none",
    "unknown",
    "pending",
    "tbd",
    "todo",
    "to do",
    "unk",
    "unkn",
    "ukn",
}
_DOUBTFUL |= {
    prefix + done
    for prefix in ("un", "not ", "not_", "not yet ")
    for done in ("visited", "checked", "inspected", "reviewed", "labelled", "labeled", "known")
}
"""Words that may mean either an outcome or that there is none yet."""

_YES, _NO = {"yes", "y", "true", "t", "1"}, {"no", "n", "false", "f", "0"}
_PLACE_CODE = r"^([A-Z]{2}|EMEA|APAC|LATAM)$"
_NEXT = "; `labelbudget next` lists the rows to label"


@frozen
class Target:
    name: str
    task: Task
    values: NDArray[Any]
    classes: tuple[str, ...]
    notes: list[str]
    skipped: NDArray[np.bool_] | None = None

    @property
    def labelled(self) -> NDArray[np.bool_]:
        known = ~np.isnan(self.values) if self.task == "regression" else self.values != UNKNOWN
        return np.asarray(known)


def read_target(cells: Cells, request: Request, spelling: Spelling) -> Target:
    name, words = cells.name, cells.words()
    blanks, skips = _no_labels(words, request)
    skipped = words.spread(words.series.is_in(skips).fill_null(False))
    words = words.as_text([*blanks, *skips])
    notes, how = [], " or ".join(["blank", *map(quoted, blanks)])
    if unlabelled := len(cells.series) - words.count(words.series) - int(skipped.sum()):
        fate = "Not yet visited" if request.unvisited else "Left out"
        notes.append(f"{fate}: {counted(unlabelled, 'row')} where {name} is {how}")
    if skips:
        which = " or ".join(map(quoted, skips))
        notes.append(f"Skipped: {counted(int(skipped.sum()), 'row')} where {name} is {which}")
    if not (request.unvisited or words.series.count()):
        raise InputError(f"the target {quoted(name)} is {how} in every row{_NEXT}")

    inferred = request.task is None and request.positive is None and not request.unvisited
    if inferred or request.task == "regression":
        numbers, _ = as_numbers(words, spelling) or (None, None)
        if not inferred or (numbers is not None and _is_quantity(numbers)):
            values = _as_quantity(words, numbers)
            span = f"a number from {np.nanmin(values):.6g} to {np.nanmax(values):.6g}"
            return Target(name, "regression", values, (), [f"Target {name}: {span}", *notes])
    codes, classes = _as_classes(words)
    if len(classes) < 2 and not request.unvisited:
        hint = f"; if {quoted(blanks[0])} is another, name it with --outcome" if blanks else ""
        hint += _NEXT if unlabelled else ""
        raise InputError(
            f"the target {quoted(name)} has only one class, {quoted(classes[0])}{hint}"
        )
    if request.positive is not None:
        recoded, classes = positive_last(name, classes, request)
        codes = recoded[codes]
        for word in _near_misses(classes, key(classes[-1]), request):
            notes.append(f"Warning: {quoted(word)} is not counted as {quoted(classes[-1])}")
    codes = words.spread(codes)
    counts = np.bincount(codes + 1, minlength=len(classes) + 1)[1:]
    tally = [f"{count:,} {quoted(word)}" for word, count in zip(classes, counts, strict=True)]
    if request.positive is not None:
        tally = [f"{tally[-1]} (positive)", *tally[:-1]]
    notes.insert(0, f"Target {name}: {listed(tally) or 'no labels yet'}")
    return Target(name, "classification", codes, (*classes,), notes, skipped if skips else None)


def _no_labels(words: Words, request: Request) -> tuple[list[str], list[str]]:
    """The words that stand for no label, and those that mark a row to skip."""
    text = words.series.drop_nulls()
    if len(text) > MOST_SPELLINGS:
        text = text.filter(~text.str.contains(r"\d") | text.is_in([*request.blank, *request.skip]))
    blank, skip = {*map(key, request.blank)}, {*map(key, request.skip)}
    outcomes = {*map(key, request.outcome)}
    outcomes |= {key(request.positive)} if request.positive is not None else set()
    require(not skip & (blank | outcomes), "skip", "values with no other role", request.skip)
    outcomes |= {"-"} - skip if "+" in {*text, *outcomes} else set()
    keys = {word: key(word) for word in sorted(text) if key(word) not in outcomes}
    blanks = [word for word in keys if keys[word] in (blank | BLANKS) - skip]
    codes = text.filter(text.str.contains(_PLACE_CODE) & ~text.is_in(["NA", "NO", "OK"]))
    has_blanks = blanks or words.series.has_nulls()
    for word in (word for word in keys if keys[word] not in blank | skip):
        is_marker = not has_blanks and re.fullmatch(r"-(1|9+)", keys[word])
        if request.unvisited and (keys[word] in _DOUBTFUL or is_marker):
            fix = "--blank={0} if such rows are not yet visited, --skip={0} if they are not to be "
            fix += "listed, or --outcome={0} if it is what a visit found"
        elif word == "NA" and len(codes) > 1:
            fix = "--blank={0} if it means no label, or --outcome={0} if it is a code like the rest"
        else:
            continue
        words.refuse(words.series == word, f"which is unclear: give {fix.format(quoted(word))}")
    return blanks, [word for word in keys if keys[word] in skip]


def _as_quantity(words: Words, numbers: Floats | None) -> Floats:
    values = words.series.cast(pl.Float64, strict=False).to_numpy() if numbers is None else numbers
    if (odd := np.isnan(values) & words.series.is_not_null().to_numpy()).any():
        fix = f"if it means no label, give --blank={quoted(words.series.filter(odd)[0])}"
        words.refuse(odd, f"but regression needs a number: {fix}")
    if np.nanmin(words.finite(values)) == np.nanmax(values):
        raise InputError(f"the target {quoted(words.name)} is the same in every row")
    return words.spread(values)


def _is_quantity(values: Floats) -> bool:
    """Whether a target of numbers is a measurement rather than a set of classes."""
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) > (2 if (distinct != distinct.round()).any() else MOST_INFERRED_CLASSES)


def _as_classes(words: Words) -> tuple[Ints, list[str]]:
    labelled, count = words.count(words.series), words.series.count()
    if count <= MOST_SPELLINGS:
        codes, classes = as_levels(words)
        if (numbers := words.series.cast(pl.Float64, strict=False)).count() == count:
            words.finite(numbers.to_numpy())
        if (count := len(classes)) <= min(MOST_CLASSES, max(FEW_CLASSES, labelled // 2)):
            return codes, classes
    raise InputError(
        f"the target {quoted(words.name)} has {count:,} different values in {labelled:,} rows, too "
        "many to be classes: choose a column that says which class each row is in"
    )


def positive_last(name: str, classes: list[str], request: Request) -> tuple[Ints, list[str]]:
    """Each class's new code, then -1, and the classes. The positive may be yet to be found."""
    keys, sought, shown = [*map(key, classes)], key(request.positive), quoted(request.positive)
    require(sought, "positive", "the value that marks a find", request.positive)
    others = {*keys} - {sought, *map(key, request.outcome)}
    if sought not in keys:
        absent = f"the positive value {shown} is not in the target {quoted(name)}"
        absent += f"; {suggestion(sought, classes)}"
        if not request.unvisited:
            raise InputError(absent)
        numbered = all(word.isdigit() for word in {sought, *others})
        answered = others & _YES and (others & _NO or sought not in _NO) and not numbered
        if answered or _near_misses(classes, sought, request):
            fix = "if it is right but not found yet, name each other value with --outcome"
            raise InputError(f"{absent} ({fix})")
        classes, keys = [*classes, str(request.positive).strip()], [*keys, sought]
    for near in _near_misses(classes, sought, request):
        if request.unvisited or (key(near) in _YES and others <= _YES | _NO):
            raise InputError(
                f"the target {quoted(name)} has {quoted(near)} as well as {shown}: "
                "spell them alike, or name it with --outcome if it is a class of its own"
            )
    last = classes.index(word) if (word := str(request.positive)) in classes else keys.index(sought)
    order = [*(code for code in range(len(classes)) if code != last), last]
    return np.append(np.argsort(order), UNKNOWN), [classes[code] for code in order]


def _near_misses(classes: list[str], sought: str, request: Request) -> list[str]:
    """The classes that may mean the sought one too: Y, yse or "yes - confirmed" beside yes."""
    keys, outcomes = {word: key(word) for word in classes}, {sought, *map(key, request.outcome)}
    heads = {word: re.split(r"[^\w.]|\.\D", keys[word])[0] for word in classes}
    answers = sought in _YES and (len(sought) > 1 or {*heads.values()} <= _YES | _NO)
    is_word = re.search(r"[^\W\d]{2}", sought)
    least = SLIP_BESIDE if sought in keys.values() else SLIP_INSTEAD

    def is_near(word: str) -> bool:
        longer = is_word and re.match(rf"{re.escape(sought)}\W", keys[word])
        synonym = answers and heads[word] in _YES
        return bool(longer or synonym or _likeness(keys[word], sought) >= least)

    return [word for word in classes if keys[word] not in outcomes and is_near(word)]


def _likeness(word: str, other: str) -> float:
    """Their share of common letters, but none for paid and unpaid, type A and B, or <5 and >5."""
    stems = {re.sub(r"[\W_]\w{1,3}$", "", text) for text in (word, other)}
    signs = {re.sub(r"[^\W\d]|[ .]|(?<=\D)-", "", text) for text in (word, other)}
    like_length = abs(len(word) - len(other)) <= 1 < min(len(word), len(other))
    if not like_length or len(stems) == 1 or len(signs) == 2:
        return 0
    swapped = len(word) > 2 and sorted(word) == sorted(other)
    return 1 if swapped else difflib.SequenceMatcher(None, word, other).ratio()
