"""The options of `read_table`, validated before anything is read."""

from collections.abc import Iterable, Iterator
from typing import Any

from attrs import field, fields_dict, frozen

from labelbudget.tables.table import Task
from labelcheck.text import check_keywords
from labelspec.fields import require

_CHOICES = {
    "task": ("classification", "regression"),
    "decimal": ("point", "comma"),
    "dates": ("day-first", "month-first"),
    "header": (True, False),
}


def _several(words: Any) -> tuple[str, ...]:
    if words is None:
        return ()
    several = isinstance(words, Iterable) and not isinstance(words, str)
    return tuple(map(str, words if several else [words]))


def _sources(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return (*given,) if isinstance(given, list | tuple | set | Iterator) else (given,)


def _separator(word: str | None) -> str | None:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(str(word), word)


@frozen
class Request:
    target: Any = None
    positive: object = None
    id: object = None
    drop: tuple[str, ...] = field(default=(), converter=_several)
    task: Task | None = "classification"
    unvisited: bool = False
    keep: tuple[str, ...] = field(default=(), converter=_several)
    blank: tuple[str, ...] = field(default=(), converter=_several)
    outcome: tuple[str, ...] = field(default=(), converter=_several)
    skip: tuple[str, ...] = field(default=(), converter=_several)
    results: tuple[Any, ...] = field(default=(), converter=_sources)
    sheet: str | None = None
    separator: str | None = field(default=None, converter=_separator)
    encoding: str | None = None
    header: bool | None = None
    decimal: str | None = None
    dates: str | None = None
    group: object = None
    time: object = None
    independent: bool = False
    labelled_only: bool = False
    audited: bool = False

    def __attrs_post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            require(value in (None, *choices), name, " or ".join(map(repr, choices)), value)
        if self.task == "regression":
            require(self.positive is None, "positive", "left out for regression", self.positive)
            require(not self.unvisited, "task", "classification if rows are unvisited", self.task)
        mark = self.separator or ","
        single = isinstance(mark, str) and len(mark) == 1 and mark.isascii() and mark not in '"\r\n'
        require(single, "separator", "one character, 'tab' or 'space'", mark)
        require(isinstance(self.encoding or "", str), "encoding", "a name", self.encoding)

    def words(self) -> list[str]:
        """The names and values that are to be found in the table."""
        single = self.target, self.positive, self.id, self.group, self.time
        several = *self.drop, *self.keep, *self.blank, *self.outcome, *self.skip
        return [word for word in (*single, *several) if isinstance(word, str)]

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Request":
        check_keywords(sorted(options), OPTIONS)
        return cls(**options)


OPTIONS = (*fields_dict(Request),)
"""The keywords of `read_table`."""
