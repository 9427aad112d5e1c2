"""What a study found, as tables and charts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from labelbudget.report.sections import Chart, Curve, Section, matrix_section, settings_section
from labelbudget.study.paired import FEWEST_REPEATS
from labelbudget.study.repeat import Arm
from labelspec.text import counted, quoted

if TYPE_CHECKING:
    from labelbudget.study.results import Scores, Spread, Study


def sections(study: Study) -> list[Section]:
    parts = [_regimes(study), _finds(study), _controls(study), _budgets(study), _fewest(study)]
    return [section for section in parts if section.rows]


def details(study: Study) -> list[Section]:
    matrices = [
        matrix_section(
            f"Confusion matrix, {name}: held-out rows of all repeats",
            study[name].matrix.counts,
            study.classes,
        )
        for name in study.names
    ]
    notes = {
        "The supervised tree of the first repeat": study.rules,
        "How the table was read": "\n".join(study.notes),
    }
    noted = [Section(title, note=note) for title, note in notes.items() if note]
    return [*matrices, *noted, settings_section(study.settings)]


def charts(study: Study) -> list[Chart]:
    def line(name: str, x: Sequence[int], spreads: Sequence[Spread], style: str = "o-") -> Curve:
        band = [it.low for it in spreads], [it.high for it in spreads]
        return Curve(name, x, [it.mean for it in spreads], band, style)

    curves = {name: study.curve(name) for name in study.names}
    accuracy = [
        line(name, [it.labels for it in curve], [it.accuracy for it in curve])
        for name, curve in curves.items()
    ]
    spent = [labels for drawn in accuracy for labels in drawn.x]
    level = [study["baseline"].accuracy.mean] * 2
    accuracy.append(Curve("baseline", [min(spent), max(spent)], level, style="k:"))
    drawn = [Chart("Accuracy: mean and range", "Labels", "Held-out accuracy", accuracy, log_x=True)]
    for name in study.names:
        finds, at_random = curves[name][-1].finds, study.curve(name, control=True)
        if finds:
            visits = range(1, len(finds) + 1)
            lines = (
                line(name, visits, finds, "C3-"),
                line("random", visits, at_random[-1].finds, "C7-"),
            )
            drawn.append(Chart("Finds: mean and range", "Visits", "Found so far", lines))
    return drawn


def _curves(study: Study) -> dict[str, list[Scores]]:
    """Each regime and control that was run at more than one budget, under its heading."""
    named = {
        f"{name} control" if control else name: study.curve(name, control)
        for name in study.names
        for control in (False, True)
    }
    return {heading: curve for heading, curve in named.items() if len(curve) > 1}


def _range(spread: Spread | None, digits: int = 3) -> str:
    if spread is None:
        return "undefined"
    ends = digits if digits > 1 else 0
    return f"{spread.mean:,.{digits}f} ({spread.low:,.{ends}f} to {spread.high:,.{ends}f})"


def _regimes(study: Study) -> Section:
    def row(name: str) -> list[str]:
        scores = study[name]
        per_point = study.labels_per_point(scores)
        return [
            name,
            "-" if name == "baseline" else f"{scores.labels:,}",
            _range(scores.accuracy),
            _range(scores.balanced_accuracy),
            f"{study.gain(scores):+.3f}",
            "-" if per_point is None else f"{per_point:,.1f}",
        ]

    return Section(
        f"Held-out scores over {counted(study.plan.repeats, 'repeat')}: mean (lowest to highest)",
        ("Regime", "Labels", "Accuracy", "Balanced accuracy", "Gain", "Labels/point"),
        [row(name) for name in ("baseline", *study.names)],
        f"Each repeat trains on {study.train_rows:,} of {study.rows:,} rows. Gain is over the "
        "baseline, a yardstick that reads every train label." + _shortfalls(study),
    )


def _shortfalls(study: Study) -> str:
    lines = [
        f"There are fewer than {asked.clusters} distinct train rows, and so fewer clusters."
        for regime in study.plan.regimes
        if (asked := getattr(regime, "clustering", None))
        and regime.name == "unsupervised"
        and study[regime.name].labels < asked.clusters
    ]
    if study["baseline"].matrix.counts[:, -1].sum() < 5 * study.plan.repeats:
        lines.append(
            "Under five positives are held out a repeat, so these scores say little of them."
        )
    return "".join(f"\n{line}" for line in lines)


def _finds(study: Study) -> Section:
    priced = study.cost is not None
    campaigns = [name for name in study.names if study[name].found]
    rows = [
        [
            f"{visited.labels:,}",
            *(_range(it.found, 1) for it in (visited, at_random)),
            *(f"{net.mean:,.2f}" for it in (visited, at_random) if (net := study.net_return(it))),
        ]
        for name in campaigns
        for visited, at_random in zip(study.curve(name), study.curve(name, True), strict=True)
    ]
    return Section(
        f"Finds of {quoted(study.classes[-1])}",
        ("Visits", "Reinforcement", "Random visits", *["Net return", "Net at random"] * priced),
        rows,
        f"A visit costs {study.cost:,.15g} and a find is worth {study.worth:,.15g}."
        if priced
        else "",
    )


def _controls(study: Study) -> Section:
    rows = []
    for (name, score), it in study.differences.items():
        spec = "+.1f" if score == "found" else "+.3f"
        interval = f"{it.mean - it.margin:{spec}} to {it.mean + it.margin:{spec}}"
        rows.append(
            [
                f"{name}: {score.replace('_', ' ')}",
                f"{it.mean:{spec}}",
                interval if math.isfinite(it.margin) else f"needs {FEWEST_REPEATS} repeats",
                f"{it.won:.0%}",
                it.verdict,
            ]
        )
    return Section(
        "Against its control: the same splits, and as many labels on random rows",
        ("Regime and score", "Difference", "95% interval", "Won", "Verdict"),
        rows,
        "The interval is for the mean difference on fresh tables like this one, not one draw.\n"
        "Supervised has the baseline as its control.",
    )


def _budgets(study: Study) -> Section:
    drawn = _curves(study)
    budgets = sorted({scores.labels for curve in drawn.values() for scores in curve})
    cells = {name: {it.labels: f"{it.accuracy.mean:.3f}" for it in drawn[name]} for name in drawn}
    return Section(
        "Mean accuracy by labels spent",
        ("Labels", *(f"{labels:,}" for labels in budgets)),
        [[name, *(row.get(labels, "") for labels in budgets)] for name, row in cells.items()],
    )


def _fewest(study: Study) -> Section:
    wanted = study.wanted_accuracy
    if wanted is None:
        return Section("")

    def fewest(name: str, control: bool) -> str:
        if control and (name == "supervised" or Arm(name, True) not in study.scores):
            return "-"
        labels = study.fewest_labels(wanted, name, control)
        return f"{labels:,}" if labels else "not reached"

    rows = [[name, fewest(name, False), fewest(name, True)] for name in study.names]
    easy = study["baseline"].accuracy.mean >= wanted
    return Section(
        f"Fewest labels, of the budgets tried, for a mean accuracy of {wanted:g}",
        ("Regime", "Labels", "Its control"),
        rows,
        "Always predicting the commonest class reaches that too." if easy else "",
    )
