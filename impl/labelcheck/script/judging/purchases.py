"""Finds active-learning loops, changes the labels that they never bought, and sees what moves."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from attrs import evolve, frozen

from labelcheck.script.judging import changing
from labelcheck.script.judging.assessments import Assessment
from labelcheck.script.judging.differences import Differences
from labelcheck.script.judging.findings import (
    Finding,
    Inconclusive,
    Inquiry,
    Remedy,
    recording_of,
)
from labelcheck.script.judging.lineage import contributors, learns_from
from labelcheck.script.records import NO_ROWS, Intervention, Recording
from labelcheck.script.running import RunResult
from labelcheck.text import counted
from labelspec.fields import Ints
from labelspec.kinds.script import FitEvent, Leak, Place

FEWEST_ROUNDS = 3
MOST_LOOPS = 3


@frozen(eq=False)
class Purchase:
    """Labels that were bought, and the scores that claim to rest on no others."""

    fits: list[FitEvent]
    """The rounds of a loop. Empty for a single model under a budget."""

    served: list[Assessment]
    bought: Ints
    unbought: Ints

    def plan(self, inquiry: Inquiry) -> Intervention:
        sources = inquiry.sources(self.served[-1])
        edits = changing.label_edits(sources, self.unbought, changing.some_other_labels)
        start = inquiry.first.nodes[(self.fits or self.served[0].fits)[0].step].time
        # The split is replayed, but not the picks.
        replayed = {
            node.step
            for node in inquiry.first.row_sources(self.served[-1].tables)
            if node.time < start and not np.isin(node.ids, self.bought).all()
        }
        return inquiry.plan(
            self.served,
            edits=edits,
            followed=(),
            replayed=replayed,
            until=None,
            computes_scores=True,
        )


def labels_of(each: Assessment) -> Ints:
    return each.real(np.union1d(each.fitted, np.setdiff1d(each.monitored, each.rows)))


def purchases(inquiry: Inquiry, budget: int | None) -> Iterator[Purchase]:
    waiting = [each for each in inquiry.assessments if each.is_tested and each.fits]
    claims: list[tuple[list[FitEvent], Ints]] = [*_loops(inquiry.first)]
    for each in reversed(waiting) if budget else ():
        if budget and len(labels_of(each)) <= budget:
            claims.append(([], labels_of(each)))
    tried, lines = 0, set()
    for fits, bought in claims:
        # A last fit may take in the picks of the last round.
        last_round = len(fits[-1].rows) - len(fits[-2].rows) if fits else 0
        served = [
            it
            for it in waiting
            if len(np.setdiff1d(it.fitted, bought)) <= abs(last_round) + bool(fits)
        ]
        waiting = [each for each in waiting if each not in served]
        if (
            not served
            or (line := (served[-1].score.place, (fits and fits[0].place) or None)) in lines
        ):
            continue
        lines.add(line)
        sources = inquiry.sources(served[-1])
        if fits and sources.is_lagged:
            continue  # A window that grows through a series may use every earlier label.
        bought = np.unique(np.concatenate([bought, *(labels_of(each) for each in served)]))
        rows = np.concatenate([NO_ROWS, *(node.ids for node, _ in sources.labels)])
        unbought = np.setdiff1d(rows, np.concatenate([bought, *(it.rows for it in served)]))
        if not sources.labels or (tried := tried + 1) > MOST_LOOPS:
            why = "its unbought labels could not be changed; check this model in a file of its own"
            inquiry.doubt("unbought labels", served, why)
        elif len(unbought):
            yield Purchase(fits, served, bought, unbought)
    if budget:
        why = "no fit was seen, so its labels cannot be counted; give the model a `fit` method"
        inquiry.doubt("unbought labels", [it for it in inquiry.tested if not it.fits], why)


def _loops(first: Recording) -> Iterator[tuple[list[FitEvent], Ints]]:
    """Runs of fits at one line, each on more rows than the last, and the rows that they bought."""
    by_line = defaultdict(list)
    for fit in first.fits.values():
        if first.nodes[fit.step].fits:  # The folds of a library's cross-validation have none.
            by_line[first.nodes[fit.step].site].append(fit)
    for site, fits in by_line.items():
        if site.name in ("teach", "partial_fit"):
            taught = [first.fits[step].rows for step in first.nodes[fits[-1].step].fits]
            yield from [(fits, np.concatenate(taught))] if len(fits) >= 2 else []
            continue
        rounds = [fits[:1]]
        for last, fit in pairwise(fits):
            is_next = len(fit.rows) > len(last.rows) and np.isin(last.rows, fit.rows).all()
            rounds += [[]] * (not is_next)
            rounds[-1] = [*rounds[-1], fit]
        for loop in rounds:
            if len(loop) >= FEWEST_ROUNDS and not all(_is_a_prefix(first, fit) for fit in loop):
                yield loop, loop[-1].rows


def _is_a_prefix(first: Recording, fit: FitEvent) -> bool:
    """The first rows of a table, as a learning curve or a growing window takes them."""
    node = first.nodes[fit.inputs[0]]
    if len(node.ids) != len(fit.rows):
        return np.array_equal(node.ids[: len(fit.rows)], fit.rows)
    source = first.nodes[node.parent] if node.parent else node
    return source.positions is not None and np.array_equal(
        source.positions, np.arange(len(fit.rows))
    )


def judge(inquiry: Inquiry, purchase: Purchase, result: RunResult) -> None:
    try:
        if not (effect := _moved(inquiry, purchase, result)):
            return
        [control] = inquiry.run([evolve(purchase.plan(inquiry), edits={})])
        if _moved(inquiry, purchase, control):
            raise Inconclusive("it differs from run to run; seed whatever is random")
    except Inconclusive as error:
        inquiry.doubt("unbought labels", purchase.served, f"with unbought labels changed, {error}")
        return
    for each in purchase.served:
        inquiry.labels[each.score.step] = len(purchase.bought) + len(purchase.unbought)
    if not purchase.fits:
        return
    last, place = purchase.served[-1], _reader(inquiry.first, purchase)
    detail = (
        f"Changing {counted(len(purchase.unbought), 'label')} that the loop at "
        f"{purchase.fits[0].place} never bought changes {effect}."
    )
    remedy = Remedy(
        edits=changing.label_edits(inquiry.sources(last), purchase.unbought, changing.shuffled),
        must_move=True,
    )
    leak = Leak(place, "unbought labels", "fit", detail)
    inquiry.findings += [Finding(leak, each, remedy) for each in purchase.served]


def _reader(first: Recording, purchase: Purchase) -> Place:
    """The step that reads unbought labels: one on the way to the model, or else the latest."""
    reaching = contributors(first, [purchase.fits[0].step, purchase.served[-1].score.step])
    readers = [
        node
        for node in first.label_readers()
        if node.time < first.nodes[purchase.fits[-1].step].time
        and node.site.name not in ("iloc", "loc", "values", "train_test_split")
        and any(
            np.isin(first.nodes[it].ids, purchase.unbought).any()
            for it in ([node.step] if node.site.name == "[]" else node.inputs)
        )
    ]
    rankings = [
        it for it in reaching if it.role == "ranks" and learns_from(first, it, purchase.unbought)
    ]
    found = [node for node in readers if node in reaching] or rankings or readers[::-1]
    return found[0].site.place if found else purchase.fits[0].place


def _moved(inquiry: Inquiry, purchase: Purchase, result: RunResult) -> str:
    for fit in purchase.fits if result.value else ():
        if (again := result.value.fits.get(fit.step)) and not np.array_equal(again.rows, fit.rows):
            return "its picks"
    for each in purchase.served[-1:]:
        second = recording_of(result, each)
        found = Differences(each, inquiry.sources(each), second, "features", NO_ROWS)
        if found.settings or found.predictions(each.rows):
            return "its predictions"
    return ""
