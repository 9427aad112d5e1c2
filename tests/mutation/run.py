"""Mutation testing with the laws alone: python tests/mutation/run.py [MODULE ...]

Cosmic Ray makes the mutants. Each is loaded, with the JIT off, in a forked process that tries the
laws on cases drawn once beforehand, which is far quicker than a test run for each.
"""

import ast
import importlib
import itertools
import multiprocessing.connection
import os
import resource
import signal
import sys
import time
import tomllib
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path

os.environ.update(NUMBA_DISABLE_JIT="1", OPENBLAS_NUM_THREADS="1")

import parso
from attrs import evolve
from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes

import labelbudget
from labelspec.checking import plan
from labelspec.law import DoesNotBite

LAWS_FOR = {
    "labelbudget.tree_loops": ["tree", "committee"],
    "labelbudget.tree": ["tree", "committee"],
    "labelbudget.kmeans": ["clustering", "each_regime"],
    "labelspec.oracle": ["oracle", "reinforcement"],
    "labelbudget.regimes": ["each_regime", "reinforcement", "every_regime", "committee"],
    "labelbudget.visits": ["reinforcement", "committee"],
    "labelbudget.pretext": ["each_regime"],
}
EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text())


def biting_cases(trial):
    """The cases that bite when the law is checked as usual, and the seconds that they take."""
    cases, seconds = [], 0

    def record(subject, case):
        nonlocal seconds
        started = time.perf_counter()
        trial.law.statement(subject, case)
        seconds += time.perf_counter() - started
        cases.append(case)

    record.__doc__ = trial.law.claim
    verdict = evolve(trial, law=evolve(trial.law, statement=record), seconds=600).run()
    assert verdict.status == "held", trial.law.name
    return [(trial.law, case) for case in cases], seconds


def unjudged(source):
    """Where no law could tell: types, decorators, defaults, and refusals of malformed input."""
    for node in ast.walk(ast.parse(source)):
        parts = [getattr(node, name, None) for name in ("annotation", "returns")]
        parts += [*getattr(node, "decorator_list", []), *getattr(node, "defaults", [])]
        called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        validates = called in ("require", "field", "array") or getattr(node, "name", "").endswith(
            "post_init__"
        )
        if validates or isinstance(node, ast.JoinedStr):
            parts.append(node)
        for part in filter(None, parts):
            yield (part.lineno, max(part.col_offset - 1, 0)), (part.end_lineno, part.end_col_offset)


def mutants(source):
    """Each mutant's source, with the line that it changes, before and after."""
    nodes, skipped = list(ast_nodes(parso.parse(source))), list(unjudged(source))
    lines = source.splitlines()
    for name in plugins.operator_names():
        kind = plugins.get_operator(name)
        if kind.arguments() or "RemoveDecorator" in name:
            continue
        for node in nodes:
            for index, (start, _) in enumerate(kind().mutation_positions(node)):
                if any(low <= start < high for low, high in skipped):
                    continue
                tree = parso.parse(source)
                twin = list(ast_nodes(tree))[nodes_index(nodes, node)]
                siblings = twin.parent.children
                place = nodes_index(siblings, twin)
                siblings[place] = kind().mutate(twin, index)
                if siblings[place] is None:
                    del siblings[place]
                code, row = tree.get_code(), start[0] - 1
                yield code, bare(lines[row]), bare(code.splitlines()[row])


def bare(line):
    return line.partition("  # ")[0].strip()


def nodes_index(nodes, node):
    return next(place for place, other in enumerate(nodes) if other is node)


def try_mutant(module, code, cases, seconds):
    """In a child process. Its exit code is 0 if every law holds."""
    signal.alarm(int(10 + 5 * seconds))
    resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33))
    warnings.simplefilter("ignore")
    try:
        before = dict(vars(module))
        exec(code, vars(module))
        for other in [it for name, it in sys.modules.items() if name.startswith("label")]:
            for name, value in vars(other).items():
                if not name.startswith("__") and name in before and value is before[name]:
                    setattr(other, name, getattr(module, name))
        for law, case in cases:
            with suppress(DoesNotBite):
                law.statement(labelbudget, case)
    except BaseException:
        os._exit(1)


def survivors(name, drawn):
    module = importlib.import_module(name)
    chosen = [it for topic in LAWS_FOR[name] for it in drawn.get(topic, [])]
    turns = itertools.chain(*itertools.zip_longest(*(cases for cases, _ in chosen)))
    cases, seconds = list(filter(None, turns)), sum(seconds for _, seconds in chosen)
    source = Path(module.__file__).read_text()
    running = {}
    for code, *lines in itertools.chain([(source, "", "")], mutants(source), [(None,)]):
        while len(running) >= (os.cpu_count() if code else 1):
            for ended in multiprocessing.connection.wait(list(running)):
                child, (before, after) = running.pop(ended)
                child.join()
                assert before or child.exitcode == 0, "the laws must hold with no mutation"
                if before:
                    yield before, after, child.exitcode == 0
        if code:
            child = FORK.Process(target=try_mutant, args=(module, code, cases, seconds))
            child.start()
            running[child.sentinel] = child, lines


FORK = multiprocessing.get_context("fork")


def main(names):
    drawn, topics = {}, {topic for name in names for topic in LAWS_FOR[name]}
    for trial in plan({"implementation": labelbudget}):
        topic = trial.law.statement.__module__.rpartition(".")[2]
        if topic in topics and trial.law.name != "same_outcome_in_another_process":
            drawn.setdefault(topic, []).append(biting_cases(trial))
    equivalent = {line for lines in EQUIVALENT.values() for line in lines}
    counts = {name: Counter() for name in names}
    for name in names:
        for before, after, survived in survivors(name, drawn):
            fate = "killed" if not survived else "equivalent" if after in equivalent else "survived"
            counts[name][fate] += 1
            if fate == "survived":
                print(f"{name}\t{before}\t{after}", flush=True)
    for name, count in {**counts, "all": sum(counts.values(), Counter())}.items():
        share = count["killed"] / (count["killed"] + count["survived"])
        print(f"{name}: {dict(count)}, {share:.1%} of the non-equivalent killed")


if __name__ == "__main__":
    main(sys.argv[1:] or list(LAWS_FOR))
