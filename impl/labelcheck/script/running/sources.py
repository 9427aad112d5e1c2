"""Reads the user's code: a Python file, or the code cells of a notebook."""

import importlib.util
from functools import cached_property
from pathlib import Path

from attrs import frozen

from labelcheck.text import plain
from labelspec.fields import InputError
from labelspec.kinds.script import Place


@frozen
class Source:
    """A Python file, or one cell."""

    path: Path
    text: str

    cell: int = 0
    """Counted from 1, with the cells of text. It is 0 outside a notebook."""

    may_raise: bool = False
    """The cell is tagged `raises-exception`, so Jupyter carries on after its error."""

    @cached_property
    def filename(self) -> str:
        """The name under which it is compiled. Numba and joblib know a cell by this prefix."""
        return f"<ipython-input-{self.cell}-{self.path.stem}>" if self.cell else str(self.path)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> Place:
        return Place(self.path.name, self.cell, line, "".join(self.lines[line - 1 : line]).strip())


def read_sources(file: Path) -> list[Source]:
    if file.suffix == ".ipynb":
        return _read_cells(file)
    try:
        return [Source(file, importlib.util.decode_source(file.read_bytes()))]
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"cannot read {plain(file.name)}: {plain(error)}") from error


def _read_cells(file: Path) -> list[Source]:
    import nbformat

    try:
        notebook = nbformat.reads(file.read_text(encoding="utf-8-sig"), as_version=4)
        language = notebook.metadata.get("kernelspec", {}).get("language", "python")
        cells = [
            Source(file, cell.source, number, "raises-exception" in cell.metadata.get("tags", ()))
            for number, cell in enumerate(notebook.cells, 1)
            if cell.cell_type == "code"
        ]
    except Exception as error:  # nbformat raises whatever a wrong structure leads to.
        raise InputError(f"{plain(file.name)} is not a notebook: {plain(error)}") from error
    if not language.lower().startswith("python"):
        raise InputError(f"{plain(file.name)} is a notebook in {plain(language)}, not in Python")
    return cells
