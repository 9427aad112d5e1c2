"""Results as plain tables, which the terminal, the notebook and the report all show."""

from collections.abc import Iterable, Sequence

from attrs import frozen

from labelbudget.tables.text import plain


@frozen
class Section:
    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    note: str = ""
    """Sentences under the table, or rules. Its line breaks are kept."""


def as_text(sections: Iterable[Section]) -> str:
    """Each table's first column is set to the left, and the rest to the right."""
    blocks = []
    for section in sections:
        table = [[plain(cell) for cell in row] for row in (section.header, *section.rows) if row]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in table
        ]
        note = [plain(line) for line in section.note.split("\n") if line]
        blocks.append("\n".join([plain(section.title), *lines, *note]))
    return "\n\n".join(blocks)


class Shown:
    """A result that prints as its tables."""

    __slots__ = ()

    def sections(self) -> list[Section]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self.sections())
