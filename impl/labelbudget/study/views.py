"""What a study found, as tables."""

import math
from collections.abc import Iterator

from labelbudget.report.sections import Section, matrix_section, settings_section
from labelbudget.study.answer import a_find
from labelbudget.study.findings import Findings, Spread
from labelcheck.text import counted, listed
from labelspec.regimes import BASELINE
from labelspec.study import INTERVAL, Arm

FEW_POSITIVES = 5
"""With fewer than this held out in a repeat, the scores come with a warning."""


def sections(study: Findings) -> list[Section]:
    parts = [*_finds(study), _regimes(study), _controls(study), _budgets(study), *_fewest(study)]
    return [section for section in parts if section.rows]


def details(study: Findings, rules: str) -> list[Section]:
    matrices = [
        matrix_section(
            f"Confusion matrix, {name}: held-out rows of all repeats",
            study[name].matrix.counts,
            study.classes,
        )
        for name in study.names
    ]
    notes = {
        "A readable tree, on the first repeat's train rows. No score above comes from it": rules,
        "How the table was read": "\n".join(study.notes),
    }
    noted = [Section(title, note=note) for title, note in notes.items() if note]
    return [*matrices, *noted, settings_section(study.settings)]


def _range(spread: Spread | None, digits: int = 3, end_digits: int = 3) -> str:
    if spread is None:
        return "undefined"
    ends = f"{spread.low:,.{end_digits}f} to {spread.high:,.{end_digits}f}"
    return f"{spread.mean:,.{digits}f} ({ends})"


def _finds(study: Findings) -> Iterator[Section]:
    """A table of finds for each campaign. Campaigns that are compared share one."""
    compared = [one for one in study.plan.comparisons.values() if one.score == "found"]
    rivals = {one.against.name for one in compared if not one.against.control}
    for name in study.plan.campaigns:
        if name in rivals:
            continue
        arms = [Arm(name), *(one.against for one in reversed(compared) if one.arm.name == name)]
        headings = ["random visits" if arm.control else arm.name for arm in arms]
        header = ["Visits", *map(str.capitalize, headings)]
        rows = {}
        for budget in (arm.budget for arm in study.scores if arm[:2] == (name, False)):
            each = [study.scores[arm._replace(budget=budget)] for arm in arms]
            nets = [f"{net.mean:,.2f}" for one in each if (net := study.net_return(one))]
            visits = study.plan.arms[Arm(name, False, budget)].price(study.train_rows)
            rows[visits] = [*(_range(one.found, 1, 0) for one in each), *nets]
        prices = ""
        if study.cost is not None:
            header += [f"Net, {heading}" for heading in headings]
            prices = f"A visit costs {study.cost:,.15g} and a find is worth {study.worth:,.15g}."
        yield Section(
            f"Finds of {a_find(study, name)}: mean (lowest to highest)",
            header,
            [[f"{visits:,}", *rows[visits]] for visits in sorted(rows)],
            prices,
        )


def _regimes(study: Findings) -> Section:
    def row(name: str) -> list[str]:
        performance = study[name]
        per_point = study.labels_per_point(performance)
        return [
            name,
            f"{performance.labels:,}" if name in study.names else "-",
            _range(performance.accuracy),
            _range(performance.balanced_accuracy),
            f"{study.gain(performance):+z.3f}",
            "-" if per_point is None else f"{per_point:,.1f}",
        ]

    return Section(
        f"Held-out scores over {counted(study.plan.repeats, 'repeat')}: mean (lowest to highest)",
        ("Regime", "Labels", "Accuracy", "Balanced accuracy", "Gain", "Labels/point"),
        [row(name) for name in ("baseline", *study.names)],
        "\n".join(_caveats(study)),
    )


def _caveats(study: Findings) -> Iterator[str]:
    yield (
        f"Each repeat trains on {study.train_rows:,} of {study.rows:,} rows. Gain is over the "
        "baseline, a yardstick that reads every train label."
    )
    for regime in study.plan.regimes:
        name, performance = regime.name, study[regime.name]
        if performance.labels < (price := regime.price(study.train_rows)):
            yield f"Train has too few distinct rows or groups for {name} to buy {price:,} labels."
    if skewed := [name for name in study.plan.campaigns if study.gain(study[name]) < 0]:
        yield f"Chosen visits are no fair sample, which misleads the model of {listed(skewed)}."
    if study["baseline"].matrix.counts[:, -1].sum() < FEW_POSITIVES * study.plan.repeats:
        yield (
            f"Under {FEW_POSITIVES} positives are held out a repeat, so these scores say little "
            "of them."
        )


def _controls(study: Findings) -> Section:
    rows = []
    for (name, score), difference in study.differences.items():
        mean, margin = difference.mean, difference.margin
        spec = "+z.1f" if study.plan.comparisons[name, score].score == "found" else "+z.3f"
        interval = f"{mean - margin:{spec}} to {mean + margin:{spec}}"
        rows.append(
            [
                f"{name}: {score.replace('_', ' ')}",
                f"{mean:{spec}}",
                interval if math.isfinite(margin) else f"needs {INTERVAL.fewest_repeats} repeats",
                f"{difference.won:.0%}",
                difference.verdict,
            ]
        )
    notes = ["The interval is for the mean difference on fresh tables like this one, not one draw."]
    for name in study.names:
        if study.plan.arms.get(Arm(name, control=True)) == BASELINE:
            notes.append(f"{name.capitalize()} has the baseline as its control.")
    return Section(
        "Against its control: the same splits, and as many labels on random rows",
        ("Regime and score", "Difference", f"{INTERVAL.confidence:.0%} interval", "Won", "Verdict"),
        rows,
        "\n".join(notes),
    )


def _budgets(study: Findings) -> Section:
    curves = {
        f"{name} control" if control else name: curve
        for name in study.names
        for control in (False, True)
        if len(curve := study.curve(name, control)) > 1
    }
    cells = {
        heading: {one.labels: f"{one.accuracy.mean:.3f}" for one in curve}
        for heading, curve in curves.items()
    }
    budgets = sorted({labels for row in cells.values() for labels in row})
    return Section(
        "Mean accuracy by labels spent",
        ("Labels", *(f"{labels:,}" for labels in budgets)),
        [[name, *(row.get(labels, "") for labels in budgets)] for name, row in cells.items()],
    )


def _fewest(study: Findings) -> Iterator[Section]:
    if (wanted := study.wanted_accuracy) is None:
        return

    def fewest(arm: Arm) -> str:
        if arm not in study.scores or study.plan.arms[arm] == BASELINE:
            return "-"
        labels = study.fewest_labels(wanted, arm.name, arm.control)
        return f"{labels:,}" if labels else "not reached"

    yield Section(
        f"Fewest labels, of the budgets tried, for a mean accuracy of {wanted:g}",
        ("Regime", "Labels", "Its control"),
        [[name, fewest(Arm(name)), fewest(Arm(name, control=True))] for name in study.names],
    )
