"""How a text file marks its cells: the separator, and quotes as Polars needs them."""

import re
from collections import Counter

import numpy as np

from labelspec.fields import InputError, Ints
from labelspec.text import folded

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

_BLOCK = 2**18  # Bytes that stay in the cache.
_QUOTED = r'"[^"]*+(?:""[^"]*+)*"'


def find_separator(head: str, target: object) -> str:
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


def well_quoted(data: bytes, separator: str) -> bytes:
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
        counts = np.add.reduceat(block == ord(separator), np.append(0, breaks), dtype=np.int32)
        totals = so_far + counts.cumsum()
        ends.append(start + breaks)
        separators.append(totals[:-1])
        so_far = totals[-1]
    if not data.endswith(b"\n"):
        ends.append(np.array([len(data)]))
        separators.append(totals[-1:])
    return np.concatenate(ends), np.diff(np.concatenate(separators), prepend=0) + 1
