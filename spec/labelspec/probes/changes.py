"""Perturbations of what a pipeline must not use, each with the predictions that must not move."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple, TypeVar

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from labelspec.fields import Floats, floats
from labelspec.kinds.learner import LearnerCase
from labelspec.kinds.pipeline import PipelineAnswer, PipelineCase, RowMask
from labelspec.law import UnmetCondition, expect, given_that
from labelspec.probes.calls import alike, given_steady, is_varied

WithTable = TypeVar("WithTable", PipelineCase, LearnerCase)

GAPS = 0.2
"""The share of cells that are missing, in a table that is given gaps."""

MOST_GAPS = 0.9
"""One column lacks up to this share, to come near any threshold for dropping sparse columns."""

GROUPS_CHANGED = 5
"""How many groups have their labels changed in one case, one at a time."""

MOMENTS_CHANGED = 5
"""How many cut-off times are tried in one case."""


class Perturbation(NamedTuple):
    case: PipelineCase
    """The case after the change."""

    watched: RowMask
    """The rows whose predictions must stay as they were."""


def expect_unmoved(
    subject: Any,
    case: PipelineCase,
    changes: Callable[[PipelineAnswer], Iterable[Perturbation]],
    purchases: bool = True,
) -> None:
    """No change moves a watched prediction or the `purchases`. The subject may refuse a change."""
    answer, was_seen = case.answer(subject), False
    for other, watched in changes(answer):
        try:
            after = other.answer(subject)
        except UnmetCondition:
            continue
        seen = [int(row) for row in np.flatnonzero(watched) if answer.predictions[row] is not None]
        moved = [row for row in seen if not alike(after.predictions[row], answer.predictions[row])]
        if moved or (purchases and after.bought != answer.bought):
            given_steady(partial(case.answer, subject), answer, times=8)
            given_steady(partial(other.answer, subject), after, times=8)
            observed, expected = (_part(one, moved) for one in (after, answer))
            changed = {"changed_rows": _changed_rows(case, other), "changed_case": other}
            expect(False, **changed, observed=observed, expected=expected)
        was_seen |= bool(seen)
    given_that(was_seen, "no changed table was answered")
    given_that(is_varied(case.held_out_predictions(answer)), "it predicted the same for every row")


def _part(answer: PipelineAnswer, rows: list[int]) -> dict[str, list[Any]]:
    """The predictions that moved or, if none did, the purchases."""
    if rows:
        return {"rows": rows, "are predicted": [answer.predictions[row] for row in rows]}
    return {"bought": answer.bought}


def sometimes_with_gaps(case: WithTable) -> WithTable:
    """The case, perhaps with missing values.

    Half of the time, with some cells missing. A user's frame has only the gaps that it has.
    """
    rng = _generator(case)
    if case.form.columns or rng.random() < 0.5:
        return case
    names = ["X", "X_new"] if isinstance(case, LearnerCase) else ["X"]
    tables = {name: getattr(case, name) for name in names}
    shares = np.full(case.X.shape[1], GAPS)
    shares[rng.integers(len(shares))] = rng.uniform(GAPS, MOST_GAPS)
    gappy: Any = {
        name: np.where(rng.random(X.shape) < shares, np.nan, X) for name, X in tables.items()
    }
    return evolve(case, **gappy)


def unbought_labels(case: PipelineCase, answer: PipelineAnswer) -> Iterator[Perturbation]:
    """Change the unbought labels. In a time series, later rows may use a held-out label."""
    rng = _generator(case)
    unbought = ~np.isin(np.arange(len(case.y)), answer.bought)
    if case.budget is None:
        unbought |= case.held_out
    for y, alone in zip(_other_labels(case, answer, rng), cycle([False, True]), strict=False):
        changed, watched = unbought, np.ones_like(unbought)
        if case.time is not None:
            late = _from_some_moment(case, rng)
            if alone:
                late = np.arange(len(late)) == late.argmax()
            changed, watched = unbought & (late | ~case.held_out), _before(case, late)
            watched[late.argmax()] = (case.time[late] == case.time[late][0]).sum() == 1
        if other := _with_labels(case, changed, y, rng):
            yield Perturbation(other, watched)


def held_out_features(case: PipelineCase) -> Iterator[Perturbation]:
    """Some held-out rows change: the latest, or those of some entities, or any."""
    rng = _generator(case)
    for X, share in _other_features(case, rng):
        if case.time is not None:
            changed = _from_some_moment(case, rng)
            watched = _before(case, changed)
        else:
            groups = np.arange(len(X)) if case.groups is None else case.groups
            held_out = rng.permutation(np.unique(groups[case.held_out]))
            chosen = np.isin(groups, held_out[: max(1, int(len(held_out) * share))])
            changed, watched = chosen & case.held_out, ~chosen
        other = _with_features(case, changed, X, rng)
        if other != case:
            yield Perturbation(other, watched)


def shared_groups(case: PipelineCase, answer: PipelineAnswer) -> Iterator[Perturbation]:
    """The labels of one held-out entity's train rows change. Its held-out rows are watched."""
    assert case.groups is not None
    rng = _generator(case)
    y = next(_other_labels(case, answer, rng))
    for group in rng.permutation(np.unique(case.groups[case.shares_a_group]))[:GROUPS_CHANGED]:
        rows = case.groups == group
        if other := _with_labels(case, rows & ~case.held_out, y, rng):
            yield Perturbation(other, rows & case.held_out)


def the_future(case: PipelineCase, answer: PipelineAnswer) -> Iterator[Perturbation]:
    """Features and labels change from some held-out moment on. The rows before it are watched."""
    rng = _generator(case)
    y, step = next(_other_labels(case, answer, rng)), _large_step(case)
    for _ in range(MOMENTS_CHANGED):
        changed = _from_some_moment(case, rng)
        relabelled = _with_labels(case, changed, y, rng) or case
        # Only the last row or two may be affected, and only by a change in one direction.
        for start, X in [(relabelled, case.X + step), (case, case.X - step)]:
            other = _with_features(start, changed, X, rng)
            yield Perturbation(other, _before(case, changed))


def _generator(case: PipelineCase | LearnerCase) -> np.random.Generator:
    """A generator seeded by the case, so that a reproduction makes the same changes."""
    rows = case.held_out if isinstance(case, PipelineCase) else case.X_new
    return np.random.default_rng(
        [zlib.crc32(np.nan_to_num(one).tobytes()) for one in (case.X, rows)]
    )


def _changed_rows(case: PipelineCase, other: PipelineCase) -> NDArray[Any]:
    same_cells = (case.X == other.X) | (np.isnan(case.X) & np.isnan(other.X))
    return np.flatnonzero(~same_cells.all(axis=1) | (case.y != other.y))


def _from_some_moment(case: PipelineCase, rng: np.random.Generator) -> RowMask:
    assert case.time is not None
    late: RowMask = case.held_out & (case.time >= rng.choice(case.time[case.held_out]))
    return late


def _before(case: PipelineCase, rows: RowMask) -> RowMask:
    assert case.time is not None
    earlier: RowMask = case.time < case.time[rows].min()
    return earlier


def _other_labels(
    case: PipelineCase, answer: PipelineAnswer, rng: np.random.Generator
) -> Iterator[NDArray[Any]]:
    """Labels that have little in common with the true ones. The first differs on every row."""
    values, place = np.unique(case.y, return_inverse=True)
    opposite = np.roll(values, max(1, len(values) // 2))
    yield opposite[place]
    ends = values[[0, -1]] * [0.1, 10] if case.y.dtype.kind == "f" else rng.permutation(values)[:3]
    yield from (np.full_like(case.y, value) for value in ends)
    if case.form.gives == "classes":  # The chosen model is then wrong on every row.
        guesses = [guess if isinstance(guess, int) else 0 for guess in answer.predictions]
        yield opposite[np.searchsorted(values, guesses) % len(values)]
    column = np.nan_to_num(rng.choice(case.X, axis=1))
    yield np.where(column > np.median(column), values[0], values[-1])
    yield rng.choice(values, len(case.y))


def _with_labels(
    case: PipelineCase, changed: RowMask, labels: NDArray[Any], rng: np.random.Generator
) -> PipelineCase | None:
    """With these rows' labels changed, but the same classes in existence. None if that fails."""
    y = np.where(changed, labels, case.y)
    if y.dtype.kind != "f":
        for label in np.setdiff1d(case.y, y):
            y[rng.choice(np.flatnonzero(case.y == label))] = label
        if {*y.tolist()} != {*case.y.tolist()}:
            return None
    return evolve(case, y=y) if (y != case.y).any() else None


def _large_step(case: PipelineCase) -> Floats:
    """For each column, a step that takes any cell far beyond all the others."""
    return floats(10 * np.ceil(np.ptp(np.nan_to_num(case.X), axis=0) + 1))


def _other_features(case: PipelineCase, rng: np.random.Generator) -> Iterator[tuple[Floats, float]]:
    """Plausible values, absurd ones, and more or fewer gaps, each with its share of held-out rows.

    It takes many rows to move a median. Few will move a mean, and leave more rows to show it.
    """
    X, step, many, few = case.X, _large_step(case), 0.8, 0.15
    rows, width = X.shape
    one_column = np.arange(width) == rng.integers(width)
    yield X[rng.choice(case.train, rows)], many
    yield X + step, many
    yield X - step, many
    yield X + step * np.round(rng.uniform(-1, 1, width), 1), few
    yield X + 100 * step * one_column * rng.integers(1, 10, (rows, 1)), few
    # A tree is indifferent to scaling, until the scale is so large that all rows round alike.
    yield np.full_like(X, 1e17), few
    if (has_gaps := np.isnan(X).any(axis=0)).any():
        yield np.where(has_gaps, np.nan, X), many
        yield np.nan_to_num(X), many


def _with_features(
    case: PipelineCase, changed: RowMask, features: Floats, rng: np.random.Generator
) -> PipelineCase:
    X = np.where(changed[:, None], features, case.X)
    for at, column in enumerate(case.form.columns):
        cells = case.X[:, at]
        if column.role == "text":
            X[:, at] = np.where(changed, cells[rng.choice(case.train, len(X))], cells)
        elif column.role == "category":
            X[:, at] = _other_categories(cells, case.held_out, changed, rng)
        elif column.levels:
            X[:, at] = cells
    return evolve(case, X=X)


def _other_categories(
    cells: Floats, held_out: RowMask, changed: RowMask, rng: np.random.Generator
) -> Floats:
    """One category takes over, but each keeps its first held-out row.

    So counts change, while one-hot encoding and a list of held-out customers come out as before.
    """
    rows = np.flatnonzero(held_out)
    firsts = rows[np.unique(cells[rows], return_index=True)[1]]
    winner, place = rng.choice(firsts), np.arange(len(cells))
    return np.where(changed & (place > winner) & ~np.isin(place, firsts), cells[winner], cells)
