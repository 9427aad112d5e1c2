"""The opening of the report: the answer, the leaks and every score."""

from collections import defaultdict
from pathlib import Path
from textwrap import shorten
from typing import Any

from labelcheck.script.directions import may_flatter
from labelspec.kinds.script import Leak, Place, ReportedScore, ScriptCase

CODE_WIDTH = 90


def figure(value: float | None) -> str:
    if value is None:
        return "a table"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def as_json(score: ReportedScore) -> dict[str, Any]:
    return {
        "file": score.place.file,
        "cell": score.place.cell or None,
        "line": score.place.line,
        "metric": score.metric,
        "value": score.value,
        "held_out": score.is_held_out,
        "checked": not score.doubt,
        "reason": score.doubt or None,
        "labels": score.labels,
        "without_leaks": score.without_leaks,
    }


def opening(file: Path, case: ScriptCase) -> list[str]:
    """The score that leaks most, the lines that leak, and the lines that score."""
    answer, by_line = [], defaultdict(list)
    if leaky := [score for score in case.scores if score.has_leaks]:
        worst = max(reversed(leaky), key=_relative_fall)
        without = "what it would be without the leaks could not be measured"
        if worst.without_leaks is not None:
            without = f"without the leaks, about {figure(worst.without_leaks)}"
        answer = [f"{worst.place} reports {figure(worst.value)}; {without}", ""]
    firsts: dict[Place, Leak] = {}
    for leak in case.leaks:
        firsts.setdefault(leak.place, leak)
    leaks = [
        line
        for place, leak in firsts.items()
        for line in (
            f"  {place}: {shorten(place.code, CODE_WIDTH)}",
            f"    {leak.detail}",
            f"    {leak.size}",
        )
    ]
    for score in case.scores:
        by_line[score.place, score.metric].append(score)
    short = Place(file.name, 0, 0, "").abbreviate
    rows = [[*map(short, _row(turns))] for turns in by_line.values()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    scores = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    sections = {"Leaks, largest first:": leaks, "Scores:": scores}
    parts = [line for title, lines in sections.items() if lines for line in (title, *lines, "")]
    return [*map(short, answer + parts)]


def _relative_fall(score: ReportedScore) -> float:
    if score.value is None or score.without_leaks is None:
        return -2 - (score.value is None)
    largest = max(abs(score.value), abs(score.without_leaks), 1e-12)
    change = abs(score.value - score.without_leaks) / largest
    return change if may_flatter(score.metric, score.value, score.without_leaks) else -change / 2


def _row(turns: list[ReportedScore]) -> list[str]:
    """One line of the file. Of a loop's scores, the last is shown, or else one with a fault."""
    score = max(
        reversed(turns),
        key=lambda it: (
            it.has_leaks,
            _relative_fall(it) * it.has_leaks,
            bool(it.doubt),
            it.is_held_out,
        ),
    )
    state = "checked" if score.is_held_out else "checked: on its train rows"
    if score.has_leaks:
        without = score.without_leaks
        state = "leaks" if without is None else f"leaks: about {figure(without)} without"
    elif score.doubt:
        state = f"unchecked: {score.doubt}"
    value = figure(score.value) + (f" (1 of {len(turns):,})" if len(turns) > 1 else "")
    labels = "" if score.labels is None else f"{score.labels:,} labels"
    return [str(score.place), score.metric, value, labels, state]
