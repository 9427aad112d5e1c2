"""Measures what leaks are worth, by running the file with them mended."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from attrs import Factory, define

from labelcheck.script.directions import may_flatter
from labelcheck.script.judging.assessments import Assessment, by_rows
from labelcheck.script.judging.findings import Finding, Inquiry
from labelcheck.script.judging.mending import merged, needs_a_run, plan, splits_anew
from labelcheck.script.judging.resampling import noise
from labelspec.kinds.script import Place

MOST_SPLITS, MOST_FOLDS, MOST_LEAKS = 2, 5, 4
"""Each costs a run."""

FEWEST_NEW_SPLITS = 3

MOST_SCORES = 8
"""Of one split, the last so many compete to be the one by which its leaks are sized."""


@define
class Sizes:
    without_leaks: dict[int, float] = Factory(dict)
    noises: dict[int, float] = Factory(dict)
    """Both by the step of a score."""

    alone: dict[Place, tuple[Assessment, float]] = Factory(dict)
    """For each leaking line, a score and its value with just that line mended."""

    together: dict[Place, Assessment] = Factory(dict)
    """The lines whose leaks are within a score's noise even when taken together."""

    def fall(self, each: Assessment, value: float) -> float:
        """In units of the score's noise."""
        assert each.score.value is not None
        change = abs(each.score.value - value)
        return change / max(
            self.noises.get(each.score.step, 0), 1e-3 * abs(each.score.value), 1e-12
        )

    def flattery(self, each: Assessment, value: float) -> float:
        """The fall, which is negative if the mended score is the better one."""
        is_worse = may_flatter(each.score.metric, each.score.value or 0, value)
        return self.fall(each, value) * (1 if is_worse else -1)


def measure(inquiry: Inquiry) -> Sizes:
    sizes, found = Sizes(), defaultdict(list)
    for finding in inquiry.findings:
        if finding.each.score.value is not None:
            found[finding.each.score.step].append(finding)
    # A score that was summed over folds is represented by its first.
    leads = [next(it for it in inquiry.tested if it.score.step == step) for step in found]
    groups = [*{group[-1].score.place: group for group in by_rows(leads)}.values()]
    groups.sort(key=lambda group: (group[-1].is_final, not group[-1].is_folded))
    groups = groups[::-1][:MOST_SPLITS]
    jobs = [(group, [it for each in group for it in found[each.score.step]]) for group in groups]
    falls = []
    for group, runs in zip(groups, _estimates(inquiry, jobs), strict=True):
        tries = {step: [run[step] for run in runs if step in run] for step in runs[0]}
        values = {step: float(np.mean(its)) for step, its in tries.items()}
        sizes.without_leaks |= values
        measured = [each for each in group if each.score.step in values][-MOST_SCORES:]
        for score in (each.score for each in measured):
            # Splits by an entity differ by more than the rows of one would suggest.
            its = tries[score.step]
            spread = np.std(its) / max(len(its) - 1, 1) ** 0.5
            sizes.noises[score.step] = max(noise(inquiry.first, score), spread)
        ranked = {sizes.flattery(each, values[each.score.step]): each for each in measured}
        falls += [max(ranked.items())] if ranked else []
    for rank, (_, each) in enumerate(sorted(falls, key=lambda pair: -pair[0])):
        _apportion(inquiry, sizes, each, found[each.score.step], 0 if rank else MOST_LEAKS)
    return sizes


def _apportion(
    inquiry: Inquiry, sizes: Sizes, each: Assessment, findings: list[Finding], most_runs: int
) -> None:
    """Size the leaks of one score line by line, those of labels and rows first."""
    value, by_line = sizes.without_leaks[each.score.step], defaultdict(list)
    for finding in findings:
        by_line[finding.leak.place].append(finding)
    waiting = [at for at, its in by_line.items() if at not in sizes.alone and _can_mend(its)]
    if len(by_line) == 1:
        sizes.alone |= dict.fromkeys(waiting, (each, value))
    elif sizes.fall(each, value) < 1:
        sizes.together |= dict.fromkeys(waiting, each)
    else:
        waiting.sort(key=lambda at: all(it.leak.changed == "features" for it in by_line[at]))
        jobs = [([each], by_line[place], 0) for place in waiting[:most_runs]]
        for place, values in zip(waiting, _mended(inquiry, jobs), strict=False):
            sizes.alone |= {place: (each, values[each.score.step])} if values else {}


def _can_mend(findings: Sequence[Finding]) -> bool:
    remedy = merged(findings)
    return needs_a_run(remedy) or any(finding.remedy.optimism for finding in findings)


Mending = tuple[list[Assessment], list[Finding]]


def _estimates(inquiry: Inquiry, jobs: list[Mending]) -> list[list[dict[int, float]]]:
    """For each job, its scores without its leaks, on one fold or new split, or on several.

    Only the first job gets several, and only if its score falls.
    """
    runs = [[values] for values in _mended(inquiry, [(*job, 0) for job in jobs])]
    for (group, findings), found in zip(jobs[:1], runs, strict=False):
        score, remedy = group[-1].score, merged(findings)
        folds = min(MOST_FOLDS, sum(each.score is score for each in inquiry.tested))
        folds = folds if remedy.groups is None else max(folds, FEWEST_NEW_SPLITS)
        change = abs(found[0].get(score.step, score.value or 0) - (score.value or 0))
        if change > noise(inquiry.first, score) and remedy.order is None:
            found += _mended(inquiry, [(group, findings, fold) for fold in range(1, folds)])
    return runs


def _mended(
    inquiry: Inquiry, jobs: list[tuple[list[Assessment], list[Finding], int]]
) -> list[dict[int, float]]:
    plans = [plan(inquiry, group, merged(findings), fold) for group, findings, fold in jobs]
    results = iter(inquiry.run([*filter(None, plans)]))
    estimates = []
    for (group, findings, fold), planned in zip(jobs, plans, strict=True):
        second, values = next(results).value if planned else None, {}
        for each in group:
            own = [it for it in findings if it.each.score is each.score]
            remedy, step, value = merged(own), each.score.step, each.score.value
            if needs_a_run(remedy):
                mended = second.scores[step].value if second and step in second.scores else None
                folds = sum(it.score is each.score for it in inquiry.tested)
                is_replayed = mended == value and any(it.remedy.must_move for it in own)
                if mended is None or value is None or is_replayed:
                    continue
                if splits_anew(merged(findings)) or folds == 1:
                    value = mended
                elif each.is_folded:
                    value += mended - inquiry.first.folds[step][fold]
                else:
                    value += (mended - value) * folds
            if value is not None and _can_mend(own):
                values[step] = value - max((it.remedy.optimism for it in own), key=abs)
        estimates.append(values)
    return estimates
