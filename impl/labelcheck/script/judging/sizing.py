"""Measures what leaks are worth, by running the file with them mended."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from attrs import Factory, define

from labelcheck.script import tables
from labelcheck.script.judging import changing
from labelcheck.script.judging.assessments import Assessment, by_rows
from labelcheck.script.judging.findings import Finding, Inquiry, Remedy
from labelcheck.script.judging.resampling import noise
from labelcheck.script.records import BY_HAND, NO_ROWS, Edit, Intervention, Repair, Traced
from labelspec.fields import Ints
from labelspec.kinds.script import Place

MOST_SPLITS = 3
MOST_FOLDS = 5
MOST_LEAKS = 4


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
    for group, values in zip(groups, _estimates(inquiry, jobs), strict=True):
        sizes.without_leaks |= values
        measured = [each for each in group if each.score.step in values]
        for each in measured[-8:]:
            sizes.noises[each.score.step] = noise(inquiry.first, each.score)
        if measured:
            worst = max(
                reversed(measured[-8:]), key=lambda it: sizes.fall(it, values[it.score.step])
            )
            _apportion(inquiry, sizes, worst, found[worst.score.step])
    return sizes


def _apportion(inquiry: Inquiry, sizes: Sizes, each: Assessment, findings: list[Finding]) -> None:
    value, by_line = sizes.without_leaks[each.score.step], defaultdict(list)
    for finding in findings:
        by_line[finding.leak.place].append(finding)
    waiting = {
        place: its for place, its in by_line.items() if place not in sizes.alone and _can_mend(its)
    }
    if len(by_line) == 1:
        sizes.alone |= dict.fromkeys(waiting, (each, value))
    elif sizes.fall(each, value) < 1:
        sizes.together |= dict.fromkeys(waiting, each)
    else:
        places = sorted(
            waiting, key=lambda it: all(f.leak.changed == "features" for f in waiting[it])
        )[:MOST_LEAKS]
        values = _estimates(inquiry, [([each], waiting[place]) for place in places], most_folds=1)
        sizes.alone |= {
            at: (each, it[each.score.step]) for at, it in zip(places, values, strict=True) if it
        }


def _can_mend(findings: Sequence[Finding]) -> bool:
    remedy = _merged(findings)
    return _needs_a_run(remedy) or any(finding.remedy.optimism for finding in findings)


def _needs_a_run(remedy: Remedy) -> bool:
    steps = remedy.hidden_from, remedy.revalidated, remedy.edits
    return bool(any(steps) or remedy.blanks_labels or _splits_anew(remedy))


def _splits_anew(remedy: Remedy) -> bool:
    return bool(remedy.unfiltered) or remedy.groups is not None or remedy.order is not None


def _merged(findings: Sequence[Finding]) -> Remedy:
    def merge(one: Remedy, other: Remedy) -> Remedy:
        groups = [it for it in (one.groups, other.groups) if it is not None]
        return Remedy(
            one.hidden_from | other.hidden_from,
            one.deferred | other.deferred,
            one.revalidated | other.revalidated,
            one.unfiltered | other.unfiltered,
            one.edits | other.edits,
            one.blanks_labels or other.blanks_labels,
            min(groups, key=lambda it: it.nunique() / len(it), default=None),
            other.order if one.order is None else one.order,
        )

    return reduce(merge, (finding.remedy for finding in findings), Remedy())


Mending = tuple[list[Assessment], list[Finding]]


def _estimates(
    inquiry: Inquiry, jobs: list[Mending], most_folds: int = MOST_FOLDS
) -> list[dict[int, float]]:
    """For each job, its scores without its leaks. Further folds are run if the first one falls."""
    values = _mended(inquiry, [(*job, 0) for job in jobs])
    for job, found in zip(jobs, values, strict=True):
        lead = job[0][-1]
        folds = min(most_folds, sum(each.score is lead.score for each in inquiry.tested))
        change = abs(found.get(lead.score.step, lead.score.value) - lead.score.value)  # type: ignore[operator]
        if (
            folds > 1
            and _merged(job[1]).order is None
            and change > noise(inquiry.first, lead.score)
        ):
            more = [found, *_mended(inquiry, [(*job, fold) for fold in range(1, folds)])]
            found |= {
                step: float(np.mean([it[step] for it in more if step in it])) for step in found
            }
    return values


def _mended(
    inquiry: Inquiry, jobs: list[tuple[list[Assessment], list[Finding], int]]
) -> list[dict[int, float]]:
    plans = [_plan(inquiry, group, _merged(findings), fold) for group, findings, fold in jobs]
    results = iter(inquiry.run([plan for plan in plans if plan]))
    estimates = []
    for (group, findings, fold), plan in zip(jobs, plans, strict=True):
        second, values = next(results).value if plan else None, {}
        for each in group:
            own = [it for it in findings if it.each.score is each.score]
            remedy, step, value = _merged(own), each.score.step, each.score.value
            if _needs_a_run(remedy):
                mended = second.scores[step].value if second and step in second.scores else None
                folds = sum(it.score is each.score for it in inquiry.tested)
                if mended is None or value is None:
                    continue
                if _splits_anew(_merged(findings)) or folds == 1:
                    value = mended
                elif each.is_folded:
                    value += mended - inquiry.first.folds[step][fold]
                else:
                    value += (mended - value) * folds
            if value is not None and _can_mend(own):
                values[step] = value - max((it.remedy.optimism for it in own), key=abs)
        estimates.append(values)
    return estimates


def _plan(
    inquiry: Inquiry, group: list[Assessment], remedy: Remedy, fold: int
) -> Intervention | None:
    if not _needs_a_run(remedy):
        return None
    folds = [each for each in inquiry.tested if each.score is group[-1].score]
    lead, first = folds[fold], inquiry.first
    held_out, selections = _held_out(lead, remedy, fold), {}
    for step in remedy.unfiltered:
        selections[step] = _keeping(np.concatenate([first.nodes[step].ids, held_out]))
    for each in group if _splits_anew(remedy) and not lead.is_folded else ():
        if not (cuts := _cuts(each)) and len(folds) == 1:
            return None
        for train, test in cuts:
            selections[train.step] = lambda ids: np.flatnonzero(~np.isin(ids, held_out))
            selections[test.step] = lambda ids: np.sort(
                tables.find(np.intersect1d(ids, held_out), ids)
            )
    edits = dict(remedy.edits)
    if remedy.blanks_labels:
        known = _known_labels(lead)
        blanked = np.intersect1d(held_out, known.index)
        blanks = changing.label_edits(inquiry.sources(lead), blanked, changing.uninformative)
        edits |= {step: _chained(edits.get(step), blank) for step, blank in blanks.items()}
        for each in group:
            truth = first.nodes[each.score.labels]
            step = truth.parent if each.score.metric == BY_HAND and truth.parent else truth.step
            edits[step] = _true_labels(known, blanked)
    repair = Repair(held_out, selections, remedy.hidden_from, remedy.deferred, remedy.revalidated)
    return inquiry.plan(
        group, scores={each.score.step for each in group}, edits=edits, repair=repair
    )


def _held_out(each: Assessment, remedy: Remedy, fold: int) -> Ints:
    """As many rows as were held out before, chosen fairly."""
    rows, rng = np.unique(each.real(each.rows)), np.random.default_rng(0)
    share = len(each.rows) / (
        len(each.rows) + max(len(fit.rows) for fit in each.fits or [each.score])
    )
    if remedy.order is not None:
        rows = remedy.order.index[remedy.order > remedy.order.quantile(1 - share)].to_numpy()
    elif remedy.groups is not None:
        codes, names = pd.factorize(remedy.groups)
        places = (rng.permutation(len(names))[codes] / len(names) - fold * share) % 1
        rows = remedy.groups.index[places < share].to_numpy()
    nodes = each.first.nodes
    dropped = [
        np.setdiff1d(nodes[nodes[it].parent or it].ids, nodes[it].ids) for it in remedy.unfiltered
    ]
    lost = rng.permutation(np.unique(np.concatenate([NO_ROWS, *dropped])))
    return np.concatenate(
        [rows, np.roll(lost, -int(fold * share * len(lost)))[: round(share * len(lost))]]
    )


def _keeping(rows: Ints) -> Callable[[Ints], Ints]:
    return lambda ids: np.flatnonzero(np.isin(ids, rows))


def _cuts(each: Assessment) -> list[tuple[Traced, Traced]]:
    """The selections at which the fitted and the scored rows part: of features, and of labels."""
    scored = [
        *(step for predict in each.predicts[:1] for step in predict.inputs),
        each.score.labels,
    ]
    fitted = each.fits[-1].inputs[:2] if each.fits else ()
    cuts = []
    for steps in zip(fitted, scored, strict=False):
        paths = [each.first.row_path(step)[::-1] for step in steps]
        shared = {*paths[0]} & {*paths[1]}
        train, test = (
            next(
                (
                    it
                    for it in path
                    if it not in shared
                    and it.positions is not None
                    and len(it.ids) < len(each.first.nodes[it.parent or it.step].ids)
                ),
                None,
            )
            for path in paths
        )
        if shared and train and test:
            cuts.append((train, test))
    return cuts


def _known_labels(each: Assessment) -> pd.Series:
    steps = [each.score.labels, *(step for fit in each.fits[-1:] for step in fit.inputs[1:2])]
    nodes = [each.first.nodes[step] for step in steps]
    known = pd.concat(
        [pd.Series(tables.as_vector(it.values), it.ids) for it in nodes if it.values is not None]
    )
    return known[~known.index.duplicated()]


def _true_labels(known: pd.Series, blanked: Ints) -> Edit:
    rows, values = blanked, known[blanked].to_numpy()

    def restored(table: Any, ids: Ints) -> Any:
        if (width := tables.width(table)) == 1:
            return changing.restoring(rows, values, 0, NO_ROWS)(table, ids)
        for position in range(width):  # One-hot labels.
            table = changing.restoring(rows, values == position, position, NO_ROWS)(table, ids)
        return table

    return restored


def _chained(before: Edit | None, after: Edit) -> Edit:
    return lambda table, ids: after(before(table, ids) if before else table, ids)
