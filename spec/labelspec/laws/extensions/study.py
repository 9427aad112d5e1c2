"""Laws of a study: the pairing, the controls, the difference and its interval."""

import math
from statistics import fmean

import numpy as np
from attrs import evolve

from labelspec.kinds.study import STUDY, StudyCase, StudyRunner
from labelspec.law import expect, expect_close, expect_equal, given_that, law
from labelspec.probes.studies import paired_differences, studied, unit_of
from labelspec.strategies.studies import redrawn, separable_studies, studies, studies_of_noise
from labelspec.study import INTERVAL, Arm


@law(STUDY, cases=studies, examples=12)
def a_study_runs_its_plan(subject: StudyRunner, case: StudyCase) -> None:
    """A study has as many repeats as planned, and each runs every regime and control at every
    budget."""
    arms = [{*repeat.attempts} for repeat in studied(subject, case).each_repeat]
    expect_equal(arms, [{*case.plan.arms}] * case.plan.repeats)


@law(STUDY, cases=studies, examples=12)
def arms_share_each_split(subject: StudyRunner, case: StudyCase) -> None:
    """In a repeat all arms are scored on the same rows, and none has a label from those rows or
    from their groups.

    Unpaired, a difference would be mostly the luck of two splits.
    """
    for held_out, attempts in studied(subject, case).each_repeat:
        closed = {unit_of(case.dataset, row) for row in held_out}
        for arm, (bought, predicted, known) in attempts.items():
            expect_equal(len(predicted), len(held_out), arm=arm)
            seen = {unit_of(case.dataset, row) for row in (*bought, *known)}
            expect_equal(seen & closed, set(), arm=arm)


@law(STUDY, cases=studies, examples=12)
def repeats_are_drawn_afresh(subject: StudyRunner, case: StudyCase) -> None:
    """Repeats hold out different rows, where rows are held out at random.

    Copies of one draw would agree with each other, and prove nothing.
    """
    dataset = case.dataset
    given_that(len(dataset) >= 10 and dataset.groups is None and dataset.time is None)
    splits = {(*repeat.held_out,) for repeat in studied(subject, case).each_repeat}
    expect(len(splits) > 1, observed=splits, expected="more than one split")


@law(STUDY, cases=studies, examples=12)
def compared_arms_start_and_spend_alike(subject: StudyRunner, case: StudyCase) -> None:
    """Two arms that are compared start from the same known cases, and buy as many labels.

    Only where groups leave a campaign no row to visit does it buy fewer.
    """
    for repeat in studied(subject, case).each_repeat:
        for arm, against, _ in case.plan.comparisons.values():
            one, other = repeat.attempts[arm], repeat.attempts[against]
            expect_equal(one.known, other.known, arm=arm, against=against)
            if case.dataset.groups is None or arm.name not in case.plan.campaigns:
                expect_equal(len(one.bought), len(other.bought), arm=arm, against=against)


@law(STUDY, cases=studies, examples=12)
def an_arm_is_its_regime_run_alone(subject: StudyRunner, case: StudyCase) -> None:
    """Each control, and each regime at each budget, does in a study just what its record does in a
    study of its own.

    So a control is the one that the regime names, and no arm is helped by another's labels.
    """
    together = studied(subject, case).each_repeat
    for arm, regime in case.plan.arms.items():
        if arm.control and case.plan.arms[arm._replace(control=False)].k_means:
            spent = len(together[0].attempts[arm].bought)
            regime = regime.having(budget=spent)  # Few distinct rows make fewer clusters.
        plan = evolve(case.plan, regimes=[regime], budgets=(), repeats=1)
        (alone,) = studied(subject, case._replace(plan=plan)).each_repeat
        expect_equal(together[0].attempts[arm], alone.attempts[Arm(regime.name)], arm=arm)


@law(STUDY, cases=studies, examples=30)
def a_difference_is_the_mean_of_paired_ones(subject: StudyRunner, case: StudyCase) -> None:
    """Each comparison gives the mean, over the repeats, of one arm's score less the other's, and
    the share of repeats in which that is above 0.

    With groups, finds count distinct groups. A known case's group is no find.
    """
    study, expected = studied(subject, case), {}
    for key in case.plan.comparisons:
        if each := paired_differences(case, study, key):
            expected[key] = fmean(each), fmean(difference > 0 for difference in each)
    expect_equal({*study.differences}, {*expected})
    for key, difference in study.differences.items():
        expect_close((difference.mean, difference.won), expected[key], comparison=key)


@law(STUDY, cases=studies, examples=12)
def too_few_repeats_give_no_verdict(subject: StudyRunner, case: StudyCase) -> None:
    """An interval is infinite just where fewer than five repeats could be scored."""
    study = studied(subject, case)
    given_that(study.differences)
    for key, difference in study.differences.items():
        few = len(paired_differences(case, study, key)) < INTERVAL.fewest_repeats
        expect_equal(math.isinf(difference.margin), few, comparison=key, margin=difference.margin)


_TABLES, _MOST_MISSES = 100, 15
"""A 95% interval misses more often than this 4 times in 100,000, and an 80% one 7 times in 8."""


@law(STUDY, cases=studies_of_noise, examples=2)
def an_interval_allows_for_shared_rows(subject: StudyRunner, case: StudyCase) -> None:
    """On 95% of fresh tables from one population, the interval covers the mean difference.

    Repeats share one table, so an interval from their spread alone is far too narrow. Here the
    labels are noise, and the population's difference is the mean over all of the tables.
    """
    rng = np.random.default_rng(case.plan.seed)
    tables = (redrawn(case.dataset, rng) for _ in range(_TABLES))
    results = [studied(subject, case._replace(dataset=table)).differences for table in tables]
    for key in case.plan.comparisons:
        intervals = [result[key] for result in results if key in result]
        truth = fmean(interval.mean for interval in intervals)
        misses = sum(abs(interval.mean - truth) > interval.margin for interval in intervals)
        observed = f"{misses} of {len(intervals)} intervals miss"
        expect(misses <= _MOST_MISSES, observed=observed, expected="about 5%", comparison=key)


@law(STUDY, cases=separable_studies, examples=5)
def a_clear_difference_gets_a_verdict(subject: StudyRunner, case: StudyCase) -> None:
    """Where one column separates two equally common classes, a tree is "better" than the baseline.

    An interval that is wide enough always covers, and says nothing.
    """
    difference = studied(subject, case).differences["supervised", "accuracy"]
    expect_equal(difference.verdict, "better", difference=difference)


@law(STUDY, cases=studies, examples=12)
def workers_change_nothing(subject: StudyRunner, case: StudyCase) -> None:
    """A study's results are identical for any number of workers.

    A figure from a cluster must be one that a laptop can reproduce.
    """
    expect_equal(studied(subject, case._replace(workers=3)), studied(subject, case))
