"""Laws of active search: what it must achieve, by whatever method."""

from hypothesis import strategies as st

from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import expect, given_that, law
from labelspec.search import Curiosity
from labelspec.strategies.campaigns import (
    campaigns_on,
    given_away,
    rare,
    with_decoy,
)


@law("implementation", cases=campaigns_on(with_decoy, batch=10, budget=50), examples=20)
def a_decoy_cluster_is_left(subject: Implementation, case: RunCase) -> None:
    """A campaign that opens on a poor cluster of unusual rows still reaches a rich one, and stays.

    A user runs one campaign, not the mean of a hundred. A scout that has its only finds from the
    poor cluster would never look elsewhere.
    """
    is_rich = case.split.train_features[case.run(subject).ledger.rows, 0]
    expect(is_rich.sum() >= 15, observed=is_rich, expected="15 visits or more to the rich cluster")


@law("implementation", cases=campaigns_on(given_away, batch=10, budget=30), examples=12)
def a_plain_signal_is_followed(subject: Implementation, case: RunCase) -> None:
    """If one column gives the class away, every visit after a mixed first round is a find.

    A search that could not do this would be no better than random visits.
    """
    finds = case.run(subject).ledger.labels
    given_that(0 < finds[:10].sum() < 10)
    expect(finds[10:].all(), observed=finds, expected="only finds after the first ten")


@law(
    "implementation",
    cases=campaigns_on(
        rare,
        known_cases=st.integers(8, 20),
        batch=10,
        budget=10,
        curiosity=Curiosity(weight=99, until=999),
    ),
    examples=12,
)
def known_cases_lead_to_more(subject: Implementation, case: RunCase) -> None:
    """Given known positives and no known negative, the first round goes to rows like those.

    Most campaigns start so, and exploration must not outweigh it. Here one column separates the
    classes.
    """
    finds = case.run(subject).ledger.labels
    expect(finds.sum() >= 6, observed=finds, expected="six finds or more")
