"""Laws of splits and folds, where rows belong to entities or come in an order in time."""

import math

import numpy as np

from labelspec.fields import Ints
from labelspec.kinds.holdout import HoldoutCase
from labelspec.kinds.implementation import Implementation
from labelspec.law import expect, expect_equal, given_that, law
from labelspec.strategies.holdout import group_noise_cases, holdout_cases
from labelspec.tree import TreeSettings

LUCK = 1e-9
"""The chance, at most, that guessing does well enough on one case to be taken for skill."""

group_law = law("implementation", cases=holdout_cases("groups"), examples=40)
time_law = law("implementation", cases=holdout_cases("time"), examples=40)


@group_law
def a_split_keeps_each_group_on_one_side(subject: Implementation, case: HoldoutCase) -> None:
    """No group has rows both in train and held out.

    Otherwise a model is paid for recognising the entity, which it cannot do with a new one.
    """
    _expect_groups_apart(case, *case.split(subject))


@group_law
def a_fold_keeps_each_group_on_one_side(subject: Implementation, case: HoldoutCase) -> None:
    """No group has rows on both sides of a fold.

    Otherwise the folds choose the model that best remembers entities.
    """
    for seen, unseen in case.each_fold(subject):
        _expect_groups_apart(case, seen, unseen)


@time_law
def no_held_out_row_is_earlier_than_train(subject: Implementation, case: HoldoutCase) -> None:
    """No held-out row is earlier than a train row.

    A model in use has never seen the future.
    """
    _expect_in_order(case, *case.split(subject))


@time_law
def no_fold_learns_from_later_rows(subject: Implementation, case: HoldoutCase) -> None:
    """In a fold, no unseen row is earlier than a seen one."""
    for seen, unseen in case.each_fold(subject):
        _expect_in_order(case, seen, unseen)


@law("implementation", cases=holdout_cases(), examples=40)
def parting_loses_no_row_without_need(subject: Implementation, case: HoldoutCase) -> None:
    """Neither side of a split is empty, and with only groups or only time it lists each row once.

    Holding nothing out would keep every other law of splitting.
    """
    train, held_out = case.split(subject)
    expect(len(train) and len(held_out), observed=(train, held_out), expected="rows on both sides")
    if case.dataset.groups is None or case.dataset.time is None:
        expect_equal(sorted([*train, *held_out]), [*range(len(case.dataset))])


@law("implementation", cases=group_noise_cases(), examples=5)
def a_groups_own_noise_earns_no_skill(subject: Implementation, case: HoldoutCase) -> None:
    """With a coin's toss for each group's label, a deep tree does no better than chance held out.

    Held out at random, the same rows are almost all predicted rightly.
    """
    (train, held_out), rows = case.split(subject), case.dataset
    given_that(len(train) and len(held_out))
    tree = subject.fit_tree(rows.features[train], rows.labels[train], TreeSettings(30, 1))
    accuracy = np.mean(tree.predict(rows.features[held_out]) == rows.labels[held_out])
    tosses = len(np.unique(np.take(np.asarray(rows.groups), held_out)))
    most = 0.5 + math.sqrt(-math.log(LUCK) / (2 * tosses))  # Hoeffding's bound.
    expect(accuracy <= most, observed=accuracy, expected=f"an accuracy of at most {most:.2f}")


def _expect_groups_apart(case: HoldoutCase, seen: Ints, unseen: Ints) -> None:
    groups = np.asarray(case.dataset.groups)
    shared = np.intersect1d(groups[seen], groups[unseen])
    expect_equal(shared, [], of="the groups on both sides", seen=seen, unseen=unseen)


def _expect_in_order(case: HoldoutCase, seen: Ints, unseen: Ints) -> None:
    time = np.asarray(case.dataset.time)
    early = unseen[time[unseen] < time[seen].max(initial=-np.inf)]
    expect_equal(early, [], of="the unseen rows earlier than a seen one", seen=seen, unseen=unseen)
