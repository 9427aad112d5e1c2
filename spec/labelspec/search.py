"""What decides a search for finds, besides its scout.

The distance between two rows is over standardised columns, clipped at the lean's `clip`. A column
of 0 and 1 is instead divided by its `flag_unit`: standardised, a rare flag would outweigh all else.
Distances are then scaled so that, but for the clip, two random rows are 1 apart in the mean square.
"""

from attrs import field, frozen

from labelspec.fields import number_from, of_type, whole
from labelspec.learners import Linear


@frozen(kw_only=True)
class Lean:
    """How far an outlying opening favours unusual rows. Each row is drawn by its weight."""

    power: float = field(default=5, validator=number_from(0, 20))
    """A row's weight is this power of its squared distance from the centre, in deviations."""

    clip: float = field(default=3, validator=number_from(0, 100))
    """No column counts for more deviations than this, so that one wild cell is not enough."""

    flag_unit: float = field(default=0.7, validator=number_from(0.01))
    """What stands for the deviation of a column of 0 and 1, in the distance between two rows."""

    even_share: float = field(default=0.4, validator=number_from(0))
    """Positives may be ordinary rows, so each row also gets this share of the mean weight."""

    later_even_share: float = field(default=1.5, validator=number_from(0))
    """The same, once a round of leaning has seen only one class."""

    drawn: int = field(default=60, validator=whole(1))
    """Unusual rows are often alike, so a first round is chosen among the first so many drawn."""

    spread: int = field(default=16, validator=whole(0))
    """Its first so many visits each go to the one farthest from the visits before it."""

    ordinary: int = field(default=4, validator=whole(0))
    """The next so many are drawn uniformly, as spreading shuns the centre. The rest go as drawn."""


@frozen(kw_only=True)
class Presumption:
    """Most rows are no find, so random unvisited ones can stand in where cleared rows are lacking.

    They do so for one fit. They are not labelled, and may be visited like any other.
    """

    rows: int = field(default=400, validator=whole(1))
    """How many stand in while no row is cleared."""

    few: int = field(default=10, validator=whole(1))
    """They dwindle evenly to none as this many rows are cleared."""

    least: int = field(default=40, validator=whole(0))
    """But while finds outnumber cleared rows, this many stand in, or the difference if more."""

    doubted: float = field(default=0.15, validator=number_from(0, 0.9))
    """This share of them, the likeliest to be finds, is then left out."""

    doubter: Linear = field(default=Linear(ridge=6), validator=of_type(Linear))
    """What picks those, fitted on the known rows and all stand-ins."""

    def count(self, finds: int, cleared: int) -> int:
        """How many stand in. With no find there is nothing to set them against."""
        balancing = max(self.least, finds - cleared) if finds > cleared else 0
        return max(round(self.rows * (1 - cleared / self.few)), balancing) if finds else 0


@frozen(kw_only=True)
class Curiosity:
    """A scout that has seen few finds sends every visit to rows like them, and may never learn of
    better ones. So a row's score gains a bonus for its distance from the nearest known row, or row
    chosen before it in the round. A fit with stand-ins gets no bonus, which would drown its scores.
    """

    weight: float = field(default=2, validator=number_from(0))
    """The bonus is the distance times this, over one more than the finds."""

    best: int = field(default=40, validator=whole(1))
    """How many of the best scored rows may get it."""

    others: int = field(default=128, validator=whole(0))
    """How many rows drawn at random may get it too."""

    visits: int = field(default=20, validator=whole(1))
    """How many visits of a round are so chosen. The rest go by score alone."""

    until: int = field(default=300, validator=whole(1))
    """There is no bonus once this many rows are known."""
