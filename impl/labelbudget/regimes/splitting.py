"""Seeded partitions of rows into train and held-out, and into folds."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labelbudget.learners.streams import MIXING, SPLITTING, Stream, stream
from labelspec.fields import Floats, InputError, Ints, is_whole, require

Sides = tuple[Ints, Ints]
"""The rows that a model is fitted on, and those that it is scored on, each in ascending order."""

Mask = NDArray[np.bool_]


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
        early = ~(late := _from_cut(_moments(time, rows), rows - held))
    elif groups is not None:
        early = late = np.ones(rows, bool)
    else:
        early = ~(late := _at_random(rows, held, draws, stratify))
    if groups is not None:
        early, late = _apart(early, late, _numbered(groups, rows), held / rows, draws, stratify)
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

    Each row is unseen in one fold, with all of its group. Given `time`, a fold is a stretch of it,
    seen from the rows before it, so the first stretch is never unseen.
    """
    require(is_whole(folds, 2), "the number of folds", "at least 2", folds)
    require(rows > 1, "the number of rows to fold", "at least 2", rows)
    require(stratify is None or len(stratify) == rows, "stratify", f"{rows} long", stratify)
    draws = stream(seed, MIXING)
    members = None if groups is None else _numbered(groups, rows)
    if time is not None:
        moments = _moments(time, rows)
        stretch = sum(_from_cut(moments, rows * cut / (folds + 1)) for cut in range(1, folds + 1))
        sides = [(stretch < fold, stretch == fold) for fold in np.unique(stretch)[1:]]
        if members is not None:
            sides = [_apart(*both, members, 1 / folds, draws, stratify) for both in sides]
    else:
        dealt = _dealt(rows, folds, draws, stratify, members)
        sides = [(dealt != fold, dealt == fold) for fold in np.unique(dealt)]
    if not (sides := [(seen, unseen) for seen, unseen in sides if seen.any() and unseen.any()]):
        raise InputError("no fold can be made: the earlier and the later rows are of one group")
    return [(np.flatnonzero(seen), np.flatnonzero(unseen)) for seen, unseen in sides]


def _at_random(rows: int, held: int, draws: Stream, stratify: Ints | None) -> Mask:
    mixed = draws.permutation(rows)
    is_held = mixed < held
    if stratify is not None:
        # With the rows lined up by class, those held out are evenly spaced along the line.
        quota = (np.arange(rows + 1) * held + rows // 2) // rows
        is_held[mixed[np.argsort(stratify[mixed], kind="stable")]] = np.diff(quota) > 0
    return is_held


def _dealt(
    rows: int, folds: int, draws: Stream, stratify: Ints | None, groups: Ints | None
) -> Ints:
    """Each row's fold."""
    if groups is None:
        line = draws.permutation(rows)
        if stratify is not None:
            line = line[np.argsort(stratify[line], kind="stable")]
        return np.argsort(line) % folds
    line = _lined_up(groups, draws, stratify)
    sizes = np.bincount(groups)[line]
    middles = np.cumsum(sizes) - sizes / 2
    return np.asarray(middles * folds // rows, np.int64)[np.argsort(line)][groups]


def _from_cut(moments: Floats, before: float) -> Mask:
    """The later rows, if time is cut between the two moments that leave nearest so many before."""
    distinct, counts = np.unique(moments, return_counts=True)
    return np.asarray(moments > distinct[np.abs(np.cumsum(counts[:-1]) - before).argmin()])


def _apart(
    early: Mask, late: Mask, groups: Ints, share: float, draws: Stream, stratify: Ints | None
) -> tuple[Mask, Mask]:
    """The early rows of some groups and the late rows of the others, about this share of both."""
    line = _lined_up(groups, draws, stratify)
    earlier, later = (np.bincount(groups, side)[line] for side in (early, late))
    # Held out first is a group with nothing to give train; last, one that would fill the quota.
    turn = np.select([later == 0, earlier == 0, later > share * len(groups)], [3, 0, 2], 1)
    order = np.argsort(turn, kind="stable")
    held, train = np.cumsum(later[order]), earlier.sum() - np.cumsum(earlier[order])
    miss = np.where(held * train > 0, np.abs(held / np.maximum(held + train, 1) - share), np.inf)
    is_held = np.isin(groups, line[order[: miss.argmin() + 1]])
    return early & ~is_held, late & is_held


def _lined_up(groups: Ints, draws: Stream, stratify: Ints | None) -> Ints:
    """The groups at random, with those of each class spread evenly. A group's is its rarest."""
    line = draws.permutation(groups.max() + 1)
    if stratify is None:
        return line
    _, classes, counts = np.unique(stratify, return_inverse=True, return_counts=True)
    rarest = np.full(len(line), len(counts))
    np.minimum.at(rarest, groups, np.argsort(np.argsort(counts, kind="stable"))[classes])
    line = line[np.argsort(rarest[line], kind="stable")]
    sizes = np.bincount(rarest)
    places = np.concatenate([(np.arange(size) + draws.random(1)) / size for size in sizes])
    return line[np.argsort(places, kind="stable")]


def _numbered(groups: ArrayLike, rows: int) -> Ints:
    require(np.shape(groups) == (rows,), "groups", f"a vector of {rows}", np.shape(groups))
    names, numbers = np.unique(groups, return_inverse=True)
    require(len(names) > 1, "the number of groups to part", "at least 2", len(names))
    return numbers


def _moments(time: ArrayLike, rows: int) -> Floats:
    moments = np.asarray(time)
    require(moments.shape == (rows,), "time", f"a vector of {rows}", moments.shape)
    require(np.isfinite(moments).all(), "time", "known for every row", time)
    require(moments.min() < moments.max(), "the number of moments to part", "at least 2", 1)
    return moments
