"""Remembers the node of each of the script's live objects, without altering the objects."""

import weakref
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from labelcheck.script.records import Traced
from labelcheck.script.watching.locating import Operand

NUMBERS = float | np.number
_SHARED = type | np.dtype | np.bool_ | ModuleType | FunctionType | MethodType | str | bytes | int

_MOST_NUMBERS, _MOST_CONTAINERS = 50_000, 500
"""How many objects that take no weak reference are kept alive, so that their ids stay theirs."""

_MOST_MEMBERS = 2000


class Tags:
    def __init__(self) -> None:
        self._tags: dict[int, tuple[Any, Traced, Any]] = {}
        self._numbers: OrderedDict[int, None] = OrderedDict()
        self._containers: OrderedDict[int, None] = OrderedDict()

    @staticmethod
    def can_tag(value: Any) -> bool:
        return value is not None and not issubclass(type(value), _SHARED)

    def set(self, value: Any, node: Traced, table: Any = None) -> None:
        """`table` is the table behind an object that is not one itself."""
        key, tags = id(value), self._tags
        try:
            tags[key] = weakref.ref(value, lambda _: tags.pop(key, None)), node, table
        except TypeError:
            tags[key] = value, node, table
            is_number = isinstance(value, NUMBERS)
            kept = self._numbers if is_number else self._containers
            kept[key] = None
            kept.move_to_end(key)
            if len(kept) > (_MOST_NUMBERS if is_number else _MOST_CONTAINERS):
                tags.pop(kept.popitem(last=False)[0], None)

    def remove(self, value: Any) -> None:
        self._tags.pop(id(value), None)

    def get(self, value: Any, name: Any = None) -> Operand | None:
        if (tag := self._tags.get(id(value))) is None:
            return None
        _, node, table = tag
        if type(value) is list and node.is_table and len(value) != len(node.ids):
            return None
        return Operand(node, value if node.is_table else table, value, name)

    def among(self, arguments: Sequence[tuple[Any, Any]], depth: int = 3) -> Iterator[Operand]:
        """The tagged arguments, and the tagged members of those that are containers."""
        for name, value in arguments:
            if found := self.get(value, name):
                yield found
            is_small = type(value) in (list, tuple, dict) and len(value) <= _MOST_MEMBERS
            if depth and is_small and not (found and found.node.is_table):
                members = value.items() if type(value) is dict else [(None, it) for it in value]
                yield from self.among([*members], depth - 1)
