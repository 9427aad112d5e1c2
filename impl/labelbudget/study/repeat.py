"""One repeat: one split, and every regime and its control at every budget."""

from functools import cache

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from labelbudget.learners.features import predictions
from labelbudget.learners.streams import REPEATS, indices, stream
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.splitting import Sides, split_rows
from labelbudget.regimes.steps import fit_bought, oracle_for, play
from labelbudget.tables import Encoder, Table
from labelbudget.tables.adapter import adapt
from labelspec.fields import Ints, ints
from labelspec.outcome import Outcome, TooFewDistinctRows
from labelspec.regimes import Regime
from labelspec.study import Attempt, Plan, Repeat


def repeat_seeds(plan: Plan) -> list[int]:
    seeds: list[int] = indices(stream(plan.seed, REPEATS), plan.repeats, 2**53).tolist()
    return seeds


def first_train_rows(table: Table, plan: Plan) -> Ints:
    return _split(table, plan, repeat_seeds(plan)[0])[0]


def run_repeat(table: Table, plan: Plan, seed: int) -> Repeat:
    train, held_out = _split(table, plan, seed)
    encoder = Encoder.fit(table, train)
    pool = Pool(encoder.encode(table, train), None if table.groups is None else table.groups[train])
    # Sealed once, so that no oracle has to copy them.
    train_labels, held_out_features = ints(table.target[train]), encoder.encode(table, held_out)
    regimes = tuple(_clusterable(_encoded(one, table, encoder), pool, seed) for one in plan.regimes)
    arms = (plan if regimes == plan.regimes else evolve(plan, regimes=regimes)).arms

    def run_regime(regime: Regime) -> Outcome:
        return play(regime, pool, oracle_for(regime, train_labels, seed), seed)

    run_once = cache(run_regime)

    @cache  # Equal arms, as most controls are, run once.
    def attempt(regime: Regime) -> Attempt:
        if regime.nested:  # A smaller budget buys a prefix of what the largest does.
            outcome = run_once(regime.having(budget=plan.largest_budget))
        else:
            outcome = run_regime(regime)
        model, bought = outcome.model, outcome.ledger.rows[: regime.price(len(pool))]
        if len(bought) < len(outcome.ledger):
            rows = np.concatenate([outcome.known, bought])
            model = fit_bought(regime, pool, rows, train_labels[rows], seed)
        predicted = predictions(model, held_out_features).astype(
            np.min_scalar_type(len(table.classes))
        )
        return Attempt(train[bought], predicted, train[outcome.known])

    return Repeat(held_out, {arm: attempt(regime) for arm, regime in arms.items()})


def finds(table: Table, attempt: Attempt, sought: int) -> NDArray[np.bool_]:
    """For each visit, whether it is a find. Only a group's first positive is one."""
    found = table.target[attempt.bought] == sought
    if table.groups is not None:
        hits = np.flatnonzero(found)
        groups, first = np.unique(table.groups[attempt.bought[hits]], return_index=True)
        found[:] = False
        found[hits[first]] = ~np.isin(groups, table.groups[attempt.known])
    return np.asarray(found)


def _split(table: Table, plan: Plan, seed: int) -> Sides:
    return split_rows(len(table), plan.held_out, seed, groups=table.groups, time=table.time)


def _encoded(regime: Regime, table: Table, encoder: Encoder) -> Regime:
    """The regime with its columns, and a user's estimators, adapted to the encoding."""
    regime = regime.encoded(lambda column: encoder.starts[column], encoder.flag)
    adapted = {role: adapt(learner, table, encoder) for role, learner in regime.learners.items()}
    return regime if adapted == regime.learners else regime.having(**adapted)


def _clusterable(regime: Regime, pool: Pool, seed: int) -> Regime:
    """The regime with no more clusters than the pool has distinct rows."""
    while settings := regime.k_means:
        try:
            pool.clustering(settings, seed, regime.streams)
            break
        except TooFewDistinctRows:
            distinct = np.unique(pool.compact.dense().cells, axis=1).shape[1]
            fewer = evolve(settings, clusters=min(distinct, settings.clusters - 1))
            regime = regime.having(clustering=fewer)
    return regime
