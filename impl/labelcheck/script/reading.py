"""A script or a notebook as pieces of Python, each knowing where its lines came from."""

import ast
import importlib.util
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from attrs import frozen

from labelcheck.text import plain
from labelspec.fields import InputError
from labelspec.kinds.script import Place

_WRAPS_CODE = re.compile(r"get_ipython\(\)\.run_(cell|line)_magic\('(time|capture|prun)'")
_INSTALLS_OR_SHOWS = re.compile(
    r"get_ipython\(\)\.(run_line_magic\('(pip|conda|mamba|uv|matplotlib|gui)'"
    r"|system\(.*\b(pip3?|conda|mamba|apt|apt-get)\b.* (install|uninstall|update)\b)"
)


@frozen
class Piece:
    """A file or a cell."""

    path: Path
    cell: int
    text: str
    tree: ast.Module

    def place(self, line: int) -> Place:
        code = "".join(self._lines[line - 1 : line])
        return Place(self.path.name, self.cell, line, code.strip())

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def attributes(self) -> set[str]:
        return {node.attr for node in ast.walk(self.tree) if isinstance(node, ast.Attribute)}


def read(file: Path) -> list[Piece]:
    try:
        if file.suffix == ".ipynb":
            return list(_cells(file))
        text = importlib.util.decode_source(file.read_bytes())
        return [Piece(file, 0, text, ast.parse(text))]
    except SyntaxError as error:
        raise _refusal(Place(file.name, 0, error.lineno or 1, ""), error) from error
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {plain(file.name)}: {plain(error)}") from error


def notebook_shell(main: ModuleType) -> Any:
    """What magics and `display` need. It keeps no history and opens no window."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    settings = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=settings, user_module=main)
    shell.enable_gui = lambda gui=None: None
    shell.enable_matplotlib = lambda gui=None: (None, "agg")
    return shell


def _refusal(place: Place, error: SyntaxError) -> InputError:
    return InputError(f"{place} fails by itself: SyntaxError: {plain(error.msg)}")


def _cells(file: Path) -> Iterator[Piece]:
    import nbformat

    try:
        notebook = nbformat.reads(file.read_text(encoding="utf-8-sig"), as_version=4)
        language = notebook.metadata.get("kernelspec", {}).get("language", "python")
        cells = [(cell.cell_type, cell.source) for cell in notebook.cells]
    except Exception as error:  # nbformat raises whatever a wrong structure leads to.
        raise InputError(f"{plain(file.name)} is not a notebook: {plain(error)}") from error
    if not language.lower().startswith("python"):
        raise InputError(f"{plain(file.name)} is a notebook in {plain(language)}, not in Python")
    for number, (sort, text) in enumerate(cells, 1):
        if sort == "code":
            try:
                yield Piece(file, number, text, _parse_cell(text))
            except SyntaxError as error:
                raise _refusal(Place(file.name, number, error.lineno or 1, ""), error) from error


def _parse_cell(text: str, lines_before: int = 0) -> ast.Module:
    from IPython.core.inputtransformer2 import TransformerManager

    blank = text[: len(text) - len(text.lstrip())].count("\n")  # IPython drops these lines.
    python = "\n" * (lines_before + blank) + TransformerManager().transform_cell(text)
    tree: ast.Module = _Magics().visit(ast.parse(python))
    return tree


class _Magics(ast.NodeTransformer):
    """Code under `%%time` and the like is laid bare, to be watched. Nothing is installed."""

    def visit_Expr(self, node: ast.Expr) -> Any:
        code = ast.unparse(node)
        if _INSTALLS_OR_SHOWS.match(code):
            return ast.copy_location(ast.Pass(), node)
        if (found := _WRAPS_CODE.match(code)) and isinstance(node.value, ast.Call):
            first_line = node.lineno + (found[1] == "cell")
            body = _parse_cell(ast.literal_eval(node.value.args[-1]), first_line - 1).body
            return body or ast.copy_location(ast.Pass(), node)
        return node
