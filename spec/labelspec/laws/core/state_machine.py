"""A campaign as a Hypothesis state machine: its steps, in any order, keep the books right."""

from contextlib import suppress

from attrs import evolve
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import expect, expect_equal, given_that, law
from labelspec.oracle import Oracle, RefusedSale
from labelspec.regimes import Reinforcement
from labelspec.stateful import run_machine
from labelspec.strategies.implementation import run_cases


class CampaignMachine(RuleBasedStateMachine):
    """Asks the subject for one round at a time, and buys it from the subject's oracle, or ours."""

    def __init__(self, subject: Implementation, case: RunCase) -> None:
        super().__init__()
        self.subject, self.case, self.labels = subject, case, case.split.train_labels
        self.price = case.regime.price(len(self.labels))
        self.oracle: Oracle = getattr(subject, "Oracle", Oracle)(self.labels, self.price)
        self.rounds: list[list[int]] = []

    @property
    def visited(self) -> list[int]:
        return [row for visits in self.rounds for row in visits]

    def next_round(self) -> list[int]:
        """The last round of a campaign that is one round longer than the visits so far."""
        spent = len(self.visited)
        budget = min(spent + self.case.regime.batch, self.price)
        visits: list[int] = self.case.run(self.subject, budget=budget).ledger.rows.tolist()
        expect_equal(visits[:spent], self.visited, of="the earlier visits")
        expect_equal(len(visits), budget, of="the number of visits")
        return visits[spent:]

    def expect_refusal(self, order: list[int]) -> None:
        with suppress(RefusedSale):
            sold = self.oracle.buy(order)
            expect(False, order=order, observed=sold, expected="refused")

    @precondition(lambda self: len(self.visited) < self.price)
    @rule()
    def buy(self) -> None:
        visits = self.next_round()
        expect_equal(self.oracle.buy(visits), self.labels[visits], of="the labels sold")
        self.rounds.append(visits)

    @rule()
    def ask_again(self) -> None:
        """Another campaign in between must leave nothing behind."""
        visits = self.next_round()
        evolve(self.case, seed=self.case.seed + 1).run(self.subject)
        expect_equal(self.next_round(), visits, of="the round, when asked for again")

    @rule()
    def overdraw(self) -> None:
        """The oracle refuses. A campaign that it cuts short may fail, but not go on unpaid."""
        unvisited = sorted({*range(len(self.labels) + 1)} - {*self.visited})
        self.expect_refusal(unvisited[: self.price - len(self.visited) + 1])
        case, short = self.case, Oracle(self.labels, min(len(self.visited), self.price - 1))
        try:
            outcome = self.subject.learn(case.regime, case.split.train_features, short, case.seed)
        except Exception:
            return
        expect_equal(outcome.ledger, short.ledger, of="the ledger, once the oracle ran out")

    @precondition(lambda self: self.rounds)
    @rule(place=st.integers(0, 99))
    def repeat_a_row(self, place: int) -> None:
        self.expect_refusal([self.visited[place % len(self.visited)]])

    @rule()
    def skip(self) -> None:
        """A round with no visit."""
        expect_equal(self.oracle.buy([]), [], of="the labels sold")

    @invariant()
    def the_ledger_lists_the_rounds_bought(self) -> None:
        ledger = self.oracle.ledger
        expect_equal((ledger.rows, ledger.rounds), (self.visited, [*map(len, self.rounds)]))
        expect_equal(self.oracle.remaining, self.price - len(self.visited), of="the budget left")


@law("implementation", cases=run_cases(Reinforcement), examples=5)
def a_campaign_keeps_its_books(subject: Implementation, case: RunCase) -> None:
    """In any order of buying, overdrawing, repeating a row, skipping and asking again, a campaign
    goes on from its earlier visits and pays for exactly those.

    A refusal costs nothing, and asking twice changes nothing.
    """
    given_that(case.regime.batch < case.regime.price(len(case.split.train)), "it has one round")
    case.run(subject)  # A regime that the subject lacks is found out before the machine starts.
    run_machine(lambda: CampaignMachine(subject, case), seed=case.seed, runs=6)
