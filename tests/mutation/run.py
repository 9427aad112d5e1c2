"""Mutation testing with the laws alone: python tests/mutation/run.py [MODULE ...]

Each mutant is loaded, uncompiled, in a forked process that tries the laws on cases drawn once
beforehand, which is far quicker than a test run for each.
"""

import importlib
import itertools
import math
import multiprocessing.connection
import os
import resource
import signal
import sys
import time
import tomllib
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import FunctionType

os.environ.update(OPENBLAS_NUM_THREADS="1")
sys.path.append(str(Path(__file__).parents[1]))

import numba
from attrs import evolve
from mutants import mutants

from compact import COMPACT
from labelbudget.checks.subjects import OURS
from labelcheck.plan import plan
from labelspec.law import DoesNotBite
from labelspec.laws import catalogue

LEAN = "the_opening_leans_as_the_record_says"
LAWS_FOR = {
    "labelbudget.learners.tree_loops": ["tree", "committee", "a_trees_loss_ignores_its_rivals"],
    "labelbudget.learners.tree": ["tree", "committee", "estimation"],
    "labelbudget.learners.kmeans_loops": ["clustering"],
    "labelbudget.learners.kmeans": ["clustering", "each_regime"],
    "labelbudget.learners.committee": ["committee", "logistic", "estimation"],
    "labelbudget.learners.linear_loops": ["logistic", "a_ridge_holds_weights_back", LEAN],
    "labelbudget.learners.linear": ["logistic", "estimation", LEAN, "the_pretext_is_least_squares"],
    "labelspec.oracle": ["oracle", "reinforcement"],
    "labelbudget.regimes.steps": ["each_regime", "reinforcement", "search", "every_regime"],
    "labelbudget.regimes.scout": ["reinforcement", "search"],
    "labelbudget.regimes.opening": ["reinforcement", "search"],
    "labelbudget.regimes.ranking": ["reinforcement", "search"],
    "labelbudget.regimes.pretext": ["each_regime"],
    "labelspec.metrics": ["metrics"],
    "labelbudget.regimes.scoring": ["metrics"],
    "labelbudget.evaluation.scoring": ["workflow"],
    "labelbudget.study.paired": [
        "a_difference_is_the_mean_of_paired_ones",
        "too_few_repeats_give_no_verdict",
        "an_interval_allows_for_shared_rows",
    ],
}
"""Each module, with the laws that judge it, or their modules."""

ALSO_COMPACT = {"tree", "clustering", "logistic"}

SMALL = {
    "labelbudget.learners.tree_loops": {
        "_BLOCK": 50,
        "_FEW_BINS": 5,
        "_SPARSE": 2,
        "_CACHED_TALLIES": 100,
    },
    "labelbudget.learners.kmeans_loops": {"_BLOCK": 32},
    "labelbudget.learners.linear": {"_BLOCK": 16},
}
"""Sizes that only tune for speed, made so small that the laws' tables reach every path."""

FOR_SPEED = {"at_once", "is_sparse", "enough", "room", "_LANES", "_ROUGHLY"}
"""Values that decide how soon a result comes, or how much room is set aside for it."""

LOOP_SECONDS = 0.25
"""Uncompiled loops are slow, so they meet only as many of each law's cases as take this long."""

EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text())
FORK = multiprocessing.get_context("fork")


def biting_cases(law, subject):
    """The cases that bite when the law is checked as usual, each with the seconds that it took."""
    cases = []

    def record(subject, case):
        started = time.process_time()
        law.statement(subject, case)
        cases.append((time.process_time() - started, law, subject, case))

    record.__doc__ = law.claim
    (search,) = plan({law.kind: subject}, only=[law.name])
    verdict = evolve(search, law=evolve(law, statement=record)).run()
    assert verdict.status == "held", (law.name, verdict.failure, verdict.doubt)
    return cases


def cases_of(topic):
    """Each with the time that its law had taken before it, so that the laws can take turns."""
    timed = []
    for law in catalogue().values():
        is_of_topic = topic in (law.name, law.statement.__module__.rpartition(".")[2])
        if is_of_topic and "another_process" not in law.name:
            for subject in [OURS[law.kind], COMPACT][: 1 + (topic in ALSO_COMPACT)]:
                cases = biting_cases(law, subject)
                before = itertools.accumulate((case[0] for case in cases), initial=0)
                timed += zip(before, cases, strict=False)
    return timed


def load(module, code):
    """Run this code in the module, and point every use of its functions and classes at the new."""
    own = {id(it): (name, it) for name, it in vars(module).items() if callable(it)}
    exec(code, vars(module))
    vars(module).update(SMALL.get(module.__name__, {}))
    for name, old in own.values():
        if isinstance(old, type) and old is not getattr(module, name):  # Validators know the old.
            for method, body in vars(getattr(module, name)).items():
                if isinstance(body, FunctionType | property):
                    setattr(old, method, body)
            setattr(module, name, old)
    for other in [it for name, it in sys.modules.items() if name.startswith("label")]:
        for name, value in vars(other).items():
            if id(value) in own:
                setattr(other, name, getattr(module, own[id(value)][0]))


def try_mutant(module, code, cases):
    """In a child process. Its exit code is 0 if every law holds."""
    resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33))
    warnings.simplefilter("ignore")
    try:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # A mutant may crash a compiled loop, aloud.
        load(module, code)
        for seconds, law, subject, case in cases:
            signal.setitimer(signal.ITIMER_PROF, 0.5 + 10 * seconds)
            with suppress(DoesNotBite):
                law.statement(subject, case)
    except BaseException:
        os._exit(1)


def fates(name):
    """Each mutant's line, before and after, with what became of it."""
    module = importlib.import_module(name)
    numba.config.DISABLE_JIT, source = True, Path(module.__file__).read_text()
    if name.endswith("_loops"):  # So that the cases are timed as the mutants will run.
        load(module, source)
    timed = itertools.chain(*map(cases_of, LAWS_FOR[name]))
    limit = LOOP_SECONDS if name.endswith("_loops") else math.inf
    cases = [case for before, case in sorted(timed, key=lambda pair: pair[0]) if before < limit]
    equivalent = {line for lines in EQUIVALENT.values() for line in lines}
    running, every = {}, mutants(source, {*SMALL.get(name, ()), *FOR_SPEED})
    for code, *lines in itertools.chain([(source, "", "")], every, [(None, "", "")]):
        while len(running) >= (os.cpu_count() if code else 1):
            for ended in multiprocessing.connection.wait(list(running)):
                child, (before, after) = running.pop(ended)
                child.join()
                assert before or child.exitcode == 0, "the laws must hold with no mutation"
                if before:
                    yield before, after, "killed" if child.exitcode else "survived"
        if lines[1] in equivalent:
            yield *lines, "equivalent"
        elif code:
            child = FORK.Process(target=try_mutant, args=(module, code, cases))
            child.start()
            running[child.sentinel] = child, lines


def count_fates(name):
    count = Counter()
    for before, after, fate in fates(name):
        count[fate] += 1
        if fate == "survived":
            print(f"{name}\t{before}\t{after}", flush=True)
    return count


def main(names):
    counts = {}
    for name in names:  # Each in a process of its own, where every other module stays compiled.
        with ProcessPoolExecutor(1, FORK) as apart:
            counts[name] = apart.submit(count_fates, name).result()
        report(name, counts[name])
    report("all", sum(counts.values(), Counter()))


def report(name, count):
    share = count["killed"] / (count["killed"] + count["survived"])
    print(f"{name}: {dict(count)}, {share:.1%} of the non-equivalent killed", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(LAWS_FOR))
