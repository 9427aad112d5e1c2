"""Cosmic Ray's mutants of a module's source. Only annotations, which never run, are left alone."""

import ast

import parso
from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes


def annotations(source):
    for node in ast.walk(ast.parse(source)):
        for part in filter(None, [getattr(node, name, None) for name in ("annotation", "returns")]):
            yield (part.lineno, part.col_offset), (part.end_lineno, part.end_col_offset)


def mutants(source):
    """Each mutant's source, with the number and the new text of the line that it changes."""
    skipped, nodes = [*annotations(source)], list(ast_nodes(parso.parse(source)))
    for operator in map(plugins.get_operator, plugins.operator_names()):
        for number, node in enumerate([] if operator.arguments() else nodes):
            for index, (start, _) in enumerate(operator().mutation_positions(node)):
                if any(low <= start < high for low, high in skipped):
                    continue
                copy = parso.parse(source)
                twin = list(ast_nodes(copy))[number]
                siblings = twin.parent.children
                place = next(place for place, other in enumerate(siblings) if other is twin)
                siblings[place] = operator().mutate(twin, index)
                if siblings[place] is None:
                    del siblings[place]
                code, line = copy.get_code(), start[0]
                yield code, line, code.splitlines()[line - 1].partition("  # ")[0].strip()
