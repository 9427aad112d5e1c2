"""CSV and its kin, as a sheet. Polars is the only parser."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from bs4 import UnicodeDammit

from labelbudget.tables.cells import BLANKS, category
from labelbudget.tables.dialect import SEPARATORS, regular, row_ends
from labelbudget.tables.numerals import NUMBERS
from labelbudget.tables.request import Request
from labelbudget.tables.rows import TOP_ROWS, Rows, find_header
from labelbudget.tables.sheet import Sheet, check_size
from labelbudget.tables.spelling import Spelling
from labelcheck.text import counted, folded, plain, quoted
from labelspec.fields import InputError

MOST_BYTES = 8 * 10**9
ENCODINGS = "utf-8", "windows-1252", "latin-1"
"""Text with no byte-order mark is in the first of these that fits every byte."""

REPETITIVE = 0.8
"""Text is parsed to codes if under this share of its first cells differ."""

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_PLAIN_NUMBER = re.compile(r"(?!0[0-9]{4})[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def read_delimited(path: Path, request: Request) -> Sheet:
    text, encoding = _decoded(path, request.encoding)
    data = text.encode()
    del text  # It may fill much of the memory.
    data, separator = regular(data, request)
    ends, widths = row_ends(data, separator)
    check_size(0, widest := int(widths[:TOP_ROWS].max()))

    def parse(types: list[Any], **options: Any) -> pl.DataFrame:
        schema = {str(place): kind for place, kind in enumerate(types)}
        options |= {"missing_columns": "insert", "extra_columns": "ignore"}
        return pl.read_csv(data, has_header=False, separator=separator, schema=schema, **options)

    padded = parse([pl.String] * widest, n_rows=TOP_ROWS).rows()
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

    decimal = request.decimal or _decimal_mark(sample)
    points = decimal == "point" or (decimal is None and separator != ";")
    types, blanks = _quickest_types(names, sample, points, request)
    try:
        frame = parse(types, skip_rows=above, null_values=blanks or None)
    except pl.exceptions.ComputeError:  # A word lies far down among numbers.
        types = [pl.String if kind == pl.Float64 else kind for kind in types]
        frame = parse(types, skip_rows=above)

    facts = ["", f"separated by {SEPARATORS.get(separator, quoted(separator))}"]
    facts += [encoding] if encoding != "utf-8" else []
    facts += [f"header on line {above}"] if above > 1 and request.header is not False else []
    facts += ["decimal commas"] if decimal == "comma" else []
    spelling = Spelling(decimal, points_may_group=separator == ";")
    return Sheet(names, [*frame], frame.height, above + 1, ", ".join(facts), spelling)


def _decoded(path: Path, encoding: str | None) -> tuple[str, str]:
    """The file's text, and the encoding that it had."""
    try:
        raw = _unpacked(path)
        if encoding:
            return raw.decode(encoding).removeprefix("\ufeff"), encoding
    except (OSError, EOFError, LookupError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"the file cannot be read: {plain(error)}") from None
    read = UnicodeDammit(raw, user_encodings=ENCODINGS)
    return str(read.unicode_markup), str(read.original_encoding)


def _unpacked(path: Path) -> bytes:
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        if file.seekable():
            file.seek(MOST_BYTES)
            if file.read(1):
                raise InputError(f"the file is too large: the limit is {MOST_BYTES:,} bytes")
            file.seek(0)
        raw: bytes = file.read()
    if raw in (b"", codecs.BOM_UTF8):
        raise InputError("the file is empty")
    return raw


def _decimal_mark(rows: Rows) -> str | None:
    """The mark that some cells can only be read with, unless others need the other."""
    cells = pl.Series([cell for row in rows for cell in row], dtype=pl.String).str.strip_chars()
    point, comma = (cells.str.contains(pattern) for pattern in NUMBERS.values())
    points, commas = (point & ~comma).any(), (comma & ~point).any()
    return None if points == commas else "point" if points else "comma"


def _quickest_types(
    names: list[str], sample: Rows, points: bool, request: Request
) -> tuple[list[Any], dict[str, str]]:
    """Each column's type, and the word for a gap among its numbers. No type changes a cell."""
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
    """A row may have too few cells if all are empty, and too many if the extra ones are."""
    filled = line.rstrip(f" \t\r{separator}")
    if filled and not 0 < cells - width <= line.count(separator, len(filled)):
        raise InputError(
            f"line {number:,} has {counted(cells, 'cell')} but the header has {width}: "
            f"{quoted(line.rstrip())}; mend or delete that line, or give --separator if it is not "
            f"{quoted(separator)}"
        )
