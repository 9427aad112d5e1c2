"""How a text file separates and quotes its cells, and where its rows end."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import IO

import numpy as np
from numpy.typing import NDArray

from labelbudget.tables.request import Request
from labelbudget.tables.rows import TOP_ROWS
from labelbudget.tables.sheet import check_size
from labelcheck.text import folded
from labelspec.fields import InputError, Ints

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

BLOCK = 2**18
"""Files are scanned this many bytes at a time, which stay in the processor's cache."""


def normalise(data: bytes, request: Request) -> tuple[bytes, str]:
    """UTF-8 with its line ends, spaces and quotes as Polars needs them, and its separator."""
    if re.search(rb"\r[^\n]", data[: 4 * BLOCK]):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = b"".join(islice(io.BytesIO(data[: 4 * BLOCK]), TOP_ROWS)).decode(errors="ignore")
    if not head.strip():
        raise InputError("the file is empty")
    if head.count("\0") > 1:
        raise InputError("the file is not text; if it is, name its encoding with --encoding")
    separator = request.separator or _find_separator(head, request.target)
    if separator == " " and "  " in head.partition("\n")[0]:  # The columns are lined up.
        data = re.sub(rb"(?m)^ +| +(?=\r?$)| +(?= )", b"", data)
    if data.startswith(b"x^"):  # Polars would take it to be compressed.
        data = b" " + data
    data = data if data.endswith(b"\n") else data + b"\n"
    return _requote(data, separator) if b'"' in data else data, separator


def _find_separator(head: str, target: object) -> str:
    """The declared one, or that which sets the target's name apart and splits most lines alike."""
    if declared := re.match(r'(?i)"?sep=(.)"?\r?\n', head):
        return declared[1]
    bare = re.sub(r'"[^"]*"', "", head).splitlines()
    naming = "\n".join(line for line in head.splitlines() if folded(target) in folded(line))

    def fitness(mark: str) -> tuple[bool, int, int]:
        names = map(folded, re.split(f'["\n{mark}]', naming))
        counts = Counter(line.count(mark) for line in bare if mark in line)
        usual, lines = max(counts.items(), key=lambda pair: pair[::-1], default=(0, 0))
        return folded(target) in names, lines, 0 if mark == "," else usual

    marks = [mark for mark in "\t;|," if any(mark in line for line in bare)]
    return max(marks, key=fitness) if marks else max(", ", key=lambda mark: fitness(mark)[0])


def _requote(data: bytes, separator: str) -> bytes:
    """Strip the spaces around each quoted cell, and quote each cell with a quote as text: 5" pipe.

    Programs write free text between tabs or bars without quoting it. So where every line has as
    many of those, a quote cannot reach past its cell, and one that is left open is text.
    """
    unquoted = separator in "\t|" and _lines_are_even(data, separator)
    marks = re.escape(separator) + "\r\n"
    inside = f'[^"{marks}]*+' if unquoted else '[^"]*+'
    end, spaces = f"(?![^{marks}])", "" if separator == " " else " *"
    # Runs of plainly quoted cells are passed over, and then all up to the next cell with a quote.
    sound = f'(?:[^"]*+(?<![^{marks}])"{inside}"{end}){{0,1000}}(?>[^"]*[{marks}]|)'
    pattern = f'({sound})(?:{spaces}("{inside}(?:""{inside})*+"){spaces}{end}|([^{marks}]*))'

    def mended(found: re.Match[bytes]) -> bytes:
        before, cell, stray = found.groups(b"")
        if not unquoted and stray.lstrip().startswith(b'"') and stray.count(b'"') % 2:
            line = data.count(b"\n", 0, found.end()) + 1
            raise InputError(f"line {line:,} cannot be read: is a quote open?")
        return before + (b'"%s"' % stray.replace(b'"', b'""') if stray else cell)

    return re.sub(pattern.encode(), mended, data)


def _lines_are_even(data: bytes, separator: str) -> bool:
    """Whether, quotes aside, the lines from the first with a separator on are as wide or empty."""
    ends, widths = row_ends(data, separator, quotes=False)
    below = np.logical_or.accumulate(widths > 1) & (np.diff(ends, prepend=-1) > len("\r\n"))
    return len(np.unique(widths[below])) == 1


def row_ends(data: bytes, separator: str, quotes: bool = True) -> tuple[Ints, Ints]:
    """Where each row ends, and how many cells it has. Polars would pad a short one in silence."""
    ends, widths, rows, carried = [], [], 0, 0
    for number, block in enumerate(_blocks(io.BytesIO(data), quotes)):
        breaks = np.flatnonzero(block == ord("\n"))
        marks = (block == ord(separator)).view(np.uint8)
        counts = np.add.reduceat(marks, np.append(0, breaks), dtype=np.int32)
        counts[0] += carried
        ends.append(number * BLOCK + breaks)
        widths.append(counts[:-1] + 1)
        rows, carried = rows + len(breaks), int(counts[-1])
        check_size(rows - TOP_ROWS, 1)
    return np.concatenate(ends), np.concatenate(widths)


def check_row_count(file: IO[bytes], request: Request) -> None:
    """Refuse text with too many rows or cells without holding it, by the width of its top rows."""
    head = re.sub(rb" +", b" ", file.read(BLOCK))
    line_end = b"\n" if b"\n" in head else b"\r"
    head = head.replace(line_end, b"\n")
    separator = request.separator or _find_separator(head.decode("latin-1"), request.target)
    _, widths = row_ends(head + b"\n", separator)
    width, rows = int(np.median(widths)) if len(widths) else 1, 0
    file.seek(0)
    for block in _blocks(file, quotes=True):
        rows += int(np.count_nonzero(block == ord(line_end)))
        check_size(rows - TOP_ROWS, width)


def _blocks(file: IO[bytes], quotes: bool) -> Iterator[NDArray[np.uint8]]:
    """The file's bytes, a block at a time. With `quotes`, all that is quoted is blanked out."""
    is_open = False
    while data := file.read(BLOCK):
        block = np.frombuffer(data, np.uint8)
        if quotes and (is_open or b'"' in data):
            quoted = np.logical_xor.accumulate(block == ord('"')) ^ is_open
            block, is_open = block * ~quoted, quoted[-1]
        yield block
