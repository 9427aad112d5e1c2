"""Runs cells in IPython's own shell, as Jupyter does, but with no window and no installing."""

import ast
import linecache
import re
import subprocess
import sys
from pathlib import Path
from types import CodeType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from labelcheck.script.running.run import Run
from labelcheck.script.running.sources import Source, read_sources

_SKIPPED_MAGICS = ["pip", "conda", "mamba", "micromamba", "uv", "gui", "autosave", "clear"]
_INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get|brew)\b.* (install|uninstall|update)\b")
_LEADING_OPTIONS = re.compile(r"^(\s*(-[nrplsTD]\s*\S+|-[tcqo]+\b))*")
_LAST_VALUE = "_labelbudget_last_value"


def run_notebook(run: Run, cells: list[Source]) -> None:
    """Raises the exception that would stop Jupyter's "Run All"."""
    settings = Config({"HistoryManager": {"enabled": False}})
    shell = _Shell.instance(config=settings, user_module=run.main, compiler_class=_Compiler)
    shell.attach(run)
    shell.run_cells(cells)


class _Compiler(CachingCompiler):  # type: ignore[misc]
    """Compiles code under the name of its cell, where a magic would make up a name."""

    def __call__(self, tree: Any, filename: str, symbol: str, **flags: Any) -> CodeType:
        nodes = ast.walk(tree) if isinstance(tree, ast.AST) else ()
        filename = next((vars(node)["cell"] for node in nodes if "cell" in vars(node)), filename)
        code: CodeType = super().__call__(tree, filename, symbol, **flags)
        return code


class _Shell(InteractiveShell):  # type: ignore[misc]
    _run: Run

    _starting: Source | None = None
    """The cell that is about to be parsed. Any other code comes from a magic."""

    _error: BaseException | None = None

    def attach(self, run: Run) -> None:
        self._run = run
        # Nobody sees the output, and HTML is slow to make.
        self.display_formatter.active_types = ["text/plain"]
        self.display_formatter.mimebundle_formatter.enabled = False
        self.displayhook.write_output_prompt = lambda: None
        for name in _SKIPPED_MAGICS:
            self.register_magic_function(lambda line: None, "line", name)
        self._run_once("timeit", "timeit", "-n1 -r1")
        self._run_once("prun", "time", "")
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            vars(pyplot)["show"] = lambda *arguments, **keywords: _close_figures()
            vars(pyplot)["install_repl_displayhook"] = lambda: None  # It serves windows.

    def _run_once(self, name: str, magic: str, options: str) -> None:
        """Replace a magic that repeats code by the clock, or hides it from `transform_ast`."""
        function = self.find_line_magic(magic)

        def once(line: str, cell: str | None = None, local_ns: Any = None) -> Any:
            kept = " -o" if options and re.search(r"(^|\s)-[tcq]*o", line) else ""
            code = _LEADING_OPTIONS.sub("", line)
            return function(f"{options}{kept} {code}".strip(), cell, local_ns=local_ns)

        vars(once)["needs_local_scope"] = vars(once)["_ipython_magic_no_var_expand"] = True
        self.register_magic_function(once, "line_cell", name)

    def run_cells(self, cells: list[Source]) -> None:
        for cell in cells:
            self._run.register(cell)
            lines = [f"{line}\n" for line in cell.lines]
            linecache.cache[cell.filename] = len(cell.text), None, lines, cell.filename
            self._starting, self._error = cell, None
            result = self.run_cell(cell.text, store_history=True)
            _close_figures()
            error = self._error or result.error_before_exec or result.error_in_exec
            if isinstance(error, SyntaxError) and self._starting:
                error.filename = cell.filename
                error.lineno = (error.lineno or 1) + _first_line(cell, after=0) - 1
            self._starting = self._error = None
            if error and not cell.may_raise:
                raise error

    def transform_ast(self, tree: ast.Module) -> ast.Module:
        """Give the code its cell's line numbers, and hand it to the observer."""
        if source := self._starting:
            self._starting, first = None, _first_line(source, after=0)
        elif caller := self._run.locate():
            source, first = caller
            if source.place(first).code.startswith("%%"):
                first = _first_line(source, after=first)
        else:
            return tree
        ast.increment_lineno(tree, first - 1)
        last = tree.body[-1] if tree.body else None
        tree = self._run.transform(super().transform_ast(tree), source)
        if isinstance(last, ast.Expr) and tree.body and not isinstance(tree.body[-1], ast.Expr):
            tree = _LastValue(last).restore(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.stmt | ast.expr):
                vars(node)["cell"] = source.filename
        return tree

    def safe_execfile(self, file: str, *namespaces: Any, **options: Any) -> None:
        """`%run` of a Python file."""
        [source] = read_sources(Path(file).absolute())
        exec(self._run.compile(source), *namespaces)

    def safe_execfile_ipy(self, file: str, **options: Any) -> None:
        """`%run` of a notebook."""
        self.run_cells(read_sources(Path(file).absolute()))

    def system(self, command: str) -> None:
        if not _INSTALLS.search(command):
            done = subprocess.run(self.var_expand(command, depth=1), shell=True, check=False)
            self.user_ns["_exit_code"] = done.returncode

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        """Keep the error, which `%%capture` would otherwise swallow."""
        self._error = self._error or sys.exception()

    showsyntaxerror = showindentationerror = showtraceback

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"


class _LastValue(ast.NodeTransformer):
    """Makes a final expression the code's value again, after the observer has wrapped it."""

    def __init__(self, last: ast.Expr) -> None:
        self._last = last

    def restore(self, tree: ast.Module) -> ast.Module:
        first, final = ast.parse(f"{_LAST_VALUE} = None; {_LAST_VALUE}").body
        for node in (*ast.walk(first), *ast.walk(final)):
            ast.copy_location(node, self._last)
        tree.body = [first, *self.visit(tree).body, final]
        return ast.fix_missing_locations(tree)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if (node.lineno, node.col_offset) != (self._last.lineno, self._last.col_offset):
            return node
        return ast.copy_location(ast.Assign([ast.Name(_LAST_VALUE, ast.Store())], node.value), node)


def _first_line(source: Source, after: int) -> int:
    """The next line that is not blank. IPython drops leading blank lines before it parses."""
    numbered = enumerate(source.lines[after:], after + 1)
    return next((number for number, line in numbered if line.strip()), after + 1)


def _close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
