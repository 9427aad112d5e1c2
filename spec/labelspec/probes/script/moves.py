"""Changes held-out rows as they are loaded, and sees what else moves."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from attrs import Factory, define

from labelspec.fields import Ints
from labelspec.kinds.script import Finding, Leak, Place
from labelspec.probes.script.differences import Comparison, Step, Upset, are_alike
from labelspec.probes.script.evaluations import Evaluation, Evaluations
from labelspec.probes.script.lineage import ROW_BITS, Lineage
from labelspec.probes.script.records import Change, Key, Orders
from labelspec.probes.script.runs import SIDE_BY_SIDE, Runs
from labelspec.text import counted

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
    changes: Iterator[Change] = Factory(lambda: iter(CHANGES))
    change: Change | None = Factory(lambda self: next(self.changes), takes_self=True)

    def orders(self) -> Orders:
        rows = _by_source(self.held_out), _by_source(self.changed)
        return Orders(None, self.change, *rows, until=self.open[-1].prediction.key)

    def go_on(self, upsets: dict[Evaluation, Upset]) -> None:
        """Leaving categories alone helps only if other rows went another way."""
        self.open = list(upsets)
        rows_moved = any(upset.sort == "rows" for upset in upsets.values())
        self.change = next((c for c in self.changes if c.categories or rows_moved), None)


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
                trial = _Trial(seen, runs, split, evaluation, second)
                upset = fitted.ask(evaluation, trial.fitted)
                other_upset = others.ask(evaluation, trial.others)
                # Once the fit is seen to leak, the other question is not worth a further run.
                if upset := upset or (None if fitted.leaks else other_upset):
                    upsets[evaluation] = upset
            split.go_on(upsets)
        waiting = [split for split in waiting if split.open and split.change]
        if runs.is_out_of_time:
            break
    return fitted.finding(), others.finding()


def _splits(seen: Evaluations) -> Iterator[_Split]:
    """Of evaluations whose rows came the same way, as a loop's folds do, one stands for all."""
    by_route: dict[object, Evaluation] = {}
    for evaluation in seen.held_out:
        ends = evaluation.prediction.fit.features, evaluation.prediction.reached
        route = {
            table.key.place
            for end in ends
            for table in seen.lineage.ancestry(end)
            if table.key.what != "fold"
        }
        by_route.setdefault((frozenset(route), evaluation.prediction.within == "split"), evaluation)
    waiting = list(by_route.values())
    while waiting:
        held_out = waiting[0].unseen
        changed = held_out[min(len(held_out) - 1, math.ceil(len(held_out) * LEFT_ALONE)) :]
        served = [
            evaluation
            for evaluation in waiting
            if not np.isin(changed, evaluation.fitted).any()
            and (evaluation is waiting[0] or np.isin(changed, evaluation.met).mean() > LEFT_ALONE)
        ]
        yield _Split(held_out, changed, served)
        waiting = [evaluation for evaluation in waiting if evaluation not in served]


def _by_source(rows: Ints) -> dict[int, Ints]:
    sources, positions = np.divmod(np.unique(rows), 1 << ROW_BITS)
    return {int(source): positions[sources == source] for source in np.unique(sources)}


@define
class _Trial:
    """One evaluation in one run on changed rows. Its questions raise `Upset` if they stay open."""

    seen: Evaluations
    runs: Runs
    split: _Split
    evaluation: Evaluation
    second: Lineage

    @property
    def _comparison(self) -> Comparison:
        assert self.split.change
        sides, labels_changed = (
            (self.evaluation.fitted, self.evaluation.met),
            self.split.change.categories,
        )
        return Comparison(self.seen.lineage, self.second, self.split.changed, sides, labels_changed)

    def fitted(self) -> list[Leak]:
        old = self.evaluation.prediction.fit
        if not (new := self.second.recording.fits.get(old.key)):
            raise self._cut_short()
        model = f"the {old.model} fitted at {old.key.place}"
        steps = self._steps(old.features, new.features)
        # A file that generates its data may well work out the labels from all rows.
        is_generated = self.seen.lineage.ancestry(old.features)[0].key.what == "generated"
        if not (steps or is_generated) and old.labels and new.labels:
            steps = self._steps(old.labels, new.labels)
        if steps:
            return self._leaks(steps, f"what {model} was given")
        settings = [name for name, value in old.settings if (name, value) not in new.settings]
        if settings and not self._follows_a_score():
            control = self.runs.unchanged.fits.get(old.key)
            if control and control.settings == old.settings:
                return [
                    Leak(old.key.place, self._changed(), f"the setting {settings[0]} of {model}")
                ]
        self._require_that_it_reached()
        return []

    def others(self) -> list[Leak]:
        old = self.evaluation.prediction
        if not (new := self.second.recording.predictions.get(old.key)):
            raise self._cut_short()
        if steps := self._steps(old.reached, new.reached):
            return self._leaks(steps, f"the other rows that the model meets at {old.key.place}")
        self._require_that_it_reached()
        return []

    def _steps(self, before: Key, after: Key) -> list[Step]:
        comparison, sightings = self._comparison, self.seen.recording.sightings
        if comparison.is_still(before, after):
            return []
        steps = comparison.steps(before, after)
        comparison.check_tracing(self.evaluation.prediction.rows)
        if not steps:
            raise Upset("rows", f"rows that could not be traced moved at {before.place}")
        for key in [before, steps[0].table.key]:
            control = self.runs.unchanged.sightings.get(key)
            if not (control and are_alike(sightings[key].table, control.table)):
                self.split.changes = iter([])
                raise Upset("other", f"the table at {key.place} differs from run to run by itself")
        return steps

    def _leaks(self, steps: list[Step], consequence: str) -> list[Leak]:
        places = [step.table.learned_at or step.table.key.place for step in steps]
        moved = [f"{step.how}, and so {consequence}" for step in steps]
        return [Leak(place, self._changed(), how) for place, how in zip(places, moved, strict=True)]

    def _changed(self) -> str:
        assert self.split.change
        what = "features and labels" if self.split.change.categories else "measurements"
        rows = counted(len(self.split.changed), "row")
        return f"the {what} of {rows} held out for {self.evaluation.prediction.key.place}"

    def _follows_a_score(self) -> bool:
        """Then a setting that moved is a matter of choice, which has its own law."""
        moments, fit = self.seen.recording.moments, self.evaluation.prediction.fit
        earlier = (e for key, e in self.seen.traced.items() if moments[key] < moments[fit.key])
        return any(np.isin(self.split.changed, each.met).any() for each in earlier)

    def _require_that_it_reached(self) -> None:
        old = self.evaluation.prediction
        if not (new := self.second.recording.predictions.get(old.key)):
            raise self._cut_short()
        if not self._comparison.did_reach(old.rows, new.rows):
            raise Upset("other", f"no change to the held-out rows reached {old.key.place}")

    def _cut_short(self) -> Upset:
        failure = self.second.recording.failure.replace(" by itself", "")
        skipped = f"{self.evaluation.prediction.key.place} is not reached"
        return Upset("other", f"on changed rows, {failure or skipped}")
