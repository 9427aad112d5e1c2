"""Tests of how our own algorithms work. Another sound implementation need not pass them."""

from hypothesis import given, reject, settings

import labelbudget
from labelspec.law import UnmetCondition
from labelspec.strategies import datasets


def for_all(cases, examples, subject=labelbudget):
    """Make a Hypothesis test of a function that is written like a law."""

    def decorate(statement):
        @settings(max_examples=examples)
        @given(cases(datasets()))
        def test(case):
            try:
                statement(subject, case)
            except UnmetCondition:
                reject()

        return test

    return decorate
