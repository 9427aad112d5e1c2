"""Laws of a campaign: its rounds, whom it visits, and its return."""

import numpy as np
from attrs import evolve

from labelspec.data import Dataset
from labelspec.fields import Ints
from labelspec.kinds.implementation import FixedRunCase, Implementation, RunCase, all_train
from labelspec.law import expect_equal, given_that, law, showing
from labelspec.laws.core.every_regime import relabelled
from labelspec.oracle import Ledger
from labelspec.regimes import Reinforcement
from labelspec.strategies.implementation import lesson_cases, run_cases
from labelspec.tree import TreeSettings

campaign_law = law("implementation", cases=run_cases(Reinforcement), examples=30)


@campaign_law
def rounds_are_full_until_the_last(subject: Implementation, case: RunCase) -> None:
    """Each round visits one batch, but the last, which visits what is left.

    Smaller rounds would learn more often, and so look better at the same budget.
    """
    full, rest = divmod(case.regime.price(len(case.split.train)), case.regime.batch)
    expect_equal(
        case.run(subject).ledger.rounds, [case.regime.batch] * full + ([rest] if rest else [])
    )


def _with_a_giveaway(case: RunCase) -> RunCase:
    """A table in which one of three 0/1 columns is the class, or its opposite."""
    rng = np.random.default_rng([case.seed, len(case.split.dataset)])
    features, column = rng.integers(2, size=(400, 3)), rng.integers(3)
    table = Dataset(features, features[:, column] == rng.integers(2))
    scout = evolve(case.regime.scout, tree=TreeSettings(depth=2, min_size=2))
    regime = evolve(case.regime, budget=300, batch=80, scout=scout)
    return FixedRunCase(regime, all_train(table), case.seed)


@law("implementation", cases=lesson_cases(Reinforcement), prepare=_with_a_giveaway, examples=12)
def a_campaign_visits_the_likeliest_rows(subject: Implementation, case: RunCase) -> None:
    """If one column gives the class away, then once both classes are known, from whichever rounds,
    a campaign visits all positives before any other row.

    Equally likely rows go lowest first, as `ties="first"` says. This is why a campaign finds more
    than random visits do.
    """
    table, ledger = case.split.dataset, case.run(subject).ledger
    _expect_positives_first(table.labels, ledger)
    copied = np.arange(len(table))
    copied[ledger.rows[: case.regime.batch]] = table.labels.argmin()  # A fruitless first round.
    changed = case.having(features=table.features[copied], labels=table.labels[copied])
    with showing(given=changed.split.dataset):
        _expect_positives_first(table.labels[copied], changed.run(subject).ledger)


def _expect_positives_first(labels: Ints, ledger: Ledger) -> None:
    for start, size in zip(np.cumsum(ledger.rounds), ledger.rounds[1:], strict=False):
        # A resample then misses a class, or leaves two columns alike, less than once in 10^10.
        rarer = np.bincount(ledger.labels[:start], minlength=2).min()
        given_that(rarer == 0 or rarer >= 26, "too few of one class were known")
        unvisited = np.delete(np.arange(len(labels)), ledger.rows[:start])
        ranked = unvisited[np.argsort(-labels[unvisited], kind="stable")] if rarer else unvisited
        expect_equal(ledger.rows[start : start + size], ranked[:size], after_visits=start)


@campaign_law
def a_round_depends_only_on_earlier_rounds(subject: Implementation, case: RunCase) -> None:
    """Whom a round visits depends on no label but those of earlier rounds.

    A label opens on the visit, not before it, and not halfway through a round.
    """
    ledger = case.run(subject).ledger
    for size, end in zip(ledger.rounds, np.cumsum(ledger.rounds), strict=True):
        changed = next(relabelled(case, np.delete(case.split.train, ledger.rows[: end - size])))
        with showing(given=changed.split.dataset):
            expect_equal(changed.run(subject).ledger.rows[:end], ledger.rows[:end])


@campaign_law
def the_return_is_the_running_sum_of_finds(subject: Implementation, case: RunCase) -> None:
    """After each round, the return is the number of visited rows that are positive.

    A campaign is judged by this number.
    """
    outcome = case.run(subject)
    finds = case.split.train_labels[outcome.ledger.rows] == case.regime.positive
    expect_equal(outcome.returns, [finds[:end].sum() for end in np.cumsum(outcome.ledger.rounds)])


@campaign_law
def a_longer_campaign_begins_as_the_shorter(subject: Implementation, case: RunCase) -> None:
    """With a larger budget, a campaign makes the same visits first, in the same order.

    So one campaign answers for every smaller budget, and stopping early loses nothing.
    """
    shorter = case.run(subject).ledger.rows
    longer = case.run(subject, budget=case.regime.budget + case.regime.batch + 1).ledger.rows
    expect_equal(longer[: len(shorter)], shorter)
