"""What a study found, as charts."""

from collections.abc import Sequence
from itertools import cycle

from labelbudget.report.sections import Chart, Curve
from labelbudget.study.answer import a_find
from labelbudget.study.findings import Findings, Spread
from labelcheck.text import plain

_CAMPAIGN_STYLES = "C3-", "C4-", "C5-"


def charts(study: Findings) -> list[Chart]:
    return [_accuracy(study), _finds(study)] if study.plan.campaigns else [_accuracy(study)]


def _banded(name: str, x: Sequence[int], spreads: Sequence[Spread], style: str = "o-") -> Curve:
    band = [spread.low for spread in spreads], [spread.high for spread in spreads]
    return Curve(name, x, [spread.mean for spread in spreads], band, style)


def _accuracy(study: Findings) -> Chart:
    curves = {name: study.curve(name) for name in study.names}
    lines = [
        _banded(name, [one.labels for one in curve], [one.accuracy for one in curve])
        for name, curve in curves.items()
    ]
    # Controls buy at random and fit one learner, so the one with the most budgets speaks for all.
    at_random = max((study.curve(name, control=True) for name in study.names), key=len)
    if len(at_random) > 1:
        labels, means = zip(*((one.labels, one.accuracy.mean) for one in at_random), strict=True)
        lines.append(Curve("random labels", labels, means, style="C7o-"))
    spent = [labels for line in lines for labels in line.x]
    level = [study["baseline"].accuracy.mean] * 2
    lines.append(Curve("baseline", [min(spent), max(spent)], level, style="k:"))
    return Chart(
        plain(f"Accuracy on {study.table.target_name}"),
        "Labels",
        "Held-out accuracy: mean and range",
        lines,
        log_x=True,
    )


def _finds(study: Findings) -> Chart:
    longest = [
        (name, study.curve(name)[-1].finds, style)
        for name, style in zip(study.plan.campaigns, cycle(_CAMPAIGN_STYLES))
    ]
    if at_random := study.curve(longest[0][0], control=True):
        longest.append(("random", at_random[-1].finds, "C7-"))
    lines = [
        _banded(name, range(1, len(finds) + 1), finds, style) for name, finds, style in longest
    ]
    title = plain(f"Finds: {a_find(study, longest[0][0])}")
    return Chart(title, "Visits", "Found so far: mean and range", lines)
