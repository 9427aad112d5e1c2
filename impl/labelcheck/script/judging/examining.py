"""Runs a file as it is written, then as each law needs, and gathers what the runs showed."""

from typing import Any, get_args

from attrs import evolve

from labelcheck.script.judging import choices, dependence, independence, overlaps, purchases
from labelcheck.script.judging.assessments import UNSCORED, Assessment, assess
from labelcheck.script.judging.findings import Finding, Inquiry
from labelcheck.script.judging.sizing import Sizes, measure
from labelcheck.script.records import Declarations
from labelcheck.script.running import Runner
from labelcheck.script.summary import figure
from labelcheck.script.watching.hooks import Watcher
from labelspec.kinds.script import Changed, Leak, ReportedScore, ScriptCase

SOME_FALL, CLEAR_FALL = 1.4, 3
"""In standard errors of a score. The scores of two splits differ by about the first."""

_CHANGES: tuple[Changed, ...] = get_args(Changed)


def examine(runner: Runner, request: Declarations = Declarations()) -> ScriptCase:
    """Raises `InputError` if the file fails by itself."""
    first = runner.first(Watcher())
    inquiry = Inquiry(runner, first, assess(first.value))
    _doubt_untraced(inquiry)
    overlaps.judge(inquiry)
    with independence.trials(inquiry, request):
        experiments = [*dependence.experiments(inquiry)]
        contests = [*choices.contests(inquiry)]
        bought = [*purchases.purchases(inquiry, request.budget)]
        planned: list[Any] = [*contests, *bought, *experiments]
        results = inquiry.run([it.plan(inquiry) for it in planned])
        for contest in contests:
            choices.judge(inquiry, contest, results.pop(0))
        for purchase in bought:
            purchases.judge(inquiry, purchase, results.pop(0))
        dependence.judge(inquiry, experiments, results)
    sizes = measure(inquiry)
    inquiry.findings = [it for it in inquiry.findings if _matters(it, sizes, request)]
    scores = _scores(inquiry, sizes)
    doubts = _doubts(inquiry, scores)
    return ScriptCase(scores, _leaks(inquiry, sizes), doubts, request.budget)


def _doubt_untraced(inquiry: Inquiry) -> None:
    for each in inquiry.assessments:
        why = "its rows could not be traced to loaded data; select them from a frame or an array"
        if any(predict.step in inquiry.first.pretrained for predict in each.predicts):
            why = "its model was not seen to be fitted; check the file that fits it"
        for changed in _CHANGES if each.kind == "untraced" else ():
            inquiry.doubt(changed, [each], why)


def _doubts(inquiry: Inquiry, scores: tuple[ReportedScore, ...]) -> dict[Changed, str]:
    general = next(iter(inquiry.first.unwatched), "")
    if not general and not any(score.is_held_out for score in scores):
        general = "no model was seen to be scored; score its predictions against held-out labels"
        if scores and not inquiry.tested:
            general = (
                "every score is on the rows that were fitted; hold some rows out and score those"
            )
    places = {each.score.step: each.score.place for each in inquiry.assessments}
    doubts = {
        changed: next(
            (f"the score at {places[it]}: {why}" for it, why in inquiry.doubts[changed].items()),
            general,
        )
        for changed in _CHANGES
    }
    return {changed: why for changed, why in doubts.items() if why}


def _scores(inquiry: Inquiry, sizes: Sizes) -> tuple[ReportedScore, ...]:
    folds: dict[int, list[Assessment]] = {}
    for each in inquiry.assessments:
        if each.score.metric != UNSCORED:
            folds.setdefault(each.score.step, []).append(each)
    leaky, scores = {finding.each.score.step for finding in inquiry.findings}, []
    for step, its in folds.items():
        score = its[0].score
        doubt = next((why[step] for why in inquiry.doubts.values() if step in why), "")
        counts = [len(purchases.labels_of(each)) for each in its if each.fits]
        labels = inquiry.labels.get(step, max(counts, default=None))
        is_held_out = any(each.kind != "training" for each in its)
        without = sizes.without_leaks.get(step) if step in leaky or doubt else score.value
        fields = is_held_out, labels, step in leaky, without, doubt
        scores.append(ReportedScore(score.place, score.metric, score.value, *fields))
    return tuple(scores)


def _leaks(inquiry: Inquiry, sizes: Sizes) -> tuple[Leak, ...]:
    leaks: dict[object, Leak] = {}
    for finding in inquiry.findings:
        leaks.setdefault((finding.leak.place, finding.leak.moved), _sized(finding.leak, sizes))
    # One that could not be sized may be large, so it goes before those within the noise.
    return tuple(
        sorted(leaks.values(), key=lambda it: (-(1 if it.fall is None else it.fall), it.place))
    )


def _sized(leak: Leak, sizes: Sizes) -> Leak:
    if leak.place in sizes.alone:
        each, value = sizes.alone[leak.place]
        fall, score = sizes.fall(each, value), each.score
        change = f"{score.place} goes from {figure(score.value)} to about {figure(value)}"
        noise = ", which is within its noise" if fall < 1 else ""
        return evolve(leak, fall=fall, size=f"With this mended, {change}{noise}.")
    if leak.place in sizes.together:
        place = sizes.together[leak.place].score.place
        return evolve(leak, fall=0.0, size=f"All leaks together move {place} within its noise.")
    return evolve(leak, size="What it adds to the score could not be measured.")


def _matters(finding: Finding, sizes: Sizes, request: Declarations) -> bool:
    """Dependent rows that nobody declared are a leak only where they move the file's own score."""
    if finding.leak.changed != "split" or request.group or request.time:
        return True
    if finding.leak.place not in sizes.alone:
        return finding.is_evident and finding.leak.place not in sizes.together
    fall = sizes.flattery(*sizes.alone[finding.leak.place])
    return fall >= (SOME_FALL if finding.is_evident else CLEAR_FALL)
