"""Spoils held-out scores, and sees whether the file then reports another model or score."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import define

from labelcheck.script.directions import is_a_loss
from labelcheck.script.judging.assessments import UNSCORED, Assessment, by_rows
from labelcheck.script.judging.findings import Finding, Inquiry, Remedy, failures_of
from labelcheck.script.judging.resampling import optimism
from labelcheck.script.records import Intervention, Recording
from labelcheck.script.running import RunResult
from labelcheck.script.watching.adapters.metrics import TABLES
from labelspec.kinds.script import Leak, Place, ScoreEvent

FEWEST_IN_A_SWEEP = 3
"""From this many settings of one model on, trying them all is tuning."""

MOST_CONTESTS = 4

_NUMBER = re.compile(r"-?\d+\.(\d+)")


@define(eq=False, slots=False)
class Contest:
    """Some held-out rows that have the last word, and the scores that draw on any of them."""

    first: Recording

    reports: list[Assessment]
    """The scores of just those rows."""

    entries: list[Assessment]
    searches: list[int]

    is_a_fold: bool
    """Whether the same line also scores other rows."""

    @cached_property
    def sweeps(self) -> list[list[ScoreEvent]]:
        """The numbers that the file might compare: those of one line, or else of one metric."""
        scores = {each.score.step: each.score for each in self.entries}.values()
        numbers = [it for it in scores if it.value is not None and it.metric not in TABLES]
        turns, sweeps = Counter((it.place, it.metric) for it in numbers), defaultdict(list)
        for score in numbers:
            is_looped = turns[score.place, score.metric] >= FEWEST_IN_A_SWEEP
            sweeps[score.metric, score.place if is_looped else None].append(score)
        return [*sweeps.values()]

    @cached_property
    def spoiled(self) -> dict[int, float | None]:
        spoiled: dict[int, float | None] = dict.fromkeys(self.searches)
        spoiled |= {each.score.step: None for each in self.entries}
        for sweep in self.sweeps:
            spoiled |= zip((it.step for it in sweep), _reversed(sweep), strict=True)
        return spoiled

    def plan(self, inquiry: Inquiry) -> Intervention:
        return inquiry.plan(
            self.reports, spoiled=self.spoiled, followed=(), replayed=(), until=None
        )


def _reversed(sweep: list[ScoreEvent]) -> list[float]:
    """Values in the opposite order, whose two ends stand out even at two decimals."""
    values = np.array([score.value for score in sweep], float)
    levels = np.linspace(0.52, 0.68, len(values))
    if len(sweep) > 1:
        is_a_loop = len({score.place for score in sweep}) == 1
        levels[[0, -1]] = (0.31, 0.89) if is_a_loop else (0.42, 0.77)
    levels = np.sort(levels * (values.mean() or 1))[::-1]
    ranks = np.argsort(np.argsort(values, kind="stable"))
    return [*map(float, levels[np.roll(ranks, 1) if np.ptp(values) == 0 else ranks])]


def contests(inquiry: Inquiry) -> Iterator[Contest]:
    """From the last one back. Of a loop's, the last stands for all."""
    first = inquiry.first
    tested = [each for each in inquiry.tested if each.score.metric != UNSCORED]
    groups = by_rows([each for each in tested if not each.is_folded and each.kind == "held out"])
    lines = Counter(group[-1].score.place for group in groups)
    last_by_line = {group[-1].score.place: group for group in groups if group[-1].is_final}
    found = 0
    for line, reports in reversed(last_by_line.items()):
        last = reports[-1]
        entries = [
            it
            for it in tested
            if it.node.time <= last.node.time and np.isin(it.rows, last.rows).any()
        ]
        searches = [step for step, rows in first.searches.items() if np.isin(rows, last.rows).any()]
        models = {_identity(first, each.score) for each in entries}
        predictions = {it.score.step for it in entries if "curve" in it.score.metric}
        turns = max(Counter(first.nodes[it.score.step].site.id for it in entries).values())
        if searches or len(models) > 1 or turns > 1 or (predictions - {last.score.step}):
            if (found := found + 1) > MOST_CONTESTS:
                why = f"choices are tried on only {MOST_CONTESTS} splits; check this one on its own"
                inquiry.doubt("scores", reports, why)
            else:
                yield Contest(first, reports, entries, searches, lines[line] > 1)


def _identity(run: Recording, score: ScoreEvent) -> tuple[object, ...]:
    """The models behind a score, by their settings and what they were fitted on."""
    fits = [run.fits[step] for it in score.predicts for step in run.predicts[it].fits]
    hashes = [run.nodes[step].hashes for fit in fits[-1:] for step in fit.inputs]
    tables = (hash(it.tobytes()) for it in hashes if it is not None)
    return len(fits), *sorted({(fit.model, fit.settings) for fit in fits}), *tables


def judge(inquiry: Inquiry, contest: Contest, result: RunResult) -> None:
    second: Recording | None = result.value
    failures = failures_of(result)
    if not second or (failures and contest.reports[-1].score.step not in second.scores):
        why = f"with held-out scores spoiled, {failures[0]}; let that line accept a low score"
        return inquiry.doubt("scores", contest.reports, why)
    found = [*_replaced(contest, second)]
    if found:
        [control] = inquiry.run([inquiry.plan(contest.reports, followed=(), replayed=())])
        if not control.value or any(_replaced(contest, control.value)):
            why = "its model differs from run to run; seed whatever is random before it"
            return inquiry.doubt("scores", contest.reports, why)
    if not contest.is_a_fold:  # Or else the choice is cross-validation's.
        found = found or [*_refitted(contest, second)] or [*_announced(contest, inquiry, result)]
    for place, effect, each in found[:3]:
        since = contest.entries[0].score.place
        detail = f"Spoiling the held-out scores from {since} on changes {effect}."
        remedy = Remedy(optimism=optimism(contest.first, contest.sweeps, each))
        inquiry.findings.append(Finding(Leak(place, "scores", "choice", detail), each, remedy))
    if not found:
        _doubt_typed_settings(inquiry, contest)
    return None


_Found = Iterator[tuple[Place, str, Assessment]]


def _replaced(contest: Contest, second: Recording) -> _Found:
    """The lines at which a model gave way to another. A mere change of order does not count."""
    first, by_line = contest.first, defaultdict(list)
    for each in contest.reports:
        if each.score.step in second.scores:
            by_line[each.score.place].append(each)
    for place, turns in by_line.items():
        steps = [each.score.step for each in turns]
        before, after = (
            [_identity(run, run.scores[it]) for it in steps] for run in (first, second)
        )
        if Counter(before) != Counter(after):
            yield place, "which model is scored here", turns[-1]
        elif before == after and _predictions(first, steps) != _predictions(second, steps):
            yield place, "the predictions that are scored here", turns[-1]


def _predictions(run: Recording, steps: list[int]) -> Counter[bytes]:
    arrays = (np.asarray(run.predictions.get(step, 0)) for step in steps)
    rounded = (it.astype(np.float16) if it.dtype.kind == "f" else it.astype(str) for it in arrays)
    return Counter(array.tobytes() for array in rounded)


def _refitted(contest: Contest, second: Recording) -> _Found:
    """Later fits of a model that was tried with several settings, whose settings gave way."""
    tried = {(fit.model, fit.settings) for each in contest.reports for fit in each.fits[-1:]}
    tuned = {model for model, count in Counter(model for model, _ in tried).items() if count > 1}
    for old in contest.first.fits.values():
        new = second.fits.get(old.step, old)
        is_later = contest.first.nodes[old.step].time > contest.reports[-1].node.time
        if is_later and old.model == new.model in tuned and old.settings != new.settings:
            yield old.place, "the settings that are fitted here", _best(contest, contest.sweeps[0])


def _best(contest: Contest, sweep: list[ScoreEvent], pick: int | None = None) -> Assessment:
    values = [score.value or 0 for score in sweep]
    is_loss = is_a_loss(sweep[0].metric)
    at = int(np.argmin(values) if is_loss else np.argmax(values)) if pick is None else pick
    return next(each for each in contest.entries if each.score.step == sweep[at].step)


def _announced(contest: Contest, inquiry: Inquiry, result: RunResult) -> _Found:
    """A line that prints the best score of a sweep, and not the worst."""
    before, after = _printed(inquiry.first_run), _printed(result)
    loops = [it for it in contest.sweeps if len(it) >= FEWEST_IN_A_SWEEP]
    listings = {at for at, text in after.items() if any(_lists(text, contest, it) for it in loops)}
    for sweep in loops:
        if len({score.place for score in sweep}) > 1:
            continue
        values = np.array([score.value for score in sweep], float)
        spoiled = np.array([contest.spoiled[score.step] for score in sweep], float)
        steps = {score.step for score in sweep}
        models = {
            fit.model for each in contest.entries if each.score.step in steps for fit in each.fits
        }
        shows_all = all(any(_shows(text, it) for text in after.values()) for it in spoiled)
        if len(models) > 1 and (shows_all or sweep[0].place.cell):
            continue  # Naming the best of several kinds of model is no leak, beside the others.
        for place in sorted(before.keys() & after.keys() - listings):
            if shows_all and all(_shows(before[place], it) for it in values):
                continue  # They tie, and each is printed somewhere: this may be any of them.
            for best, worst in [(np.argmax, np.argmin), (np.argmin, np.argmax)]:
                is_best = _shows(before[place], values[best(values)]) and _shows(
                    after[place], spoiled[best(spoiled)]
                )
                if (
                    is_best
                    and before[place] != after[place]
                    and not _shows(after[place], spoiled[worst(spoiled)])
                ):
                    effect = "the score printed here, which is the best of them"
                    yield place, effect, _best(contest, sweep, int(best(values)))


def _lists(text: str, contest: Contest, sweep: list[ScoreEvent]) -> bool:
    shown = sum(_shows(text, contest.spoiled[score.step] or 0) for score in sweep)
    return shown >= max(FEWEST_IN_A_SWEEP, len(sweep) / 2)


def _printed(result: RunResult) -> dict[Place, str]:
    printed: dict[Place, str] = defaultdict(str)
    for place, text in result.output:
        if place:
            printed[place] += f" {text}"
    return printed


def _shows(text: str, value: float) -> bool:
    """As it is, in per cent, as its complement or as its root, to however many decimals."""
    forms = [value, -value, 100 * value, 1 - value, abs(value) ** 0.5]
    return any(
        abs(float(number[0]) - form)
        <= 0.51 * 10.0 ** -min(max(len(number[1]), 2 * (abs(form) < 2)), 6)
        for number in _NUMBER.finditer(text)
        for form in forms
    )


def _doubt_typed_settings(inquiry: Inquiry, contest: Contest) -> None:
    """Running cannot tell whether a setting was typed in because it did well in a sweep."""
    fits = {each: each.fits[-1] for each in contest.reports if each.fits}
    tried: dict[tuple[Place, str], set[str]] = defaultdict(set)
    for fit in fits.values():
        tried[fit.place, fit.model].add(fit.settings)
    sweeps = {key: it for key, it in tried.items() if len(it) >= FEWEST_IN_A_SWEEP}
    for each, fit in fits.items():
        for (place, model), settings in sweeps.items():
            is_single = (fit.place, fit.model) not in sweeps
            is_later = [*tried].index((fit.place, fit.model)) > [*tried].index((place, model))
            if is_single and is_later and model == fit.model and fit.settings in settings:
                why = (
                    f"the settings at {fit.place} are among those that {place} tries on the "
                    "held-out rows, and may have been copied from there; tune on a validation set"
                )
                inquiry.doubt("scores", [each], why)
