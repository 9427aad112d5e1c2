"""A study's scores, recomputed from what each arm bought and predicted."""

from statistics import fmean

from labelspec.data import Dataset
from labelspec.kinds.study import StudyCase, StudyRunner
from labelspec.law import expect
from labelspec.study import Arm, Repeat, Score, StudyResult


def studied(subject: StudyRunner, case: StudyCase) -> StudyResult:
    """The subject's result on this case, which must have the shape of a study."""
    result = subject(*case)
    expect(isinstance(result, StudyResult), observed=result, expected="repeats and differences")
    return result


def unit_of(dataset: Dataset, row: int) -> int:
    """The unit of observation: the row's group or, with no groups, the row."""
    return row if dataset.groups is None else int(dataset.groups[row])


def paired_differences(case: StudyCase, study: StudyResult, key: tuple[str, str]) -> list[float]:
    """One arm's score less the other's, in each repeat in which that score is defined."""
    arm, against, score = case.plan.comparisons[key]
    pairs = (
        (_score(case, repeat, arm, score), _score(case, repeat, against, score))
        for repeat in study.each_repeat
    )
    return [round(one - other, 12) for one, other in pairs if one is not None and other is not None]


def _score(case: StudyCase, repeat: Repeat, arm: Arm, score: Score) -> float | None:
    """An arm's score in one repeat.

    None for a balanced accuracy, unless the held-out rows have positives and others.
    """
    dataset, (bought, predicted, known) = case.dataset, repeat.attempts[arm]
    if score == "found":
        finds = bought[dataset.labels[bought] == case.plan.campaigns[arm.name]]
        found, given = ({unit_of(dataset, row) for row in rows} for rows in (finds, known))
        return len(found - given)
    truth = dataset.labels[repeat.held_out]
    if score == "accuracy":
        return fmean(predicted == truth)
    if {*(truth == len(dataset.classes) - 1)} != {True, False}:
        return None
    return fmean(fmean(predicted[truth == label] == label) for label in {*truth})
