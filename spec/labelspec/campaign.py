"""A campaign in the field: its rounds, whether another will pay, and the user's own rule."""

from decimal import Decimal
from numbers import Real
from typing import Literal

from attrs import field

from labelspec.fields import number_from, require, whole
from labelspec.records import record

LARGEST_PRICE = 1e100
"""So that no net return overflows."""


def check_prices(cost: object, worth: object) -> None:
    """The cost of a visit and the worth of a find are given together, or not at all."""
    require((cost is None) == (worth is None), "cost and worth", "given together", (cost, worth))
    for name, price in ("cost", cost), ("worth", worth):
        is_price = isinstance(price, Real | Decimal) and 0 <= float(price) <= LARGEST_PRICE
        require(price is None or is_price, name, f"a number from 0 to {LARGEST_PRICE:g}", price)


@record(kw_only=True)
class Round:
    """What one worksheet's visits found. The counts include its audit."""

    number: int = field(validator=whole(1))

    visits: int = field(validator=whole(0))
    """Its rows that have an outcome."""

    finds: int = field(validator=whole(0))

    pending: int = field(validator=whole(0))
    """Its rows that have none. They are not listed again."""

    audit_visits: int = field(validator=whole(0))
    audit_finds: int = field(validator=whole(0))


@record(kw_only=True)
class Forecast:
    """How the search's next rate of finds is predicted: a discounted beta-binomial model.

    Audit visits are left out, since they buy the interval and not finds.
    """

    discount: float = field(default=0.5, validator=number_from(0, 1))
    """The weight of a round against the one after it, as a search's rate drifts."""

    likely: float = field(default=0.75, validator=number_from(0.5, 1))
    """A round is likely to pay if its rate is above break-even with this probability, and unlikely
    to if it is below with this probability."""

    patience: int = field(default=3, validator=whole(1))
    """But a search that is still learning has bad rounds. It is not called unlikely to pay on its
    record until this many in a row have lost money."""


@record(kw_only=True)
class Outlook:
    """Whether the search's visits on the next list will be worth more than they cost."""

    cost: float = field(validator=number_from(0))
    """Of a visit."""

    worth: float = field(validator=number_from(0))
    """Of a find."""

    visits: int = field(validator=whole(1))

    finds: float | None
    """The expected number. None before the search has a result."""

    verdict: Literal["likely", "unclear", "unlikely"]


@record(kw_only=True)
class RulePrior:
    """How a search starts from the user's rule, such as "highest interest first".

    A share of each round follows the rule, and the rest is the search's own. The share is a half
    until both classes are known. Then it is the normal distribution function of the z-score for a
    trend of finds along the rule among visited rows, so a useless rule fades and a good one leads.
    """

    sharpness: float = field(default=2, validator=number_from(0))
    """The z-score is multiplied by this."""

    weight: float = field(default=2, validator=number_from(0))
    """That share is ranked by the model's log odds plus this times the rule's normal score."""

    halved_at: int = field(default=30, validator=whole(1))
    """That weight is divided by 1 + listed finds / this, as the model learns the rule's column."""

    with_past_cases: float = field(default=2, validator=number_from(0))
    """And multiplied by this if some finds were never listed. Beside cleared rows from the top of
    the rule, such finds teach the model that the rule points the wrong way."""

    floor: float = field(default=0.02, validator=number_from(1e-9, 0.5))
    """The model's probabilities are kept this far from 0 and 1."""
