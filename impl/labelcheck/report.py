"""Verdicts as text: a line for each law, and a bug report for each failure. Or as JSON."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

import attrs
from tabulate import tabulate

from labelcheck.reproduction import reproduction
from labelcheck.showing import as_json, case_lines
from labelcheck.text import counted, plain
from labelcheck.verdict import Verdict
from labelspec.kind import kind_named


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
        rows, details = [], []
        first_to_crash: dict[str, str] = {}
        for verdict in self.verdicts:
            name, note = verdict.law.name, _note(verdict)
            if verdict.failure and verdict.status == "violated":
                if (
                    first := first_to_crash.setdefault(verdict.failure.crash or name, name)
                ) == name:
                    details.append(describe(verdict))
                else:
                    note = f"the same exception as {first}"
            rows.append([verdict.status.ljust(len("unchecked")), name, plain(note)])
        table = tabulate(rows, tablefmt="plain", disable_numparse=True, preserve_whitespace=True)
        if self.inapplicable:
            names = ", ".join(verdict.law.name for verdict in self.inapplicable)
            table += "\n\n" + textwrap.fill(f"Not about such a subject: {names}", 100)
        counts = Counter(verdict.status for verdict in self.verdicts)
        summary = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
        return "\n\n".join([table, *details, summary])

    def to_json(self) -> str:
        """Each law's verdict and, if a case failed, that case and its reproduction."""
        laws = [_entry(verdict) for verdict in self.verdicts]
        inapplicable = [verdict.law.name for verdict in self.inapplicable]
        return json.dumps({"ok": self.ok, "laws": laws, "inapplicable": inapplicable})


def _note(verdict: Verdict) -> str:
    if verdict.status != "held":
        return verdict.waiver or verdict.doubt or verdict.law.claim
    has_one_case = kind_named(verdict.law.kind).only_case
    notes = [] if has_one_case else [counted(verdict.bites, "case")]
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
        "claim": law.claim,
        "verdict": verdict.status,
        "cases": verdict.bites,
        "doubt": verdict.doubt or None,
        "waiver": verdict.waiver or None,
        "case": failure and as_json(failure.case),
        "evidence": failure and failure.evidence,
        "reproduction": failure and reproduction(law, verdict.subject, failure.case),
    }


def describe(verdict: Verdict) -> str:
    """Why a law did not hold, as a bug report."""
    law, failure = verdict.law, verdict.failure
    if failure is None:
        return plain(f"{law.name} is unchecked: {verdict.doubt}")
    show = kind_named(law.kind).show
    happened = [f"{name.replace('_', ' ')}: {text}" for name, text in failure.evidence.items()]
    sections = {
        "Claim": textwrap.fill(law.claim, 96),
        "Simplest case found": show(failure.case) if show else "\n".join(case_lines(failure.case)),
        "What happened": "\n".join(happened),
        "Why it matters": textwrap.fill(law.why, 96),
        "To reproduce": reproduction(law, verdict.subject, failure.case),
    }
    parts = [f"{name}:\n{_indented(text)}" for name, text in sections.items() if text]
    return "\n\n".join([f"--- {law.name} ".ljust(80, "-"), *parts])


def _indented(text: str) -> str:
    """It may quote the subject or the user's table, so nothing in it may steer a terminal."""
    return textwrap.indent("\n".join(map(plain, text.split("\n"))), "    ")
