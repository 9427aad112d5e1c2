"""Changes held-out rows as they are loaded, and sees what else moves."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from attrs import Factory, define

from labelcheck.script.judging.differences import Comparison, Upset
from labelcheck.script.judging.evaluations import Evaluation, Evaluations
from labelcheck.script.judging.lineage import MOSTLY, ROW_BITS, Lineage
from labelcheck.script.judging.trials import Trial
from labelcheck.script.records import Change, Orders
from labelcheck.script.runs import SIDE_BY_SIDE, Runs
from labelspec.fields import Ints
from labelspec.kinds.script import Finding, Leak, Place

CHANGES = [
    Change("beyond", categories=True),
    Change("beyond", categories=False),
    Change("within", categories=True),
    Change("within", categories=False),
    Change("repeated", categories=True),
]
"""From the most telling to the gentlest. The next is tried if the last upset the file."""

LEFT_ALONE = 1 / 4
"""The share of held-out rows that stays: the first, so that no lag carries a change to them."""


@define
class _Tally:
    """The answers to one question, for all evaluations."""

    doubts: dict[Evaluation, str]
    leaks: dict[Place, Leak] = Factory(dict)

    def ask(self, evaluation: Evaluation, question: Callable[[], list[Leak]]) -> Upset | None:
        if evaluation not in self.doubts:
            return None
        try:
            for leak in question():
                self.leaks.setdefault(leak.place, leak)
        except Upset as upset:
            self.doubts[evaluation] = str(upset)
            return upset
        del self.doubts[evaluation]
        return None

    def finding(self) -> Finding:
        return Finding(tuple(self.leaks.values()), next(iter(self.doubts.values()), ""))


@define(eq=False)
class _Split:
    """Rows to change, and the evaluations that hold them out and are not yet settled."""

    held_out: Ints
    changed: Ints
    open: list[Evaluation]

    changes: list[Change] = Factory(CHANGES.copy)
    """Those that are left to try, next one first."""

    def orders(self) -> Orders:
        rows = _by_source(self.held_out), _by_source(self.changed)
        return Orders(None, self.changes[0], *rows, until=self.open[-1].prediction.key)

    def go_on(self, upsets: dict[Evaluation, Upset]) -> None:
        """Leaving categories alone comes last, unless other rows went another way."""
        self.open = [each for each, upset in upsets.items() if upset.sort != "chance"]
        del self.changes[0]
        if not any(upset.sort == "rows" for upset in upsets.values()):
            self.changes.sort(key=lambda change: not change.categories)


def moves(seen: Evaluations, runs: Runs) -> tuple[Finding, Finding]:
    """What the change did to the fitted rows, and what it did to the other held-out ones."""
    waiting = list(_splits(seen))
    untried = {
        evaluation: f"there was no time for the split scored at {evaluation.prediction.key.place}"
        for split in waiting
        for evaluation in split.open
    }
    fitted, others = _Tally(dict(untried)), _Tally(dict(untried))
    while batch := waiting[:SIDE_BY_SIDE]:
        recordings = runs.again("with held-out rows changed", [split.orders() for split in batch])
        for split, second in zip(batch, map(Lineage, recordings), strict=True):
            upsets = {}
            for evaluation in split.open:
                sides = evaluation.fitted, evaluation.met
                comparison = Comparison(
                    seen.lineage, second, split.changed, sides, split.changes[0].categories
                )
                trial = Trial(seen, runs, evaluation, comparison)
                upset = fitted.ask(evaluation, trial.fitted)
                other_upset = others.ask(evaluation, trial.others)
                # Once the fit is seen to leak, the other question is not worth a further run.
                if upset := upset or (None if fitted.leaks else other_upset):
                    upsets[evaluation] = upset
            split.go_on(upsets)
        waiting = [split for split in waiting if split.open and split.changes]
        if runs.is_out_of_time:
            break
    return fitted.finding(), others.finding()


def _splits(seen: Evaluations) -> Iterator[_Split]:
    """Of evaluations whose rows came by the same lines, as folds do, one split stands for all."""
    distinct: dict[object, Evaluation] = {}
    for each in seen.held_out:
        distinct.setdefault((each.prediction.fit.features, each.prediction.reached), each)
    routes = {each: _route(each, seen.lineage) for each in distinct.values()}
    waiting = list(routes)
    while waiting:
        held_out = waiting[0].unseen
        changed = held_out[min(len(held_out) - 1, math.ceil(len(held_out) * LEFT_ALONE)) :]
        served = [
            each
            for each in waiting
            if not np.isin(changed, each.fitted).any()
            and np.isin(changed, each.met).mean() > MOSTLY
        ]
        yield _Split(held_out, changed, served)
        done = {routes[each] for each in served}
        waiting = [each for each in waiting if routes[each] not in done]


def _route(evaluation: Evaluation, lineage: Lineage) -> object:
    prediction = evaluation.prediction
    tables = lineage.ancestry(prediction.fit.features) + lineage.ancestry(prediction.reached)
    places = frozenset(table.key.place for table in tables if table.key.what != "fold")
    return places, prediction.within == "split"


def _by_source(rows: Ints) -> dict[int, Ints]:
    sources, positions = np.divmod(np.unique(rows), 1 << ROW_BITS)
    return {int(source): positions[sources == source] for source in np.unique(sources)}
