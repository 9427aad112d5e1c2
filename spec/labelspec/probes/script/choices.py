"""Spoils held-out scores, and sees whether the file then reports another model."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from attrs import frozen

from labelspec.kinds.script import Finding, Leak, Place
from labelspec.probes.script.announcements import FEWEST_IN_A_SWEEP, announcement
from labelspec.probes.script.evaluations import Evaluation, Evaluations
from labelspec.probes.script.records import Fit, Key, Orders, Recording
from labelspec.probes.script.runs import Runs
from labelspec.text import listed, plain


@frozen
class _Contest:
    """Some held-out rows that are last to judge, and the models that met any of them."""

    reports: list[Evaluation]
    """The evaluations on just those rows."""

    entries: list[Evaluation]

    @property
    def entrants(self) -> list[int]:
        return list(dict.fromkeys(entry.prediction.fit.digest for entry in self.entries))

    def halves(self) -> list[frozenset[Key]]:
        """Every other entrant. Whichever won is spoiled in one half, and its neighbours are not."""
        return [
            frozenset(e.prediction.key for e in self.entries if e.prediction.fit.digest in half)
            for half in (self.entrants[::2], self.entrants[1::2])
        ]


def choices(seen: Evaluations, runs: Runs) -> Finding:
    contests = list(_contests(seen))
    leaks = [leak for contest in contests for leak in _stopped_early(contest, seen)][:1]
    doubts: list[str] = []
    for turn, contest in enumerate(each for each in contests if len(each.entrants) > 1):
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


def _contests(seen: Evaluations) -> Iterator[_Contest]:
    by_rows: dict[bytes, list[Evaluation]] = defaultdict(list)
    for evaluation in seen.traced.values():
        if evaluation.is_held_out and evaluation.prediction.within == "split":
            by_rows[np.unique(evaluation.met).tobytes()].append(evaluation)
    moments, places = seen.recording.moments, set()
    groups = [group for group in by_rows.values() if any(each.scores for each in group)]
    groups.sort(key=lambda group: moments[group[-1].prediction.key], reverse=True)
    for reports in groups:
        last = reports[-1]
        if last.prediction.key.place not in places and not _is_validation(reports, groups, seen):
            places.add(last.prediction.key.place)
            earlier = [
                e for k, e in seen.traced.items() if moments[k] <= moments[last.prediction.key]
            ]
            yield _Contest(reports, [entry for entry in earlier if _draws_on(entry, last)])


def _draws_on(entry: Evaluation, report: Evaluation) -> bool:
    """The fold that is recorded of a cross-validation stands for all its rows."""
    is_folded = entry.prediction.within != "split"
    rows = np.concatenate([entry.met, entry.fitted]) if is_folded else entry.met
    return bool(np.isin(rows, report.met).any())


def _is_validation(
    reports: list[Evaluation], groups: list[list[Evaluation]], seen: Evaluations
) -> bool:
    """Rows may choose if quite other rows of the same data judge: later, or fewer of the models."""
    last, moments = reports[-1], seen.recording.moments
    return any(
        moments[group[-1].prediction.key] > moments[last.prediction.key]
        or (
            len(group) < len(reports)
            and moments[group[-1].prediction.key] > moments[reports[0].prediction.key]
        )
        for group in groups
        if np.isin(group[-1].fitted, last.fitted).any() and not _draws_on(group[-1], last)
    )


def _stopped_early(contest: _Contest, seen: Evaluations) -> Iterator[Leak]:
    for report in contest.reports:
        fit = seen.recording.fits[report.prediction.fit.key]
        if fit.stopped_on and np.isin(report.met, seen.lineage.rows(fit.stopped_on)).mean() > 1 / 2:
            rows = f"the rows that it is scored on at {report.prediction.key.place}"
            yield Leak(fit.key.place, "", f"the {fit.model} stops at its best round on {rows}")


def _chosen(
    contest: _Contest, seen: Evaluations, recordings: list[Recording], runs: Runs
) -> Leak | None:
    keys = {report.prediction.key for report in contest.reports}
    keys |= {score.key for report in contest.reports for score in report.scores if score.is_whole}
    judged = contest.entries[0].prediction.key.place
    changed = f"the held-out scores of half of the {len(contest.entrants)} models from {judged} on"
    for recording in recordings:
        for place, old, new in _replaced(seen.recording, recording, keys):
            if not any(_replaced(seen.recording, runs.unchanged, keys)):
                return Leak(place, changed, f"the model reported here, {_difference(old, new)}")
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


def _doubts(contest: _Contest, recordings: list[Recording]) -> Iterator[str]:
    for recording in recordings:
        if recording.failure and contest.reports[-1].prediction.key not in recording.predictions:
            yield f"with scores spoiled, {recording.failure.replace(' by itself', '')}"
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
