"""An evaluation's tables, made from its JSON so that the two cannot disagree."""

import math
from typing import Any

from labelbudget.report.sections import Section, matrix_section
from labelcheck.text import counted, quoted

QUARTILES = ("lowest", "lower_quartile", "median", "upper_quartile", "highest")

READING = "The table"
"""The title of the section on how the table was read."""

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

_LEGENDS = "tree:DEPTH:MIN_SIZE", "linear:RIDGE", "committee:DEPTH"

_ADVICE = {
    "underfits": "Try columns that say more about the target, or a more flexible technique.",
    "overfits": "Go by the test scores, not train's. More rows or fewer columns may help.",
}

Facts = dict[str, Any]


def _figure(value: float | None) -> str:
    if value is None:
        return "undefined"
    if value and not 1e-3 <= abs(value) < 1e12:
        return f"{value:.3e}"
    return f"{value:,.4f}" if abs(value) < 1000 else f"{value:,.1f}"


def sections(facts: Facts) -> list[Section]:
    details = _classes(facts) if facts["classes"] else _residuals(facts)
    return [
        Section("The answer", note="\n".join(facts["answer"])),
        Section(READING, note="\n".join(facts["notes"]) or "Taken as it is."),
        _task(facts),
        _candidates(facts),
        _scores(facts),
        *details,
        _diagnosis(facts),
        _model(facts),
    ]


def answer(facts: Facts) -> list[str]:
    """A few sentences on how good the model is, for a reader who stops there."""
    test, baseline, target = facts["test"], facts["baseline"], facts["target"]
    model = f"On {counted(test['rows'], 'test row')}, the best model ({facts['winner']})"
    if facts["classes"]:
        score = f"an accuracy of {test['accuracy']:.3f}, against {baseline['accuracy']:.3f}"
        score += " for always guessing the commonest class"
    else:
        score = f"an RMSE of {_figure(test['rmse'])}, against {_figure(baseline['rmse'])}"
        score += " for always guessing the mean"
    lines = [f"{model} predicts {target} with {score}."]
    if len(facts["classes"]) == 2 and test["auc"] is not None:
        # The ranking leads, since a useful model of a rare class may gain no accuracy.
        sought = f"the rows where {target} is {quoted(facts['classes'][-1])}"
        lines = [
            f"{model} ranks {sought} with an AUC of {test['auc']:.2f}.",
            f"Its top tenth has {test['lift']:.1f} times as many of them as a random tenth.",
            f"It has {score}.",
        ]
    verdict, reason = (facts["diagnosis"][key] for key in ("verdict", "reason"))
    opening = "There are" if verdict == "too few rows to tell" else "It"
    ending = " whether it generalises" if verdict == "too few rows to tell" else ""
    return [*lines, f"{opening} {verdict}{ending}: {reason}."]


def _task(facts: Facts) -> Section:
    settings = facts["settings"]
    sides = f"{facts['train']['rows']:,} train and {facts['test']['rows']:,} test"
    if settings["stratify"] and not (facts["group"] or facts["time"]):
        sides += ", stratified"
    lines = [f"{facts['rows']:,} rows: {sides}, seed {settings['seed']}.", *facts["holding_out"]]
    if settings["threshold"] is not None:
        positive = quoted(facts["classes"][-1])
        lines.append(f"Positive is {positive}, at a score of {settings['threshold']:g} or more.")
    return Section(f"Task: {facts['task']} of {facts['target']}", note="\n".join(lines))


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
    used = {name.partition(":")[0] for name, *_ in rows if ":" in name}
    if legends := [legend for legend in _LEGENDS if legend.partition(":")[0] in used]:
        note += f"\nNames read {', '.join(legends)}."
    title = f"Cross-validation inside train, {counted(facts['folds'], 'fold')}"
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
    ratios = [
        [name, _figure(test["precision"][name]), _figure(test["recall"][name])] for name in classes
    ]
    missed = [quoted(name) for name in classes if test["recall"][name] == 0]
    note = f"It finds no test row of {', '.join(missed)}." if missed else ""
    if missed and len(classes) == 2:
        note += " Another threshold trades precision for recall."
    ranked = [
        ["AUC", _figure(test["auc"]), "0.5"],
        ["Lift in the top tenth", _figure(test["lift"]), "1"],
    ]
    title = f"Ranking by the score that {facts['target']} is {quoted(classes[-1])}, test rows"
    return [
        Section(title, ("Measure", "Winner", "Chance"), ranked),
        matrix_section("Confusion matrix, test rows", test["confusion"]["counts"], classes),
        Section("By class, test rows", ("Class", "Precision", "Recall"), ratios, note),
    ]


def _residuals(facts: Facts) -> list[Section]:
    header = ("Rows", *(name.replace("_", " ").capitalize() for name in QUARTILES))
    rows = [[side, *map(_figure, facts[side]["residuals"].values())] for side in ("train", "test")]
    return [Section("Residuals, true less predicted", header, rows)]


def _diagnosis(facts: Facts) -> Section:
    diagnosis = facts["diagnosis"]
    views = {"": diagnosis}
    if diagnosis["rests_on_balanced"]:
        views[", classes balanced"] = diagnosis["balanced"]
    rows = [
        [side + name, f"{skill['value']:.4f}", f"{skill['margin']:.4f}"]
        for name, skills in views.items()
        for side in ("train", "test")
        if (skill := skills[side])
    ]
    loss = "Brier score" if facts["classes"] else "MSE"
    loss = "error rate" if facts["settings"]["metric"] == "error-rate" else loss
    lines = [
        f"Skill is the share of the baseline's {loss} that the winner removes.",
        f"{diagnosis['reason'].capitalize()}.",
        _ADVICE.get(diagnosis["verdict"], ""),
    ]
    if len(rows) > 2:
        lines.insert(
            1, "A rare class leaves little to remove, so the verdict weighs classes alike."
        )
    if facts["group"] and rows:
        lines.insert(1, "Margins count each group as one observation.")
    header = ("Rows", "Skill", "Margin") if rows else ()
    return Section(f"Diagnosis: {diagnosis['verdict']}", header, rows, "\n".join(lines).strip())


def _model(facts: Facts) -> Section:
    lines = facts["model"].count("\n") + 1
    too_long = f"It takes {lines:,} lines: see --json, or print(result.model)."
    return Section("The model", note=facts["model"] if lines <= MOST_LINES else too_long)
