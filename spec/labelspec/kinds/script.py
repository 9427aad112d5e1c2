"""The kind `script`: a Python file or a notebook, run as it is written."""

from pathlib import Path

from attrs import frozen

from labelcheck.text import plain
from labelspec.fields import InputError
from labelspec.kind import Kind


@frozen(eq=False)
class ScriptCase:
    """One occasion of checking a file. The laws share its runs."""

    seconds: float
    """How long one run may take."""


@frozen(order=True)
class Place:
    """A line of the user's code."""

    file: str

    cell: int
    """Counted from 1, with the cells of text. It is 0 outside a notebook."""

    line: int
    code: str

    def __str__(self) -> str:
        cell = f", cell {self.cell}" if self.cell else ""
        return f"{plain(self.file)}{cell}, line {self.line}"


@frozen
class Leak:
    place: Place

    changed: str
    """What the check altered to show it. Empty if the file shows it unaltered."""

    moved: str
    """What came of that."""

    def __str__(self) -> str:
        lines = [f"{self.place}: {plain(self.place.code)}"]
        if self.changed:
            lines += [f"  changed: {self.changed}", f"  moved: {self.moved}"]
        else:
            lines.append(f"  seen: {self.moved}")
        return "\n".join(lines)


@frozen
class Finding:
    """What the runs showed about one claim."""

    leaks: tuple[Leak, ...] = ()

    doubt: str = ""
    """Why the runs could not rule out a leak. Empty if they could."""

    @property
    def is_settled(self) -> bool:
        return bool(self.leaks) or not self.doubt

    def __str__(self) -> str:
        return "".join(f"\n  {line}" for leak in self.leaks for line in str(leak).splitlines())


def script_case(file: Path, seconds: float) -> ScriptCase:
    return ScriptCase(seconds)


def _file(address: str) -> Path:
    file = Path(address).absolute()
    if file.suffix not in (".py", ".ipynb"):
        raise InputError(f"a script is a FILE.py or a FILE.ipynb, got {plain(address)}")
    if not file.is_file():
        raise InputError(f"there is no file {plain(address)}")
    return file


SCRIPT = Kind(
    "script",
    "A `.py` file or a notebook that loads data, holds rows out and scores a model on them.",
    interface=_file,
    load=_file,
    only_case=script_case,
    timeout=600,
    show=lambda case: "",
)
