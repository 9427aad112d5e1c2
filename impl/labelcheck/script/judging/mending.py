"""Plans a run in which some leaks are mended."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from labelcheck.script import tables
from labelcheck.script.judging import changing
from labelcheck.script.judging.assessments import Assessment
from labelcheck.script.judging.findings import Finding, Inquiry, Remedy
from labelcheck.script.records import BY_HAND, NO_ROWS, Edit, Intervention, Repair, Traced
from labelspec.fields import Ints


def plan(
    inquiry: Inquiry, group: list[Assessment], remedy: Remedy, fold: int
) -> Intervention | None:
    if not needs_a_run(remedy):
        return None
    folds = [each for each in inquiry.tested if each.score is group[-1].score]
    lead, first = folds[fold % len(folds)], inquiry.first
    held_out, selections = _held_out(lead, remedy, fold), {}
    for step in remedy.unfiltered:
        selections[step] = _keeping(np.concatenate([first.nodes[step].ids, held_out]))
    for each in group if splits_anew(remedy) and not lead.is_folded else ():
        if not (cuts := _cuts(each)) and len(folds) == 1:
            return None
        for train, test in cuts:
            selections[train.step] = lambda ids: np.flatnonzero(~np.isin(ids, held_out))
            selections[test.step] = lambda ids: np.sort(
                tables.find(np.intersect1d(ids, held_out), ids)
            )
    edits = dict(remedy.edits)
    if remedy.blanks_labels:
        known = lead.known_labels(lead.fits[-1:])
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
    trains = [fit.rows for fit in each.fits] or [train.ids for train, _ in _siblings(each)]
    share = len(each.rows) / (len(each.rows) + max(map(len, trains), default=len(rows)))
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
    if not each.fits:
        return _siblings(each)
    scored = [
        *(step for predict in each.predicts[:1] for step in predict.inputs),
        each.score.labels,
    ]
    fitted = each.fits[-1].inputs[:2]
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


def _siblings(each: Assessment) -> list[tuple[Traced, Traced]]:
    """Where no fit was seen: selections from one table, of other rows and of the scored ones."""
    selections = (node for node in each.ancestors if node.positions is not None)
    cuts = {node: each.first.nodes[node.parent].ids for node in selections if node.parent}
    return [
        (train, test)
        for test in cuts
        if np.isin(test.ids, each.rows).all()
        for train in cuts
        if np.array_equal(cuts[train], cuts[test]) and not np.isin(train.ids, each.rows).any()
    ]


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


def needs_a_run(remedy: Remedy) -> bool:
    steps = remedy.hidden_from, remedy.revalidated, remedy.edits
    return bool(any(steps) or remedy.blanks_labels or splits_anew(remedy))


def splits_anew(remedy: Remedy) -> bool:
    return bool(remedy.unfiltered) or remedy.groups is not None or remedy.order is not None


def merged(findings: Sequence[Finding]) -> Remedy:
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
