"""CSV and other delimited text, as a `Sheet`. Polars is the only parser."""

import re
from typing import IO, Any

import numpy as np
import polars as pl

from labelbudget.tables.cells import BLANKS, category
from labelbudget.tables.decoding import to_utf8
from labelbudget.tables.dialect import SEPARATORS, normalise, row_ends
from labelbudget.tables.numerals import NUMBERS
from labelbudget.tables.request import Request
from labelbudget.tables.rows import TOP_ROWS, Rows, find_header
from labelbudget.tables.sheet import Sheet, check_size
from labelbudget.tables.spelling import Spelling
from labelcheck.text import counted, folded, quoted
from labelspec.fields import InputError

REPETITIVE = 0.8
"""A text column is parsed as categorical if under this share of its first cells differ."""

_PLAIN_NUMBER = re.compile(r"(?!0[0-9]{4})[-+]?[0-9]{1,15}(\.[0-9]+)?([eE][-+]?[0-9]+)?")
"""A number that loses nothing as a float, unlike a zero-padded code or a long id."""


def read_delimited(file: IO[bytes], request: Request) -> Sheet:
    data, encoding, assumed = to_utf8(file.read(), request)
    data, separator = normalise(data, request)
    ends, widths = row_ends(data, separator)
    check_size(0, widest := int(widths[:TOP_ROWS].max()))

    # Polars takes the table's width from the first line, so that has to be the widest.
    head = (separator * (widest - 1) + "\n").encode() + data[: ends[:TOP_ROWS][-1] + 1]
    padded = _parse(head, separator, [pl.String] * widest).rows()[1:]
    top = [row[:width] for row, width in zip(padded, widths, strict=False)]
    top[0] = () if folded(top[0][0]).startswith("sep=") else top[0]
    names, above = find_header(top, request)
    sample = [row for row in top[above:] if any(row)]
    # R writes no name above its row names. Unquoted decimal commas would look the same.
    row_names = {row[0] for row in sample if len(row) == len(names) + 1 and row[-1]}
    if len(row_names) == len(sample) > 1 and (separator != "," or data.startswith(b'"')):
        names.insert(0, "rownames")
    check_size(len(ends) - above, len(names))
    for row in (above + np.flatnonzero(widths[above:] != len(names))).tolist():
        line = data[ends[row - 1] + 1 if row else 0 : ends[row]].decode()
        _check_uneven(line, row + 1, widths[row], len(names), separator)
    if not (is_full := widths[above:] >= len(names)).any():
        raise InputError("the table has no rows")
    first = above + int(is_full.argmax())

    decimal = request.decimal or _decimal_mark(sample)
    points = decimal == "point" or (decimal is None and separator != ";")
    types, blanks = _quickest_types(names, sample, points, request)
    types += [pl.String] * (widths[first] - len(names))
    try:
        frame = _parse(data, separator, types, skip_rows=first, null_values=blanks or None)
    except pl.exceptions.ComputeError:  # A word lies far down among numbers.
        types = [pl.String if kind == pl.Float64 else kind for kind in types]
        frame = _parse(data, separator, types, skip_rows=first)

    facts = ["", f"separated by {SEPARATORS.get(separator, quoted(separator))}"]
    facts += [f"{encoding} assumed" if assumed else encoding] if encoding != "utf-8" else []
    facts += [f"header on line {above}"] if above > 1 and request.header is not False else []
    facts += ["decimal commas"] if decimal == "comma" else []
    spelling = Spelling(decimal, points_may_group=separator == ";", encoding_assumed=assumed)
    return Sheet(names, [*frame][: len(names)], frame.height, first + 1, ", ".join(facts), spelling)


def _parse(data: bytes, separator: str, types: list[Any], **options: Any) -> pl.DataFrame:
    options |= {"has_header": False, "separator": separator, "truncate_ragged_lines": True}
    return pl.read_csv(data, schema={str(at): kind for at, kind in enumerate(types)}, **options)


def _decimal_mark(rows: Rows) -> str | None:
    """The mark that some cell proves, unless another cell proves the other."""
    cells = pl.Series([cell for row in rows for cell in row], dtype=pl.String).str.strip_chars()
    point, comma = (cells.str.contains(pattern) for pattern in NUMBERS.values())
    points, commas = (point & ~comma).any(), (comma & ~point).any()
    return None if points == commas else "point" if points else "comma"


def _quickest_types(
    names: list[str], sample: Rows, points: bool, request: Request
) -> tuple[list[Any], dict[str, str]]:
    """The type in which each column parses fastest with no loss, and its word for a blank."""
    as_typed = {*map(folded, [request.id, request.group, request.target])}
    types: list[Any] = [pl.String] * len(names)
    blanks: dict[str, str] = {}
    for place, name in enumerate(names):
        cells = {row[place] or "" for row in sample if place < len(row)} - {""}
        words = {cell for cell in cells if not _PLAIN_NUMBER.fullmatch(cell)}
        numbers = points and cells and len(words) < 2 and {*map(folded, words)} <= BLANKS
        if numbers and folded(name) not in as_typed:
            types[place] = pl.Float64
            blanks |= {str(place): word for word in words}
        elif len(cells) < REPETITIVE * len(sample):
            types[place] = category()
    return types, blanks


def _check_uneven(line: str, number: int, cells: int, width: int, separator: str) -> None:
    """Refuse a ragged row.

    A row may have too few cells if all are empty, and too many if the extra ones are.
    """
    filled = line.rstrip(f" \t\r{separator}")
    if filled and not 0 < cells - width <= line.count(separator, len(filled)):
        raise InputError(
            f"line {number:,} has {counted(cells, 'cell')} but the header has {width}: "
            f"{quoted(line.rstrip())}; mend or delete that line, or give --separator if it is not "
            f"{quoted(separator)}"
        )
