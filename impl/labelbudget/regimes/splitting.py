"""Seeded partitions of rows into train and held-out, and into folds."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.streams import MIXING, SPLITTING, Stream, stream
from labelspec.fields import Floats, InputError, Ints, is_whole, require

Sides = tuple[Ints, Ints]
"""The rows that a model is fitted on, and those that it is scored on, each in ascending order."""

Mask = NDArray[np.bool_]

_ONLY_LATE, _ORDINARY, _OVERSIZED, _ONLY_EARLY = range(4)
"""The priority of a group for holding out. One with only late rows costs train nothing, an
oversized one alone exceeds the held-out share, and one with only early rows adds nothing to it."""


def held_out_rows(rows: int, share: float) -> int:
    require(0 < share < 1, "the held-out share", "between 0 and 1", share)
    require(rows > 1, "the number of rows to split", "at least 2", rows)
    return min(max(round(rows * share), 1), rows - 1)


def split_rows(
    rows: int,
    share: float,
    seed: int,
    stratify: Ints | None = None,
    *,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
) -> Sides:
    """Hold out this share of the rows, as nearly as can be, but leave neither side empty.

    Given each row's class as `stratify`, each class gives its own share, to within a row.
    Given `groups`, whole groups are held out. Given `time`, the latest rows are, whatever the seed
    and the classes, and rows of one moment stay together. Given both, a group that spans the cut
    goes to one side, and its rows from the other side's time are in neither.
    """
    held, draws = held_out_rows(rows, share), stream(seed, SPLITTING)
    require(stratify is None or len(stratify) == rows, "stratify", f"{rows} long", stratify)
    if time is not None:
        early = ~(late := _after_cut(_checked_times(time, rows), rows - held))
    elif groups is not None:
        early = late = np.ones(rows, bool)
    else:
        early = ~(late := _random_holdout(rows, held, draws, stratify))
    if groups is not None:
        early, late = _separate_groups(
            early, late, _group_codes(groups, rows), held / rows, draws, stratify
        )
    if not (early.any() and late.any()):
        raise InputError("no rows can be held out: the earlier and the later ones are of one group")
    return np.flatnonzero(early), np.flatnonzero(late)


def fold_rows(
    rows: int,
    folds: int,
    seed: int,
    stratify: Ints | None = None,
    *,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
) -> list[Sides]:
    """This many folds, or fewer if there are too few rows, groups or moments.

    Each row is held out in one fold, with all of its group. Given `time`, it is forward chaining:
    a fold holds out one period and trains on those before it, so the first is never held out.
    """
    require(is_whole(folds, 2), "the number of folds", "at least 2", folds)
    require(rows > 1, "the number of rows to fold", "at least 2", rows)
    require(stratify is None or len(stratify) == rows, "stratify", f"{rows} long", stratify)
    draws = stream(seed, MIXING)
    members = None if groups is None else _group_codes(groups, rows)
    if time is not None:
        moments = _checked_times(time, rows)
        period = sum(_after_cut(moments, rows * cut / (folds + 1)) for cut in range(1, folds + 1))
        sides = [(period < fold, period == fold) for fold in np.unique(period)[1:]]
        if members is not None:
            sides = [_separate_groups(*both, members, 1 / folds, draws, stratify) for both in sides]
    else:
        fold_of = _assign_folds(rows, folds, draws, stratify, members)
        sides = [(fold_of != fold, fold_of == fold) for fold in np.unique(fold_of)]
    if not (sides := [(seen, unseen) for seen, unseen in sides if seen.any() and unseen.any()]):
        raise InputError("no fold can be made: the earlier and the later rows are of one group")
    return [(np.flatnonzero(seen), np.flatnonzero(unseen)) for seen, unseen in sides]


def _random_holdout(rows: int, held: int, draws: Stream, stratify: Ints | None) -> Mask:
    shuffled = draws.permutation(rows)
    is_held = shuffled < held
    if stratify is not None:
        # Systematic sampling of the shuffled rows, sorted by class.
        quota = (np.arange(rows + 1) * held + rows // 2) // rows
        is_held[shuffled[np.argsort(stratify[shuffled], kind="stable")]] = np.diff(quota) > 0
    return is_held


def _assign_folds(
    rows: int, folds: int, draws: Stream, stratify: Ints | None, groups: Ints | None
) -> Ints:
    """Each row's fold."""
    if groups is None:
        shuffled = draws.permutation(rows)
        if stratify is not None:
            shuffled = shuffled[np.argsort(stratify[shuffled], kind="stable")]
        return np.argsort(shuffled) % folds
    shuffled = _shuffle_groups(groups, draws, stratify)
    sizes = np.bincount(groups)[shuffled]
    middles = np.cumsum(sizes) - sizes / 2
    return np.asarray(middles * folds // rows, np.int64)[np.argsort(shuffled)][groups]


def _after_cut(moments: Floats, before: float) -> Mask:
    """The rows after a cut in time that leaves about `before` rows before it. Ties stay whole."""
    distinct, counts = np.unique(moments, return_counts=True)
    return np.asarray(moments > distinct[np.abs(np.cumsum(counts[:-1]) - before).argmin()])


def _separate_groups(
    early: Mask, late: Mask, groups: Ints, share: float, draws: Stream, stratify: Ints | None
) -> tuple[Mask, Mask]:
    """Train on some groups' early rows, and hold out the others' late rows: about this share."""
    shuffled = _shuffle_groups(groups, draws, stratify)
    earlier, later = (np.bincount(groups, side)[shuffled] for side in (early, late))
    priority = np.full(len(shuffled), _ORDINARY)
    priority[later > share * len(groups)] = _OVERSIZED
    priority[earlier == 0] = _ONLY_LATE
    priority[later == 0] = _ONLY_EARLY
    order = np.argsort(priority, kind="stable")
    held, train = np.cumsum(later[order]), earlier.sum() - np.cumsum(earlier[order])
    error = np.where(held * train > 0, np.abs(held / np.maximum(held + train, 1) - share), np.inf)
    is_held = np.isin(groups, shuffled[order[: error.argmin() + 1]])
    return early & ~is_held, late & is_held


def _shuffle_groups(groups: Ints, draws: Stream, stratify: Ints | None) -> Ints:
    """A stratified shuffle of the groups. A group's stratum is the rarest class among its rows."""
    shuffled = draws.permutation(groups.max() + 1)
    if stratify is None:
        return shuffled
    _, classes, counts = np.unique(stratify, return_inverse=True, return_counts=True)
    rarest = np.full(len(shuffled), len(counts))
    np.minimum.at(rarest, groups, np.argsort(np.argsort(counts, kind="stable"))[classes])
    shuffled = shuffled[np.argsort(rarest[shuffled], kind="stable")]
    sizes = np.bincount(rarest)
    places = np.concatenate([(np.arange(size) + draws.random(1)) / size for size in sizes])
    return shuffled[np.argsort(places, kind="stable")]


def _group_codes(groups: ArrayLike, rows: int) -> Ints:
    require(np.shape(groups) == (rows,), "groups", f"a vector of {rows}", np.shape(groups))
    names, numbers = np.unique(groups, return_inverse=True)
    require(len(names) > 1, "the number of groups to part", "at least 2", len(names))
    return numbers


def _checked_times(time: ArrayLike, rows: int) -> Floats:
    moments = np.asarray(time)
    require(moments.shape == (rows,), "time", f"a vector of {rows}", moments.shape)
    require(np.isfinite(moments).all(), "time", "known for every row", time)
    require(moments.min() < moments.max(), "the number of moments to part", "at least 2", 1)
    return moments
