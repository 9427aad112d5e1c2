"""Adds hooks to the user's code, so that its statements and its calls can be watched.

    x = f(y)    becomes    if __watch__.traces(7):
                               with __watch__.statement(7):
                                   x = __watch__.call(f)(y)
                           else:
                               x = __watch__.call(f)(y)

Libraries are left as they are, so only the calls that the user wrote are seen.
"""

import ast
import builtins
import copy
import re
from collections.abc import Collection, Iterator
from typing import Any

from attrs import define, frozen

from labelcheck.script.reading import Piece
from labelspec.kinds.script import Place

HOOK = "__watch__"

Mention = tuple[Any, ...]
"""A name, and the attributes or constant keys that follow it."""

_TRACED = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Return
_ALTERS = re.compile(r"inplace=True|shuffle\(|\.(sort|pop|insert|update)\(")
_DRAWS = re.compile(r"(plt|sns|pyplot|seaborn|px|fig|ax|axs|axes)[.\[]|.*\.(plot|hist|boxplot)\b")


@frozen
class Statement:
    place: Place
    reads: tuple[Mention, ...]
    writes: tuple[Mention, ...]

    compares: bool
    """Whether it sets two values against each other, as a score worked out by hand does."""

    draws: bool
    """Whether it is a call to a plotting library, whose result is dropped."""


@define
class Rewriter(ast.NodeTransformer):
    piece: Piece

    statements: list[Statement]
    """Grows by each statement that is hooked. The hooks hold positions in it."""

    left_out: Collection[Place]
    """The drawing statements to leave out."""

    def rewritten(self) -> ast.Module:
        return ast.fix_missing_locations(self.generic_visit(copy.deepcopy(self.piece.tree)))  # type: ignore[return-value]

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.FunctionDef) and _is_compiled(node):
            return node
        if isinstance(node, _TRACED) and _can_be_wrapped(node):
            return self._hooked(node)
        if isinstance(node, ast.For) and (tally := self._tally(node)):
            return [tally, self.generic_visit(node)]
        self.generic_visit(node)
        if isinstance(node, ast.Call) and not hasattr(builtins, getattr(node.func, "id", "")):
            node.func = ast.copy_location(_hook("call", node.func), node.func)
        return node

    def _hooked(self, node: ast.stmt) -> ast.stmt:
        statement = _described(node, self.piece.place(node.lineno))
        if statement.draws and statement.place in self.left_out:
            return ast.copy_location(ast.Pass(), node)
        return self._traced(node, statement)

    def _tally(self, loop: ast.For) -> ast.stmt | None:
        """A loop that counts matches one by one is noted as a comparison, before it starts."""
        tests = [
            line.test for line in loop.body if isinstance(line, ast.If) and _compares(line.test)
        ]
        if not tests:
            return None
        reads = tuple(mention for part in [loop.iter, *tests] for mention in _mentions(part))
        statement = Statement(self.piece.place(loop.lineno), reads, (), compares=True, draws=False)
        return self._traced(ast.copy_location(ast.Pass(), loop), statement)

    def _traced(self, node: ast.stmt, statement: Statement) -> ast.stmt:
        number = ast.Constant(len(self.statements))
        self.statements.append(statement)
        self.generic_visit(node)
        traced = ast.With([ast.withitem(_hook("statement", number))], [node])
        return ast.copy_location(ast.If(_hook("traces", number), [traced], [node]), node)


def _hook(method: str, argument: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(HOOK, ast.Load()), method, ast.Load()), [argument], [])


def _is_compiled(function: ast.FunctionDef) -> bool:
    return any(re.search("jit|vectorize", ast.unparse(mark)) for mark in function.decorator_list)


def _can_be_wrapped(node: ast.stmt) -> bool:
    """Neither a docstring, nor a statement that may pause halfway."""
    pauses = any(isinstance(part, ast.Yield | ast.YieldFrom | ast.Await) for part in ast.walk(node))
    return not pauses and not isinstance(getattr(node, "value", None), ast.Constant | None)


def _described(node: Any, place: Place) -> Statement:
    code = ast.unparse(node)
    targets = getattr(node, "targets", [node.target] if hasattr(node, "target") else [])
    writes = [mention for target in targets for mention in _mentions(target, with_keys=False)]
    reads = list(_mentions(node.value))
    if _ALTERS.search(code):
        writes += reads
    if "meshgrid(" in code:
        writes = []
    for part in (part for target in targets for part in getattr(target, "elts", [target])):
        if isinstance(node, ast.AugAssign) or not isinstance(part, ast.Name):
            reads = [*_mentions(part), *reads]  # What is altered in place is its own first parent.
    return Statement(
        place,
        tuple(dict.fromkeys(reads)),
        tuple(dict.fromkeys(writes)),
        compares=any(map(_compares, ast.walk(node))),
        draws=isinstance(node, ast.Expr) and bool(_DRAWS.match(code)),
    )


def _compares(node: ast.AST) -> bool:
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]) | ast.BinOp(
            left, ast.Sub(), right
        ):
            return not isinstance(left, ast.Constant) and not isinstance(right, ast.Constant)
    return isinstance(node, ast.Attribute) and node.attr in ("crosstab", "equal", "corrcoef")


def _mentions(node: ast.AST, with_keys: bool = True) -> Iterator[Mention]:
    """The names in an expression, from left to right."""
    if mention := _mention(node):
        yield mention
    elif isinstance(node, ast.Subscript) and not with_keys:
        yield from _mentions(node.value, with_keys)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _mentions(child, with_keys)


def _mention(node: ast.AST) -> Mention:
    match node:
        case ast.Name(name):
            return (name,)
        case ast.Attribute(owner, step) | ast.Subscript(owner, ast.Constant(step)):
            return (*start, step) if (start := _mention(owner)) else ()
    return ()
