"""A study's interval against the formula of `labelspec.study.Interval`, worked out row by row."""

import math
from collections.abc import Hashable, Iterable
from itertools import permutations
from statistics import fmean, variance

import numpy as np

from algorithms import for_all
from labelbudget.checks import subjects
from labelspec.data import Dataset
from labelspec.kinds.study import StudyCase
from labelspec.law import expect, given_that
from labelspec.probes.studies import studied, unit_of
from labelspec.strategies.studies import studies
from labelspec.study import INTERVAL, Comparison, Repeat, Score, StudyResult

Parts = dict[Hashable, dict[int, float]]
"""What each row adds to a difference, by stratum: all rows, a class, or an arm's visits."""


def weights(dataset: Dataset, rows: list[int], score: Score) -> Parts:
    """What each of these rows counts for in an accuracy. Balanced, each class counts alike."""
    strata: dict[int, list[int]] = {}
    for row in rows:
        strata.setdefault(dataset.labels[row] if score == "balanced_accuracy" else 0, []).append(
            row
        )
    return {key: dict.fromkeys(some, 1 / len(some) / len(strata)) for key, some in strata.items()}


def finds(dataset, attempt, sought):
    """1 for each visit that turned up a positive in a unit with none known before, and else 0."""
    closed, found = {unit_of(dataset, row) for row in attempt.known}, {}
    for row in attempt.bought.tolist():
        found[row] = float(dataset.labels[row] == sought and unit_of(dataset, row) not in closed)
        if found[row]:
            closed.add(unit_of(dataset, row))
    return found


def parts(case: StudyCase, repeat: Repeat, comparison: Comparison) -> Parts | None:
    """None for a balanced accuracy, unless positives are held out and others too."""
    dataset, rows = case.dataset, repeat.held_out.tolist()
    one, other = repeat.attempts[comparison.arm], repeat.attempts[comparison.against]
    if comparison.score == "found":
        sought = case.plan.campaigns[comparison.arm.name]
        lost = {row: -found for row, found in finds(dataset, other, sought).items()}
        return {"arm": finds(dataset, one, sought), "against": lost}
    truth = dataset.labels[rows]
    positives = np.count_nonzero(truth == len(dataset.classes) - 1)
    if comparison.score == "balanced_accuracy" and not 0 < positives < len(rows):
        return None
    ahead = dict(zip(rows, 1 * (one.predicted == truth) - (other.predicted == truth), strict=True))
    return {
        key: {row: weight * ahead[row] for row, weight in stratum.items()}
        for key, stratum in weights(dataset, rows, comparison.score).items()
    }


def scored(case: StudyCase, study: StudyResult, key: tuple[str, str]) -> list[tuple[Repeat, Parts]]:
    """The repeats in which a comparison can be made, each with its parts."""
    each = [(one, parts(case, one, case.plan.comparisons[key])) for one in study.each_repeat]
    return [(repeat, made) for repeat, made in each if made is not None]


def total(made: Parts) -> float:
    return round(sum(sum(stratum.values()) for stratum in made.values()), 12)


def centred(made: Parts) -> Parts:
    """Each part less the mean of its stratum's."""
    means = {key: fmean(stratum.values()) for key, stratum in made.items() if stratum}
    return {key: {row: part - means[key] for row, part in made[key].items()} for key in means}


def by_unit(dataset: Dataset, several: Iterable[Parts]) -> list[float]:
    """The sum of each unit's parts."""
    sums = {unit_of(dataset, row): 0.0 for row in range(len(dataset))}
    for made in several:
        for stratum in made.values():
            for row, part in stratum.items():
                sums[unit_of(dataset, row)] += part
    return [*sums.values()]


def student_share(point: float, freedom: int) -> float:
    """The share of Student's distribution within so far of 0, by summing its density in angle."""
    steps = (np.arange(2000) + 0.5) / 2000

    def area(angle: float) -> float:
        return float(angle * np.mean(np.cos(angle * steps) ** (freedom - 1)))

    return area(np.arctan(point / np.sqrt(freedom))) / area(np.pi / 2)


@for_all(studies, examples=30, subject=subjects.study)
def test_an_interval_has_the_five_variances(subject, case):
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
