"""`Study`, the result of `compare`."""

from functools import cached_property
from typing import Any

from attrs import frozen

from labelbudget.report.sections import Chart, Section
from labelbudget.report.shown import Shown
from labelbudget.study import answer, charts, export, views
from labelbudget.study.findings import Findings
from labelbudget.study.readable import readable_tree
from labelbudget.study.repeat import repeat_seeds, run_repeat
from labelspec.study import Repeat


@frozen(repr=False)
class Study(Findings, Shown):
    @cached_property
    def each_repeat(self) -> list[Repeat]:
        """What every arm bought and predicted. It is recomputed, as it is too large to keep."""
        return [run_repeat(self.table, self.plan, seed) for seed in repeat_seeds(self.plan)]

    @cached_property
    def rules(self) -> str:
        """A small tree that shows what tells the classes apart. No score comes from it."""
        return readable_tree(self.table, self.plan)

    def title(self) -> str:
        return answer.question(self)

    def sections(self) -> list[Section]:
        paragraphs = "\n\n".join(answer.answer(self))
        return [Section("The answer", note=paragraphs), *views.sections(self)]

    def charts(self) -> list[Chart]:
        return charts.charts(self)

    def details(self) -> list[Section]:
        return views.details(self, self.rules)

    def to_json(self) -> dict[str, Any]:
        return export.to_json(self)

    def records(self) -> list[dict[str, Any]]:
        return export.records(self)
