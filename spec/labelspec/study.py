"""A study: regimes side by side over many draws, since one draw can be lucky."""

from collections.abc import Iterable
from typing import Literal

from attrs import field, frozen

from labelspec.fields import is_whole, must_be
from labelspec.regimes import Regime

HELD_OUT = 0.3
MOST_REPEATS = 100_000


def _regimes(regimes: Iterable[Regime]) -> tuple[Regime, ...]:
    return tuple(regimes)


def _ascending(budgets: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted({*budgets}))


def _named_apart(regimes: tuple[Regime, ...]) -> bool:
    return 0 < len({it.name for it in regimes if isinstance(it, Regime)}) == len(regimes)


@frozen
class Plan:
    """What to run. Each repeat has its own split and seed, which all its regimes share."""

    regimes: tuple[Regime, ...] = field(
        converter=_regimes,
        validator=must_be("one or more regimes, of different names", _named_apart),
    )
    """Each is run beside its control."""

    repeats: int = field(
        default=100,
        validator=must_be(
            f"a whole number from 1 to {MOST_REPEATS:,}",
            lambda repeats: is_whole(repeats, 1) and repeats <= MOST_REPEATS,
        ),
    )
    """How many independent draws of the split and of every random choice."""

    seed: int = field(default=0, validator=must_be("whole", lambda it: is_whole(it, -(2**128))))
    """Settles every repeat. Neighbouring seeds share nothing."""

    held_out: float = field(
        default=HELD_OUT, validator=must_be("between 0 and 1", lambda it: 0 < it < 1)
    )
    """The share of rows that each repeat keeps for scoring."""

    budgets: tuple[int, ...] = field(
        default=(),
        converter=_ascending,
        validator=must_be(
            "whole numbers of at least 1", lambda it: all(is_whole(n, 1) for n in it)
        ),
    )
    """Further budgets at which each regime that has a budget is run, to draw its curve."""


@frozen
class Difference:
    """A regime's score less its control's, paired: the same splits and as many labels.

    The interval is for the mean difference on a fresh table of this size from the same population,
    at 95%. It allows for the finite number of repeats, and for their all sharing this table's rows.
    """

    mean: float
    """The mean over the repeats."""

    margin: float = field(validator=must_be("0 or more", lambda margin: margin >= 0))
    """Half the interval's width. It is infinite if there are too few repeats to say."""

    won: float = field(validator=must_be("from 0 to 1", lambda share: 0 <= share <= 1))
    """The share of the repeats in which the regime scored above its control."""

    @property
    def verdict(self) -> Literal["better", "worse", "cannot tell"]:
        if abs(self.mean) <= self.margin:
            return "cannot tell"
        return "better" if self.mean > 0 else "worse"
