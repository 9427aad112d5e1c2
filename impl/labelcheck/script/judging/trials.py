"""What one run on changed rows shows about one evaluation."""

import numpy as np
from attrs import evolve, frozen

from labelcheck.script.judging.differences import Comparison, Step, Upset, are_alike
from labelcheck.script.judging.evaluations import Evaluation, Evaluations
from labelcheck.script.judging.lineage import Lineage
from labelcheck.script.records import Fit, Key, Prediction, Sighting
from labelcheck.script.runs import Runs
from labelcheck.text import counted, plain
from labelspec.kinds.script import Leak, Place


@frozen
class Trial:
    """Its two questions raise `Upset` if the run leaves them open."""

    seen: Evaluations
    runs: Runs
    evaluation: Evaluation
    comparison: Comparison

    def fitted(self) -> list[Leak]:
        old = self.evaluation.prediction.fit
        if not (new := self.comparison.second.recording.fits.get(old.key)):
            raise self._cut_short()
        model = f"the {old.model} fitted at {old.key.place}"
        if steps := self._steps(old.features, new.features) or self._steps_of_labels(old, new):
            return self._leaks(steps, f"what {model} was given")
        for table in self.seen.lineage.ancestry(old.features):
            if self._saw_changed_rows_in_selecting(table):
                moved = f"what the columns of {model} are chosen by, though the same ones won"
                return [self._leak(table.learned_at or table.key.place, moved)]
        settings = [name for name, value in old.settings if (name, value) not in new.settings]
        if settings and not self._follows_a_score():
            control = self.runs.unchanged.fits.get(old.key)
            if control and control.settings == old.settings:
                return [self._leak(old.key.place, f"the setting {plain(settings[0])} of {model}")]
        self._require_that_it_reached()
        return []

    def others(self) -> list[Leak]:
        old = self.evaluation.prediction
        if steps := self._steps(old.reached, self._prediction_again().reached):
            return self._leaks(steps, f"the other rows that the model meets at {old.key.place}")
        self._require_that_it_reached()
        return []

    def _saw_changed_rows_in_selecting(self, table: Sighting) -> bool:
        if rows := table.selected_on:
            return self.comparison.did_reach(rows, rows)
        if not self.comparison.has_moved_ranking(table):
            return False
        control = evolve(self.comparison, second=Lineage(self.runs.unchanged))
        return not control.has_moved_ranking(table)

    def _steps_of_labels(self, old: Fit, new: Fit) -> list[Step]:
        """A file that generates its data may well work out the labels from all rows."""
        is_generated = self.seen.lineage.ancestry(old.features)[0].key.what == "generated"
        if is_generated or not (old.labels and new.labels):
            return []
        return self._steps(old.labels, new.labels)

    def _steps(self, before: Key, after: Key) -> list[Step]:
        if self.comparison.is_still(before, after):
            return []
        steps = self.comparison.steps(before, after)
        self.comparison.check_tracing(self.evaluation.prediction.rows)
        if not steps:
            raise Upset("rows", f"rows that could not be traced moved at {before.place}")
        for key in [steps[0].table.key, before]:
            control = self.runs.unchanged.sightings.get(key)
            if not (control and are_alike(self.seen.recording.sightings[key].table, control.table)):
                raise Upset("chance", f"the table at {key.place} differs from run to run by itself")
        return steps

    def _leaks(self, steps: list[Step], consequence: str) -> list[Leak]:
        return [
            self._leak(
                step.table.learned_at or step.table.key.place, f"{step.how}, and so {consequence}"
            )
            for step in steps
        ]

    def _leak(self, place: Place, moved: str) -> Leak:
        what = "features and labels" if self.comparison.labels_changed else "measurements"
        rows = counted(len(self.comparison.changed), "row")
        scored = self.evaluation.prediction.key.place
        return Leak(place, f"the {what} of {rows} held out for {scored}", moved)

    def _follows_a_score(self) -> bool:
        """Then a setting that moved is a matter of choice, which has its own law."""
        fitted = self.seen.recording.moments[self.evaluation.prediction.fit.key]
        earlier = (each for each in self.seen.traced.values() if each.moment < fitted)
        return any(np.isin(self.comparison.changed, each.met).any() for each in earlier)

    def _require_that_it_reached(self) -> None:
        old = self.evaluation.prediction
        if not self.comparison.did_reach(old.rows, self._prediction_again().rows):
            raise Upset("other", f"no change to the held-out rows reached {old.key.place}")

    def _prediction_again(self) -> Prediction:
        predictions = self.comparison.second.recording.predictions
        if self.evaluation.prediction.key not in predictions:
            raise self._cut_short()
        return predictions[self.evaluation.prediction.key]

    def _cut_short(self) -> Upset:
        failure = self.comparison.second.recording.failure
        skipped = f"{self.evaluation.prediction.key.place} is not reached"
        return Upset("other", f"on changed rows, {failure or skipped}")
