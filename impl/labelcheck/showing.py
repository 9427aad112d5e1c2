"""Cases and values as a reader would write them, and as JSON holds them."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import numpy as np
from tabulate import tabulate

from labelcheck.text import plain
from labelspec.law import equal

MOST_SHOWN = 40
"""How many rows of a table, or items of a list, a report shows. The reproduction has them all."""


def as_written(value: Any) -> str:
    """A value without NumPy's wrappers."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if attrs.has(type(value)):
        return f"{type(value).__name__}({', '.join(_changed_fields(value))})"
    if isinstance(value, dict):
        return ", ".join(f"{key} {as_written(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        items = [as_written(item) for item in value[:MOST_SHOWN]]
        if len(value) > MOST_SHOWN:
            items.append(f"and {len(value) - MOST_SHOWN} more")
        return f"[{', '.join(items)}]"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _changed_fields(record: Any) -> Iterator[str]:
    """The record's fields that are not at their defaults, as `name=value`."""
    for field in attrs.fields(type(record)):
        value, default = getattr(record, field.name), field.default
        if field.repr and not (type(value) is type(default) and equal(value, default)):
            yield (
                f"{field.name}={value!r}"
                if isinstance(value, str)
                else f"{field.name}={as_written(value)}"
            )


def as_evidence(values: Mapping[str, Any]) -> dict[str, str]:
    """Each value as text. A matrix, or a record with one in it, starts a table on a new line."""
    return {
        name: "\n" + textwrap.indent("\n".join(case_lines(value)), "  ")
        if _has_table(value)
        else as_written(value)
        for name, value in values.items()
    }


def _has_table(value: Any) -> bool:
    if attrs.has(type(value)):
        return any(map(_has_table, _fields(value).values()))
    return _rank(value) == 2


def case_lines(case: Any, prefix: str = "") -> Iterator[str]:
    """Each matrix as a table, beside the vectors that are as long; then the other fields."""
    if not (attrs.has(type(case)) or _rank(case) == 2):
        yield as_written(case)
        return
    fields = {"": case} if _rank(case) == 2 else _fields(case)
    columns = fields.pop("columns", None) if 2 in map(_rank, fields.values()) else None
    for name in [name for name, value in fields.items() if _rank(value) == 2]:
        matrix = fields.pop(name)
        beside = {name: value for name, value in fields.items() if _rank(value) == 1}
        beside = {name: fields.pop(name) for name in beside if len(beside[name]) == len(matrix)}
        headings = columns or [f"{name}[{at}]" for at in range(matrix.shape[1])]
        rows = [
            [at, *row, *(vector[at] for vector in beside.values())]
            for at, row in enumerate(matrix[:MOST_SHOWN])
        ]
        cells = [[plain(as_written(cell)) for cell in row] for row in rows]
        headers = [plain(heading) for heading in [f"{prefix}row", *headings, *beside]]
        yield tabulate(cells, headers, "plain", stralign="right", disable_numparse=True)
        if len(matrix) > MOST_SHOWN:
            yield f"and {len(matrix) - MOST_SHOWN} more rows"
    for name, value in fields.items():
        if attrs.has(type(value)) and "array(" in repr(value):
            yield from case_lines(value, f"{prefix}{name}.")
        elif value is not None:
            yield textwrap.fill(
                f"{prefix}{name} = {as_written(value)}", 96, subsequent_indent="    "
            )


def as_json(value: Any) -> Any:
    """Records become objects, arrays lists, and what JSON has no word for text. NaN is null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if attrs.has(type(value)):
        value = _fields(value)
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | str | None) else str(value)


def _fields(record: Any) -> dict[str, Any]:
    """A record's fields, or its own account of how it looked to the subject."""
    return record.shown() if hasattr(record, "shown") else attrs.asdict(record, recurse=False)


def _rank(value: object) -> int:
    return value.ndim if isinstance(value, np.ndarray) and value.size else 0
