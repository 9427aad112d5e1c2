"""Laws of a query strategy: `f(X, labels, batch, seed)` gives the rows to label next."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import evolve

from labelspec.fields import UNKNOWN
from labelspec.kinds.query import QueryCase
from labelspec.law import expect, expect_equal, given_that, law
from labelspec.probes.calls import (
    expect_global_generators_untouched,
    expect_inputs_unchanged,
    expect_repeatable,
)

ROUNDS = 5
"""How many rounds of a campaign are played."""

WIDE_POOL, WIDE_BATCH = 110, 16
"""A pool and a batch in which two random samples are all but sure to differ."""


@law("query", examples=400)
def query_answers(subject: Any, case: QueryCase) -> None:
    """A strategy gives row indices at every stage of a campaign.

    A real campaign starts with no labels, may see one class for a long time, meets duplicate rows
    and constant columns, and ends on the last rows of the pool. If the strategy is documented to
    need more than that, declare it with `--needs`.
    """
    case.call(subject)


@law("query", examples=250)
def query_fills_the_batch(subject: Any, case: QueryCase) -> None:
    """A strategy picks exactly as many rows as it is asked for.

    A long batch overspends. A short one makes strategies look as if they were compared at the same
    budget when they were not.
    """
    picks = case.answer(subject)
    expect(len(picks) == case.batch, observed=picks, expected=f"a batch of {case.batch}")


@law("query", examples=300)
def query_never_repeats_a_row(subject: Any, case: QueryCase) -> None:
    """No row appears twice in a batch.

    The second copy is paid for and teaches nothing.
    """
    picks = case.answer(subject)
    expect(len({*picks}) == len(picks), observed=picks, expected="each row at most once")


@law("query", examples=300)
def query_picks_unlabelled_rows(subject: Any, case: QueryCase) -> None:
    """Every pick is the number of a row whose label is unknown.

    Otherwise a label is bought twice. The usual causes are positions in the pool taken for row
    numbers, and labelled rows that win a tie.
    """
    picks = case.answer(subject)
    expect({*picks} <= {*case.pool}, observed=picks, expected=f"rows among {case.pool}")


@law("query", examples=70)
def query_repeats_with_its_seed(subject: Any, case: QueryCase) -> None:
    """The same arguments give the same picks.

    Fresh entropy, a global generator or a memory of earlier calls makes a campaign impossible to
    run again.
    """
    expect_repeatable(subject, case)


@law("query", examples=80)
def query_leaves_global_generators_alone(subject: Any, case: QueryCase) -> None:
    """A strategy neither draws from nor reseeds Python's or NumPy's global generator.

    Either ties its picks to the rest of the program, or the rest of the program to its picks. Use
    `np.random.default_rng(seed)`, and give `random_state=seed` to scikit-learn.
    """
    expect_global_generators_untouched(subject, case)


@law("query", examples=80)
def query_leaves_inputs_alone(subject: Any, case: QueryCase) -> None:
    """A strategy does not write to `X` or `labels`.

    The caller goes on to train on them.
    """
    expect_inputs_unchanged(subject, case)


@law("query", examples=25)
def query_follows_the_campaign(subject: Any, case: QueryCase) -> None:
    """Round after round, a strategy goes by the labels that it is given, not by what it remembers.

    A ranking that is cached for a table, or a list of past picks that goes stale, buys rows twice
    or runs dry. No single round shows it.
    """
    given_that(len(case.pool) > case.batch, "there was room for one round only")
    latest: QueryCase | None = case
    for count in range(1, ROUNDS + 1):
        if latest is None:
            return
        picks = latest.answer(subject)
        if count > 1 and not _is_a_batch(latest, picks):
            # What it gets wrong on a table that it has never met is for the other laws to report.
            rescaled = [evolve(latest, X=latest.X * scale) for scale in (2, 1 + 1e-12)]
            expect(
                not all(_is_a_batch(other, other.answer(subject)) for other in rescaled),
                when=f"it is round {count}, and the labels are {latest.labels.tolist()}",
                observed=picks,
                expected=f"{latest.batch} of the rows {latest.pool}",
            )
        latest = latest.after_buying(picks)


def _is_a_batch(case: QueryCase, picks: list[int]) -> bool:
    return len(picks) == case.batch and {*picks} <= {*case.pool}


def _enlarged(case: QueryCase) -> QueryCase | None:
    """Repeat rows until a model has enough to fit, and two random batches are sure to differ."""
    if len({*case.known}) < 2:
        return None
    known = np.flatnonzero(case.labels != UNKNOWN)
    rows = np.concatenate([np.resize(known, max(30, len(known))), np.resize(case.pool, WIDE_POOL)])
    large = evolve(case, X=case.X[rows], labels=case.labels[rows], y=case.y[rows], batch=WIDE_BATCH)
    return _without_ties(large)


def _without_ties(case: QueryCase) -> QueryCase:
    return evolve(case, X=case.X + np.random.default_rng(0).uniform(0, 0.01, case.X.shape))


def _given_large(case: QueryCase) -> None:
    """A failing case is not shrunk to one in which luck would explain it."""
    given_that(len(case.pool) >= WIDE_POOL and case.batch >= WIDE_BATCH and len(case.known) >= 30)
    given_that(len(np.unique(case.X, axis=0)) == len(case.X) and len({*case.known}) >= 2)


@law("query", prepare=_enlarged, examples=15)
def query_has_no_seed_of_its_own(subject: Any, case: QueryCase) -> None:
    """Picks that are scattered over the pool depend on the seed or on the features.

    Picks that depend on neither are a random sample with a hard-coded seed, so every repeat of a
    study is the same repeat. A strategy that reads the table, or takes rows at regular steps, may
    ignore the seed.
    """
    _given_large(case)
    picks = case.answer(subject)
    steps = {*np.diff(sorted(picks))}
    # Regular picks, and ties ordered by an unstable sort, have few distinct gaps.
    others = [*_reseeded(case), *_with_other_tables(case)]
    expect(
        len(steps) <= 6 or any(other.answer(subject, global_seed=1) != picks for other in others),
        observed=f"{picks} whatever the seed and the features",
        expected="other picks for another seed",
    )


@law("query", prepare=_enlarged, opt_in=True, examples=15)
def query_varies_with_its_seed(subject: Any, case: QueryCase) -> None:
    """Another seed gives other picks.

    Ask for this law to declare that a strategy is random. From outside, one that reads the table
    and has a hard-coded seed cannot be told from one that is rightly deterministic.
    """
    _given_large(case)
    picks = case.answer(subject)
    expect(
        any(other.answer(subject) != picks for other in _reseeded(case, 30)),
        observed=f"{picks} for 31 seeds in a row",
        expected="other picks for another seed",
    )


@law("query", prepare=_without_ties, opt_in=True)
def query_ignores_row_order(subject: Any, case: QueryCase) -> None:
    """Reversing a table without ties does not change which rows are picked.

    Otherwise the way a file was sorted decides whom to ask. Random strategies break this, and so
    do those whose scores tie.
    """
    given_that(len(case.X) >= 10 and len({*case.known}) >= 2)
    given_that(all(len({*column}) == len(column) for column in case.X.T), "the table had ties")
    picks = case.answer(subject)
    backwards = evolve(case, X=case.X[::-1], labels=case.labels[::-1]).answer(subject)
    rows = sorted(len(case.X) - 1 - row for row in backwards)
    expect_equal(rows, sorted(picks), when="reversed")


def _reseeded(case: QueryCase, seeds: int = 3) -> Iterator[QueryCase]:
    return (evolve(case, seed=case.seed + step) for step in range(1, seeds + 1))


def _with_other_tables(case: QueryCase) -> Iterator[QueryCase]:
    """Smooth tables and coarse ones, in which equal rows disagree and so make any model unsure."""
    rng = np.random.default_rng(0)
    for levels in (1000, 2, 3, 1000, 2, 5):
        yield evolve(case, X=rng.integers(0, levels, case.X.shape))
