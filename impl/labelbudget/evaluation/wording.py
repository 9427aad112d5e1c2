"""An evaluation's tables, made from its JSON so that the two cannot disagree."""

import math
from typing import Any

from labelbudget.report.sections import Section, matrix_section

QUARTILES = ("lowest", "lower_quartile", "median", "upper_quartile", "highest")

MOST_LINES = 50
"""A longer model is left to `--json` and to Python."""

_MEASURES = {
    "accuracy": "Accuracy",
    "error_rate": "Error rate",
    "balanced_accuracy": "Balanced accuracy",
    "mse": "MSE",
    "rmse": "RMSE",
    "rmse_over_size": "RMSE / mean of |y|",
    "rmse_over_spread": "RMSE / deviation of y",
}

_ADVICE = {
    "underfits": "Try columns that say more about the target, or a more flexible technique.",
    "overfits": "Try more rows, fewer columns or a simpler technique.",
}

Facts = dict[str, Any]


def _figure(value: float | None) -> str:
    if value is None:
        return "undefined"
    if value and not 1e-3 <= abs(value) < 1e12:
        return f"{value:.3e}"
    return f"{value:,.4f}" if abs(value) < 1000 else f"{value:,.1f}"


def sections(facts: Facts) -> list[Section]:
    """The first is how the table was read."""
    details = _classes(facts) if facts["classes"] else _residuals(facts)
    return [
        Section("The table", note="\n".join(facts["notes"]) or "Taken as it is."),
        _task(facts),
        _candidates(facts),
        _scores(facts),
        *details,
        _diagnosis(facts),
        _model(facts),
    ]


def _task(facts: Facts) -> Section:
    settings = facts["settings"]
    note = (
        f"{facts['rows']:,} rows: {facts['train']['rows']:,} train and {facts['test']['rows']:,} "
        f"test{', stratified' * settings['stratify']}, seed {settings['seed']}."
    )
    if settings["threshold"] is not None:
        positive = facts["classes"][-1]
        note += f"\nPositive is '{positive}', at a score of {settings['threshold']:g} or more."
    return Section(f"Task: {facts['task']} of {facts['target']}", note=note)


def _candidates(facts: Facts) -> Section:
    settings, classes = facts["settings"], facts["classes"]
    header = ("Brier score", "Accuracy") if classes else ("MSE", "RMSE")
    rows = []
    for candidate in facts["candidates"]:
        name, error = candidate["name"], candidate["squared_error"]
        other = 1 - candidate["error_rate"] if classes else math.sqrt(error)
        rows.append([name, _figure(error), _figure(other)])
    by = "highest accuracy" if settings["metric"] == "error-rate" else f"lowest {header[0]}"
    note = f"Winner: {facts['winner']}, with the {by}."
    if any(name.startswith("tree:") for name, *_ in rows):
        note += " A tree is tree:DEPTH:MIN_SIZE."
    title = f"Cross-validation inside train, {settings['folds']} folds"
    return Section(title, ("Technique", *header), rows, note)


def _scores(facts: Facts) -> Section:
    rows = [
        [title, *(_figure(facts[side][key]) for side in ("train", "test", "baseline"))]
        for key, title in _MEASURES.items()
        if key in facts["test"]
    ]
    return Section("The winner's scores", ("Measure", "Train", "Test", "Baseline on test"), rows)


def _classes(facts: Facts) -> list[Section]:
    test, classes = facts["test"], facts["classes"]
    ratios = [[it, _figure(test["precision"][it]), _figure(test["recall"][it])] for it in classes]
    missed = [f"'{name}'" for name in classes if test["recall"][name] == 0]
    note = f"It finds no test row of {', '.join(missed)}." if missed else ""
    if missed and len(classes) == 2:
        note += " Another threshold trades precision for recall."
    return [
        matrix_section("Confusion matrix, test rows", test["confusion"]["counts"], classes),
        Section("By class, test rows", ("Class", "Precision", "Recall"), ratios, note),
    ]


def _residuals(facts: Facts) -> list[Section]:
    header = ("Rows", *(name.replace("_", " ").capitalize() for name in QUARTILES))
    rows = [[side, *map(_figure, facts[side]["residuals"].values())] for side in ("train", "test")]
    return [Section("Residuals, true less predicted", header, rows)]


def _diagnosis(facts: Facts) -> Section:
    diagnosis = facts["diagnosis"]
    rows = [
        [side, f"{skill['value']:.4f}", f"{skill['margin']:.4f}"]
        for side in ("train", "test")
        if (skill := diagnosis[side])
    ]
    loss = "Brier score" if facts["classes"] else "MSE"
    loss = "error rate" if facts["settings"]["metric"] == "error-rate" else loss
    lines = [
        f"Skill is the share of the baseline's {loss} that the winner removes.",
        f"{diagnosis['reason'].capitalize()}.",
        _ADVICE.get(diagnosis["verdict"], ""),
    ]
    header = ("Rows", "Skill", "Margin") if rows else ()
    return Section(f"Diagnosis: {diagnosis['verdict']}", header, rows, "\n".join(lines).strip())


def _model(facts: Facts) -> Section:
    lines = facts["model"].count("\n") + 1
    too_long = f"It takes {lines:,} lines: see --json, or print(result.model)."
    return Section("The model", note=facts["model"] if lines <= MOST_LINES else too_long)
