"""The steps that laws of several kinds share."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import fields_dict

from labelspec.fields import Floats, Ints
from labelspec.kinds.cases import Case, seed_global_generators, unless_it_raises
from labelspec.law import expect, expect_equal, given_that


def expect_repeatable(subject: Any, case: Case[Any]) -> None:
    first = case.answer(subject)
    for global_seed in range(1, 8):  # Enough that even a toss between two rows shows.
        expect_equal(case.call(subject, global_seed), first, when="called again in the same way")


def expect_inputs_unchanged(subject: Any, case: Case[Any]) -> None:
    arguments = case.arguments()
    with unless_it_raises():
        seed_global_generators(0)
        case.apply(subject, arguments)
    for name, after in zip(fields_dict(type(case)), arguments, strict=True):  # type: ignore[arg-type]
        before = getattr(case, name)
        expect(np.array_equal(after, before), argument=name, observed=after, expected=before)


def expect_global_generators_untouched(subject: Any, case: Case[Any]) -> None:
    def next_draws() -> dict[str, float]:
        return {"random": random.gauss(), "numpy.random": np.random.normal()}

    seed_global_generators(0)
    undisturbed = next_draws()
    case.answer(subject)
    used = [name for name, draw in next_draws().items() if draw != undisturbed[name]]
    expect(not used, observed=f"{' and '.join(used)} drawn from or reseeded", expected="no use")


def is_steady(run: Callable[[], object], answer: object, times: int) -> bool:
    return all(run() == answer for _ in range(times))


def given_steady(run: Callable[[], object], answer: object, times: int) -> None:
    """Before a difference is blamed on anything, make sure that it is not chance."""
    given_that(is_steady(run, answer, times), "the subject's answers vary by chance")


def comfortable(X: Floats, y: Ints) -> tuple[Floats, Ints] | None:
    """The table made into one that no ordinary model refuses, unless it is tiny or has one class.

    It has 60 rows or more, as many of each class, and no gap in the classes' numbers. Every cell is
    moved a little, so that no row is a duplicate and no column is constant.
    """
    classes, y = np.unique(y, return_inverse=True)
    if len(y) < 10 or len(classes) < 2:
        return None
    rng, each = np.random.default_rng(0), max(12, 60 // len(classes))
    by_class = [np.resize(np.flatnonzero(y == label), each) for label in range(len(classes))]
    rows = rng.permutation(np.concatenate(by_class))
    nudges = rng.uniform(0, 0.1, X[rows].shape) * (np.ptp(X, axis=0) + 1)
    return X[rows] + nudges.round(2), y[rows]
