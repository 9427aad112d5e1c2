"""Mutation tests of `labelminimal`, with the core laws as the only tests.

    python tests/mutation/run.py [MODULE ...]

The cases of `check --profile lesson` are drawn once. Each mutant meets them in a forked process
until a law fails, starting with the laws that killed the mutants nearest to it.
"""

import importlib
import os
import resource
import signal
import sys
import tomllib
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path
from types import ModuleType

os.environ.update(OPENBLAS_NUM_THREADS="1")

from attrs import evolve
from mutants import mutants

import labelminimal
from labelcheck.plan import plan
from labelspec.law import UnmetCondition

MODULES = "split", "tree", "kmeans", "regimes"
"""Each before those that import it."""

FIGURES = "the_lessons_figures_are_reproduced"
EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text())

SECONDS_A_CASE = 5
"""Of processor time, after which a mutant is taken to hang."""

SURVIVED = 255


def drawn_cases():
    """Each law with the cases that meet its conditions. A new process would load no mutant."""
    searches = plan({"implementation": labelminimal}, profile="lesson", workers=0)
    drawn = {
        search.law: cases_of(search) for search in searches if "process" not in search.law.name
    }
    return {law: cases for law, cases in drawn.items() if cases}


def cases_of(search):
    cases = []

    def record(subject, case):
        search.law.statement(subject, case)
        cases.append(case)

    record.__doc__ = search.law.claim
    assert not evolve(search, law=evolve(search.law, statement=record)).run().failure
    return cases


def source_of(module):
    return Path(labelminimal.__file__).with_name(f"{module}.py").read_text()


def load(mutated, code):
    for name in MODULES:
        module = sys.modules[f"labelminimal.{name}"] = ModuleType(f"labelminimal.{name}")
        exec(code if name == mutated else source_of(name), vars(module))
    return importlib.reload(labelminimal)


def killer(module, code, laws, cases):
    """The first law that the mutant breaks, crashes or hangs on, or None."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
        warnings.simplefilter("ignore")
        try:
            for place, law in enumerate(laws):
                os.write(writer, bytes([place]))
                subject = labelminimal if place else load(module, code)
                for case in cases[law]:
                    signal.setitimer(signal.ITIMER_PROF, SECONDS_A_CASE)
                    with suppress(UnmetCondition):
                        law.statement(subject, case)
            os.write(writer, bytes([SURVIVED]))
        finally:
            os._exit(0)
    os.close(writer)
    os.waitpid(child, 0)
    with open(reader, "rb") as progress:
        last = progress.read()[-1]
    return None if last == SURVIVED else laws[last]


def fates(module, cases):
    source, kills = source_of(module), []
    assert not killer(module, source, [*cases], cases), "the laws must hold with no mutation"
    equivalent = {line for lines in EQUIVALENT.values() for line in lines}
    for code, line, text in mutants(source):
        if text in equivalent:
            yield "equivalent"
            continue
        nearby = Counter()
        for law, at in kills:
            nearby[law] += 1 / (1 + abs(at - line)) ** 2
        laws = sorted(cases, key=lambda law: (law.name == FIGURES, -nearby[law]))
        if (law := killer(module, code, laws, cases)) and law.name != FIGURES:
            kills.append((law, line))
            yield "killed"
        else:
            yield (fate := "killed only by the figures" if law else "survived")
            print(f"{module}.py:{line}: {fate}: {text}", flush=True)


def main(modules):
    cases, total = drawn_cases(), Counter()
    for module in modules:
        total += (count := Counter(fates(module, cases)))
        print(f"{module}: {dict(count)}", flush=True)
    share = total["killed"] / (total.total() - total["equivalent"])
    print(f"all: {dict(total)}; {share:.1%} of the non-equivalent die without the figures")
    return total["survived"] > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or MODULES))
