"""Campaigns run through `next_visits`: the interval's coverage, a user's rule, and the outlook."""

import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from attrs import evolve

from labelbudget import next_visits, read_table
from labelbudget.fieldwork.outlook import outlook
from labelspec import UNKNOWN, Round
from real_tables import CONFIRMED_ON, TASKS, load, load_task

ROLES = {"target": "outcome", "positive": "yes", "id": "id"}
UNTUNED = [*list(TASKS)[1::2], *CONFIRMED_ON]
"""Tables that set no constant of `RulePrior` or `Forecast`."""


@cache
def loaded(name):
    """The table's columns as numbers, with an id, and which rows are positive."""
    frame, target, positive = load_task(name) if name in TASKS else load(name)
    table = read_table(frame, target=target, positive=positive)
    order = np.random.default_rng(0).permutation(len(table))
    return table.take(order), table.target[order] == len(table.classes) - 1


CHANGES = {
    "Nothing": {},
    "Finds leave": {"finds": True},
    "Finds leave; a tenth of each worksheet is left blank": {"finds": True, "blank": 0.1},
    "Finds leave; a third of the rows join, with higher ids": {"finds": True, "late": 1 / 3},
    "Finds leave, and 10% of all rows a round": {"finds": True, "leave": (0.1, 0.1)},
    "Finds leave, and 20% of positives a round": {"finds": True, "leave": (0, 0.2)},
    "Visited rows leave, and 20% of negatives a round": {"visited": True, "leave": (0.2, 0)},
}


def _audited(name, seed, folder, finds=False, visited=False, blank=0, late=0, leave=(0, 0)):
    """Four worksheets of 20 targeted and 45 audit visits, with a look after each."""
    table, positive = loaded(name)
    rng, rows = np.random.default_rng(seed), np.arange(len(table))
    frame = pl.DataFrame(table.values[:, :10]).with_columns(id=rows)
    joins = np.where(rows < (1 - late) * len(rows), 0, np.where(rows % 2, 1, 2))
    joins.sort()
    gone, known, listed = (np.zeros(len(rows), bool) for _ in range(3))
    results, held = [], True
    for number in range(5):
        present, file = ~gone & (joins <= number), Path(folder, f"{number}.csv")
        file.unlink(missing_ok=True)
        options = {"visits": 65, "audit": 45, "seed": seed, "worksheet": file}
        visits = next_visits(frame.filter(present), results=results, **options, **ROLES)
        if number:
            unfound = np.sum(positive & ~known & (present | listed))
            held &= visits.remaining.low <= unfound <= visits.remaining.high
        ids = np.array(visits.ids)
        is_filled = rng.random(len(ids)) >= blank
        listed[ids], known[ids] = True, is_filled
        outcomes = np.where(is_filled, np.where(positive[ids], "yes", "no"), "")
        results.append(pl.read_csv(file, infer_schema=False).with_columns(outcome=outcomes))
        gone |= known & (visited | (finds & positive))
        gone |= present & (rng.random(len(rows)) < np.take(leave, positive * 1))
    return held, (visits.remaining.high - visits.remaining.low) / len(rows)


def audits(seeds=4):
    yield "What changes", "Campaigns", "All four intervals hold", "Last span / table"
    with tempfile.TemporaryDirectory() as folder:
        for words, change in CHANGES.items():
            runs = [
                _audited(name, 1000 * number + seed, folder, **change)
                for number, name in enumerate(TASKS)
                for seed in range(seeds)
            ]
            held, span = np.mean(runs, axis=0)
            yield words, str(len(runs)), f"{held:.1%}", f"{span:.3f}"


def _rounds(table, positive, seed, rounds=6, visits=20, **options):
    """Each round's finds, with outcomes typed into the table."""
    target, finds = np.full(len(table), UNKNOWN), []
    for _ in range(rounds):
        state = evolve(table, target=target.copy(), classes=("no", "yes"))
        rows = [*next_visits(state, visits=visits, seed=seed, **options).rows]
        target[rows] = positive[rows]
        finds.append(int(positive[rows].sum()))
    return finds


def _by_rule(table, positive):
    """The finds of 120 visits by each column of eight numbers or more, from either end."""
    for column, cells in zip(table.columns, table.values.T, strict=True):
        if column.kind == "number" and len(np.unique(cells)) >= 8:
            for lowest_first in False, True:
                order = np.argsort(cells if lowest_first else -cells, kind="stable")
                rule = {"rule": column.name, "lowest_first": lowest_first}
                yield positive[order[:120]].sum(), rule


def rules(seeds=range(1000, 1015)):
    """The best rule counts as good if it finds twice what chance does."""
    yield "Rule", "Tables", "Against", "Ratio", "Lowest", "Tables under 0.9"
    ratios = {}
    for name in UNTUNED:
        table, positive = loaded(name)

        def mean(table, **rule):
            return np.mean([sum(_rounds(table, positive, seed, **rule)) for seed in seeds])  # noqa: B023

        noise = np.random.default_rng(1).normal(size=(len(table), 1))
        columns = *table.columns, evolve(table.columns[0], name="noise", kind="number", levels=())
        noisy = evolve(table, values=np.hstack([table.values, noise]), columns=columns)
        own = {("A column of noise", "no rule"): mean(noisy, rule="noise") / mean(noisy)}
        if tried := [*_by_rule(table, positive)]:
            chance = 120 * positive.mean()
            best, good = max(tried, key=lambda pair: pair[0])
            _, useless = min(tried, key=lambda pair: abs(pair[0] - chance))
            own["The column nearest to chance", "no rule"] = mean(table, **useless) / mean(table)
            if best >= 2 * chance:
                own["The best column", "the rule alone"] = mean(table, **good) / best
        for pair, ratio in own.items():
            ratios.setdefault(pair, []).append(ratio)
    for (rule, peer), each in ratios.items():
        figures = f"{np.exp(np.log(each).mean()):.2f}", f"{min(each):.2f}"
        yield rule, str(len(each)), peer, *figures, str(np.sum(np.less(each, 0.9)))


def outlooks(seeds=range(1000, 1004), visits=40):
    """Ten rounds, at break-even rates of a half, one and one and a half times the mean rate."""
    yield "Verdict", "Rounds", "The next round paid"
    said, paid = Counter(), Counter()
    for name in UNTUNED:
        runs = [_rounds(*loaded(name), seed, 10, visits) for seed in seeds]
        for finds in runs:
            none = {"pending": 0, "audit_visits": 0, "audit_finds": 0}
            rounds = [Round(number=1, visits=visits, finds=found, **none) for found in finds]
            for cost in np.mean(runs) / visits * np.array([0.5, 1, 1.5]):
                for done in range(1, len(finds)):
                    verdict = outlook(rounds[:done], visits, cost, 1, None).verdict
                    naive = ["one round lost money"] * int(finds[done - 1] < cost * visits)
                    for words in (verdict, *naive) if cost < 1 else ():
                        said[words] += 1
                        paid[words] += finds[done] > cost * visits
    for words in "likely", "unclear", "unlikely", "one round lost money":
        yield words, f"{said[words]:,}", f"{paid[words] / said[words]:.0%}"
