"""Splits and folds on awkward groups and times. The laws cover the usual ones."""

import numpy as np
import pytest

from labelbudget.regimes.splitting import fold_rows, split_rows
from labelspec.data import Dataset, Split
from labelspec.fields import InputError

ROWS = 200
GROUPS, YEARS = np.divmod(np.arange(ROWS), 10)


@pytest.mark.parametrize("seed", range(5))
def test_a_huge_group_stays_in_train(seed):
    groups = np.maximum(np.arange(ROWS) - 120, 0)
    _, held_out = split_rows(ROWS, 0.2, seed, groups=groups)
    assert len(held_out) == 40
    assert groups[held_out].all()


@pytest.mark.parametrize("seed", range(5))
def test_the_groups_of_a_rare_class_are_shared_out(seed):
    labels = (GROUPS < 4) & (YEARS == 0)
    assert labels[split_rows(ROWS, 0.25, seed, labels, groups=GROUPS)[1]].sum() == 1


def test_rows_of_one_moment_stay_together_whatever_the_seed():
    for seed in range(3):
        assert {*YEARS[split_rows(ROWS, 0.23, seed, time=YEARS)[1]]} == {8, 9}


def test_a_panel_gives_the_late_rows_of_new_groups():
    train, held_out = split_rows(ROWS, 0.2, 0, groups=GROUPS, time=YEARS)
    assert (len(train), len(held_out)) == (80, 20)
    Split(Dataset(np.ones((ROWS, 1)), YEARS, groups=GROUPS, time=YEARS), train, held_out)


def test_groups_that_follow_each_other_in_time_lose_no_row():
    train, held_out = split_rows(ROWS, 0.2, 0, groups=GROUPS, time=np.arange(ROWS))
    assert (train.tolist(), held_out.tolist()) == ([*range(160)], [*range(160, ROWS)])


def test_there_are_no_more_folds_than_groups_or_later_moments():
    assert len(fold_rows(ROWS, 5, 0, groups=np.arange(ROWS) > 0)) == 2
    assert len(fold_rows(ROWS, 5, 0, time=YEARS % 3)) == 2
    assert len(fold_rows(3, 5, 0)) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": np.zeros(ROWS)}, "number of groups to part must be at least 2"),
        ({"time": np.zeros(ROWS)}, "number of moments to part must be at least 2"),
        ({"groups": GROUPS[1:]}, "groups must be a vector of 200"),
        ({"time": np.where(YEARS, YEARS, np.nan)}, "time must be known for every row"),
    ],
)
def test_rows_that_cannot_be_parted(options, message):
    for part, amount in (split_rows, 0.3), (fold_rows, 3):
        with pytest.raises(InputError, match=message):
            part(ROWS, amount, 0, **options)


@pytest.mark.parametrize(
    ("options", "held_out", "message"),
    [
        ({"groups": [0, 1, 1]}, [2], "groups on both sides"),
        ({"time": [0, 2, 1]}, [2], "earlier than a train row"),
        ({"groups": [0, 1, 2]}, [], "exactly once"),
        ({"groups": [0, 1, 2], "time": [0, 1, 1]}, [1], "exactly once"),
        ({"time": [0, 1]}, [2], "Dataset.time must be 3 long"),
    ],
)
def test_a_split_that_leaks_cannot_be_made(options, held_out, message):
    with pytest.raises(InputError, match=message):
        Split(Dataset([[0], [1], [2]], [0, 1, 0], **options), [0, 1], held_out)
