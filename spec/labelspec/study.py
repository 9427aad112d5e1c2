"""A study: a paired comparison of regimes over repeated random splits."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from types import MappingProxyType
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from attrs import field

from labelspec.fields import Ints, is_whole, must_be, require
from labelspec.records import record
from labelspec.regimes import BASELINE, Regime

HELD_OUT = 0.3
MOST_REPEATS = 100_000

NEGLIGIBLE = 0.0005
"""An interval must clear 0 by more than this for a verdict. Less is 0.000 as scores are shown."""

Score = Literal["accuracy", "balanced_accuracy", "found"]


class Arm(NamedTuple):
    """A regime or its control, at one of the plan's further budgets or, with None, as planned."""

    name: str
    control: bool = False
    budget: int | None = None


class Comparison(NamedTuple):
    """One score of one arm, less that of another on the same split and as many labels."""

    arm: Arm
    against: Arm
    score: Score


def _regimes(regimes: Iterable[Regime]) -> tuple[Regime, ...]:
    listed = (*regimes,) if isinstance(regimes, Iterable) else ()
    are_regimes = listed and all(isinstance(regime, Regime) for regime in listed)
    require(are_regimes, "Plan.regimes", "a list of regimes", regimes)
    names = [regime.name for regime in listed]
    apart = len({*names} - {"baseline"}) == len(names)
    require(apart, "Plan.regimes", "named apart from each other and from the baseline", names)
    return listed


def _ascending(budgets: int | Iterable[int]) -> tuple[int, ...]:
    listed = [*budgets] if isinstance(budgets, Iterable) else [budgets]
    whole = all(is_whole(budget, 1) for budget in listed)
    require(whole, "Plan.budgets", "whole numbers of at least 1", budgets)
    return tuple(sorted({*map(int, listed)}))


@record
class Plan:
    """What to run. Each repeat has its own split and seed, which all its regimes share."""

    regimes: tuple[Regime, ...] = field(converter=_regimes)
    """Each is run beside its control."""

    repeats: int = field(
        default=100,
        validator=must_be(
            f"a whole number from 1 to {MOST_REPEATS:,}",
            lambda repeats: is_whole(repeats, 1) and repeats <= MOST_REPEATS,
        ),
    )
    """How many independent draws of the split and of every random choice."""

    seed: int = field(default=0, validator=must_be("whole", lambda seed: is_whole(seed, -(2**128))))
    """Determines each repeat, whatever else is planned. Neighbouring seeds are independent."""

    held_out: float = field(
        default=HELD_OUT, validator=must_be("between 0 and 1", lambda share: 0 < share < 1)
    )
    """The share of rows that each repeat keeps for scoring."""

    budgets: tuple[int, ...] = field(default=(), converter=_ascending)
    """Further budgets at which each regime that has a budget is run, to draw its curve."""

    @property
    def largest_budget(self) -> int:
        return max([*self.budgets, *(regime.chosen_budget or 0 for regime in self.regimes)])

    @cached_property
    def arms(self) -> Mapping[Arm, Regime]:
        """All that a repeat runs: the baseline, and each regime and control at each budget."""
        arms: dict[Arm, Regime] = {Arm("baseline"): BASELINE}
        for planned in self.regimes:
            for budget in (None, *self.budgets) if planned.chosen_budget else (None,):
                regime = planned.having(budget=budget) if budget else planned
                arms[Arm(planned.name, False, budget)] = regime
                if control := regime.control():
                    arms[Arm(planned.name, True, budget)] = control
        return MappingProxyType(arms)

    @cached_property
    def campaigns(self) -> Mapping[str, int]:
        """The regimes that are judged by their finds, each with the class that it seeks."""
        return MappingProxyType(
            {one.name: one.sought for one in self.regimes if one.sought is not None}
        )

    @cached_property
    def comparisons(self) -> Mapping[tuple[str, str], Comparison]:
        """What gets an interval, by regime and score, as in `("reinforcement", "found")`.

        Each regime is set against its control. Campaigns that seek one class and share a control
        are also set against each other, as in `("reinforcement", "found_over_rule")`.
        """
        comparisons: dict[tuple[str, str], Comparison] = {}
        controls = {one.name: control for one in self.regimes if (control := one.control())}
        for name in controls:
            scores: list[Score] = ["accuracy", "balanced_accuracy"]
            if name in self.campaigns:
                scores.append("found")
            for score in scores:
                comparisons[name, score] = Comparison(Arm(name), Arm(name, control=True), score)
        terms = {name: (sought, controls.get(name)) for name, sought in self.campaigns.items()}
        for one, other in combinations(terms, 2):
            if terms[one] == terms[other]:
                comparisons[one, f"found_over_{other}"] = Comparison(Arm(one), Arm(other), "found")
        return MappingProxyType(comparisons)


class Attempt(NamedTuple):
    """What one arm did in one repeat. Rows are the table's."""

    bought: Ints
    """The rows whose labels it paid for, in order."""

    predicted: Ints
    """The class that its model gives each held-out row."""

    known: Ints
    """The positives that it was given to start from. They cost nothing, and are no finds."""


class Repeat(NamedTuple):
    """One split, and every arm's attempt on it."""

    held_out: Ints
    attempts: Mapping[Arm, Attempt]


@record(kw_only=True)
class Interval:
    """The confidence interval of a paired difference, corrected for repeats that share one table.

    The laws ask only for its coverage. Ours is a Student's t interval, whose unit of observation
    is a group or, with no groups, a row. With R repeats whose differences have the variance V, it
    has min(R, units) - 1 degrees of freedom, and its variance is the sum of five terms:

    - Monte Carlo error: V / R.
    - Sampling of units: `roles` times the sum of their squared influences. A difference is a sum
      over the rows scored or visited. A row's influence is its term less the mean term (of its
      class, for balanced accuracy; of its arm's visits, for finds), averaged over all R repeats.
    - Labels that repeats share: `model_share` * V * p / (1 - p). The overlap p is the share of the
      rows bought in one repeat that another buys too.
    - A label that is always bought, and so adds nothing to V: p * (`label_sway` / labels)^2.
    - A floor, for arms that never differed on this table: the square of one find, or of the sum of
      the units' squared weights in the score on the whole table.

    The three weights were chosen so that it covers on simulated populations with rare positives.
    """

    confidence: float = 0.95
    """The least coverage that it is meant to have."""

    fewest_repeats: int = 5
    """With fewer repeats V cannot be estimated, and the margin is infinite."""

    roles: float = 2
    """A unit influences a score as a test row and, about as much again, as a training row."""

    model_share: float = 0.5
    """How much of V is taken to come from the labels bought, and not from the rows scored."""

    most_overlap: float = 0.9
    """A higher overlap counts as this."""

    label_sway: Mapping[Score, float] = MappingProxyType(
        {"accuracy": 0.5, "balanced_accuracy": 1, "found": 0}
    )
    """How far a model's labels, all together, can move each score."""


INTERVAL = Interval()


@record
class Difference:
    """One arm's score less another's, paired: the same splits and as many labels.

    The interval is for the mean difference on a fresh table of this size from the same population.
    """

    mean: float
    """The mean over the repeats."""

    margin: float = field(validator=must_be("0 or more", lambda margin: margin >= 0))
    """Half the interval's width. It is infinite if there are too few repeats to say."""

    won: float = field(validator=must_be("from 0 to 1", lambda share: 0 <= share <= 1))
    """The share of the repeats in which the regime scored above its control."""

    @property
    def verdict(self) -> Literal["better", "worse", "cannot tell"]:
        if abs(self.mean) - self.margin <= NEGLIGIBLE:
            return "cannot tell"
        return "better" if self.mean > 0 else "worse"


@runtime_checkable
class StudyResult(Protocol):
    """What the laws read of a study. Two results compare by value."""

    @property
    def each_repeat(self) -> Sequence[Repeat]: ...

    @property
    def differences(self) -> Mapping[tuple[str, str], Difference]:
        """For each of the plan's comparisons that some repeat could make."""
