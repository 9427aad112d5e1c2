"""A table's conventions for numbers, dates and text, which new rows are taken to share."""

from attrs import frozen


@frozen
class Spelling:
    """How a table writes what could be read in two ways. None is not known."""

    decimal: str | None = None
    dates: str | None = None
    points_may_group: bool = False
    """Whether 1.234 may be over a thousand, as it may wherever decimal commas are at home."""

    widths: tuple[int, ...] = ()
    """The widths of a matrix that has the table's columns in their places."""

    encoding_assumed: bool = False
    """Whether the source was not UTF-8 and no encoding was named, so that text may be garbled."""
