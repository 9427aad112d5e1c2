"""Cosmic Ray's mutants of a module's source, less those that no law could judge."""

import ast

import parso
from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes


def unjudged(source, constants):
    """Types, decorators, defaults, messages, refusals of malformed input, and these constants."""
    for node in ast.walk(ast.parse(source)):
        parts = [getattr(node, name, None) for name in ("annotation", "returns")]
        parts += [*getattr(node, "decorator_list", []), *getattr(node, "defaults", [])]
        called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        assigned = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else ""
        validates = called in ("require", "field", "array", "must_be")
        is_prose = getattr(node, "name", "") in ("__attrs_post_init__", "__repr__", "_terms")
        if validates or is_prose or assigned in constants or isinstance(node, ast.JoinedStr):
            parts.append(node)
        for part in filter(None, parts):
            yield (part.lineno, max(part.col_offset - 1, 0)), (part.end_lineno, part.end_col_offset)


def mutants(source, constants=()):
    """Each mutant's source, with the line that it changes, before and after."""
    tree, skipped, lines = parso.parse(source), [*unjudged(source, constants)], source.splitlines()
    nodes = list(ast_nodes(tree))
    for name in plugins.operator_names():
        kind = plugins.get_operator(name)
        if kind.arguments() or "RemoveDecorator" in name:
            continue
        for number, node in enumerate(nodes):
            for index, (start, _) in enumerate(kind().mutation_positions(node)):
                if any(low <= start < high for low, high in skipped):
                    continue
                copy = parso.parse(source)
                twin = list(ast_nodes(copy))[number]
                siblings = twin.parent.children
                place = next(place for place, other in enumerate(siblings) if other is twin)
                siblings[place] = kind().mutate(twin, index)
                if siblings[place] is None:
                    del siblings[place]
                code, row = copy.get_code(), start[0] - 1
                yield code, bare(lines[row]), bare(code.splitlines()[row])


def bare(line):
    return line.partition("  # ")[0].strip()
