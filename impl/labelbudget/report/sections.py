"""Results as plain tables and charts, which the terminal, the notebook and the report all show."""

import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from attrs import frozen

from labelcheck.text import plain


@frozen
class Section:
    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    note: str = ""
    """Sentences under the table, or rules. Its line breaks are kept."""


@frozen
class Curve:
    name: str
    x: Sequence[float]
    y: Sequence[float] | Sequence[str]
    band: tuple[Sequence[float], Sequence[float]] | None = None
    style: str = "o-"
    """A Matplotlib format."""


@frozen
class Chart:
    title: str
    x_name: str
    y_name: str
    lines: Sequence[Curve]
    log_x: bool = False


def as_text(sections: Iterable[Section]) -> str:
    """Each table's first column is set to the left, and the rest to the right."""
    from tabulate import tabulate  # Slow to import, and `next` prints no table.

    blocks = []
    for section in sections:
        table = tabulate(
            [[*map(plain, row)] for row in section.rows],
            [*map(plain, section.header)],
            "plain",
            disable_numparse=True,
            colglobalalign="right",
            colalign=["left"],
        )
        lines = [plain(section.title), *table.split("\n"), *map(plain, section.note.split("\n"))]
        blocks.append("\n".join(filter(None, lines)))
    return "\n\n".join(blocks)


def as_html(sections: Iterable[Section]) -> str:
    def element(tag: str, text: str) -> str:
        return f"<{tag}>{escape(plain(text))}</{tag}>"

    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(element(tag, cell) for cell in cells)}</tr>"

    parts = []
    for section in sections:
        parts.append(element("h3", section.title))
        if section.rows:
            body = "\n".join(row("td", cells) for cells in section.rows)
            parts.append(f"<table>\n{row('th', section.header)}\n{body}\n</table>")
        if section.note:
            note = "\n".join(escape(plain(line)) for line in section.note.split("\n"))
            parts.append(f'<p style="white-space: pre-wrap">{note}</p>')
    # The classes keep a notebook from reading "$a$" in a name as mathematics.
    return '<div class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts) + "\n</div>"


def as_json(settings: Mapping[str, Any]) -> Any:
    """With NumPy values, sets and the like as plain Python ones."""

    def plainly(value: Any) -> object:
        if isinstance(value, set | frozenset):
            return sorted(map(str, value))
        return value.tolist() if hasattr(value, "tolist") else str(value)

    return json.loads(json.dumps(settings, default=plainly))


def settings_section(settings: Mapping[str, object]) -> Section:
    rows = [(name, str(value)) for name, value in settings.items()]
    return Section("Settings", ("Setting", "Value"), rows)


def matrix_section(title: str, counts: Iterable[Iterable[int]], classes: Sequence[str]) -> Section:
    """A confusion matrix, `counts[predicted, true]`, with its axes spelled out."""
    return Section(
        title,
        ("", *(f"true {name}" for name in classes)),
        [
            (f"predicted {name}", *(f"{count:,}" for count in row))
            for name, row in zip(classes, counts, strict=True)
        ],
    )
