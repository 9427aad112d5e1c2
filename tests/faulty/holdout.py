"""Implementations whose splits or folds mishandle groups or time."""

import numpy as np

from faulty.implementation import instead_of
from labelbudget import fold_rows, split_rows


@instead_of(
    "split_rows", "a_split_keeps_each_group_on_one_side", "a_groups_own_noise_earns_no_skill"
)
def ignores_groups(rows, share, seed, groups=None, time=None):
    return split_rows(rows, share, seed, time=time)


@instead_of("split_rows", "a_split_keeps_each_group_on_one_side")
def time_overrules_groups(rows, share, seed, groups=None, time=None):
    return split_rows(rows, share, seed, groups=groups if time is None else None, time=time)


@instead_of("fold_rows", "a_fold_keeps_each_group_on_one_side")
def stratifies_by_group(rows, folds, seed, groups=None, time=None):
    return fold_rows(rows, folds, seed, groups, time=time)


@instead_of("split_rows", "no_held_out_row_is_earlier_than_train")
def takes_the_rows_to_be_in_order(rows, share, seed, groups=None, time=None):
    return split_rows(rows, share, seed, time=np.arange(rows))


@instead_of("fold_rows", "no_fold_learns_from_later_rows")
def takes_moments_for_groups(rows, folds, seed, groups=None, time=None):
    return fold_rows(rows, folds, seed, groups=time)


@instead_of("split_rows", "parting_loses_no_row_without_need")
def holds_out_one_row_of_each_group(rows, share, seed, groups=None, time=None):
    train, held_out = split_rows(rows, share, seed, groups=groups, time=time)
    return train, held_out if groups is None else held_out[np.unique(groups[held_out], True)[1]]
