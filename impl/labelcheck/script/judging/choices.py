"""Spoils held-out scores, and sees whether the file then reports another model."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from labelcheck.script.judging.announcements import FEWEST_IN_A_SWEEP, announcement
from labelcheck.script.judging.contests import Contest, contests
from labelcheck.script.judging.evaluations import Evaluations
from labelcheck.script.judging.lineage import MOSTLY
from labelcheck.script.records import Fit, Key, Orders, Recording
from labelcheck.script.runs import Runs
from labelcheck.text import listed, plain
from labelspec.kinds.script import Finding, Leak, Place


def choices(seen: Evaluations, runs: Runs) -> Finding:
    held = list(contests(seen))
    leaks = [leak for contest in held for leak in _stopped_early(contest, seen)][:1]
    doubts: list[str] = []
    for turn, contest in enumerate(each for each in held if len(each.entrants) > 1):
        if turn and runs.is_out_of_time:
            place = contest.reports[-1].prediction.key.place
            doubts.append(f"there was no time to spoil the scores that lead up to {place}")
            break
        spoiled = [Orders(spoiled=half) for half in contest.halves()]
        recordings = runs.again("with held-out scores spoiled", spoiled)
        if leak := _chosen(contest, seen, recordings, runs):
            return Finding((*leaks, leak))
        doubts += _doubts(contest, recordings)
    return Finding(tuple(leaks), "".join(doubts[:1]))


def _stopped_early(contest: Contest, seen: Evaluations) -> Iterator[Leak]:
    """Unless the model is also scored on other rows, which makes these a validation set."""
    for report in contest.reports:
        fit = seen.recording.fits[report.prediction.fit.key]
        watched = seen.lineage.rows(fit.stopped_on) if fit.stopped_on else report.met[:0]
        its = [each for each in seen.held_out if each.prediction.fit.key == fit.key]
        if its and all(np.isin(each.met, watched).mean() > MOSTLY for each in its):
            rows = f"the rows that it is scored on at {report.prediction.key.place}"
            yield Leak(fit.key.place, "", f"the {fit.model} stops at its best round on {rows}")


def _chosen(
    contest: Contest, seen: Evaluations, recordings: list[Recording], runs: Runs
) -> Leak | None:
    keys = {report.prediction.key for report in contest.reports}
    keys |= {score.key for report in contest.reports for score in report.scores if score.is_whole}
    judged = contest.entries[0].prediction.key.place
    changed = f"the held-out scores of half of the {len(contest.entrants)} models from {judged} on"
    for recording in recordings:
        for place, old, new in _replaced(seen.recording, recording, keys):
            if not any(_replaced(seen.recording, runs.unchanged, keys)):
                return Leak(place, changed, f"the model reported here, {_difference(old, new)}")
    if contest.is_a_fold:
        return None  # Then the choice is cross-validation's, and no held-out score is reported.
    for recording in recordings:
        for old, new in _refitted(contest, seen.recording, recording):
            if runs.unchanged.fits.get(old.key, new).settings == old.settings:
                moved = f"the model fitted here, {_difference(old, new)}"
                return Leak(old.key.place, changed, moved)
    scores = [score for report in contest.reports for score in report.scores]
    if line := announcement(scores, seen.recording, recordings, contest.halves()):
        return Leak(line, changed, "the score printed here, which is the best of them")
    return None


def _replaced(
    first: Recording, second: Recording, keys: set[Key]
) -> Iterator[tuple[Place, Fit, Fit]]:
    """The lines at which a model gave way to another. A mere change of order does not count."""
    old, new = _reported(first), _reported(second)
    by_place: dict[Place, list[Key]] = defaultdict(list)
    for key in sorted(keys & new.keys(), key=first.moments.__getitem__):
        is_stacked = first.sightings[old[key].features].predictions  # Spoiling alters its data.
        if not is_stacked:
            by_place[key.place].append(key)
    for place, turns in by_place.items():
        before, after = (Counter(fits[key].digest for key in turns) for fits in (old, new))
        if before != after:
            gone = next(old[key] for key in turns if old[key].digest in before - after)
            come = next(new[key] for key in turns if new[key].digest in after - before)
            yield place, gone, come


def _refitted(contest: Contest, first: Recording, second: Recording) -> Iterator[tuple[Fit, Fit]]:
    """Later fits of a model that was tried with several settings, whose settings gave way."""
    tried = {
        (report.prediction.fit.model, report.prediction.fit.settings) for report in contest.reports
    }
    tuned = {model for model, count in Counter(model for model, _ in tried).items() if count > 1}
    for key, old in first.fits.items():
        new = second.fits.get(key, old)
        is_later = first.moments[key] > contest.reports[-1].moment
        if is_later and old.model == new.model in tuned and old.settings != new.settings:
            yield old, new


def _reported(recording: Recording) -> dict[Key, Fit]:
    """The model behind each prediction and each score."""
    fits = {key: prediction.fit for key, prediction in recording.predictions.items()}
    return fits | {score.key: fits[score.prediction] for score in recording.scores}


def _difference(old: Fit, new: Fit) -> str:
    if old.model != new.model:
        return f"from {old.model} to {new.model}"
    before = dict(old.settings)
    settings = [f"{k} from {before.get(k)} to {v}" for k, v in new.settings if before.get(k) != v]
    return f"in {plain(listed(settings, 3))}" if settings else "in what it is fitted on"


def _doubts(contest: Contest, recordings: list[Recording]) -> Iterator[str]:
    for recording in recordings:
        if recording.failure and contest.reports[-1].prediction.key not in recording.predictions:
            yield f"with scores spoiled, {recording.failure}"
    sweeps: dict[Place, set[tuple[str, object]]] = defaultdict(set)
    for report in contest.reports:
        fit = report.prediction.fit
        for place, tried in sweeps.items():
            same_model = [settings for model, settings in tried if model == fit.model]
            is_swept = len(same_model) >= FEWEST_IN_A_SWEEP and fit.settings in same_model
            if is_swept and place != fit.key.place:
                yield (
                    f"the settings at {fit.key.place} are among those that {place} tries on the "
                    "held-out rows; running cannot tell whether they were copied from there"
                )
        sweeps[fit.key.place].add((fit.model, fit.settings))
