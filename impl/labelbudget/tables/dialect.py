"""How a text file marks its cells: the separator, and quotes as Polars needs them."""

import re
from collections import Counter

import numpy as np

from labelspec.fields import InputError, Ints
from labelspec.text import folded

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

_QUOTED = r'"[^"]*+(?:""[^"]*+)*"'


def find_separator(head: str, target: object) -> str:
    """The one that the file declares, or that sets the target apart and parts most lines alike."""
    if declared := re.match(r'(?i)"?sep=(.)"?\n', head):
        return declared[1]
    bare = re.sub(_QUOTED, "", head).splitlines()

    def fitness(mark: str) -> tuple[bool, int, int]:
        names = map(folded, re.split(f'["\n{mark}]', head))
        counts = Counter(line.count(mark) for line in bare if mark in line)
        usual, lines = max(counts.items(), key=lambda pair: pair[::-1], default=(0, 0))
        return folded(target) in names, lines, 0 if mark == "," else usual

    marks = [mark for mark in "\t;|," if any(mark in line for line in bare)]
    return max(marks, key=fitness) if marks else max(", ", key=lambda mark: fitness(mark)[0])


def well_quoted(text: str, separator: str) -> str:
    """With no spaces around a quoted cell, and a cell such as 5" pipe quoted in its turn."""
    if '"' not in text:
        return text
    marks = re.escape(separator) + "\n"
    to_quote, end = f'(?>[^"]*[{marks}]|)', f"(?![^{marks}])"
    spaces = "" if separator == " " else " *"
    sound = f"(?:{to_quote}{_QUOTED}{end}){{0,1000}}{to_quote}"  # Passed over, for speed.

    def mended(found: re.Match[str]) -> str:
        before, cell, stray = found.groups("")
        if stray.lstrip().startswith('"') and stray.count('"') % 2:
            line = text.count("\n", 0, found.end()) + 1
            raise InputError(f"line {line:,} cannot be read: is a quote open?")
        return before + (cell or ('"' + stray.replace('"', '""') + '"' if stray else ""))

    return re.sub(f"({sound})(?:{spaces}({_QUOTED}){spaces}{end}|([^{marks}]*))", mended, text)


def row_widths(data: bytes, separator: str) -> Ints:
    """How many cells each row has. Polars would pad a short one in silence."""
    others = bytes(code for code in range(256) if chr(code) not in f'"\n{separator}')
    marks = np.frombuffer(data.translate(None, others), np.uint8)
    if (quotes := marks == ord('"')).any():
        marks = marks[~(quotes | np.logical_xor.accumulate(quotes))]
    ends = np.flatnonzero(marks == ord("\n"))
    return np.diff(ends if data.endswith(b"\n") else np.append(ends, len(marks)), prepend=-1)
