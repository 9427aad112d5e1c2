"""Campaigns on real tables: their finds, their worst tenth and known cases."""

from functools import cache, partial

import numpy as np
from attrs import evolve
from joblib import Parallel, delayed
from sklearn_peer import BATCH, BUDGET, forest_search

from labelbudget import learn, read_table
from labelbudget.tables import Encoder
from labelspec import Oracle, Reinforcement, TreeSettings
from labelspec.search import Lean
from real_tables import CONFIRMED_ON, TASKS, load, load_task

SEEDS = range(1000, 1100)
SLOW_SEEDS = SEEDS[:10]
SEARCH = Reinforcement(learner=TreeSettings(depth=0))
GREEDY = evolve(SEARCH, lean=Lean(spread=0, ordinary=0), curiosity=None, presumption=None)
GROUPS = {
    "Nine further tables": list(CONFIRMED_ON),
    "Fifteen tasks": list(TASKS)[1::2],
    "Fifteen tasks, tuned on": list(TASKS)[::2],
    "wa_churn, tuned on": ["wa_churn"],
}


@cache
def encoded(name):
    frame, target, positive = load_task(name) if name in TASKS else load(name)
    table = read_table(frame, target=target, positive=positive)
    return Encoder.fit(table).encode(table), table.target


def campaigns(name, regime, seeds=SEEDS, cases=0, cleared=0):
    """The ledger of each, from so many known rows of each class."""
    features, labels = encoded(name)
    for seed in seeds:
        mixed = np.random.default_rng(seed).permutation(len(labels))
        known = [*mixed[labels[mixed] == 1][:cases], *mixed[labels[mixed] == 0][:cleared]]
        yield learn(regime, features, Oracle(labels, regime.budget, known), seed).ledger


def found(*terms, **start):
    return np.sort([ledger.labels.sum() for ledger in campaigns(*terms, **start)])


def forest_finds(name):
    features, labels = encoded(name)
    search = partial(delayed(forest_search), np.asarray(features), labels)
    return np.mean([labels[rows].sum() for rows in Parallel(-1)(map(search, SLOW_SEEDS))])


def finds():
    tenths = "Worst tenth, greedy", "Worst tenth, ours"
    yield "Tables", "At random", "Forest", "Greedy", "Ours", "Ours / forest", *tenths
    for group, names in GROUPS.items():
        seeds = SEEDS if len(names) > 1 else range(1000, 2000)
        runs = np.array(
            [[found(name, regime, seeds) for name in names] for regime in (GREEDY, SEARCH)]
        )
        forest = [*map(forest_finds, names)]
        chance = [BUDGET * encoded(name)[1].mean() for name in names]
        ratio = np.exp(np.log(runs[1].mean(axis=1) / forest).mean())
        means, worst = [chance, forest, *runs], runs[..., : len(seeds) // 10]
        yield group, *map(_mean, means), f"{ratio:.2f}", *map(_mean, worst)


def known_cases():
    yield "Tables", "Known", "Cleared", "Without stand-ins", "Ours"
    regimes = [evolve(regime, budget=BATCH) for regime in (GREEDY, SEARCH)]
    for group, names in ("Nine further tables", CONFIRMED_ON), ("Thirty tasks, tuned on", TASKS):
        for cases, cleared in (20, 0), (20, 5), (3, 0):
            start = partial(found, seeds=SEEDS[:50], cases=cases, cleared=cleared)
            means = [_mean([start(name, regime) for name in names]) for regime in regimes]
            yield group, str(cases), str(cleared), *means


def _mean(values):
    return f"{np.mean(values):.1f}"
