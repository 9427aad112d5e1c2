"""Laws of the reinforcement regime."""

from typing import Any, Self

import numpy as np
from attrs import evolve
from hypothesis import strategies as st

from labelspec.data import Dataset, Split
from labelspec.fields import Floats, Ints
from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import expect, expect_equal, given_that, law
from labelspec.learners import Committee
from labelspec.regimes import Reinforcement
from labelspec.strategies.implementation import run_cases

campaign_law = law("implementation", cases=run_cases(Reinforcement))


@campaign_law
def rounds_are_full_until_the_last(subject: Implementation, case: RunCase) -> None:
    """Each round visits one batch, but the last, which visits what is left.

    Smaller rounds would learn more often, and so look better at the same budget.
    """
    full, rest = divmod(case.regime.price(len(case.split.train)), case.regime.batch)
    expect_equal(case.run(subject).ledger.rounds, [case.regime.batch] * full + [rest] * bool(rest))


@campaign_law
def a_round_depends_only_on_earlier_rounds(subject: Implementation, case: RunCase) -> None:
    """Whom a round visits depends on no label but those of earlier rounds.

    FC11: a label opens on the visit, not before it, and not halfway through a round.
    """
    ledger, dataset = case.run(subject).ledger, case.split.dataset
    for size, end in zip(ledger.rounds, np.cumsum(ledger.rounds), strict=True):
        opened, labels = case.split.train[ledger.rows[: end - size]], dataset.labels.copy()
        closed = np.delete(np.arange(len(dataset)), opened)
        labels[closed] = (labels[closed] + 1) % len(dataset.classes)
        expect_equal(case.having(labels=labels).run(subject).ledger.rows[:end], ledger.rows[:end])


@campaign_law
def the_return_is_the_running_sum_of_finds(subject: Implementation, case: RunCase) -> None:
    """After each round, the return is the number of visited rows that are positive.

    FC13 judges the regime by this number.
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


class NearestMean:
    """A scout that leaves nothing to chance: a class is as likely as its mean is near."""

    def fit(self, X: Floats, y: Ints) -> Self:
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict_proba(self, X: Floats) -> Floats:
        nearness = 1 / (1 + abs(X[:, None] - self.means_).sum(axis=2))
        return np.asarray(nearness / nearness.sum(axis=1, keepdims=True))

    def predict(self, X: Floats) -> Any:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def __repr__(self) -> str:
        return "NearestMean()"


@law("implementation", cases=run_cases(Reinforcement, scout=NearestMean(), batch=st.integers(1, 5)))
def a_round_visits_the_best_scored_rows(subject: Implementation, case: RunCase) -> None:
    """Once two classes are known, a round visits the unvisited rows that the scout scores highest.

    For finds, the score is the chance of the positive class against the rest. For accuracy, it is
    how close the two likeliest classes are.
    """
    ledger, X, finds = (
        case.run(subject).ledger,
        case.split.train_features,
        case.regime.aim == "finds",
    )
    known = (ledger.labels == case.regime.positive).astype(int) if finds else ledger.labels
    starts = [start for start in np.cumsum(ledger.rounds[:-1]) if len({*known[:start]}) > 1]
    given_that(starts, "no round had two classes to learn from")
    for start in starts:
        chances = NearestMean().fit(X[ledger.rows[:start]], known[:start]).predict_proba(X)
        scores = chances[:, 1] if finds else -np.diff(np.sort(chances))[:, -1]
        visits = ledger.rows[start : start + case.regime.batch]
        best = np.sort(np.delete(scores, ledger.rows[:start]))[::-1][: len(visits)]
        expect(
            np.allclose(scores[visits], best), visits=visits, observed=scores[visits], expected=best
        )


@law("implementation", cases=run_cases(Reinforcement, batch=4, budget=12), examples=30)
def ties_are_broken_as_the_record_says(subject: Implementation, case: RunCase) -> None:
    """Rows that cannot be told apart are visited at random, unless `ties` is "first".

    With "first", the same table finds many or few depending on how its file was sorted.
    """
    case = _on(case, np.zeros((60, 1)), np.arange(60) % 2)
    first, later = np.split(case.run(subject).ledger.rows, [4])
    lowest = np.delete(np.arange(60), first)[:8]
    in_order = bool(np.array_equal(later, lowest))
    expected = lowest if case.regime.ties == "first" else "rows from all over the table"
    expect(in_order == (case.regime.ties == "first"), observed=later, expected=expected)


@law("implementation", cases=run_cases(Reinforcement, batch=5, budget=5), examples=12)
def the_opening_leans_as_the_record_says(subject: Implementation, case: RunCase) -> None:
    """A uniform opening favours no row, and an outlying one mostly draws unusual rows.

    Only a uniform opening is a fair sample, and none may shun ordinary rows altogether.
    Here a fifth of the rows lie far from the rest.
    """
    far = np.arange(50) % 5 == 0
    case = _on(case, np.column_stack([np.arange(50) % 2, 9 * far]), np.zeros(50, int))
    ledgers = [evolve(case, seed=case.seed + step).run(subject).ledger for step in range(30)]
    visits = np.concatenate([ledger.rows for ledger in ledgers])
    share, (low, high) = (
        far[visits].mean(),
        (0.04, 0.4) if case.regime.opening == "uniform" else (0.55, 0.95),
    )
    expect(low <= share <= high, observed=f"{share:.0%} far", expected=f"{low:.0%} to {high:.0%}")
    expect(len({*visits}) >= 10, observed=f"only rows { ({*visits.tolist()}) }", expected="a draw")


@law(
    "implementation",
    cases=run_cases(Reinforcement, batch=40, budget=240, opening="outlying", ties="random"),
    examples=12,
)
def a_fruitless_lean_is_given_up(subject: Implementation, case: RunCase) -> None:
    """If an outlying first round sees only one class, later rounds visit many ordinary rows.

    The positives may be at the very centre, which leaning would reach last. Here a tenth of the
    rows lie far from the rest.
    """
    far = np.arange(2000) % 10 == 0
    visited = _on(case, far[:, None], np.zeros(len(far), int)).run(subject).ledger.rows
    share = np.mean(~far[visited[case.regime.batch :]])
    expect(share > 0.4, observed=f"{share:.0%} ordinary rows", expected="over 40%")


@law(
    "implementation",
    cases=run_cases(Reinforcement, batch=10, budget=30, aim="finds", scout=Committee()),
    examples=12,
)
def a_plain_signal_is_followed(subject: Implementation, case: RunCase) -> None:
    """If one column gives the class away, every visit after a mixed first round is a find.

    A committee that could not do this would be no better than random visits.
    """
    is_positive, positive = np.arange(90) % 3 == 0, case.regime.positive
    case = _on(case, is_positive[:, None], np.where(is_positive, positive, positive + 1))
    finds = is_positive[case.run(subject).ledger.rows]
    given_that(0 < finds[:10].sum() < 10)
    expect(finds[10:].all(), observed=finds, expected="only finds after the first ten")


def _on(case: RunCase, features: Any, labels: Any) -> RunCase:
    """The same regime and seed, on a table made for the purpose."""
    return evolve(case, split=Split(Dataset(features, labels), np.arange(len(labels)), ()))
