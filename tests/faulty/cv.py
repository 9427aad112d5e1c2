"""Cross-validators with one fault each."""

import numpy as np

from faulty import caught_by


class Blocks:
    """Sound: each quarter of the rows is held out in turn."""

    def get_n_splits(self, X=None, y=None, groups=None):
        return 4

    def split(self, X, y=None, groups=None):
        rows = np.arange(len(X))
        for held_out in np.array_split(rows, 4):
            yield np.setdiff1d(rows, held_out), held_out


@caught_by("cv_answers")
class CountsFromOne(Blocks):
    def split(self, X, y=None, groups=None):
        return [(train + 1, held_out + 1) for train, held_out in super().split(X)]


@caught_by("cv_keeps_the_sides_apart")
class RoundsItsBlocksOutwards(Blocks):
    def split(self, X, y=None, groups=None):
        for fold, (train, _) in enumerate(super().split(X)):
            yield train, np.arange(fold * len(X) // 4, -(-(fold + 1) * len(X) // 4))


@caught_by("cv_keeps_groups_apart")
class GroupBlocks(Blocks):
    """It forgets the groups altogether, and only its name tells."""


@caught_by("cv_keeps_groups_apart")
class SortsThenCuts(Blocks):
    """Only what it nearly does tells."""

    def split(self, X, y=None, groups=None):
        order = np.argsort(groups)
        return [(order[train], order[held_out]) for train, held_out in super().split(X)]


@caught_by("cv_never_trains_on_the_future")
class TimeBlocks(Blocks):
    pass


@caught_by("cv_never_trains_on_the_future")
class TakesOneRowTooMany:
    def split(self, X, y=None, groups=None):
        for start in range(len(X) // 2, len(X) - 10, 10):
            yield [*range(start), start + 10], range(start, start + 10)


@caught_by("cv_counts_its_folds")
class SkipsItsFirstFold(Blocks):
    def split(self, X, y=None, groups=None):
        return [*super().split(X)][1:]


@caught_by("cv_leaves_inputs_alone")
class ShufflesTheGroupsInPlace(Blocks):
    def split(self, X, y=None, groups=None):
        np.random.default_rng(0).shuffle(groups)
        return super().split(X)
