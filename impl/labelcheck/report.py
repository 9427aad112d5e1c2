"""Verdicts as text: a line for each law, and a bug report for each failure. Or as JSON."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, Self

import attrs

from labelcheck.reproduction import reproduction
from labelcheck.script import summary
from labelcheck.showing import as_json, case_lines
from labelcheck.text import counted, plain
from labelcheck.verdict import Verdict
from labelspec.kinds.script import ScriptCase


@attrs.frozen(repr=False)
class Report:
    """The verdicts of one check. Print it to read them. It is true if the subject passed."""

    verdicts: tuple[Verdict, ...]

    inapplicable: tuple[Verdict, ...] = ()
    """Those of the laws about something that the subject does not do, such as taking groups."""

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> Self:
        every = [*verdicts]
        applicable = tuple(verdict for verdict in every if verdict.applies)
        return cls(applicable, tuple(verdict for verdict in every if not verdict.applies))

    def __getitem__(self, law: str) -> Verdict:
        return {verdict.law.name: verdict for verdict in self.verdicts + self.inapplicable}[law]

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
        table = VerdictTable()
        table.make_room(verdict.law.name for verdict in self.verdicts + self.inapplicable)
        return "\n".join([*map(table.add, self.verdicts), self.ending()])

    def ending(self) -> str:
        """What follows the table: the laws that do not apply, each failure, and the counts."""
        by_reason: dict[str, list[str]] = {}
        for verdict in self.inapplicable:
            by_reason.setdefault(verdict.doubt, []).append(verdict.law.name)
        skipped = [
            textwrap.fill(
                f"Not about such a subject{why and f' ({why})'}: {', '.join(dict.fromkeys(names))}",
                100,
            )
            for why, names in by_reason.items()
        ]
        first_of_each: dict[object, Verdict] = {}
        for verdict in self.verdicts:
            if verdict.failure and verdict.status == "violated":
                first_of_each.setdefault(verdict.failure.crash or id(verdict), verdict)
        counts = Counter(verdict.status for verdict in self.verdicts)
        totals = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
        return "\n" + "\n\n".join([*skipped, *map(describe, first_of_each.values()), totals])

    def to_json(self) -> str:
        """Each law's verdict and, if a case failed, that case and its reproduction."""
        laws = [_entry(verdict) for verdict in self.verdicts]
        inapplicable = [verdict.law.name for verdict in self.inapplicable]
        case = _only_case(self.verdicts[0]) if self.verdicts else None
        is_script = isinstance(case, ScriptCase)
        more = {"scores": [*map(summary.as_json, case.scores)]} if case and is_script else {}
        return json.dumps({"ok": self.ok, "laws": laws, "inapplicable": inapplicable, **more})


class VerdictTable:
    """A report's table, written a row at a time so that each can be shown as it comes."""

    def __init__(
        self,
    ) -> None:
        self._width = 0
        self._heading: str | None = None
        self._first_to_crash: dict[str, str] = {}

    def make_room(self, names: Iterable[str]) -> None:
        self._width = max([self._width, *map(len, names)])

    def add(self, verdict: Verdict) -> str:
        """The verdict's row, after any scores or heading that is due."""
        name, note = verdict.law.name, _note(verdict)
        lines: list[str] = []
        if self._heading is None and isinstance(case := _only_case(verdict), ScriptCase):
            lines += map(plain, summary.opening(Path(verdict.harness.subject), case))
        if verdict.heading and verdict.heading != self._heading:
            lines += [verdict.heading] if self._heading is None else ["", verdict.heading]
        self._heading = verdict.heading
        if verdict.failure and verdict.failure.crash and verdict.status == "violated":
            first = self._first_to_crash.setdefault(verdict.failure.crash, name)
            note = note if first == name else f"the same exception as {first}"
        row = f"{verdict.status:9}  {name:{self._width}}  {plain(note)}"
        return "\n".join([*lines, row.rstrip()])


def _only_case(verdict: Verdict) -> Any:
    return verdict.harness.only_case if verdict.harness.kind.only_case else None


def _note(verdict: Verdict) -> str:
    if verdict.status != "held":
        return verdict.waiver or verdict.doubt or verdict.law.claim
    notes = [] if verdict.harness.kind.only_case else [counted(verdict.cases, "case")]
    if verdict.coverage:
        notes[0] += ": " + ", ".join(f"{name} {count}" for name, count in verdict.coverage.items())
    if verdict.unimplemented:
        notes.append(f"not implemented: {', '.join(verdict.unimplemented)}")
    if verdict.raised:
        notes.append(f"the subject raised on {verdict.raised} more")
    if verdict.waiver:
        notes.append("its waiver is not needed")
    return "; ".join(notes)


def _entry(verdict: Verdict) -> dict[str, Any]:
    law, failure = verdict.law, verdict.failure
    return {
        "law": law.name,
        "kind": law.kind,
        "section": verdict.heading or None,
        "claim": law.claim,
        "verdict": verdict.status,
        "cases": verdict.cases,
        "coverage": {**verdict.coverage, **dict.fromkeys(verdict.unimplemented, 0)} or None,
        "doubt": verdict.doubt or None,
        "waiver": verdict.waiver or None,
        "case": failure and ({} if _only_case(verdict) else as_json(failure.case)),
        "evidence": failure and failure.evidence,
        "reproduction": failure and _reproduction(verdict, failure.case),
    }


def _reproduction(verdict: Verdict, case: Any) -> str:
    harness = verdict.harness
    if harness.kind.only_case:
        case = partial(harness.make_only_case, harness.subject, harness.timeout, **harness.options)
    return reproduction(verdict.law, harness.subject, case, harness.definitions.files)


def describe(verdict: Verdict) -> str:
    """Why a law did not hold, as a bug report."""
    law, failure = verdict.law, verdict.failure
    if failure is None:
        return plain(f"{law.name} is unchecked: {verdict.doubt}")
    show = verdict.harness.kind.show
    happened = [f"{name.replace('_', ' ')}: {text}" for name, text in failure.evidence.items()]
    sections = {
        "Claim": textwrap.fill(law.claim, 96),
        "Simplest case found": show(failure.case) if show else "\n".join(case_lines(failure.case)),
        "What happened": "\n".join(happened),
        "Why it matters": textwrap.fill(law.why, 96),
        "To reproduce": _reproduction(verdict, failure.case),
    }
    parts = [f"{name}:\n{_indented(text)}" for name, text in sections.items() if text]
    return "\n\n".join([f"--- {law.name} ".ljust(80, "-"), *parts])


def _indented(text: str) -> str:
    """It may quote the subject or the user's table, so nothing in it may steer a terminal."""
    return textwrap.indent("\n".join(plain(line).rstrip() for line in text.split("\n")), "    ")
