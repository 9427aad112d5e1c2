"""Verdicts as text: a line for each law, and a bug report for each failure."""

import textwrap
import traceback
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from labelspec.checking.reproduction import reproduction
from labelspec.checking.verdict import Failure, Verdict
from labelspec.kind import kind_named

_OUR_FOLDER = Path(__file__).parents[1]


@attrs.frozen(repr=False)
class Report:
    """The verdicts of one check. Print it to read them. It is true if the subject passed."""

    verdicts: tuple[Verdict, ...]

    def __getitem__(self, law: str) -> Verdict:
        return {verdict.law.name: verdict for verdict in self.verdicts}[law]

    @property
    def violated(self) -> list[str]:
        return [verdict.law.name for verdict in self.verdicts if verdict.status == "violated"]

    @property
    def unchecked(self) -> list[str]:
        return [verdict.law.name for verdict in self.verdicts if verdict.status == "unchecked"]

    @property
    def ok(self) -> bool:
        """Whether every law held or was waived."""
        return not (self.violated or self.unchecked)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        width = max(len(verdict.law.name) for verdict in self.verdicts)
        lines, details = [], []
        first_to_crash: dict[object, str] = {}
        for verdict in self.verdicts:
            name, note = verdict.law.name, _note(verdict)
            if verdict.failure and verdict.status == "violated":
                cause = verdict.failure.cause if verdict.failure.is_crash else name
                if (first := first_to_crash.setdefault(cause, name)) == name:
                    details.append(describe(verdict))
                else:
                    note = f"the same exception as {first}"
            lines.append(f"{verdict.status:<9}  {name:<{width}}  {note}")
        counts = Counter(verdict.status for verdict in self.verdicts)
        summary = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
        return "\n\n".join(["\n".join(lines), *details, summary])


def _note(verdict: Verdict) -> str:
    if verdict.status == "held":
        raised = f"; the subject raised on {verdict.raised} more" * bool(verdict.raised)
        return f"{verdict.bites} cases{raised}" + "; its waiver is not needed" * bool(
            verdict.waiver
        )
    return verdict.waiver or verdict.doubt or verdict.law.claim


def describe(verdict: Verdict) -> str:
    """Why a law did not hold, as a bug report."""
    law, failure = verdict.law, verdict.failure
    if failure is None:
        return f"{law.name} is unchecked: {verdict.doubt}"
    show = kind_named(law.kind).show
    sections = {
        "Claim": textwrap.fill(law.claim, 96),
        "Simplest case found": show(failure.case) if show else "\n".join(_case(failure.case)),
        "What happened": "\n".join(_evidence(failure)),
        "Why it matters": textwrap.fill(law.why, 96),
        "To reproduce": reproduction(law, verdict.subject, failure.case),
    }
    parts = [f"{name}:\n{textwrap.indent(text, '    ')}" for name, text in sections.items() if text]
    return "\n\n".join([f"--- {law.name} ".ljust(80, "-"), *parts])


def _evidence(failure: Failure) -> Iterator[str]:
    if not failure.is_crash:
        for name, value in vars(failure.error)["evidence"].items():
            yield f"{name.replace('_', ' ')}: {_plain(value)}"
        return
    yield f"observed: {''.join(traceback.format_exception_only(failure.error)).strip()}"
    frames = traceback.extract_tb(failure.error.__traceback__)
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(_OUR_FOLDER)]
    for frame in theirs[:2] + theirs[2:][-2:]:
        yield f"  at {frame.filename}:{frame.lineno}: {frame.line}"
    yield "expected: no exception"


def _case(record: Any, prefix: str = "") -> Iterator[str]:
    """Each matrix as a table, beside the vectors that are as long; then the other fields."""
    if not attrs.has(type(record)):
        yield _plain(record)
        return
    fields = attrs.asdict(record, recurse=False)
    arrays = {name: it for name, it in fields.items() if isinstance(it, np.ndarray) and it.size}
    for name in [name for name, array in arrays.items() if array.ndim == 2]:
        matrix = fields.pop(name)
        headings = fields.pop("columns", [f"{name}[{at}]" for at in range(matrix.shape[1])])
        columns = [(f"{prefix}row", range(len(matrix))), *zip(headings, matrix.T, strict=False)]
        for other, array in arrays.items():
            if other in fields and array.shape == (len(matrix),):
                columns.append((other, fields.pop(other)))
        cells = [[heading, *map(_plain, column)] for heading, column in columns]
        padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in cells]
        yield from map("  ".join, zip(*padded, strict=True))
    for name, value in fields.items():
        if attrs.has(type(value)) and "array(" in repr(value):
            yield from _case(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name} = {_plain(value)}"


def _plain(value: Any) -> str:
    """A value as one would write it by hand, without NumPy's wrappers."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return ", ".join(f"{key} {_plain(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_plain, value))}]"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
