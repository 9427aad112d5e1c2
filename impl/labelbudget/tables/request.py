"""What was asked of `read_table`, checked before anything is read."""

from collections.abc import Iterable
from typing import Any

from attrs import field, frozen

from labelbudget.tables.table import Task
from labelspec.fields import require


def _several(words: Any) -> tuple[str, ...]:
    if words is None:
        return ()
    several = isinstance(words, Iterable) and not isinstance(words, str)
    return tuple(map(str, words if several else [words]))


def _separator(word: str | None) -> str | None:
    return "\t" if word in ("tab", "\\t") else word


@frozen
class Request:
    target: Any
    positive: object
    id: object
    drop: tuple[str, ...] = field(converter=_several)
    task: Task | None
    unvisited: bool
    keep: tuple[str, ...] = field(converter=_several)
    blank: tuple[str, ...] = field(converter=_several)
    outcome: tuple[str, ...] = field(converter=_several)
    sheet: str | None
    separator: str | None = field(converter=_separator)
    encoding: str | None
    decimal: str | None
    dates: str | None
    group: object
    time: object
    independent: bool
    labelled_only: bool
    audited: bool

    def __attrs_post_init__(self) -> None:
        require(self.target is not None, "target (--target)", "the column to predict", None)
        for name, choices in [
            ("task", ("classification", "regression")),
            ("decimal", ("point", "comma")),
            ("dates", ("day-first", "month-first")),
        ]:
            value = getattr(self, name)
            require(value in (None, *choices), name, " or ".join(map(repr, choices)), value)
        if self.task == "regression":
            require(self.positive is None, "positive", "left out for regression", self.positive)
            require(not self.unvisited, "task", "classification if rows are unvisited", self.task)
        mark = self.separator or ","
        single = len(mark) == 1 and mark.isascii() and mark not in '"\r\n'
        require(single, "separator", "one character, or 'tab'", mark)
