"""Laws of every regime. A new one inherits them as soon as it has a strategy."""

import pickle
import random

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.kinds.cases import seed_global_generators
from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import DoesNotBite, expect, expect_equal, given_that, law
from labelspec.oracle import Oracle
from labelspec.probes.fresh_process import in_another_process
from labelspec.regimes import Supervised
from labelspec.strategies.implementation import Tables, run_cases

regime_law = law("implementation", cases=run_cases(), examples=70)


@regime_law
def same_seed_same_outcome(subject: Implementation, case: RunCase) -> None:
    """The same seed gives the same outcome, whatever the global random state, which is left alone.

    A figure that cannot be computed again cannot be checked.
    """
    seen = []
    for global_seed in (1, 2):
        seed_global_generators(global_seed)
        undisturbed = random.random(), np.random.random()
        seed_global_generators(global_seed)
        seen.append(case.seen(case.run(subject)))
        expect_equal((random.random(), np.random.random()), undisturbed, of="the next global draws")
    expect_equal(*seen)


def _many_runs(tables: Tables) -> st.SearchStrategy[list[RunCase]]:
    return st.lists(run_cases()(tables), min_size=16, max_size=16)


@law("implementation", cases=_many_runs, examples=2)
def same_outcome_in_another_process(subject: Implementation, cases: list[RunCase]) -> None:
    """The same seed gives the same outcome in another process, with another hash seed.

    The order of a set of strings is enough to break this, and no test in one process shows it.
    """
    here = _seen_of_each(subject, cases)
    given_that(any(here), "the subject ran none of the regimes")
    expect_equal(in_another_process(_seen_of_each, subject, cases), here)


def _seen_of_each(subject: Implementation, cases: list[RunCase]) -> list[object]:
    seen: list[object] = []
    for case in cases:
        try:
            seen.append(case.seen(case.run(subject)))
        except (DoesNotBite, NotImplementedError):
            seen.append(None)
    return seen


@regime_law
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


@regime_law
def train_and_held_out_cover_the_data(subject: Implementation, case: RunCase) -> None:
    """A partition puts each row in train or held-out, never both, and holds out the share asked.

    A row on both sides is scored by a model that has seen it.
    """
    rows, held = len(case.split.dataset), len(case.split.held_out)
    given_that(held)
    train, held_out = subject.split_rows(rows, held / rows, case.seed)
    expect_equal(sorted([*train, *held_out]), list(range(rows)), train=train, held_out=held_out)
    expect_equal(len(held_out), held)


@regime_law
def held_out_rows_change_nothing(subject: Implementation, case: RunCase) -> None:
    """Changing the held-out rows, features and labels, changes neither purchases nor model.

    Scaling or clustering before the split is the usual way to break this.
    """
    dataset, held_out = case.split.dataset, case.split.held_out
    features, labels = dataset.features.copy(), _other_labels(dataset, held_out.tolist())
    features[held_out] = 7 - features[held_out] * 10.0 ** (np.arange(features.shape[1]) % 3 + 1)
    changed = case.having(features=features, labels=labels)
    expect_equal(case.seen(changed.run(subject)), case.seen(case.run(subject)))


@regime_law
def unbought_labels_change_nothing(subject: Implementation, case: RunCase) -> None:
    """Changing the labels that were not bought changes nothing.

    If it does, a label was used and not paid for.
    """
    outcome = case.run(subject)
    unbought = np.delete(case.split.train, outcome.ledger.rows).tolist()
    given_that(unbought)
    changed = case.having(labels=_other_labels(case.split.dataset, unbought))
    expect_equal(case.seen(changed.run(subject)), case.seen(outcome), changed_rows=unbought)


@regime_law
def a_regime_pays_its_price(subject: Implementation, case: RunCase) -> None:
    """A regime buys exactly as many labels as its record says, which is never above its budget.

    Regimes are compared by this number.
    """
    spent, rows = len(case.run(subject).ledger), len(case.split.train)
    expect_equal(spent, case.regime.price(rows))
    most = min(case.regime.chosen_budget or rows, rows)
    expect(spent <= most, observed=spent, expected=f"at most {most}")


@regime_law
def the_ledger_is_the_oracles(subject: Implementation, case: RunCase) -> None:
    """An outcome's ledger is what the oracle sold: train rows, each once, with their true labels.

    No held-out row is on it, and a regime takes no more from an oracle that has more to sell.
    """
    outcome, labels = case.run(subject), case.split.train_labels
    rows = outcome.ledger.rows.tolist()
    on_sale = len({*rows} & {*range(len(labels))}) == len(rows)
    expect(on_sale, observed=rows, expected=f"distinct positions among {len(labels)} train rows")
    expect_equal(outcome.ledger.labels, labels[rows])
    oracle = Oracle(labels, len(labels))
    learned = subject.learn(case.regime, case.split.train_features, oracle, case.seed)
    expect_equal(outcome.ledger, oracle.ledger)
    expect_equal(case.seen(learned), case.seen(outcome))


def _often_one_label(tables: Tables) -> st.SearchStrategy[RunCase]:
    return run_cases()(tables) | run_cases(Supervised, budget=1)(tables)


@law("implementation", cases=_often_one_label)
def predictions_are_bought_classes(subject: Implementation, case: RunCase) -> None:
    """A model predicts, row by row, only class 0 or a class that was bought.

    It has no other way to know that a class exists, and no row's company may sway it.
    """
    outcome, rows = case.run(subject), case.split.dataset.features
    predicted, known = outcome.model.predict(rows), {0, *outcome.ledger.labels.tolist()}
    expect({*predicted.tolist()} <= known, observed=predicted, expected=f"among {known}")
    expect_equal(outcome.model.predict(rows[-1:]), predicted[-1:], when="the last row is alone")


@law("implementation", cases=run_cases(), examples=40)
def another_seed_is_another_draw(subject: Implementation, case: RunCase) -> None:
    """A regime that buys a few of many different rows buys other rows under some other seed.

    Otherwise a hundred repeats are one draw, a hundred times.
    """
    train = case.split.train_features
    given_that(len(np.unique(train, axis=0)) >= 10 and case.regime.price(len(train)) < len(train))
    given_that(getattr(case.regime, "named_by", "") != "central")
    given_that(getattr(case.regime, "opening", "") != "outlying")
    first = case.run(subject).ledger
    others = (evolve(case, seed=case.seed + step).run(subject).ledger for step in range(1, 30))
    expect(any(other != first for other in others), observed=first.rows, expected="other rows too")


def _other_labels(dataset: Dataset, rows: list[int]) -> np.ndarray:
    labels = dataset.labels.copy()
    labels[rows] = (labels[rows] + 1) % len(dataset.classes)
    return labels
