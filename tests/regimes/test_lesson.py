"""Every published figure of the lesson."""

import numpy as np
import pytest

from labelbudget import run_lesson, subscriber_table
from labelbudget.learners.streams import LessonStream
from labelspec import Branch, Leaf
from labelspec.lesson import SEED


@pytest.fixture(scope="module")
def lesson():
    return run_lesson()


def figures(*rows):
    return [(row.labels, round(row.train, 4), round(row.held_out, 4)) for row in rows]


def test_the_stream():
    expected = [0.9695386900566518, 0.6241345212329179, 0.7500231955200434]
    assert LessonStream(SEED).random(3).tolist() == expected
    draws = LessonStream(SEED)
    assert [*draws.random(1), *draws.random(0), *draws.random(2)] == expected


def test_the_data(lesson):
    split = lesson.split
    counts = len(split.dataset), len(split.train), len(split.held_out), split.dataset.labels.sum()
    assert counts == (1260, 883, 377, 327)
    first = {name: column[0] for name, column in subscriber_table().items()}
    expected = {"id": 10001, "region": "central", "reading_1": 30.09, "reading_2": 24.65}
    expected |= {"reading_count": 2, "household_size": 3, "satisfaction": 4, "suspicion": 0}
    assert {name: first[name] for name in expected} == expected


def test_supervised(lesson):
    assert figures(lesson.baseline)[0][1:] == (0.7350, 0.7533)
    assert figures(*lesson.budgeted) == [
        (30, 0.9400, 0.7745),
        (60, 0.9267, 0.7841),
        (150, 0.8947, 0.7873),
        (400, 0.8725, 0.8419),
        (883, 0.8709, 0.8594),
    ]
    root = lesson.outcomes["supervised"].model.root
    assert (lesson.split.dataset.columns[root.column], root.threshold) == (
        "drop",
        0.4613851519681116,
    )


def test_unsupervised(lesson):
    assert figures(*lesson.clustered) == [(2, 0.7350, 0.7533), (6, 0.7780, 0.8117)]
    outcome = lesson.outcomes["unsupervised"]
    named = zip(np.bincount(outcome.clustering.members), outcome.ledger.labels, strict=True)
    assert sorted(named) == [(78, 1), (102, 0), (131, 0), (147, 0), (157, 0), (268, 0)]


def test_semi_supervised(lesson):
    assert lesson.pseudo_labels_right == (633, 823)
    assert figures(lesson.labelled_alone) == [(60, 0.7792, 0.7905)]
    gain = lesson.regimes["semi-supervised"].held_out - lesson.labelled_alone.held_out
    assert gain == pytest.approx(7 / 377)
    zero_readings = lesson.split.dataset.columns.index("zero_readings")
    assert lesson.outcomes["semi-supervised"].model.root == Branch(
        zero_readings, 1, Leaf(0), Leaf(1)
    )


def test_reinforcement(lesson):
    outcome = lesson.outcomes["reinforcement"]
    assert outcome.returns.tolist() == [4, 15, 23, 34, 53, 73]
    assert lesson.random_returns[-1] == 25
    visited = subscriber_table()["id"][lesson.split.train[outcome.ledger.rows]]
    assert visited[:5].tolist() == [11084, 10252, 11322, 10341, 10274]


def test_the_closing_table(lesson):
    assert figures(*lesson.regimes.values()) == [
        (883, 0.8709, 0.8594),
        (6, 0.7780, 0.8117),
        (60, 0.7780, 0.8090),
        (120, 0.7973, 0.8090),
    ]


def test_the_command_prints_the_gains(command):
    code, out, _ = command("lesson")
    gains = "+0.0212", "+0.0308", "+0.0340", "+0.0886", "+0.1061", "+0.0584", "+0.0186", "0.7691"
    assert code == 0
    assert [gain for gain in gains if gain not in out] == []


@pytest.mark.parametrize("seed", [0, 1, -5, 2**32 - 100, 2**70])
def test_any_seed_gives_a_lesson(seed):
    lesson = run_lesson(seed)
    assert [row.labels for row in lesson.regimes.values()] == [len(lesson.split.train), 6, 60, 120]
    assert lesson.budgeted[-1].labels == min(883, len(lesson.split.train))
    assert lesson.regimes == run_lesson(seed + 2**32).regimes
