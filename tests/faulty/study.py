"""Studies with one fault each."""

import math
from statistics import stdev
from typing import NamedTuple

from attrs import evolve

from faulty import caught_by
from labelbudget.checks.subjects import study
from labelspec.kinds.study import StudyCase
from labelspec.probes.studies import paired_differences
from labelspec.study import Repeat


class Result(NamedTuple):
    each_repeat: list
    differences: dict


def _with_controls_of(plan, other_plan, dataset):
    """A study whose controls come from another."""
    ours, theirs = study(dataset, plan, 1), study(dataset, other_plan, 1)
    repeats = [
        Repeat(
            one.held_out,
            {arm: (other if arm.control else one).attempts[arm] for arm in one.attempts},
        )
        for one, other in zip(ours.each_repeat, theirs.each_repeat, strict=True)
    ]
    return Result(repeats, ours.differences)


def _having(plan, **settings):
    return evolve(plan, regimes=[regime.having(**settings) for regime in plan.regimes])


@caught_by("a_study_runs_its_plan", "workers_change_nothing")
def returns_nothing(dataset, plan, workers):
    return None


@caught_by("a_study_runs_its_plan")
def skips_the_further_budgets(dataset, plan, workers):
    return study(dataset, evolve(plan, budgets=()), workers)


@caught_by("arms_share_each_split")
def controls_have_splits_of_their_own(dataset, plan, workers):
    return _with_controls_of(plan, evolve(plan, seed=plan.seed + 1), dataset)


@caught_by("arms_share_each_split", "a_difference_is_the_mean_of_paired_ones")
def forgets_the_groups(dataset, plan, workers):
    return study(evolve(dataset, groups=None), plan, workers)


@caught_by("repeats_are_drawn_afresh")
def repeats_one_draw(dataset, plan, workers):
    once = study(dataset, evolve(plan, repeats=1), workers)
    return Result(once.each_repeat * plan.repeats, once.differences)


@caught_by("compared_arms_start_and_spend_alike")
def controls_get_one_label(dataset, plan, workers):
    search, *others = plan.regimes
    return _with_controls_of(
        plan, evolve(plan, regimes=[evolve(search, budget=1), *others]), dataset
    )


@caught_by("compared_arms_start_and_spend_alike")
def controls_start_from_no_known_case(dataset, plan, workers):
    return _with_controls_of(plan, _having(plan, known_cases=0), dataset)


@caught_by("an_arm_is_its_regime_run_alone")
def controls_get_a_weaker_learner(dataset, plan, workers):
    stump = evolve(plan.regimes[0].learner, depth=0)
    return _with_controls_of(plan, _having(plan, learner=stump), dataset)


@caught_by("a_difference_is_the_mean_of_paired_ones")
def subtracts_the_wrong_way(dataset, plan, workers):
    ours = study(dataset, plan, workers)
    flipped = {key: evolve(one, mean=-one.mean) for key, one in ours.differences.items()}
    return Result(ours.each_repeat, flipped)


@caught_by("too_few_repeats_give_no_verdict")
def always_has_an_interval(dataset, plan, workers):
    ours = study(dataset, plan, workers)
    capped = {key: evolve(one, margin=min(one.margin, 1)) for key, one in ours.differences.items()}
    return Result(ours.each_repeat, capped)


@caught_by("an_interval_allows_for_shared_rows")
def takes_repeats_as_independent(dataset, plan, workers):
    ours, differences = study(dataset, plan, workers), {}
    for key, difference in ours.differences.items():
        each = paired_differences(StudyCase(dataset, plan), ours, key)
        margin = 2 * stdev(each) / math.sqrt(len(each)) if len(each) >= 5 else math.inf
        differences[key] = evolve(difference, margin=margin)
    return Result(ours.each_repeat, differences)


@caught_by("a_clear_difference_gets_a_verdict")
def can_never_tell(dataset, plan, workers):
    ours = study(dataset, plan, workers)
    widened = {key: evolve(one, margin=one.margin + 1) for key, one in ours.differences.items()}
    return Result(ours.each_repeat, widened)


@caught_by("workers_change_nothing")
def seed_for_each_worker(dataset, plan, workers):
    ours = study(dataset, evolve(plan, seed=plan.seed + workers), workers)
    return Result([], ours.differences)
