"""What the judges find, and the runs that they share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from attrs import Factory, define, field, frozen

from labelcheck.script.judging.assessments import Assessment
from labelcheck.script.judging.sources import Sources
from labelcheck.script.records import Edit, Intervention, Recording
from labelcheck.script.running import Runner, RunResult
from labelcheck.script.watching.hooks import Watcher
from labelspec.kinds.script import Changed, Leak


@frozen(eq=False)
class Remedy:
    """What a run must do to be free of a leak. With nothing to do, the leak cannot be sized."""

    hidden_from: frozenset[int] = frozenset()
    deferred: frozenset[int] = frozenset()
    revalidated: frozenset[int] = frozenset()
    """These three are as in `Repair`."""

    unfiltered: frozenset[int] = frozenset()
    """The steps of filters that must let held-out rows through."""

    edits: dict[int, Edit] = field(factory=dict)

    blanks_labels: bool = False
    """Whether the held-out labels are blanked until they are scored."""

    groups: Any = None
    """For a new split: by id, the group of each row, as a Series."""

    order: Any = None
    """For a new split: by id, the moment of each row."""

    must_move: bool = False
    """Whether an unmoved score only means that the leak was replayed, as a loop's picks are."""

    optimism: float = 0
    """What choosing the best of several scores added to this one."""


@frozen(eq=False)
class Finding:
    leak: Leak
    each: Assessment
    remedy: Remedy = Remedy()

    is_evident: bool = True
    """False if it counts only once the file's own score is seen to fall."""


class Inconclusive(Exception):
    """A changed run cannot be compared with the first."""


@define(slots=False)
class Inquiry:
    runner: Runner
    first_run: RunResult
    assessments: list[Assessment]

    findings: list[Finding] = Factory(list)

    doubts: dict[Changed, dict[int, str]] = Factory(lambda: defaultdict(dict))
    """For each change, and by step each score that it was not tried on, why not."""

    labels: dict[int, int] = Factory(dict)
    """How many labels a score rests on, where that is more than its fits show."""

    _sources: dict[object, Sources] = Factory(dict)

    @property
    def first(self) -> Recording:
        first: Recording = self.first_run.value
        return first

    @cached_property
    def tested(self) -> list[Assessment]:
        return [each for each in self.assessments if each.is_tested]

    def sources(self, each: Assessment) -> Sources:
        return self._sources.setdefault(each, Sources(each))

    def doubt(self, changed: Changed, assessments: Iterable[Assessment], why: str) -> None:
        for each in assessments:
            self.doubts[changed].setdefault(each.score.step, why)

    def plan(self, assessments: Sequence[Assessment], **fields: Any) -> Intervention:
        """A run that replays the way to these assessments, and stops after the last of them."""
        last = max(assessments, key=lambda each: each.node.time)
        tables = [step for each in assessments for step in each.tables]
        defaults: dict[str, Any] = {
            "scores": {each.score.step for each in self.tested},
            "followed": {node.step for each in assessments for node in each.ancestors},
            "replayed": {node.step for node in self.first.row_sources(tables)},
            "until": last.score.step,
        }
        return Intervention(self.first, **defaults | fields)

    def run(self, plans: Sequence[Intervention]) -> list[RunResult]:
        return self.runner.run([Watcher(plan) for plan in plans])


def recording_of(result: RunResult, each: Assessment) -> Recording:
    """The run's recording, if it got as far as this assessment."""
    second: Recording | None = result.value
    failures = failures_of(result)
    events = [*each.fits, *each.predicts, *([] if each.is_folded else [each.score])]
    needed = [node.step for node in each.ancestors if node.is_table] if failures else []
    if not second or any(it not in second.nodes for it in [*needed, *(it.step for it in events)]):
        why = f"{failures[0]}; let that line accept other values" if failures else ""
        raise Inconclusive(why or "the file takes another path; let no branch depend on those rows")
    return second


def failures_of(result: RunResult) -> list[str]:
    """The errors that the run went past, and then the one that ended it."""
    return [*(result.value.failures if result.value else []), *filter(None, [result.failure])]
