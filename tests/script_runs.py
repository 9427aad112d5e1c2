"""A small observer, and the calls that the tests of running make in the worker."""

import ast
import builtins
import os
from pathlib import Path
from unittest import mock

import nbformat
from attrs import evolve
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from labelcheck.script.running import in_worker


class Lines(ast.NodeTransformer):
    """Wraps each expression statement, as a tracer does, and notes where `mark` is called."""

    def __init__(self):
        self.marks = []

    def start(self, run):
        builtins.mark = lambda value=None: self.marks.append((str(run.place()), value)) or value
        builtins.stop = run.stop
        builtins.is_watched = True

    def transform(self, tree, source):
        return self.visit(tree)

    def visit_Expr(self, node):
        return ast.copy_location(ast.If(ast.Name("is_watched", ast.Load()), [node], []), node)

    def visit_Assign(self, node):
        if isinstance(node.value, ast.Constant) and node.value.value == "plain":
            node.value.value = "transformed"
        return node

    def result(self):
        return self.marks


def _first(runner, use_overlay):
    runner.setup = evolve(runner.setup, use_overlay=use_overlay)
    return runner.first(Lines())


def call(function, file, *arguments, seconds=60, unconfined=False):
    paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(paths), KERAS_BACKEND="torch"):
        return in_worker(function, file, seconds, *arguments, unconfined=unconfined)


def run(file, use_overlay=True, **options):
    return call(_first, file, use_overlay, **options)


def script(folder, text):
    (folder / "a.py").write_text(text)
    return folder / "a.py"


def notebook(folder, *cells, name="a.ipynb"):
    """The first cell is text, so the code starts in cell 2."""
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=[new_markdown_cell("# A"), *cells]), folder / name)
    return folder / name
