"""Laws of a splitter: `f(n, fraction, seed)` gives `(train, held_out)`."""

from collections import Counter
from math import ceil, floor
from typing import Any

from attrs import evolve

from labelspec.kinds.splitter import SplitterCase
from labelspec.law import expect, given_that, law
from labelspec.probes.calls import expect_global_generators_untouched, expect_repeatable


def _fair_sizes(case: SplitterCase) -> set[int]:
    """The held-out counts that come of rounding either side's share either way."""
    held_out, train = case.n * case.fraction, case.n * (1 - case.fraction)
    return {floor(held_out), ceil(held_out), case.n - floor(train), case.n - ceil(train)}


@law("splitter")
def splitter_answers(subject: Any, case: SplitterCase) -> None:
    """A splitter gives two sequences of indices whenever each side's share is at least a row.

    It may refuse a split that would leave a side empty.
    """
    given_that(all(0 < size < case.n for size in _fair_sizes(case)))
    case.call(subject)


@law("splitter", examples=120)
def splitter_keeps_the_sides_apart(subject: Any, case: SplitterCase) -> None:
    """No row is both in train and held out.

    The model would be scored on a row that it learned.
    """
    train, held_out = answer = case.answer(subject)
    expect(not {*train} & {*held_out}, observed=answer, expected="no row on both sides")


@law("splitter", examples=120)
def splitter_places_every_row_once(subject: Any, case: SplitterCase) -> None:
    """The two sides together hold the rows 0 to n - 1, and neither lists a row twice.

    A lost row is data thrown away, and a repeated one counts double.
    """
    train, held_out = answer = case.answer(subject)
    repeated = [row for side in answer for row, count in Counter(side).items() if count > 1]
    expect(
        {*train, *held_out} == {*range(case.n)} and not repeated,
        observed=answer,
        expected=f"each of the rows 0 to {case.n - 1}, once",
    )


@law("splitter", examples=120)
def splitter_holds_out_its_share(subject: Any, case: SplitterCase) -> None:
    """The number of held-out rows is `n * fraction`, rounded up or down.

    The uncertainty of a score depends on how many rows it was measured on.
    """
    size, fair = len(case.answer(subject).held_out), _fair_sizes(case)
    wanted = " or ".join(map(str, sorted(fair)))
    expect(size in fair, observed=f"{size} held out", expected=wanted)


@law("splitter", examples=40)
def splitter_repeats_with_its_seed(subject: Any, case: SplitterCase) -> None:
    """The same arguments give the same split.

    Otherwise rows that are held out today were in train yesterday.
    """
    expect_repeatable(subject, case)


@law("splitter", examples=40)
def splitter_varies_with_its_seed(subject: Any, case: SplitterCase) -> None:
    """Another seed holds out other rows.

    Otherwise every repeat is scored on the same rows, and the spread over repeats is too narrow.
    Waive this for a split that is meant to be fixed, such as one by time.
    """
    given_that(case.n >= 20 and 0.2 <= case.fraction <= 0.8)
    held_out = sorted(case.answer(subject).held_out)
    others = (evolve(case, seed=case.seed + step).answer(subject, step) for step in range(1, 31))
    expect(
        any(sorted(other.held_out) != held_out for other in others),
        observed=f"{held_out} held out for 31 seeds in a row",
        expected="other rows for another seed",
    )


@law("splitter", examples=40)
def splitter_leaves_global_generators_alone(subject: Any, case: SplitterCase) -> None:
    """A splitter neither draws from nor reseeds Python's or NumPy's global generator.

    Whatever is drawn after it would depend on the split. Use `np.random.default_rng(seed)`.
    """
    expect_global_generators_untouched(subject, case)
