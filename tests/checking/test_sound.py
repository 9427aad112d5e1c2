"""A false alarm is as bad as a miss."""

import numba
import numpy as np
import pytest
from sklearn.ensemble import StackingClassifier
from sklearn.naive_bayes import GaussianNB

import labelbudget
from checking.sound import SOUND, random_list


@pytest.mark.parametrize(
    ("kind", "subject"),
    [(kind, subject) for kind, subjects in SOUND.items() for subject in subjects],
    ids=lambda it: it if isinstance(it, str) else getattr(it, "__name__", type(it).__name__),
)
def test_sound_code_passes(kind, subject):
    report = labelbudget.check(subject, kind, examples=40)
    assert report.ok, report


def test_a_strategy_that_declares_itself_random_passes():
    assert labelbudget.check(random_list, "query", only=["query_varies_with_its_seed"]).ok


def test_a_subject_need_not_show_its_signature():
    compiled = numba.njit(lambda X, labels, batch, seed: np.flatnonzero(labels < 0)[:batch])
    assert labelbudget.check(compiled, "query", only=["query_answers"], examples=10).ok
    stack = StackingClassifier([("bayes", GaussianNB())])
    assert labelbudget.check(stack, "learner", only=["learner_answers"], examples=3).ok
