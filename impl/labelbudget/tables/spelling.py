"""A table's conventions for numbers, dates and text, which new rows are taken to share."""

from attrs import frozen


@frozen
class Spelling:
    """The decimal mark ("point", "comma") and date order of a table. None means unknown."""

    decimal: str | None = None
    dates: str | None = None
    points_may_group: bool = False
    """Whether 1.234 may mean 1234, as it may in a semicolon-separated file or a workbook."""

    widths: tuple[int, ...] = ()
    """The widths that a bare matrix of new rows may have: with the target, or without."""

    encoding_assumed: bool = False
    """Whether the source was not UTF-8 and no encoding was named, so that text may be garbled."""
