"""The steps that laws of several kinds share."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from labelspec.kinds.cases import Case, Malformed, seed_global_generators, unless_it_raises
from labelspec.law import UnmetCondition, equal, expect, given_that

ROUNDING = 1e-6
"""Two scores that differ by less than this share of themselves are the same, but for rounding."""

SHARES_SLACK = 1e-4
"""How far from 1 a row of shares may sum, as one in single precision does."""


def alike(one: Any, other: Any) -> bool:
    """Whether two answers are the same, but for rounding. NaN is like NaN."""
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return one == other or (len(one) == len(other) and all(map(alike, one, other)))
    if isinstance(one, int | float) and isinstance(other, int | float) and one == one:
        is_exact = isinstance(one, int) and isinstance(other, int)
        return (
            one == other if is_exact else math.isclose(one, other, rel_tol=ROUNDING, abs_tol=1e-12)
        )
    return equal(one, other)


@contextmanager
def unless_it_declines(is_excused: Callable[[BaseException], bool]) -> Iterator[None]:
    """The case is skipped if the subject raises such an error. Any other fails the law."""
    try:
        yield
    except Exception as error:
        if isinstance(error, Malformed) or not is_excused(error):
            raise
        raise UnmetCondition(f"the subject raised {type(error).__name__}") from error


def expect_repeatable(subject: Any, case: Case[Any], times: int = 7) -> None:
    """Call it again under other global seeds, by default often enough to show one random bit."""
    first = case.answer(subject)
    for global_seed in range(1, times + 1):
        again = case.call(subject, global_seed)
        expect(
            alike(again, first), when="called again in the same way", observed=again, expected=first
        )


def expect_inputs_unchanged(subject: Any, case: Case[Any]) -> None:
    arguments = case.arguments()
    with unless_it_raises():
        seed_global_generators(0)
        case.apply(subject, arguments)
    for (name, before), after in zip(case.named_arguments().items(), arguments, strict=True):
        is_same = before.equals(after) if hasattr(before, "equals") else _is_same(before, after)
        expect(is_same, argument=name, observed=after, expected=before)


def _is_same(before: Any, after: Any) -> bool:
    # The first test is quick, but fails on NaN.
    return np.array_equal(before, after) or equal(before, after)


def expect_global_generators_untouched(subject: Any, case: Case[Any]) -> None:
    def next_draws() -> dict[str, float]:
        return {"random": random.gauss(), "numpy.random": np.random.normal()}

    seed_global_generators(0)
    undisturbed = next_draws()
    case.answer(subject)
    used = [name for name, draw in next_draws().items() if draw != undisturbed[name]]
    expect(not used, observed=f"{' and '.join(used)} drawn from or reseeded", expected="no use")


def expect_shares(rows: Sequence[Any]) -> None:
    """Each row is a probability distribution. A lone number stands for one of two classes."""
    for row in rows:
        shares = np.array(row if isinstance(row, list) else [row, 1 - row])
        are_shares = (shares >= -SHARES_SLACK).all() and abs(shares.sum() - 1) <= SHARES_SLACK
        expect(are_shares, observed=row, expected="shares of 0 or more that sum to 1")


def is_varied(predictions: list[Any]) -> bool:
    return len({*map(repr, predictions)}) > 1


def is_steady(run: Callable[[], object], answer: object, times: int) -> bool:
    return all(alike(run(), answer) for _ in range(times))


def given_steady(run: Callable[[], object], answer: object, times: int) -> None:
    """Skip the case if the subject is nondeterministic, which would explain a difference."""
    given_that(is_steady(run, answer, times), "the subject's answers vary by chance")
