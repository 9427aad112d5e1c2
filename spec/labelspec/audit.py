"""Estimating how many positives remain, from a uniform sample visited beside the search.

A seeded hash of the ids puts all rows in one random order, and an audit visits them in that order.
The sample is a prefix of the order, whatever the reason why a row in it was visited. With groups,
the order and every count are of groups: a group is a find once one of its rows is, and is cleared
once all of them are.

The population is the table together with the rows of the worksheets, so a visited row counts after
it has left the table. A table alone cannot show what has left it, and gives no interval unless the
user states that no visited row has.
"""

from attrs import field
from attrs.validators import optional

from labelspec.fields import must_be, require, whole
from labelspec.records import record

_chance = must_be("above 0 and below 1", lambda chance: 0 < chance < 1)


@record(kw_only=True)
class Audit:
    """A betting confidence sequence for sampling without replacement.

    A candidate number of positives is rejected once a test martingale for it reaches 1 / `risk`,
    so by Ville's inequality the intervals of a campaign all hold together. A sampled row with no
    outcome counts as a find for the upper bound, and as none for the lower.

    If unlisted rows may have left the table too, a sampled row that has left may or may not belong
    to the population. Such a find does not raise the lower bound, and such a cleared row does not
    lower the upper bound, which then rests on the sampled finds and the sampling fraction alone.
    """

    risk: float = field(default=0.05, validator=_chance)
    """The chance that any interval of a campaign misses, however often one looks."""

    prior_rows: int = field(default=22, validator=whole(1))
    """The strength, in rows, of the beta prior that is centred on the candidate's rate.
    The interval is at its tightest for a sample about eight times as large."""

    prior_finds: int = field(default=2, validator=whole(1))
    """The same in finds, for the gamma prior of the bound that rests on the sampling fraction."""

    passed_over: float = field(default=0.1, validator=_chance)
    """The share of the sample that is expected to be blank, or new to the table. The sample ends
    where the likelihood ratio of this model to chance visits is greatest."""

    false_alarm: float = field(default=0.001, validator=_chance)
    """With no worksheet to mark an audit, chance visits are taken for one this rarely."""

    enough: int = field(default=30, validator=whole(1))
    """A sample of this many rows is used even if chance could explain it."""


@record(kw_only=True)
class Remaining:
    """An interval for the positives not yet found, in skipped and pending rows too."""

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

    doubtful: int = field(default=0, validator=whole(0))
    """How many of the sample have left a table that unlisted rows may have left too."""

    def __attrs_post_init__(self) -> None:
        require(self.low <= self.high, "Remaining.low", f"at most {self.high}", self.low)

    @property
    def share_found(self) -> float:
        """A lower bound on recall: the share of all positives that has been found."""
        return self.found / (self.found + self.high) if self.high else 1.0
