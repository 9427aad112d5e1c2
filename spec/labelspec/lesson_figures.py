"""The lesson's published figures: what the settings in `lesson` give on `lesson_data`, at its seed.

They are one draw, and serve as regression points. `claims` says how far each holds beyond it.
"""

from collections.abc import Iterator
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from labelspec import lesson
from labelspec.lesson_data import subscriber_table
from labelspec.lesson_scoring import LessonRun, Scored

DECIMALS = 4
"""Accuracies are published to this many places."""

FIRST_DRAWS = 0.9695386900566518, 0.6241345212329179, 0.7500231955200434
"""Of the stream keyed by the seed."""

SUBSCRIBERS, TRAIN, HELD_OUT, SUSPICIOUS = 1260, 883, 377, 327

BASELINE = Scored(883, 0.7350, 0.7533)
"""The lesson lists it at 0 labels, though it reads all of train's."""

BUDGETED = (
    Scored(30, 0.9400, 0.7745),
    Scored(60, 0.9267, 0.7841),
    Scored(150, 0.8947, 0.7873),
    Scored(400, 0.8725, 0.8419),
    Scored(883, 0.8709, 0.8594),
)
"""Supervised, as means of five draws."""

CLUSTERED = Scored(2, 0.7350, 0.7533), Scored(6, 0.7780, 0.8117)

SIX_CLUSTERS = (268, 0), (157, 0), (147, 0), (131, 0), (102, 0), (78, 1)
"""Each cluster's size, and the class that it is named for."""

PSEUDO_LABELS_RIGHT = 633, 823

LABELLED_ALONE = Scored(60, 0.7792, 0.7905)
"""The semi-supervised regime's control."""

FIRST_VISITS = 11084, 10252, 11322, 10341, 10274
"""The ids that reinforcement opens with."""

RETURNS, RANDOM_RETURN = (4, 15, 23, 34, 53, 73), 25
"""The positives found after each round, and by as many random visits."""

REGIMES = MappingProxyType({
    "supervised": Scored(883, 0.8709, 0.8594),
    "unsupervised": Scored(6, 0.7780, 0.8117),
    "semi-supervised": Scored(60, 0.7780, 0.8090),
    "reinforcement": Scored(120, 0.7973, 0.8090),
})  # fmt: skip
"""The closing table."""


class Figure(NamedTuple):
    name: str
    observed: object
    published: object


def _row(name: str, observed: Scored, published: Scored) -> Iterator[Figure]:
    yield Figure(f"{name}: labels", observed.labels, published.labels)
    yield Figure(f"{name}: train accuracy", round(observed.train, DECIMALS), published.train)
    held_out = round(observed.held_out, DECIMALS)
    yield Figure(f"{name}: held-out accuracy", held_out, published.held_out)


def _supervised(run: LessonRun) -> Iterator[Figure]:
    yield from _row("baseline", run.score(lesson.SUPERVISED.control()), BASELINE)
    for regime, published in zip(lesson.BUDGETED, BUDGETED, strict=True):
        yield from _row(f"supervised with a budget of {regime.budget}", run.row(regime), published)


def _unsupervised(run: LessonRun) -> Iterator[Figure]:
    outcome = run.outcome(lesson.UNSUPERVISED)
    members, ledger = outcome.clustering.members if outcome.clustering else None, outcome.ledger
    sizes = [] if members is None else np.bincount(members)[members[ledger.rows]].tolist()
    named = sorted(zip(sizes, ledger.labels.tolist(), strict=False), reverse=True)
    yield Figure("the six clusters' sizes and names", tuple(named), SIX_CLUSTERS)
    for regime, published in zip(lesson.CLUSTERED, CLUSTERED, strict=True):
        yield from _row(f"{regime.clustering.clusters} clusters", run.score(regime), published)


def _semi_supervised(run: LessonRun) -> Iterator[Figure]:
    right = run.pseudo_labels_right()
    yield Figure("pseudo-labels that are right, and all", right, PSEUDO_LABELS_RIGHT)
    alone = run.score(lesson.SEMI_SUPERVISED.control())
    yield from _row("the 60 bought rows alone", alone, LABELLED_ALONE)


def _reinforcement(run: LessonRun) -> Iterator[Figure]:
    outcome = run.outcome(lesson.REINFORCEMENT)
    visited = subscriber_table()["id"][run.split.train[outcome.ledger.rows]].tolist()
    yield Figure("the first five ids visited", tuple(visited[:5]), FIRST_VISITS)
    yield Figure("positives found after each round", tuple(outcome.returns.tolist()), RETURNS)
    yield Figure("positives found by random visits", run.random_returns()[-1], RANDOM_RETURN)


_TABLES = _supervised, _unsupervised, _semi_supervised, _reinforcement
"""In the order of `lesson.REGIMES`."""


def figures(run: LessonRun, name: str) -> Iterator[Figure]:
    """Each figure of the regime so named, as this run gives it and as it was published."""
    (regime,) = (regime for regime in lesson.REGIMES if regime.name == name)
    yield from _TABLES[lesson.REGIMES.index(regime)](run)
    yield from _row(f"{name} in the closing table", run.score(regime), REGIMES[name])
