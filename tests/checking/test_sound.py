"""A false alarm is as bad as a miss."""

import numba
import numpy as np
import pytest
from sklearn.ensemble import StackingClassifier
from sklearn.naive_bayes import GaussianNB

from checking import check_here as check
from checking.sound import SOUND, random_list


@pytest.mark.parametrize(
    ("kind", "subject"),
    [(kind, subject) for kind, subjects in SOUND.items() if kind != "cv" for subject in subjects],
    ids=lambda one: one if isinstance(one, str) else getattr(one, "__name__", type(one).__name__),
)
def test_sound_code_passes(kind, subject):
    report = check(subject, kind, examples=30 if kind in ("query", "splitter") else 5)
    assert report.ok, report


def test_a_strategy_that_declares_itself_random_passes():
    assert check(random_list, "query", only=["query_varies_with_its_seed"]).ok


def test_a_subject_need_not_show_its_signature():
    compiled = numba.njit(lambda X, labels, batch, seed: np.flatnonzero(labels < 0)[:batch])
    assert check(compiled, "query", only=["query_answers"], examples=10).ok
    stack = StackingClassifier([("bayes", GaussianNB())])
    assert check(stack, "learner", only=["learner_answers"], examples=3).ok
