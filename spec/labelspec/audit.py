"""How many positives remain. Targeted visits cannot tell, but a uniform sample among them can.

The ids and the seed put all rows in one random order, and an audit visits them in that order. So
the table shows its own sample, with no mark: the start of the order, as far as it has been visited.
Why a row was visited does not matter. With groups, the order and every count are of groups: a group
is a find once one of its rows is, and is cleared once all of them are.
"""

from attrs import field, frozen
from attrs.validators import optional

from labelspec.fields import must_be, require, whole

_chance = must_be("above 0 and below 1", lambda chance: 0 < chance < 1)


@frozen(kw_only=True)
class Audit:
    """How a sample is recognised and read.

    Each possible number of positives is bet against, row by row, at odds that are fair if it is the
    true one. It is ruled out for good once the stake has grown 1 / `risk` times, which a fair bet
    ever does with a chance of at most `risk`. A row of the sample with no outcome, being skipped or
    passed over, counts as a find for the upper bound and as none for the lower.
    """

    risk: float = field(default=0.05, validator=_chance)
    """The chance that any interval of a campaign misses, however often one looks."""

    prior_rows: int = field(default=22, validator=whole(1))
    """The bets follow the sample's rate, mixed with this many rows at the rate that is bet against.
    The interval is at its tightest for a sample about eight times as large."""

    passed_over: float = field(default=0.1, validator=_chance)
    """The share of an audit's rows that may be expected to be still blank, or new to the table. The
    sample ends where that describes the order best."""

    false_alarm: float = field(default=0.001, validator=_chance)
    """A few of the first rows are visited by chance. They are taken for an audit this rarely."""

    enough: int = field(default=30, validator=whole(1))
    """A sample of this many rows is used even if chance could explain it."""


@frozen(kw_only=True)
class Remaining:
    """An interval for the positives not yet found, those among skipped rows included."""

    low: int = field(validator=whole(0))
    high: int = field(validator=whole(0))

    found: int = field(validator=whole(0))
    """The positives known so far, however they were found."""

    audited: int = field(validator=whole(0))
    """How many of the sample have an outcome."""

    undecided: int = field(validator=whole(0))
    """How many of the sample have none. Each widens the interval."""

    visits_to_halve: int | None = field(validator=optional(whole(0)))
    """About how many more audit visits would halve the interval. None if no number would."""

    def __attrs_post_init__(self) -> None:
        require(self.low <= self.high, "Remaining.low", f"at most {self.high}", self.low)

    @property
    def share_found(self) -> float:
        """The least share of all positives that has been found."""
        return self.found / (self.found + self.high) if self.high else 1.0
