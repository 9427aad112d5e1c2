"""One repeat: one split, every regime and its control at every budget, and their scores."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from labelbudget.learners.tree import Tree
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.scoring import tally
from labelbudget.regimes.splitting import split_rows
from labelbudget.regimes.steps import fit_bought, play
from labelbudget.tables import Encoder, Table
from labelspec.fields import Ints
from labelspec.metrics import ConfusionMatrix
from labelspec.oracle import Oracle
from labelspec.outcome import Outcome, TooFewDistinctRows
from labelspec.regimes import BASELINE, Regime, Reinforcement
from labelspec.study import Plan


class Arm(NamedTuple):
    """A regime or its control, at one of the plan's further budgets or, with None, as planned."""

    name: str
    control: bool = False
    budget: int | None = None


@frozen(eq=False)
class Trial:
    matrix: ConfusionMatrix
    right: NDArray[np.bool_]
    """For each held-out row, whether it was predicted rightly."""
    bought: Ints
    """The table's rows whose labels were bought, in order."""


@frozen(eq=False)
class Repeat:
    held_out: Ints
    trials: dict[Arm, Trial]
    rules: str
    """The supervised tree, if the plan has one."""


def run_repeat(table: Table, plan: Plan, seed: int) -> Repeat:
    train, held_out = split_rows(len(table), plan.held_out, seed)
    encoder = Encoder.fit(table, train)
    pool, on_sale = Pool(encoder.transform(table, train)), table.target[train]
    # Clustering comes first, while its standardised copy of the rows has the memory to itself.
    regimes: list[Any] = [_fitted_to(it, table, encoder, pool, seed) for it in plan.regimes]
    unseen, truth = encoder.transform(table, held_out), table.target[held_out]
    classes, train = len(table.classes), train.astype(np.int32)  # Each trial keeps a copy.

    @cache
    def played(regime: Regime) -> Outcome:
        return play(regime, pool, Oracle(on_sale, regime.price(len(pool))), seed)

    @cache
    def trial(regime: Regime) -> Trial:
        if isinstance(regime, Reinforcement) and regime.budget < (most := _most(plan, regime)):
            # A longer campaign begins as the shorter one does, so one serves every budget.
            rows = played(evolve(regime, budget=most)).ledger.rows[: regime.budget]
            model = fit_bought(regime, pool, rows, on_sale[rows], seed)
        else:
            model, rows = played(regime).model, played(regime).ledger.rows
        predicted = model.predict(unseen)
        return Trial(tally(truth, predicted, classes), predicted == truth, train[rows])

    trials, rules = {Arm("baseline"): trial(BASELINE)}, ""
    for fitted in regimes:
        for budget in (None, *plan.budgets) if getattr(fitted, "budget", None) else (None,):
            regime = evolve(fitted, budget=budget) if budget else fitted
            trials[Arm(regime.name, False, budget)] = trial(regime)
            if control := regime.control():
                trials[Arm(regime.name, True, budget)] = trial(control)
        if fitted.name == "supervised" and isinstance(tree := played(fitted).model, Tree):
            rules = str(evolve(tree, columns=encoder.names, classes=table.classes))
    return Repeat(held_out, trials, rules)


def _most(plan: Plan, regime: Reinforcement) -> int:
    planned = [it.budget for it in plan.regimes if isinstance(it, Reinforcement)]
    return max(regime.budget, *planned, *plan.budgets)


def _fitted_to(regime: Any, table: Table, encoder: Encoder, pool: Pool, seed: int) -> Regime:
    """The regime as this split allows it: with encoded columns, and no more clusters than rows."""
    regime = regime.encoded(encoder.starts.__getitem__, encoder.flag)
    if hasattr(regime, "clustering"):
        try:
            pool.clustering(regime.clustering, seed, regime.streams)
        except TooFewDistinctRows:
            distinct = len(np.unique(pool.features, axis=0))
            fewer = evolve(
                regime.clustering, clusters=min(distinct, regime.clustering.clusters - 1)
            )
            return _fitted_to(evolve(regime, clustering=fewer), table, encoder, pool, seed)
    fitted: Regime = regime
    return fitted
