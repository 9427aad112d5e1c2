"""Changes held-out labels, and then held-out features, and sees what else moves."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from attrs import define, evolve

from labelcheck.script import tables
from labelcheck.script.judging import changing
from labelcheck.script.judging.assessments import UNSCORED, Assessment
from labelcheck.script.judging.changing import STRENGTHS, Strength
from labelcheck.script.judging.differences import Differences
from labelcheck.script.judging.findings import Finding, Inconclusive, Inquiry, recording_of
from labelcheck.script.judging.naming import Namer
from labelcheck.script.judging.sources import Sources
from labelcheck.script.records import Intervention
from labelcheck.script.running import RunResult
from labelspec.fields import Ints

LEFT_ALONE = 1 / 4
"""The share of held-out rows that stays: the first, so that no lag carries a change to them."""

FEWEST_SHARED = 16
"""One run serves several splits if they hold out this many rows in common."""

MOST_SPLITS = 8


@define(eq=False)
class Experiment:
    """One change to some rows, and the assessments that hold those rows out."""

    changed: Literal["labels", "features"]
    rows: Ints
    sources: Sources
    served: list[Assessment]

    alike: dict[Assessment, list[Assessment]]
    """For a served assessment, the others that come by the same lines, as further folds do."""

    strength: Strength = "beyond"

    def plan(self, inquiry: Inquiry) -> Intervention:
        if self.changed == "labels":
            edits = changing.label_edits(self.sources, self.rows, changing.other_labels)
            return inquiry.plan(self.served, edits=edits)
        edits = changing.feature_edits(self.sources, self.rows, self.strength)
        return inquiry.plan(self.served, edits=edits, amplified=self.rows)

    def differences(self, inquiry: Inquiry, each: Assessment, result: RunResult) -> Differences:
        second = recording_of(result, each)
        return Differences(each, self.sources, second, self.changed, self.rows)

    @property
    def may_miss_the_model(self) -> bool:
        """False if every loaded feature is changed. A model may yet use just dates and labels."""
        each = self.sources.each
        loads = {node for node in each.ancestors if node.step in each.first.loads}
        is_partial = self.strength != "beyond" or not loads <= {*self.sources.features}
        return self.changed == "features" and is_partial and not self.sources.is_a_series

    def gentler(self, served: list[Assessment]) -> "Experiment | None":
        is_last = self.changed == "labels" or self.strength == STRENGTHS[-1]
        strength = STRENGTHS[(STRENGTHS.index(self.strength) + 1) % len(STRENGTHS)]
        return None if is_last else evolve(self, served=served, strength=strength)


def experiments(inquiry: Inquiry) -> Iterator[Experiment]:
    routes = {each: _route(each) for each in inquiry.tested}
    waiting = sorted(inquiry.tested, key=lambda each: (each.is_folded, not each.is_final))
    for _ in range(MOST_SPLITS):
        if not waiting:
            return
        lead, sources = waiting[0], inquiry.sources(waiting[0])
        firsts = [*{routes[each]: each for each in reversed(waiting)}][::-1]
        rows = _rows_to_change(
            lead, sources, [[it for it in waiting if routes[it] == r] for r in firsts]
        )
        served = [
            lead,
            *(it for it in waiting[1:] if _holds_out(it, rows) and _same_labels(inquiry, it, lead)),
        ]
        alike: dict[Assessment, list[Assessment]] = {each: [] for each in served}
        stand_in = {routes[each]: each for each in reversed(served)}
        for each in waiting:
            if each not in alike and routes[each] in stand_in:
                alike[stand_in[routes[each]]].append(each)
        waiting = [each for each in waiting if routes[each] not in stand_in]
        everyone = [*served, *(it for others in alike.values() for it in others)]
        if sources.labels and len(rows):
            yield Experiment("labels", rows, sources, served, alike)
        elif lead.score.metric != UNSCORED:
            why = "its true labels could not be found in the data; take them from a loaded column"
            inquiry.doubt("labels", everyone, why)
        if any(node.width > len(sources.label_positions(node)) for node in sources.features):
            yield Experiment("features", rows, sources, served, alike)
        elif not sources.features:
            why = "its features could not be changed; load them as a dense table"
            inquiry.doubt("features", everyone, why)
    for changed in ("labels", "features"):
        why = f"only {MOST_SPLITS} different splits are tried; check this one in a file of its own"
        inquiry.doubt(changed, waiting, why)


def _route(each: Assessment) -> object:
    return each.score.place, frozenset(node.site.place for node in each.ancestors)


def _same_labels(inquiry: Inquiry, each: Assessment, lead: Assessment) -> bool:
    nodes = inquiry.first.nodes
    ours, theirs = (nodes[it.score.labels] for it in (each, lead))
    is_upstream = all(node in each.ancestors for node, _ in inquiry.sources(lead).labels)
    if is_upstream and ours.hashes is not None and np.array_equal(ours.hashes, theirs.hashes):  # type: ignore[arg-type]
        return True
    return inquiry.sources(each).labels == inquiry.sources(lead).labels


def _holds_out(each: Assessment, rows: Ints) -> bool:
    is_apart = each.kind == "overlapping" or not np.isin(rows, each.fitted).any()
    return bool(len(rows) and is_apart and np.isin(rows, each.rows).mean() > 0.5)


def _rows_to_change(lead: Assessment, sources: Sources, routes: list[list[Assessment]]) -> Ints:
    """The later part of its held-out rows, or of those that it shares with other splits."""
    rows = np.unique(lead.real(lead.rows))
    unseen = np.setdiff1d(rows, lead.seen)
    rows = unseen if len(unseen) >= FEWEST_SHARED else rows
    for folds in [] if sources.is_lagged else routes:
        shared = max((np.intersect1d(rows, each.rows) for each in folds[:10]), key=len)
        rows = shared if len(shared) >= max(FEWEST_SHARED, len(rows) / 12) else rows
    moments = sources.moments(rows)
    rows = rows[np.argsort(moments, kind="stable")]
    start = min(len(rows) - 1, math.ceil(len(rows) * LEFT_ALONE))
    return rows[start + _gap_before(sources, rows[start - 1 : start + len(rows) // 2]) :]


def _gap_before(sources: Sources, rows: Ints) -> int:
    """Where among the rows most gaps end, as a backward fill shows only there."""
    ends = np.zeros(max(len(rows) - 1, 1))
    for node in sources.features if sources.is_a_series and len(rows) > 1 else ():
        if ((at := tables.find(rows, node.ids)) >= 0).all():
            gaps = node.values.iloc[at].isna().to_numpy().reshape(len(rows), -1)
            ends += (gaps[:-1] & ~gaps[1:]).sum(axis=1)
    return int(ends.argmax())


def judge(inquiry: Inquiry, waiting: list[Experiment], results: list[RunResult]) -> None:
    """`results` are those of the experiments' first plans."""
    everyone = [each for experiment in waiting for each in experiment.served]
    control: list[RunResult] = []
    while waiting:
        again = []
        for experiment, result in zip(waiting, results, strict=True):
            unsettled = {}
            for each in experiment.served:
                try:
                    differences = experiment.differences(inquiry, each, result)
                    if differences.any:
                        control = control or inquiry.run([inquiry.plan(everyone)])
                        found = _findings(experiment, differences, control[0])
                        others = experiment.alike[each]
                        inquiry.findings += [
                            evolve(f, each=it) for it in [each, *others] for f in found
                        ]
                    elif experiment.may_miss_the_model and not differences.is_felt:
                        raise Inconclusive(
                            "the model's inputs do not move; compute them from the loaded columns"
                        )
                except _Unrepeatable as error:
                    inquiry.doubt(experiment.changed, [each, *experiment.alike[each]], str(error))
                except Inconclusive as error:
                    unsettled[each] = f"on changed rows, {error}"
            if unsettled and (gentler := experiment.gentler([*unsettled])):
                again.append(gentler)
                continue
            for each, why in unsettled.items():
                inquiry.doubt(experiment.changed, [each, *experiment.alike[each]], why)
        waiting, results = again, inquiry.run([experiment.plan(inquiry) for experiment in again])


class _Unrepeatable(Exception):
    """Two runs differ though nothing was changed."""


def _findings(experiment: Experiment, differences: Differences, result: RunResult) -> list[Finding]:
    each = differences.each
    try:
        control = recording_of(result, each)
    except Inconclusive as error:
        raise _Unrepeatable(f"when it is run again, {error}") from error
    if (unchanged := evolve(differences, second=control)).differs:
        found = Namer(unchanged, control).first_difference()
        raise _Unrepeatable(f"{found} differs from run to run; seed whatever is random before it")
    namer = Namer(differences, control)
    findings = namer.findings()
    is_encoding = namer.meets_an_encoder
    if is_encoding and experiment.strength == "beyond" and experiment.changed == "features":
        raise Inconclusive("an encoder meets new values")
    if not findings:
        raise Inconclusive("something moves, at a line that could not be found; please report it")
    return findings
