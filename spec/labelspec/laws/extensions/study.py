"""Laws of a study: the pairing, the controls, the difference and its interval."""

import math
from itertools import permutations
from statistics import fmean, variance

from attrs import evolve

from labelspec.kinds.study import STUDY, StudyCase, Subject
from labelspec.law import expect, expect_close, expect_equal, given_that, law
from labelspec.probes.studies import (
    by_unit,
    centred,
    scored,
    student_share,
    studied,
    total,
    unit_of,
    weights,
)
from labelspec.strategies.studies import studies
from labelspec.study import INTERVAL, Arm


@law(STUDY, cases=studies, examples=12)
def a_study_runs_its_plan(subject: Subject, case: StudyCase) -> None:
    """A study has as many repeats as planned, and each runs every regime and control at every
    budget."""
    arms = [{*repeat.attempts} for repeat in studied(subject, case).each_repeat]
    expect_equal(arms, [{*case.plan.arms}] * case.plan.repeats)


@law(STUDY, cases=studies, examples=12)
def arms_share_each_split(subject: Subject, case: StudyCase) -> None:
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
def repeats_are_drawn_afresh(subject: Subject, case: StudyCase) -> None:
    """Repeats hold out different rows, where rows are held out at random.

    Copies of one draw would agree with each other, and prove nothing.
    """
    dataset = case.dataset
    given_that(len(dataset) >= 10 and dataset.groups is None and dataset.time is None)
    splits = {(*repeat.held_out,) for repeat in studied(subject, case).each_repeat}
    expect(len(splits) > 1, observed=splits, expected="more than one split")


@law(STUDY, cases=studies, examples=12)
def compared_arms_start_and_spend_alike(subject: Subject, case: StudyCase) -> None:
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
def an_arm_is_its_regime_run_alone(subject: Subject, case: StudyCase) -> None:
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
def a_difference_is_the_mean_of_paired_ones(subject: Subject, case: StudyCase) -> None:
    """Each comparison gives the mean, over the repeats, of one arm's score less the other's, and
    the share of repeats in which that is above 0.

    With groups, finds count distinct groups. A known case's group is no find.
    """
    study, expected = studied(subject, case), {}
    for key in case.plan.comparisons:
        if each := [total(parts) for _, parts in scored(case, study, key)]:
            expected[key] = fmean(each), fmean(difference > 0 for difference in each)
    expect_equal({*study.differences}, {*expected})
    for key, difference in study.differences.items():
        expect_close((difference.mean, difference.won), expected[key], comparison=key)


@law(STUDY, cases=studies, examples=12)
def too_few_repeats_give_no_verdict(subject: Subject, case: StudyCase) -> None:
    """An interval is infinite just where fewer than five repeats could be scored."""
    study = studied(subject, case)
    given_that(study.differences)
    for key, difference in study.differences.items():
        few = len(scored(case, study, key)) < INTERVAL.fewest_repeats
        expect_equal(math.isinf(difference.margin), few, comparison=key, margin=difference.margin)


@law(STUDY, cases=studies, examples=30)
def an_interval_allows_for_shared_rows(subject: Subject, case: StudyCase) -> None:
    """An interval holds 95% of Student's distribution about the five variances of `Interval`, with
    the group as its unit.

    Repeats share one table, so their own spread alone would promise far too much.
    """
    study, dataset = studied(subject, case), case.dataset
    margins = {key: one.margin for key, one in study.differences.items() if one.margin < math.inf}
    given_that(margins)
    rows = [*range(len(dataset))]
    for key, margin in margins.items():
        (arm, _, score), repeats = case.plan.comparisons[key], scored(case, study, key)
        spread = variance(total(parts) for _, parts in repeats)
        sways = by_unit(dataset, (centred(parts) for _, parts in repeats))
        purchases = [{*repeat.attempts[arm].bought} for repeat, _ in repeats]
        labels = fmean(map(len, purchases))
        shared = fmean(len(one & other) for one, other in permutations(purchases, 2))
        overlap = labels and min(shared / labels, INTERVAL.most_overlap)
        one_unit = sum(weight**2 for weight in by_unit(dataset, [weights(dataset, rows, score)]))
        variances = (
            spread / len(repeats),
            INTERVAL.roles * sum((sway / len(repeats)) ** 2 for sway in sways),
            INTERVAL.model_share * spread * overlap / (1 - overlap),
            overlap and overlap * (INTERVAL.label_sway[score] / labels) ** 2,
            1 if score == "found" else one_unit**2,
        )
        freedom = min(len(repeats), len(sways)) - 1
        held = student_share(margin / math.sqrt(sum(variances)), freedom)
        close = math.isclose(held, INTERVAL.confidence, abs_tol=1e-6)
        expect(close, observed=held, expected=INTERVAL.confidence, comparison=key, margin=margin)


@law(STUDY, cases=studies, examples=12)
def workers_change_nothing(subject: Subject, case: StudyCase) -> None:
    """A study's results are identical for any number of workers.

    A figure from a cluster must be one that a laptop can reproduce.
    """
    expect_equal(studied(subject, case._replace(workers=3)), studied(subject, case))
