"""Every published figure of the lesson, from both implementations and from the command."""

import pytest

import labelbudget
import labelminimal
from labelbudget import lesson_split, run_lesson, subscriber_table
from labelspec import Branch, Committee, KMeans, Leaf, Reinforcement, SelfSupervised, Split, lesson
from labelspec import lesson_figures as published
from labelspec.lesson_scoring import LessonRun
from labelspec.streams import LessonStream

both = pytest.mark.parametrize("subject", [labelminimal, labelbudget], ids=["minimal", "tuned"])


def test_the_stream():
    assert (*LessonStream(lesson.SEED).random(3),) == published.FIRST_DRAWS
    draws = LessonStream(lesson.SEED)
    assert (draws.draw(), *draws.random(0), *draws.random(2)) == published.FIRST_DRAWS


def test_the_data():
    split = lesson_split()
    assert len(split.dataset) == published.SUBSCRIBERS
    assert (len(split.train), len(split.held_out)) == (published.TRAIN, published.HELD_OUT)
    assert split.dataset.labels.sum() == published.SUSPICIOUS
    first = {name: column[0] for name, column in subscriber_table().items()}
    assert first.items() >= {
        "id": 10001, "region": "central", "reading_1": 30.09, "reading_2": 24.65,
        "reading_count": 2, "household_size": 3, "satisfaction": 4, "suspicion": 0,
    }.items()  # fmt: skip


def test_the_minimal_split_is_the_lessons():
    train, held_out = labelminimal.split_rows(published.SUBSCRIBERS, 0.3, lesson.SEED)
    assert lesson_split() == Split(lesson_split().dataset, train, held_out)


@both
def test_every_figure(subject):
    run = LessonRun(subject.run, lesson_split(), lesson.SEED)
    compared = [one for name in published.REGIMES for one in published.figures(run, name)]
    assert [one for one in compared if one.observed != one.published] == []
    root = run.outcome(lesson.SUPERVISED).model.root
    assert (run.split.dataset.columns[root.column], root.threshold) == ("drop", 0.4613851519681116)
    assert run.outcome(lesson.SEMI_SUPERVISED).model.root == Branch(3, 1, Leaf(0), Leaf(1))


def test_the_command_prints_the_tables(command):
    code, out, _ = command("lesson")
    rows = published.BASELINE, published.LABELLED_ALONE, *published.BUDGETED, *published.CLUSTERED
    scores = [f"{row.train:.4f} {row.held_out:.4f}" for row in (*rows, *published.REGIMES.values())]
    gains = "+0.0212", "+0.0308", "+0.0340", "+0.0886", "+0.1061", "+0.0584", "+0.0186"
    notes = "633 are right (0.7691)", "268, 157, 147, 131, 102, 78", "Found 73, against 25"
    assert code == 0
    assert [one for one in (*scores, *gains, *notes) if one not in " ".join(out.split())] == []


@pytest.mark.parametrize(
    "regime",
    [
        Reinforcement(),
        SelfSupervised(series=(0, 1)),
        lesson.SUPERVISED.having(learner=Committee()),
        lesson.UNSUPERVISED.having(named_by="central"),
        lesson.SEMI_SUPERVISED.having(clustering=KMeans()),
        lesson.REINFORCEMENT.having(scout=Committee()),
        lesson.REINFORCEMENT.having(known_cases=1),
    ],
)
def test_the_minimal_implementation_refuses_what_the_lesson_lacks(regime):
    with pytest.raises(NotImplementedError):
        labelminimal.run(regime, lesson_split(), 0)


@pytest.mark.parametrize("seed", [0, 1, -5, 2**32 - 100, 2**70])
def test_any_seed_gives_a_lesson(seed):
    tables = run_lesson(seed)
    assert [row.labels for row in tables.regimes.values()] == [len(tables.split.train), 6, 60, 120]
    assert tables.budgeted[-1].labels == min(883, len(tables.split.train))
    assert tables.regimes == run_lesson(seed + 2**32).regimes
