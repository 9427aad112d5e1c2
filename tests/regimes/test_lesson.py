"""Every published figure of the lesson."""

import numpy as np
import pytest

from labelbudget import run_lesson, subscriber_table
from labelspec import lesson_figures as published
from labelspec.lesson import SEED
from labelspec.lesson_figures import DECIMALS, Scored
from labelspec.streams import LessonStream


@pytest.fixture(scope="module")
def lesson():
    return run_lesson()


def rounded(*rows):
    return tuple(
        Scored(row.labels, round(row.train, DECIMALS), round(row.held_out, DECIMALS))
        for row in rows
    )


def gains(lesson, rows):
    return tuple(round(row.held_out - lesson.baseline.held_out, DECIMALS) for row in rows)


def test_the_stream():
    assert (*LessonStream(SEED).random(3),) == published.FIRST_DRAWS
    draws = LessonStream(SEED)
    assert (*draws.random(1), *draws.random(0), *draws.random(2)) == published.FIRST_DRAWS


def test_the_data(lesson):
    split = lesson.split
    assert len(split.dataset) == published.SUBSCRIBERS
    assert (len(split.train), len(split.held_out)) == (published.TRAIN, published.HELD_OUT)
    assert split.dataset.labels.sum() == published.SUSPICIOUS
    first = {name: column[0] for name, column in subscriber_table().items()}
    assert first.items() >= published.FIRST_SUBSCRIBER.items()


def test_supervised(lesson):
    assert rounded(lesson.baseline, *lesson.budgeted) == (published.BASELINE, *published.BUDGETED)
    assert gains(lesson, lesson.budgeted) == published.BUDGETED_GAINS
    root = lesson.outcomes["supervised"].model.root
    assert (lesson.split.dataset.columns[root.column], root.threshold) == published.ROOT


def test_unsupervised(lesson):
    assert rounded(*lesson.clustered) == published.CLUSTERED
    assert gains(lesson, lesson.clustered) == published.CLUSTERED_GAINS
    outcome = lesson.outcomes["unsupervised"]
    named = zip(np.bincount(outcome.clustering.members), outcome.ledger.labels, strict=True)
    assert dict(named) == published.SIX_CLUSTERS


def test_semi_supervised(lesson):
    assert lesson.pseudo_labels_right == (published.PSEUDO_LABELS_RIGHT, published.PSEUDO_LABELS)
    assert rounded(lesson.labelled_alone) == (published.LABELLED_ALONE,)
    gain = lesson.regimes["semi-supervised"].held_out - lesson.labelled_alone.held_out
    assert gain == pytest.approx(published.PSEUDO_LABEL_GAIN)
    assert lesson.outcomes["semi-supervised"].model.root == published.SEMI_SUPERVISED_TREE


def test_reinforcement(lesson):
    outcome = lesson.outcomes["reinforcement"]
    assert (*outcome.returns,) == published.RETURNS
    assert lesson.random_returns[-1] == published.RANDOM_RETURN
    visited = subscriber_table()["id"][lesson.split.train[outcome.ledger.rows]]
    assert (*visited[:5],) == published.FIRST_VISITS


def test_the_closing_table(lesson):
    assert [*lesson.regimes] == [*published.REGIMES]
    assert rounded(*lesson.regimes.values()) == (*published.REGIMES.values(),)


def test_the_command_prints_the_gains(command):
    code, out, _ = command("lesson")
    shown = *published.BUDGETED_GAINS, *published.CLUSTERED_GAINS, published.PSEUDO_LABEL_GAIN
    assert code == 0
    assert [gain for gain in shown if f"{gain:+.4f}" not in out] == []
    assert f"{published.PSEUDO_LABELS_RIGHT / published.PSEUDO_LABELS:.4f}" in out


@pytest.mark.parametrize("seed", [0, 1, -5, 2**32 - 100, 2**70])
def test_any_seed_gives_a_lesson(seed):
    lesson = run_lesson(seed)
    assert [row.labels for row in lesson.regimes.values()] == [len(lesson.split.train), 6, 60, 120]
    assert lesson.budgeted[-1].labels == min(883, len(lesson.split.train))
    assert lesson.regimes == run_lesson(seed + 2**32).regimes
