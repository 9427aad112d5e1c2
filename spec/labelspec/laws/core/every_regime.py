"""Laws of every regime. A new one inherits them as soon as it has a strategy."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec import lesson
from labelspec.environment import in_another_process
from labelspec.fields import Ints
from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import (
    Cases,
    Profile,
    Strata,
    UnmetCondition,
    expect,
    expect_equal,
    given_that,
    law,
    showing,
)
from labelspec.oracle import Oracle
from labelspec.regimes import ByRule
from labelspec.strategies.implementation import run_cases
from labelspec.strategies.tables import larger_datasets

regime_law = law("implementation", cases=run_cases(), examples=60)


@law("implementation", cases=run_cases(), examples=80)
def unbought_labels_change_nothing(subject: Implementation, case: RunCase) -> None:
    """Changing the labels that were not bought changes nothing.

    If it does, a label was used and not paid for.
    """
    outcome = case.run(subject)
    unbought = np.delete(case.split.train, outcome.ledger.rows)
    given_that(len(unbought), "every label was bought")
    expected = case.observable(outcome)
    for changed in relabelled(case, unbought):
        with showing(given=changed.split.dataset):
            expect_equal(changed.observe(subject), expected)


@regime_law
def held_out_rows_change_nothing(subject: Implementation, case: RunCase) -> None:
    """Changing the held-out rows, features and labels, changes neither purchases nor model.

    Scaling or clustering before the split is the usual way to break this.
    """
    features, held_out = case.split.dataset.features.copy(), case.split.held_out
    features[held_out] = 7 - features[held_out] * 10.0 ** (np.arange(features.shape[1]) % 3 + 1)
    expected, moved = case.observe(subject), case.having(features=features)
    for changed in relabelled(moved, held_out):
        with showing(given=changed.split.dataset):
            expect_equal(case.observable(changed.run(subject)), expected)


def relabelled(case: RunCase, rows: Ints) -> Iterator[RunCase]:
    """The case with another label on each of these rows, and then with one label on them all."""
    dataset = case.split.dataset
    shifted = (dataset.labels + 1) % len(dataset.classes)
    is_changed = np.isin(np.arange(len(dataset)), rows)
    for labels in shifted, case.seed % 2:
        yield case.having(labels=np.where(is_changed, labels, dataset.labels))


@regime_law
def a_regime_pays_its_price(subject: Implementation, case: RunCase) -> None:
    """A regime buys exactly as many labels as its record says, even if the oracle would sell more.

    Regimes are compared by this number. It is never above the budget.
    """
    rows = len(case.split.train)
    price, most = case.regime.price(rows), min(case.regime.chosen_budget or rows, rows)
    expect_equal(len(case.run(subject).ledger), price, of="the labels on the outcome's ledger")
    expect_equal(len(case.learn(subject)[1].ledger), price, of="the labels that the oracle sold")
    expect(price <= most, observed=price, expected=f"a price of at most {most}")


@regime_law
def the_ledger_is_the_oracles(subject: Implementation, case: RunCase) -> None:
    """An outcome's ledger is what the oracle sold, and `run` gives what `learn` does on train.

    So it lists train rows, each once, with their true labels, and no held-out row.
    """
    outcome, (learned, oracle) = case.run(subject), case.learn(subject)
    expect_equal(learned.ledger, oracle.ledger, of="the ledger that `learn` gives")
    expect_equal(outcome.ledger, oracle.ledger, of="the ledger that `run` gives")
    expect_equal(case.observable(outcome), case.observable(learned), of="`run`, against `learn`")


@regime_law
def predictions_are_bought_classes(subject: Implementation, case: RunCase) -> None:
    """A model predicts, row by row, only class 0 or a class that was bought.

    It has no other way to know that a class exists, and the other rows asked about must not matter.
    """
    outcome, rows = case.run(subject), case.split.dataset.features
    predicted, known = np.asarray(outcome.model.predict(rows)), {0, *outcome.ledger.labels.tolist()}
    expect({*predicted.tolist()} <= known, observed=predicted, expected=f"among {known}")
    for part in [len(rows) - 1], np.argsort(rows[:, 0])[: 1 + len(rows) // 3]:
        expect_equal(outcome.model.predict(rows[part]), predicted[part], asked_about_rows=part)


@law("implementation", cases=run_cases(), examples=40)
def a_regime_leaves_inputs_alone(subject: Implementation, case: RunCase) -> None:
    """A regime changes neither its settings nor its rows, even if it is given a writable array.

    The next regime in a study gets the same rows.
    """
    before, features = pickle.dumps(case), np.asfortranarray(case.split.train_features)
    case.run(subject)
    oracle = Oracle(case.split.train_labels, len(features))
    subject.learn(case.regime, features, oracle, case.seed).model.predict(features)
    expect_equal(features, case.split.train_features)
    expect_equal(case, pickle.loads(before))


def _buying_at_random(case: RunCase) -> RunCase | None:
    """The same regime with a budget of a third of the rows, and no setting that fixes its picks."""
    rows = len(np.unique(case.split.train_features, axis=0))
    regime = case.regime.having(budget=1 + rows // 3, named_by="random", opening="uniform")
    if isinstance(regime, ByRule):
        regime = evolve(regime, column=None, ties="random")
    return evolve(case, regime=regime) if rows >= 10 else None


@law("implementation", cases=run_cases(), prepare=_buying_at_random, examples=40)
def another_seed_is_another_draw(subject: Implementation, case: RunCase) -> None:
    """A regime that buys a few of many different rows buys other rows under some other seed.

    Otherwise a hundred repeats are one draw, a hundred times.
    """
    train = case.split.train_features
    given_that(len(np.unique(train, axis=0)) >= max(10, case.regime.price(len(train)) + 1))
    first = case.run(subject).ledger
    others = (evolve(case, seed=case.seed + step).run(subject).ledger for step in range(1, 40))
    expect(any(other != first for other in others), observed=first.rows, expected="other rows too")


def _runs_of_every_regime(profile: Profile) -> dict[str, Cases]:
    """All in one case, since a new process is slow to start."""
    each = [cases(larger_datasets(min_rows=30)) for cases in run_cases().of(profile).values()]
    return {"": lambda _: st.tuples(*each).map(partial(_variants, profile))}


def _variants(profile: Profile, cases: tuple[RunCase, ...]) -> list[RunCase]:
    """Each under both streams, and beyond the lesson's profile with its default settings too."""
    regimes = [case.regime for case in cases]
    regimes += [kind() for kind in lesson.BY_KIND if profile == "full"]
    return [
        evolve(case, regime=regime.having(streams=streams, budget=12, batch=5))
        for case, regime in zip(cycle(cases), regimes)
        for streams in ("independent", "lesson")
    ]


@law("implementation", cases=Strata(_runs_of_every_regime), examples=1)
def same_outcome_in_another_process(subject: Implementation, cases: list[RunCase]) -> None:
    """The same seed gives the same outcome in another process, with another hash seed.

    The order of a set of strings is enough to break this, and so is a cache that outlives a run:
    in this process, the same regimes and seeds are first run on other tables of the same shape.
    """
    _observe_each(subject, [it.having(features=it.split.dataset.features[::-1]) for it in cases])
    here = _observe_each(subject, cases)
    given_that(any(here), "the subject ran none of the regimes")
    expect_equal(in_another_process(_observe_each, subject, cases), here)


def _observe_each(subject: Implementation, cases: list[RunCase]) -> list[object]:
    seen: list[object] = [None] * len(cases)
    for place, case in enumerate(cases):
        with suppress(UnmetCondition, NotImplementedError):
            seen[place] = case.observe(subject)
    return seen
