"""The regimes. Each gets the train features and an oracle, and nothing else."""

from functools import singledispatch

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike

from labelbudget.learners.fitting import fit
from labelbudget.learners.kmeans import NamedClusters
from labelbudget.learners.matrices import take
from labelbudget.learners.streams import FITTING, stream
from labelbudget.learners.tree import Tree
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.pretext import Extended, extend, fit_pretext
from labelbudget.regimes.scout import Scout
from labelspec.data import Split
from labelspec.fields import UNKNOWN, Ints
from labelspec.oracle import Oracle
from labelspec.outcome import Model, Outcome
from labelspec.regimes import (
    Regime,
    Reinforcement,
    SelfSupervised,
    SemiSupervised,
    Supervised,
    Unsupervised,
)


def run(regime: Regime, split: Split, seed: int = 0) -> Outcome:
    """Run a regime on a split's train rows, with an oracle that holds exactly its price."""
    oracle = Oracle(split.train_labels, regime.price(len(split.train)))
    outcome = learn(regime, take(split.dataset.features, split.train), oracle, seed)
    if isinstance(outcome.model, Tree):
        named = evolve(outcome.model, columns=split.dataset.columns, classes=split.dataset.classes)
        return evolve(outcome, model=named)
    return outcome


def learn(regime: Regime, features: ArrayLike, oracle: Oracle, seed: int = 0) -> Outcome:
    """Run a regime on these rows, whose labels the oracle sells."""
    return play(regime, Pool(features), oracle, seed)


@singledispatch
def play(regime: Regime, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    """Each regime's own steps. Add a regime's with `@play.register`."""
    raise NotImplementedError(f"no steps are registered for {type(regime).__name__}")


def fit_bought(
    regime: Supervised | Reinforcement, pool: Pool, rows: Ints, labels: Ints, seed: int
) -> Model:
    draws = stream(seed, FITTING, regime.streams)
    if len(rows) < len(pool):
        return fit(regime.learner, take(pool.features, rows), labels, draws)
    in_order = np.empty_like(labels)
    in_order[rows] = labels
    return fit(regime.learner, pool.features, in_order, draws, pool.order)


@play.register
def _supervised(regime: Supervised, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    rows = pool.mixed(seed, regime.streams)[: regime.budget]
    return Outcome(fit_bought(regime, pool, rows, oracle.buy(rows), seed), oracle.ledger)


@play.register
def _unsupervised(regime: Unsupervised, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    found = pool.clustering(regime.clustering, seed, regime.streams)
    mixed = pool.mixed(seed, regime.streams)
    clusters = found.members[mixed]
    members = [mixed[clusters == cluster] for cluster in range(len(found.centres))]
    central = regime.named_by == "central"
    names = oracle.buy([rows[found.distances[rows].argmin() if central else 0] for rows in members])
    return Outcome(NamedClusters(found, names), oracle.ledger, found)


@play.register
def _semi_supervised(regime: SemiSupervised, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    found = pool.clustering(regime.clustering, seed, regime.streams)
    rows = pool.mixed(seed, regime.streams)[: regime.budget]
    bought = oracle.buy(rows)
    tally = np.zeros((len(found.centres), bought.max() + 1))
    np.add.at(tally, (found.members[rows], bought), 1)
    if regime.unbought_cluster == "commonest":
        tally[~tally.any(axis=1)] = tally.sum(axis=0)
    pseudo_labels = tally.argmax(axis=1)[found.members]
    taught = pseudo_labels.copy()
    taught[rows], pseudo_labels[rows] = bought, UNKNOWN
    draws = stream(seed, FITTING, regime.streams)
    model = fit(regime.learner, pool.features, taught, draws, pool.order)
    return Outcome(model, oracle.ledger, found, pseudo_labels)


@play.register
def _reinforcement(regime: Reinforcement, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    scout, visits = Scout(regime, pool.features, seed), regime.price(len(pool))
    for made in range(0, visits, regime.batch):
        count = min(regime.batch, visits - made)
        oracle.buy(scout.choose(oracle.ledger.rows, oracle.ledger.labels, count)[0])
    ledger = oracle.ledger
    model = fit_bought(regime, pool, ledger.rows, ledger.labels, seed)
    return Outcome(model, ledger, returns=ledger.returns(regime.positive))


@play.register
def _self_supervised(regime: SelfSupervised, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    pretext = fit_pretext(regime, pool.columns)
    outcome = learn(regime.control(), extend(regime, pretext, pool.features), oracle, seed)
    return evolve(outcome, model=Extended(regime, pretext, outcome.model), pretext=pretext)
