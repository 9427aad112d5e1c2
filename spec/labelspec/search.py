"""Settings of active search: its cold start, positive-unlabelled learning, and exploration.

Distances are Euclidean, over standardised columns clipped at `Lean.clip`. A 0/1 column is divided
by `Lean.flag_unit` instead, as a rare flag would otherwise outweigh every other column. They are
scaled so that, without the clip, the mean squared distance between two random rows is 1.
"""

from attrs import field

from labelspec.fields import number_from, whole
from labelspec.learners import Linear
from labelspec.records import record


@record(kw_only=True)
class Lean:
    """Cold start: until there are two classes to learn from, sample with a bias to outliers."""

    power: float = field(default=5, validator=number_from(0, 20))
    """A row's sampling weight is this power of its squared distance from the mean."""

    clip: float = field(default=3, validator=number_from(0, 100))
    """Standardised values are clipped at this, so that one extreme cell makes no outlier."""

    flag_unit: float = field(default=0.7, validator=number_from(0.01))
    """Used in place of the standard deviation of a 0/1 column, in distances between rows."""

    even_share: float = field(default=0.4, validator=number_from(0))
    """This share of the mean weight is added to every weight, as positives may be ordinary rows."""

    later_even_share: float = field(default=1.5, validator=number_from(0))
    """The same for later rounds, once a biased round has found only one class."""

    drawn: int = field(default=60, validator=whole(1))
    """The first round is chosen from a weighted sample of this size."""

    spread: int = field(default=16, validator=whole(0))
    """So many of its visits are chosen farthest-first, since outliers are often alike."""

    ordinary: int = field(default=4, validator=whole(0))
    """The next so many are drawn uniformly, to cover the centre. The rest follow the sample."""


@record(kw_only=True)
class Presumption:
    """Positive-unlabelled learning: treat random unlabelled rows as negatives until enough real
    ones exist.

    These pseudo-negatives serve for one fit. They stay unlabelled, and may be visited.
    """

    rows: int = field(default=400, validator=whole(1))
    """The number of pseudo-negatives while no real negative is known."""

    few: int = field(default=10, validator=whole(1))
    """That number falls linearly, to none at this many real negatives."""

    least: int = field(default=40, validator=whole(0))
    """While positives outnumber negatives, there are at least this many, or the difference."""

    doubted: float = field(default=0.15, validator=number_from(0, 0.9))
    """This share of the pseudo-negatives, the likeliest to be positive, is dropped."""

    doubter: Linear = Linear(ridge=6)
    """The model that ranks them for that. It is fitted on them and the labelled rows."""

    def count(self, finds: int, cleared: int) -> int:
        """The number of pseudo-negatives, given the known positives and negatives."""
        balancing = max(self.least, finds - cleared) if finds > cleared else 0
        return max(round(self.rows * (1 - cleared / self.few)), balancing) if finds else 0


@record(kw_only=True)
class Curiosity:
    """An exploration bonus, so that a few lucky finds do not trap a search in a poor cluster.

    A row's score gains a multiple of its distance from the nearest row that is labelled or already
    in the round. A fit with pseudo-negatives gets no bonus, which would outweigh its scores.
    """

    weight: float = field(default=2, validator=number_from(0))
    """The bonus is weight * distance / (1 + finds)."""

    best: int = field(default=40, validator=whole(1))
    """How many of the highest-scored rows are candidates for it."""

    others: int = field(default=128, validator=whole(0))
    """How many random rows are candidates too."""

    visits: int = field(default=20, validator=whole(1))
    """How many visits of a round are chosen with the bonus. The rest go by score alone."""

    until: int = field(default=300, validator=whole(1))
    """There is no bonus once this many rows are labelled."""
