"""How a text file marks its cells and its rows."""

import io
import re
from collections import Counter
from itertools import islice

import numpy as np

from labelbudget.tables.request import Request
from labelbudget.tables.rows import TOP_ROWS
from labelcheck.text import folded
from labelspec.fields import InputError, Ints

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

_BLOCK = 2**18  # Bytes that stay in the cache.
_QUOTED = r'"[^"]*+(?:""[^"]*+)*"'
_NO_TABLES = {
    r"\A\s*\Z": "is empty",
    r"(?im)^@relation\s": "is in Weka's ARFF format: save the table as CSV",
    r'\A\s*\[?\s*\{\s*"': "is JSON: save the table as CSV",
    r"(?i)\A\s*<(\?xml|!doctype|html|table)": "is HTML or XML: save the table as CSV",
    r"\APK\x03\x04": "is a ZIP archive: unpack it, or end its name in .xlsx if it is a workbook",
    r"(?s)\x00.*\x00": "is not text; if it is, name its encoding with --encoding",
}


def regular(data: bytes, request: Request) -> tuple[bytes, str]:
    """UTF-8 with its line ends, spaces and quotes as Polars needs them, and its separator."""
    if re.search(rb"\r[^\n]", data[: 2**20]):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = b"".join(islice(io.BytesIO(data), TOP_ROWS)).decode()
    for sign, complaint in _NO_TABLES.items():
        if re.search(sign, head):
            raise InputError(f"the file {complaint}")
    separator = request.separator or _find_separator(head, request.target)
    if separator == " " and "  " in head.partition("\n")[0]:  # The columns are lined up.
        data = re.sub(rb"(?m)^ +| +(?=\r?$)| +(?= )", b"", data)
    if data.startswith(b"x^"):  # Polars would take it to be compressed.
        data = b" " + data
    return _well_quoted(data if data.endswith(b"\n") else data + b"\n", separator), separator


def _find_separator(head: str, target: object) -> str:
    """The one that the file declares, or that sets the target apart and parts most lines alike."""
    if declared := re.match(r'(?i)"?sep=(.)"?\r?\n', head):
        return declared[1]
    bare = re.sub(_QUOTED, "", head).splitlines()
    naming = "\n".join(line for line in head.splitlines() if folded(target) in folded(line))

    def fitness(mark: str) -> tuple[bool, int, int]:
        names = map(folded, re.split(f'["\n{mark}]', naming))
        counts = Counter(line.count(mark) for line in bare if mark in line)
        usual, lines = max(counts.items(), key=lambda pair: pair[::-1], default=(0, 0))
        return folded(target) in names, lines, 0 if mark == "," else usual

    marks = [mark for mark in "\t;|," if any(mark in line for line in bare)]
    return max(marks, key=fitness) if marks else max(", ", key=lambda mark: fitness(mark)[0])


def _well_quoted(data: bytes, separator: str) -> bytes:
    """With no spaces around a quoted cell, and a cell such as 5" pipe quoted in its turn."""
    marks = re.escape(separator) + "\r\n"
    end, spaces = f"(?![^{marks}])", "" if separator == " " else " *"
    # Runs of plainly quoted cells are passed over, and then all up to the next cell with a quote.
    sound = f'(?:[^"]*+(?<![^{marks}])"[^"]*+"{end}){{0,1000}}(?>[^"]*[{marks}]|)'
    pattern = f"({sound})(?:{spaces}({_QUOTED}){spaces}{end}|([^{marks}]*))"

    def mended(found: re.Match[bytes]) -> bytes:
        before, cell, stray = found.groups(b"")
        if stray.lstrip().startswith(b'"') and stray.count(b'"') % 2:
            line = data.count(b"\n", 0, found.end()) + 1
            raise InputError(f"line {line:,} cannot be read: is a quote open?")
        return before + (b'"%s"' % stray.replace(b'"', b'""') if stray else cell)

    return re.sub(pattern.encode(), mended, data) if b'"' in data else data


def row_ends(data: bytes, separator: str) -> tuple[Ints, Ints]:
    """Where each row ends, and how many cells it has. Polars would pad a short one in silence."""
    ends, separators, so_far, quoted, has_quotes = [], [], 0, np.array([False]), b'"' in data
    for start in range(0, len(data), _BLOCK):
        block = np.frombuffer(data, np.uint8)[start : start + _BLOCK]
        if has_quotes:
            quoted = np.logical_xor.accumulate(block == ord('"')) ^ quoted[-1]
            block = np.where(quoted, ord('"'), block)
        breaks = np.flatnonzero(block == ord("\n"))
        marks = (block == ord(separator)).view(np.uint8)
        totals = so_far + np.add.reduceat(marks, np.append(0, breaks), dtype=np.int32).cumsum()
        ends.append(start + breaks)
        separators.append(totals[:-1])
        so_far = totals[-1]
    return np.concatenate(ends), np.diff(np.concatenate(separators), prepend=0) + 1
