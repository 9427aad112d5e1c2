"""The regimes. Each gets the train features and an oracle, and nothing else."""

from functools import singledispatch
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike

from labelbudget.learners.features import as_features
from labelbudget.learners.fitting import fit
from labelbudget.learners.kmeans import NamedClusters
from labelbudget.learners.streams import FITTING, MIXING, stream
from labelbudget.learners.tree import Tree
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.pretext import Extended, extend, fit_pretext
from labelbudget.regimes.scout import Scout
from labelspec.data import Split
from labelspec.fields import UNKNOWN, Ints
from labelspec.oracle import Oracle
from labelspec.outcome import Model, Outcome
from labelspec.regimes import (
    ByRule,
    Campaign,
    Regime,
    Reinforcement,
    SelfSupervised,
    SemiSupervised,
    Supervised,
    Unsupervised,
)


def run(regime: Regime, split: Split, seed: int = 0) -> Outcome:
    """Run a regime on a split's train rows, with an oracle that holds exactly its price."""
    features, groups = as_features(split.dataset.features), split.dataset.groups
    pool = Pool(features.take(split.train), None if groups is None else groups[split.train])
    outcome = play(regime, pool, oracle_for(regime, split.train_labels, seed), seed)
    if isinstance(outcome.model, Tree):
        named = evolve(outcome.model, columns=split.dataset.columns, classes=split.dataset.classes)
        return evolve(outcome, model=named)
    return outcome


def oracle_for(regime: Regime, labels: Ints, seed: int) -> Oracle:
    """An oracle that holds exactly the regime's price, and names a campaign's known cases."""
    price = regime.price(len(labels))
    if not (isinstance(regime, Campaign) and regime.known_cases):
        return Oracle(labels, price)
    mixed = stream(seed, MIXING, regime.streams).permutation(len(labels))
    return Oracle(labels, price, mixed[labels[mixed] == regime.positive][: regime.known_cases])


def learn(regime: Regime, features: ArrayLike, oracle: Oracle, seed: int = 0) -> Outcome:
    """Run a regime on these rows, whose labels the oracle sells."""
    return play(regime, Pool(features), oracle, seed)


@singledispatch
def play(regime: Regime, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    """Run a regime on a pool, dispatching on its type. Add a regime's with `@play.register`."""
    raise NotImplementedError(f"no steps are registered for {type(regime).__name__}")


def fit_bought(regime: Any, pool: Pool, rows: Ints, labels: Ints, seed: int) -> Model:
    """Fit the regime's final learner. It cannot depend on the order of purchase."""
    order = rows.argsort()
    bought = pool.compact if len(rows) == len(pool) else pool.compact.take(rows[order])
    model: Model = fit(regime.learner, bought, labels[order], stream(seed, FITTING, regime.streams))
    return model


@play.register
def _supervised(regime: Supervised, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    rows = pool.mixed(seed, regime.streams)[: regime.budget]
    return Outcome(fit_bought(regime, pool, rows, oracle.buy(rows), seed), oracle.ledger)


@play.register
def _unsupervised(regime: Unsupervised, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    clustering = pool.clustering(regime.clustering, seed, regime.streams)
    mixed = pool.mixed(seed, regime.streams)
    clusters = clustering.members[mixed]
    members = [mixed[clusters == cluster] for cluster in range(len(clustering.centres))]
    central = regime.named_by == "central"
    names = oracle.buy(
        [rows[clustering.distances[rows].argmin() if central else 0] for rows in members]
    )
    return Outcome(NamedClusters(clustering, names), oracle.ledger, clustering)


@play.register
def _semi_supervised(regime: SemiSupervised, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    clustering = pool.clustering(regime.clustering, seed, regime.streams)
    rows, unbought = np.split(pool.mixed(seed, regime.streams), [regime.budget])
    bought = oracle.buy(rows)
    votes = np.zeros((len(clustering.centres), bought.max() + 1))
    np.add.at(votes, (clustering.members[rows], bought), 1)
    if regime.unbought_cluster == "commonest":
        votes[~votes.any(axis=1)] = votes.sum(axis=0)
    pseudo_labels = votes.argmax(axis=1)[clustering.members]
    targets = pseudo_labels.copy()
    targets[rows], pseudo_labels[rows] = bought, UNKNOWN
    used = np.append(rows, unbought[: regime.most_guesses])
    model = fit_bought(regime, pool, used, targets[used], seed)
    return Outcome(model, oracle.ledger, clustering, pseudo_labels)


@play.register
def _campaign(regime: Reinforcement | ByRule, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    scout, rows, labels = Scout(regime, pool, seed), oracle.known.rows, oracle.known.labels
    while left := regime.price(len(pool)) - len(oracle.ledger):
        visits = scout.choose(rows, labels, min(regime.batch, left)).rows
        if not len(visits):
            break
        rows, labels = np.append(rows, visits), np.append(labels, oracle.buy(visits))
    model, ledger = fit_bought(regime, pool, rows, labels, seed), oracle.ledger
    return Outcome(model, ledger, returns=ledger.returns(regime.positive), known=oracle.known.rows)


@play.register
def _self_supervised(regime: SelfSupervised, pool: Pool, oracle: Oracle, seed: int) -> Outcome:
    pretext = fit_pretext(regime, pool.compact)
    outcome = learn(regime.control(), extend(regime, pretext, pool.compact), oracle, seed)
    return evolve(outcome, model=Extended(regime, pretext, outcome.model), pretext=pretext)
