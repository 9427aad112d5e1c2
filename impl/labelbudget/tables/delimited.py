"""CSV and its kin, as a sheet."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO

import numpy as np
import polars as pl

from labelbudget.tables.cells import BLANKS, COMMA_NUMBER, POINT_NUMBER
from labelbudget.tables.request import Request
from labelbudget.tables.sheet import TOP_ROWS, Sheet, check_size, find_header
from labelbudget.tables.spelling import Spelling
from labelspec.fields import InputError
from labelspec.text import counted, folded, quoted

# A comma is last because it also turns up inside the names of a file that it does not separate.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_PLAIN_NUMBER = re.compile(r" *(?!0[0-9]{4})[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_POINT, _COMMA = re.compile(POINT_NUMBER), re.compile(COMMA_NUMBER)
_Data = Path | bytes


def read_delimited(path: Path, target: str | None, request: Request) -> Sheet:
    data, encoding = _as_utf8(path if path.is_file() else path.read_bytes(), request.encoding)
    with _text(data) as text:
        lines = list(islice(text, TOP_ROWS))
    separator = request.separator or _separator(lines, target)
    try:
        top = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, ends = [*zip(*((row, top.line_num) for row in top), strict=True)] or [(), ()]
    except csv.Error as error:
        raise InputError(f"line {top.line_num} cannot be read: {error}") from None
    header = find_header(rows, target)
    names, skipped = rows[header], ends[header]
    start = len("".join(lines[:skipped]).encode())
    separators = _count_separators(data, start, separator, len(names))

    # Numbers parse fastest as the file is read, but only plain ones may be left to the reader.
    sample = [row for row in rows[header + 1 :] if len(row) == len(names)]
    marks = {*filter(None, map(_decimal_mark, {cell for row in sample for cell in row}))}
    decimal = request.decimal or (min(marks) if len(marks) == 1 else None)
    numbers = {}
    if decimal == "point" or (decimal is None and separator != ";"):
        for place, cells in enumerate(zip(*sample, strict=True)):
            odd = {cell for cell in {*cells} - {""} if not _PLAIN_NUMBER.fullmatch(cell)}
            typed = folded(names[place]) not in (folded(target), folded(request.id))
            if typed and any(cells) and len(odd) < 2 and {*map(folded, odd)} <= BLANKS:
                numbers[str(place)] = "".join(odd)

    def parse(data: _Data, skipped: int, numbers: dict[str, str]) -> pl.DataFrame:
        places = map(str, range(len(names)))
        return pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            skip_lines=skipped,
            schema={place: pl.Float64 if place in numbers else pl.String for place in places},
            null_values={place: blank for place, blank in numbers.items() if blank} or None,
            glob=False,
        )

    frame = None
    if not any(line.endswith("\r") or f'{separator} "' in line for line in lines):
        for attempt in [numbers, {}] if numbers else [{}]:
            with suppress(pl.exceptions.PolarsError):
                frame = parse(data, skipped, attempt)
                break
    if frame is None or not _is_whole(frame, separator, separators):
        frame = parse(_tidied(data, separator, skipped, len(names)), 0, {})
    origin = f", separated by {SEPARATORS.get(separator, quoted(separator))}"
    origin += f", {encoding}" * (encoding != "utf_8") + f", header on line {skipped}" * bool(header)
    columns = dict(enumerate(frame))
    spelling = Spelling(decimal, points_may_group=separator == ";")
    origin += ", decimal commas" * (decimal == "comma")
    return Sheet(
        names, frame.height, columns.__getitem__, skipped + 1, origin, spelling, columns.pop
    )


def _decimal_mark(cell: str) -> str | None:
    """The mark that this cell can only be read with, if there is one."""
    point, comma = _POINT.match(cell), _COMMA.match(cell)
    return None if bool(point) == bool(comma) else "point" if point else "comma"


def _bytes(data: _Data) -> BinaryIO:
    return data.open("rb") if isinstance(data, Path) else io.BytesIO(data)


def _text(data: _Data) -> TextIO:
    return io.TextIOWrapper(_bytes(data), "utf-8", newline="")


def _blocks(data: _Data, start: int = 0) -> Iterator[bytes]:
    with _bytes(data) as stream:
        stream.seek(start)
        yield from iter(lambda: stream.read(1 << 18), b"")


def _as_utf8(data: _Data, encoding: str | None) -> tuple[_Data, str]:
    if not encoding and all(block.isascii() for block in _blocks(data)):
        return data, "utf_8"  # It can stay on disk, whatever its size.
    from charset_normalizer import from_bytes

    raw = data.read_bytes() if isinstance(data, Path) else data
    if not encoding:
        # The one-byte encodings cannot be told apart by a few accents, so only one is offered.
        found = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"]).best()
        if found is None:
            raise InputError(
                "the file is not text in UTF-8, UTF-16 or Windows-1252: "
                "name its encoding with --encoding, or save it as CSV UTF-8"
            )
        encoding = found.encoding
    try:
        return raw.decode(encoding).removeprefix("\ufeff").encode(), encoding
    except (LookupError, UnicodeError) as error:
        raise InputError(f"the file cannot be read as {quoted(encoding)}: {error}") from None


def _separator(lines: list[str], target: object) -> str:
    """What the sniffer makes of the header, which has no decimal commas or free text to mislead."""
    marks = "".join(SEPARATORS)
    parted = [line for line in lines if any(mark in line for mark in marks)]
    naming = (
        line for line in parted if folded(target) in map(folded, re.split(f'["{marks}]', line))
    )
    sniffer = csv.Sniffer()
    sniffer.preferred = [*SEPARATORS]
    try:
        return sniffer.sniff(
            next(naming, max(parted, key=len, default=","))[:2000], marks
        ).delimiter
    except csv.Error:
        raise InputError("cannot tell what separates the cells: give --separator") from None


def _count_separators(data: _Data, start: int, separator: str, width: int) -> int:
    separators = lines = 0
    for block in _blocks(data, start):
        codes = np.frombuffer(block, np.uint8)
        separators += int(np.count_nonzero(codes == ord(separator)))
        lines += int(np.count_nonzero(codes == ord("\n")))
        check_size(lines, width)
    return separators


def _is_whole(frame: pl.DataFrame, separator: str, separators: int) -> bool:
    """Polars pads a short row in silence. Then the file has fewer separators than its rows need."""
    if not frame[:, -1].null_count():
        return True
    for cells in frame.select(pl.col(pl.String)):
        separators -= int(cells.str.count_matches(separator, literal=True).sum())
    empty = frame.select(pl.all_horizontal(pl.all().is_null()).sum()).item()
    return separators in [(frame.width - 1) * rows for rows in (frame.height, frame.height - empty)]


def _tidied(data: _Data, separator: str, skipped: int, width: int) -> bytes:
    """The rows in the strict form that Polars needs, or an error that names the faulty line."""
    tidy = io.StringIO()
    writer = csv.writer(tidy, delimiter=separator)
    with _text(data) as text:
        rows = csv.reader(
            islice(text, skipped, None), delimiter=separator, skipinitialspace=True, strict=True
        )
        line = skipped + 1
        try:
            for row in rows:
                if "".join(row[width:]).strip() or (len(row) < width and "".join(row).strip()):
                    raise InputError(
                        f"line {line:,} has {counted(len(row), 'cell')} but the header has "
                        f"{width}: {quoted(separator.join(row))}; mend or delete that line, "
                        f"or give --separator if it is not {quoted(separator)}"
                    )
                writer.writerow((row + [""] * width)[:width])
                line = skipped + rows.line_num + 1
        except csv.Error as error:
            raise InputError(f"line {line:,} cannot be read: {error}; is a quote open?") from None
    return tidy.getvalue().encode()
