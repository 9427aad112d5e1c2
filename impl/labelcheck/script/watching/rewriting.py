"""Adds hooks to the user's code, so that every value is seen with the values that it came from.

`f(a)` becomes, with 7 standing for its site:

    f(a) if 7 in W else W.made(7, W.mark(7), W.call(7, f)(W.use(7, a)))

The call still happens in the user's own frame, and libraries are left as they are.
"""

import ast
import copy
import re
from typing import Any

from attrs import define

from labelcheck.script.records import Site
from labelcheck.script.running import Source

HOOK = "__watch__"

_OPERATORS = {ast.Eq: "==", ast.NotEq: "!=", ast.Sub: "-", ast.Add: "+", ast.Div: "/"}
_COMPREHENSIONS = ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp
_COMPUTED = ast.Call | ast.Subscript | ast.Attribute | ast.BinOp | ast.UnaryOp | ast.Compare
_UNTOUCHED = {"annotation", "returns", "decorator_list", "args", "bases", "pattern", "type_params"}


@define
class Rewriter:
    source: Source

    sites: dict[int, Site]
    """Grows by each site that is hooked."""

    def module(self, tree: ast.Module, is_tolerant: bool) -> ast.Module:
        """A tolerant module goes on to its next statement after an error."""
        self._statement(tree)
        if is_tolerant:
            tree.body = [*map(_tolerant, tree.body)]
        return tree

    def _statement(self, node: Any) -> Any:
        if isinstance(node, ast.FunctionDef) and _is_compiled(node):
            return node
        if isinstance(node, ast.Assign | ast.AugAssign) and _is_store(node) and not _pauses(node):
            return self._store(node)
        if isinstance(node, ast.Assign) and (pairs := _unpaired(node)):
            return ast.copy_location(
                ast.If(ast.Constant(1), [*map(self._statement, pairs)], []), node
            )
        for field, value in ast.iter_fields(node):
            if field not in _UNTOUCHED:
                is_list = isinstance(value, list)
                setattr(node, field, [*map(self._part, value)] if is_list else self._part(value))
        if isinstance(node, ast.Assign) and [*map(type, node.targets)] == [ast.Tuple]:
            node.value = _hook("unpacked", 0, node.value)
        if isinstance(node, ast.For):
            node.iter = _hook("each", self._site(node, "for"), node.iter)
        return node

    def _part(self, node: Any) -> Any:
        if isinstance(node, ast.expr):
            return self._guarded(node)
        return self._statement(node) if isinstance(node, ast.AST) else node

    def _guarded(self, node: ast.expr) -> ast.expr:
        """An outermost expression, which runs as written once it is no longer traced."""
        is_target = not isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_plain = not any(isinstance(part, _COMPUTED | _COMPREHENSIONS) for part in ast.walk(node))
        if is_target or is_plain or _pauses(node):
            return node
        guard = self._site(node, "guard")
        traced = self._traced(copy.deepcopy(node), guard)
        return ast.copy_location(ast.IfExp(_is_untraced(guard), node, traced), node)

    def _store(self, node: ast.Assign | ast.AugAssign) -> ast.stmt:
        site, traced = self._site(node, "="), copy.deepcopy(node)
        target: Any = traced.targets[0] if isinstance(traced, ast.Assign) else traced.target
        traced.value = self._used(traced.value, site, site, "value")
        after = []
        if isinstance(target, ast.Name):
            after = [_hook("use", site, ast.Name(target.id, ast.Load()), ast.Constant("owner"))]
        else:
            target.value = self._used(target.value, site, site, "owner")
        if isinstance(target, ast.Subscript):
            target.slice = self._used(target.slice, site, site, "key")
        elif isinstance(target, ast.Attribute):
            after = [_hook("use", site, ast.Constant(target.attr), ast.Constant("key"))]
        hooks = [
            ast.copy_location(ast.Expr(call), node) for call in [*after, _hook("stored", site)]
        ]
        return ast.copy_location(ast.If(_is_untraced(site), [node], [traced, *hooks]), node)

    def _traced(self, node: Any, guard: int) -> Any:
        if isinstance(node, ast.Lambda):
            node.body = self._guarded(node.body)
            return node
        if not isinstance(node, _COMPUTED | _COMPREHENSIONS) or _is_constant(node):
            for field, value in ast.iter_fields(node):
                if isinstance(value, list):
                    setattr(node, field, [part and self._traced(part, guard) for part in value])
                elif isinstance(value, ast.expr):
                    setattr(node, field, self._traced(value, guard))
            return node
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "resize":
            method: Any = node.func
            method.value = ast.copy_location(_hook("released", 0, method.value), method)
            return node
        site = self._site(node, _name(node), guard)
        self._hook_operands(node, site, guard)
        return ast.copy_location(_hook("made", site, _hook("mark", site), node), node)

    def _hook_operands(self, node: Any, site: int, guard: int) -> None:
        def used(operand: ast.expr, name: str | None = None) -> ast.expr:
            return self._used(operand, site, guard, name)

        match node:
            case ast.Call():
                if isinstance(node.func, ast.Attribute):
                    node.func.value = used(node.func.value, "owner")
                else:
                    node.func = used(node.func, "owner")
                node.func = ast.copy_location(_hook("call", site, node.func), node.func)
                node.args = [*map(used, node.args)]
                for keyword in node.keywords:
                    keyword.value = used(keyword.value, keyword.arg)
            case ast.Subscript():
                node.value, node.slice = used(node.value, "owner"), used(node.slice, "key")
            case ast.Attribute():
                node.value = used(node.value, "owner")
            case ast.BinOp():
                node.left, node.right = used(node.left), used(node.right)
            case ast.UnaryOp():
                node.operand = used(node.operand)
            case ast.Compare():
                node.left, node.comparators = used(node.left), [*map(used, node.comparators)]
            case _:
                node.generators[0].iter = _hook("each", site, used(node.generators[0].iter))
                for generator in node.generators:
                    generator.ifs = [*map(self._guarded, generator.ifs)]
                for field in {"elt", "key", "value"} & {*node._fields}:
                    setattr(node, field, self._guarded(getattr(node, field)))

    def _used(self, node: ast.expr, site: int, guard: int, name: str | None) -> ast.expr:
        if isinstance(node, ast.Starred):
            node.value = self._used(node.value, site, guard, name)
            return node
        traced = self._traced(node, guard)
        if isinstance(node, ast.GeneratorExp):  # No list is left in which to find its items.
            node.elt = ast.copy_location(_hook("yielded", site, node.elt), node.elt)
        hooked = _hook("use", site, traced, ast.Constant(name))
        return ast.copy_location(hooked, node)

    def _site(self, node: Any, name: str, guard: int | None = None) -> int:
        span = node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
        site = abs(hash((self.source.path.name, self.source.cell, span, name))) >> 2
        is_inplace = any(
            keyword.arg == "inplace" and getattr(keyword.value, "value", None) is True
            for keyword in getattr(node, "keywords", ())
        )
        # In a chain of methods over several lines, a call belongs to the line with its name.
        line = node.func.end_lineno if isinstance(node, ast.Call) else node.lineno
        place = self.source.place(line or node.lineno)
        self.sites[site] = Site(site, place, name, guard or site, is_inplace)
        return site


def _name(node: Any) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)) | ast.Attribute(_, name):
            return name
        case ast.Subscript():
            return "[]"
        case ast.BinOp(_, operator) | ast.Compare(_, [operator]):
            return _OPERATORS.get(type(operator), "operator")
    return "for" if isinstance(node, _COMPREHENSIONS) else "operator"


def _hook(method: str, site: int, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(HOOK, ast.Load()), method, ast.Load())
    return ast.Call(function, [ast.Constant(site), *arguments], [])


def _is_untraced(guard: int) -> ast.expr:
    return ast.Compare(ast.Constant(guard), [ast.In()], [ast.Name(HOOK, ast.Load())])


def _tolerant(node: ast.stmt) -> ast.stmt:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.ImportFrom):  # Some are only allowed at the top.
        return node
    handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [])
    handler.body = [ast.Expr(_hook("failed", 0))]
    return ast.copy_location(ast.Try([node], [handler], [], []), node)


def _is_store(node: ast.Assign | ast.AugAssign) -> bool:
    """Whether it alters an object, as `table["a"] = 1` and `table -= 1` do."""
    return isinstance(node, ast.AugAssign) or isinstance(
        node.targets[0], ast.Subscript | ast.Attribute
    )


def _unpaired(node: ast.Assign) -> list[ast.stmt]:
    """`a[i], b = pair` as `x, y = pair; a[i] = x; b = y; del x, y`, so that the store is seen."""
    targets = getattr(node.targets[0], "elts", ())
    if len(node.targets) > 1 or not any(isinstance(it, ast.Subscript) for it in targets):
        return []
    if any(isinstance(target, ast.Starred) for target in targets):
        return []
    names = [f"{HOOK}{number}__" for number in range(len(targets))]
    parts: list[ast.stmt] = [
        ast.Assign(
            [ast.Tuple([ast.Name(it, ast.Store()) for it in names], ast.Store())], node.value
        ),
        *(
            ast.Assign([to], ast.Name(it, ast.Load()))
            for to, it in zip(targets, names, strict=True)
        ),
        ast.Delete([ast.Name(name, ast.Del()) for name in names]),
    ]
    for number, part in enumerate(parts):
        ast.fix_missing_locations(ast.copy_location(part, [node, *targets, node][number]))
    return parts


def _is_constant(node: ast.expr) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant)


def _is_compiled(function: ast.FunctionDef) -> bool:
    marks = " ".join(map(ast.unparse, function.decorator_list))
    return bool(re.search(r"jit|vectorize|compile|tf\.function", marks))


def _pauses(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Yield | ast.YieldFrom | ast.Await) for part in ast.walk(node))
