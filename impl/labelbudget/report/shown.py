"""What every result can do."""

from os import PathLike
from typing import Any

from labelbudget.report.page import page, write_whole
from labelbudget.report.sections import Chart, Section, as_html, as_text


class Shown:
    """A result that prints as tables, converts to a dataframe and can be saved as a page."""

    __slots__ = ()

    def sections(self) -> list[Section]:
        raise NotImplementedError

    def records(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def title(self) -> str:
        """What the page is headed. Under it comes the first section, and then the charts."""
        return type(self).__name__

    def charts(self) -> list[Chart]:
        return []

    def details(self) -> list[Section]:
        """What the page shows beyond `sections`."""
        return []

    def to_polars(self) -> Any:
        import polars

        return polars.DataFrame(self.records(), infer_schema_length=None)

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.records())

    def save_report(self, path: str | PathLike[str], command: str = "") -> None:
        """Write one self-contained HTML page, whole or not at all."""
        sections = [*self.sections(), *self.details()]
        write_whole(path, page(self.title(), sections, self.charts(), command))

    def __repr__(self) -> str:
        return as_text(self.sections())

    def _repr_html_(self) -> str:
        return as_html(self.sections())
