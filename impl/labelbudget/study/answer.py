"""What a study found, in a few plain sentences."""

import math
from collections.abc import Iterator

from labelbudget.study.findings import Findings, Performance
from labelspec.study import INTERVAL, Arm, Difference
from labelspec.text import counted, quoted

_VERDICTS = {
    "better": "Directed visits beat {}.",
    "worse": "Directed visits do worse than {}.",
    "cannot tell": "This study cannot tell whether directed visits beat {}.",
}


def question(study: Findings) -> str:
    target = quoted(study.table.target_name)
    if sought := [*study.plan.campaigns.values()]:
        return f"Do directed visits find more {quoted(study.classes[sought[0]])} in {target}?"
    return f"What do labels buy in predicting {target}?"


def answer(study: Findings) -> list[str]:
    """A short paragraph for each of: the finds, the best budget, the model, and the split."""
    paragraphs = []
    if search := next(iter(study.plan.campaigns), None):
        paragraphs += [*_finds(study, search), _budget(study, search)]
    return [*paragraphs, _model(study), *study.holding_out]


def a_find(study: Findings, campaign: str) -> str:
    """What is counted, such as "'bad'" or "groups with 'bad'"."""
    sought = quoted(study.classes[study.plan.campaigns[campaign]])
    return sought if study.table.groups is None else f"groups with {sought}"


def _found(performance: Performance) -> float:
    return performance.finds[-1].mean


def _finds(study: Findings, search: str) -> Iterator[str]:
    visits, found = counted(study[search].labels, "visit"), _found(study[search])
    known = study[search].known
    start = f"From {counted(known, 'known case')}, in" if known else "In"
    for key, (arm, against, score) in study.plan.comparisons.items():
        if (arm.name, score) != (search, "found"):
            continue
        difference, other = study.differences[key], _found(study.scores[against])
        if against.control:
            yardstick = "random ones"
            counts = (
                f"{start} {visits} they find {found:,.1f} {a_find(study, search)}, "
                f"and random ones find {other:,.1f}"
            )
        else:
            yardstick = _rival(study, against.name)
            counts = f"They find {found:,.1f}, and it finds {other:,.1f}"
        ratio = f"{found / other:,.1f} times as many, " if other and found > other else ""
        verdict = _VERDICTS[difference.verdict].format(yardstick)
        yield f"{verdict} {counts}: {ratio}{_by_how_much(difference)}."


def _rival(study: Findings, name: str) -> str:
    if "rule" not in study.settings:
        return f"the campaign {quoted(name)}"
    end = "lowest" if study.settings.get("lowest_first") else "highest"
    return f"your rule ({end} {quoted(study.settings['rule'])} first)"


def _by_how_much(difference: Difference) -> str:
    mean, margin = difference.mean, difference.margin
    if not math.isfinite(margin):
        return (
            f"a difference of {mean:+z,.1f} (an interval needs {INTERVAL.fewest_repeats} repeats)"
        )
    interval = f"{mean - margin:+z,.1f} to {mean + margin:+z,.1f}"
    return f"a difference of {mean:+z,.1f} ({INTERVAL.confidence:.0%} interval {interval})"


def _budget(study: Findings, search: str) -> str:
    curve = study.curve(search)
    richest = max(curve, key=lambda one: _found(one) / max(one.labels, 1))
    rate = _found(richest) / max(richest.labels, 1)
    if study.cost is None:
        return (
            f"The best budget tried, by finds per visit, is {richest.labels:,}: {rate:.0%} of its "
            "visits are finds. Give --cost and --worth for the one that earns most."
        )
    nets = {one.labels: net.mean for one in curve if (net := study.net_return(one))}
    best = max(nets, key=nets.__getitem__)
    if nets[best] < 0:
        losing = (
            f"Every budget tried loses money: at least {-nets[best]:,.2f}, with {best:,} visits."
        )
        if not rate:
            return losing
        return f"{losing} To break even, a find would have to be worth {study.cost / rate:,.2f}."
    earning = f"The best budget tried is {counted(best, 'visit')}, which nets {nets[best]:,.2f}."
    if best == max(nets) < study.train_rows:
        return f"{earning} It is also the largest, so a larger one may net more."
    return earning


def _model(study: Findings) -> str:
    guess = f"Always guessing the commonest class scores {study['baseline'].accuracy.mean:.3f}."
    if study.wanted_accuracy is not None:
        return f"{_cheapest(study, study.wanted_accuracy)} {guess}"
    every = [name for name in study.names if study[name].labels == study.train_rows]
    some = [
        arm for arm in study.scores if arm.budget is None and arm.name not in ("baseline", *every)
    ]
    scores = [
        f"{study.scores[arm].accuracy.mean:.3f} with {_bought(arm, study.scores[arm].labels)}"
        for arms in (some, [*map(Arm, every)])
        if (arm := max(arms, key=lambda one: study.scores[one].accuracy.mean, default=None))
    ]
    return f"The best model's accuracy is {', and '.join(scores)}. {guess}"


def _cheapest(study: Findings, wanted: float) -> str:
    reaching = {
        arm: labels
        for arm in study.scores
        if arm.name != "baseline" and (labels := study.fewest_labels(wanted, *arm[:2]))
    }
    if not reaching:
        best = max(performance.accuracy.mean for performance in study.scores.values())
        return f"No budget tried reaches an accuracy of {wanted:g}: the highest is {best:.3f}."
    arm = min(reaching, key=reaching.__getitem__)
    return f"An accuracy of {wanted:g} is reached with {_bought(arm, reaching[arm])}."


def _bought(arm: Arm, labels: int) -> str:
    if arm.control:
        return counted(labels, "random label")
    return f"{counted(labels, 'label')} ({arm.name})"
