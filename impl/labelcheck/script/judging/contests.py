"""Finds the held-out rows that have the last word on some models."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from attrs import frozen

from labelcheck.script.judging.evaluations import Evaluation, Evaluations
from labelcheck.script.records import Key


@frozen
class Contest:
    """Some held-out rows that are last to judge, and the models that met any of them."""

    reports: list[Evaluation]
    """The evaluations on just those rows."""

    entries: list[Evaluation]

    is_a_fold: bool
    """Whether the same line also scores on other rows."""

    @property
    def entrants(self) -> list[int]:
        return list(dict.fromkeys(entry.prediction.fit.digest for entry in self.entries))

    def halves(self) -> list[frozenset[Key]]:
        """Every other entrant. Whichever won is spoiled in one half, and its neighbours are not."""
        return [
            frozenset(e.prediction.key for e in self.entries if e.prediction.fit.digest in half)
            for half in (self.entrants[::2], self.entrants[1::2])
        ]


def contests(seen: Evaluations) -> Iterator[Contest]:
    """From the last one back. Of a loop's, the last stands for all."""
    by_rows: dict[bytes, list[Evaluation]] = defaultdict(list)
    for evaluation in seen.traced.values():
        if evaluation.is_held_out and evaluation.prediction.within == "split":
            by_rows[np.unique(evaluation.met).tobytes()].append(evaluation)
    groups = [group for group in by_rows.values() if any(each.scores for each in group)]
    groups.sort(key=lambda group: group[-1].moment, reverse=True)
    places, done = [group[-1].prediction.key.place for group in groups], set()
    for reports, place in zip(groups, places, strict=True):
        if place not in done and not any(_overrules(other, reports) for other in groups):
            done.add(place)
            earlier = (each for each in seen.traced.values() if each.moment <= reports[-1].moment)
            entries = [entry for entry in earlier if _draws_on(entry, reports[-1])]
            yield Contest(reports, entries, places.count(place) > 1)


def _overrules(test: list[Evaluation], validation: list[Evaluation]) -> bool:
    """Rows may choose if quite other rows of the same data judge: later, or fewer of the models."""
    is_later = test[-1].moment > validation[-1].moment
    is_narrower = len(test) < len(validation) and test[-1].moment > validation[0].moment
    if not (is_later or is_narrower) or _draws_on(test[-1], validation[-1]):
        return False
    return bool(np.isin(test[-1].fitted, validation[-1].fitted).any())


def _draws_on(entry: Evaluation, report: Evaluation) -> bool:
    """The fold that is recorded of a cross-validation stands for all its rows."""
    is_folded = entry.prediction.within != "split"
    rows = np.concatenate([entry.met, entry.fitted]) if is_folded else entry.met
    return bool(np.isin(rows, report.met).any())
