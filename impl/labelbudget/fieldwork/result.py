"""The result of `next`: the list, and where the campaign stands."""

from os import PathLike
from typing import Any

from attrs import field, frozen

from labelbudget.fieldwork.reasons import Reason
from labelbudget.fieldwork.rounds import round_charts, rounds_section
from labelbudget.report.page import page, write_whole
from labelbudget.report.sections import Chart, Section
from labelbudget.report.shown import Shown
from labelbudget.tables.spreadsheet import as_csv
from labelspec.audit import Remaining
from labelspec.campaign import Outlook, Round


@frozen(repr=False, kw_only=True)
class Visits(Shown):
    """Whom to visit: the search's rows, best first, and then the audit's."""

    id_name: str

    ids: tuple[Any, ...]
    """As the source holds them, so that they join back to it. With no id, the same as `rows`."""

    rows: tuple[int, ...]
    """Positions in the table."""

    scores: tuple[float | None, ...]
    """For ranking, from 0 to 1. None for a row that was drawn, not scored."""

    audit_rows: tuple[int, ...]
    """Those of `rows` that are a uniform sample."""

    reasons: tuple[tuple[Reason, ...], ...] | None
    """What raised each row's score, if that was asked for."""

    drivers: tuple[str, ...]
    """The columns that most raise the list's scores."""

    remaining: Remaining | None
    """None without an audit that worksheets, or `none_removed`, vouch for."""

    rounds: tuple[Round, ...]
    """What each of the worksheets found."""

    outlook: Outlook | None
    """Whether this list will pay, if a cost and a worth were given."""

    summary: str = ""
    notes: tuple[str, ...] = field(eq=False)

    _sought: str = field(eq=False)
    _status: tuple[str, ...] = field(default=(), eq=False)
    _typed_ids: tuple[str, ...] = field(eq=False)
    _id_type: Any = field(eq=False)

    def title(self) -> str:
        return "Visit next"

    def records(self) -> list[dict[str, Any]]:
        columns = self._columns()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_polars(self) -> Any:
        import polars

        types = zip(self._columns(), [self._id_type, polars.Float64, polars.String], strict=False)
        return polars.DataFrame(self._columns(), dict(types))

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self._columns())

    def sections(self) -> list[Section]:
        header, further = [*self._columns()], [*self._columns().values()][2:]
        scores = ["" if score is None else f"{score:.4f}" for score in self.scores]
        rows = [*zip(self._typed_ids, scores, *further, strict=True)]
        return [Section(self.title(), header, rows, self.summary)]

    def save_report(self, path: str | PathLike[str], command: str = "") -> None:
        """Write a page for a manager: what was found, what remains, and whether to go on."""
        sections = [Section("Where the campaign stands", note="\n".join(self._status))]
        sections += [rounds_section(self.rounds, self.outlook)] if self.rounds else self.sections()
        write_whole(path, page(f"The search for {self._sought}", sections, self.charts(), command))

    def charts(self) -> list[Chart]:
        return round_charts(self.rounds, self.outlook)

    def to_csv(self) -> str:
        """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
        table = self.sections()[0]
        return as_csv(table.header, table.rows)

    def _columns(self) -> dict[str, list[Any]]:
        own: dict[str, list[Any]] = {"score": [*self.scores]}
        if self.reasons is not None:
            searched = self.reasons[: len(self.rows) - len(self.audit_rows)]
            own["reasons"] = ["; ".join(map(str, reasons)) for reasons in searched]
            own["reasons"] += ["audit"] * len(self.audit_rows)
        renamed = {f"visit_{name}" if name == self.id_name else name: own[name] for name in own}
        return {self.id_name: [*self.ids], **renamed}
