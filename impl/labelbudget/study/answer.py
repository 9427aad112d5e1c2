"""What a study found, in a few plain sentences."""

import math
from collections.abc import Iterator

from labelbudget.study.findings import Findings, Performance
from labelcheck.text import counted, quoted
from labelspec.regimes import BASELINE
from labelspec.study import INTERVAL, NEGLIGIBLE, Arm, Difference

_VERDICTS = {
    "better": "Directed visits beat {}.",
    "worse": "Directed visits do worse than {}.",
    "cannot tell": "This study cannot tell whether directed visits beat {}.",
}


def question(study: Findings) -> str:
    if search := next(iter(study.plan.campaigns), None):
        return f"Do directed visits find more {a_find(study, search)}?"
    return f"What do labels buy in predicting {study.table.target_name}?"


def answer(study: Findings) -> list[str]:
    """A short paragraph for each of: the finds, the best budget, the model, and the split."""
    paragraphs = []
    if search := next(iter(study.plan.campaigns), None):
        paragraphs += [*_finds(study, search), " ".join(_budget(study, search))]
    return [*paragraphs, _model(study), *study.holding_out]


def a_find(study: Findings, campaign: str) -> str:
    """What is counted, such as "rows where Status is 'bad'"."""
    sought = quoted(study.classes[study.plan.campaigns[campaign]])
    units = "rows" if study.table.groups is None else "groups"
    return f"{units} where {study.table.target_name} is {sought}"


def _found(performance: Performance) -> float:
    return performance.finds[-1].mean


def _comparisons(study: Findings, search: str) -> Iterator[tuple[Arm, Difference]]:
    """Each arm that the search's finds are compared with, and the difference."""
    for key, (arm, against, score) in study.plan.comparisons.items():
        if (arm.name, score) == (search, "found"):
            yield against, study.differences[key]


def _finds(study: Findings, search: str) -> Iterator[str]:
    effort, found = counted(study[search].labels, "visit"), _found(study[search])
    if known := study[search].known:
        effort += f", starting from {counted(known, 'known case')},"
    for against, difference in _comparisons(study, search):
        other = _found(study.scores[against])
        against_what = f"{other:,.1f}"
        if (visits := study.scores[against].labels) != study[search].labels:
            against_what += f" in {visits:,}"
        times = round(found / other, 1) if other else 0
        ratio = f"{times:,.1f} times as many, " if times > 1 else ""
        yield (
            f"{_VERDICTS[difference.verdict].format(_rival(study, against))} In {effort} they find "
            f"{found:,.1f} {a_find(study, search)}, against {against_what}. "
            f"That is {ratio}{_by_how_much(difference)}."
        )


def _rival(study: Findings, arm: Arm) -> str:
    if arm.control:
        return "random visits"
    if "rule" not in study.settings or arm.name != study.names[-1]:  # A rule is planned last.
        return f"the campaign {quoted(arm.name)}"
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


def _budget(study: Findings, search: str) -> Iterator[str]:
    rates = {one.labels: _found(one) / max(one.labels, 1) for one in study.curve(search)}
    richest = max(rates, key=rates.__getitem__)
    if study.cost is None:
        yield f"The best budget tried, by finds per visit, is {richest:,}, at {rates[richest]:.0%}."
        yield "Give --cost and --worth for the one that earns most."
        return
    net, labels = _most_earned(study, Arm(search))
    visits = counted(labels, "visit")
    if net < 0:
        yield f"Every budget tried loses money. The least loss is {-net:,.2f}, with {visits}."
        if rate := rates[richest]:
            yield f"To break even, a find would have to be worth {study.cost / rate:,.2f}."
    else:
        yield f"The best budget tried is {visits}, for a net return of {net:,.2f}."
        if labels == max(rates) < study.train_rows:
            yield "It is also the largest, so a larger one may net more."
    for against, _ in _comparisons(study, search):
        more, labels = _most_earned(study, against)
        if more > max(net, 0):
            yield f"With {_rival(study, against)}, a budget of {labels:,} nets more: {more:,.2f}."


def _most_earned(study: Findings, arm: Arm) -> tuple[float, int]:
    """The highest net return at any budget, and its visits."""
    curve = study.curve(arm.name, arm.control)
    return max((net.mean, one.labels) for one in curve if (net := study.net_return(one)))


def _models(study: Findings) -> list[Arm]:
    """Every arm but the baseline, and a control that is the baseline."""
    return [
        arm
        for arm, regime in study.plan.arms.items()
        if arm.name in study.names and not (arm.control and regime == BASELINE)
    ]


def _model(study: Findings) -> str:
    guess = f"Always guessing the commonest class scores {study['baseline'].accuracy.mean:.3f}."
    if study.wanted_accuracy is not None:
        return f"{_cheapest(study, study.wanted_accuracy)} {guess}"
    if max(map(study.gain, study.scores.values())) <= NEGLIGIBLE:
        return f"No model is more accurate than a guess. {guess}"
    best: dict[bool, Arm] = {}  # By whether it has every label.
    for arm in sorted(_models(study), key=lambda arm: -study.scores[arm].accuracy.mean):
        if arm.budget is None:
            best.setdefault(study.scores[arm].labels == study.train_rows, arm)
    scores = []
    for _, arm in sorted(best.items()):
        model = study.scores[arm]
        scores.append(f"{model.accuracy.mean:.3f} with {_bought(study, arm, model.labels)}")
    return f"The best model's accuracy is {', and '.join(scores)}. {guess}"


def _cheapest(study: Findings, wanted: float) -> str:
    reaching = {
        arm: labels for arm in _models(study) if (labels := study.fewest_labels(wanted, *arm[:2]))
    }
    if not reaching:
        best = max(performance.accuracy.mean for performance in study.scores.values())
        return f"No budget tried reaches an accuracy of {wanted:g}: the highest is {best:.3f}."
    arm = min(reaching, key=reaching.__getitem__)
    return f"An accuracy of {wanted:g} is reached with {_bought(study, arm, reaching[arm])}."


def _bought(study: Findings, arm: Arm, labels: int) -> str:
    bought = counted(labels, "random label" if arm.control else "label")
    if known := study.scores[arm].known:
        bought += f" and {counted(known, 'known case')}"
    return bought if arm.control else f"{bought} ({arm.name})"
