"""What a study found, as JSON and as flat records."""

import math
from typing import Any

from attrs import asdict

from labelbudget.report.sections import as_json
from labelbudget.study.answer import answer
from labelbudget.study.findings import Findings, Performance
from labelspec.study import Arm, Difference


def to_json(study: Findings) -> dict[str, Any]:
    baseline = _performance(study, study["baseline"])
    return {
        "answer": answer(study),
        "rows": study.rows,
        "train_rows": study.train_rows,
        "group": study.table.group_name,
        "time": study.table.time_name,
        "holding_out": [*study.holding_out],
        "repeats": int(study.plan.repeats),
        "classes": [*study.classes],
        "baseline": {key: baseline.get(key) for key in ("accuracy", "balanced_accuracy")},
        "regimes": {name: _regime(study, name) for name in study.names},
        "settings": as_json(study.settings),
    }


def records(study: Findings) -> list[dict[str, Any]]:
    """A flat record for each regime and control at each budget."""
    flat = []
    for name, control in dict.fromkeys(arm[:2] for arm in study.scores):
        for performance in study.curve(name, control):
            record: dict[str, Any] = {"regime": name, "control": control}
            for key, value in _performance(study, performance).items():
                parts = value if isinstance(value, dict) else {"mean": value}
                record |= {f"{key}_{at}".removesuffix("_mean"): n for at, n in parts.items()}
            flat.append(record)
    return flat


def _regime(study: Findings, name: str) -> dict[str, Any]:
    described = _arm(study, Arm(name))
    if Arm(name, control=True) in study.scores:
        described["control"] = _arm(study, Arm(name, control=True))
    for key, difference in study.differences.items():
        arm, against, score = study.plan.comparisons[key]
        if arm.name == name:
            heading = "against_control" if against.control else f"against_{against.name}"
            described.setdefault(heading, {})[score] = _difference(difference)
    return described


def _arm(study: Findings, arm: Arm) -> dict[str, Any]:
    described = _performance(study, study.scores[arm])
    described["budgets"] = [_performance(study, one) for one in study.curve(*arm[:2])]
    if study.wanted_accuracy is not None:
        described["fewest_labels"] = study.fewest_labels(study.wanted_accuracy, *arm[:2])
    return described


def _performance(study: Findings, performance: Performance) -> dict[str, Any]:
    spreads = {
        "accuracy": performance.accuracy,
        "balanced_accuracy": performance.balanced_accuracy,
        "found": performance.found,
        "net_return": study.net_return(performance),
    }
    return {
        "labels": performance.labels,
        **{key: asdict(spread) for key, spread in spreads.items() if spread},
        "gain": study.gain(performance),
        "labels_per_point": study.labels_per_point(performance),
    }


def _difference(difference: Difference) -> dict[str, Any]:
    mean, margin = difference.mean, difference.margin
    return {
        "mean": mean,
        "low": mean - margin if math.isfinite(margin) else None,
        "high": mean + margin if math.isfinite(margin) else None,
        "share_won": difference.won,
        "verdict": difference.verdict,
    }
