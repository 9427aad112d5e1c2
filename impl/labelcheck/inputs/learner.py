"""Cases for a learner: a table to fit that it takes, and rows to predict."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from attrs import evolve

from labelcheck.inputs.generator import TableGenerator
from labelcheck.inputs.probing import Ask, InputProbe
from labelcheck.inputs.table import InputTable
from labelspec.data import Dataset
from labelspec.fields import InputError
from labelspec.kind import CaseMaker
from labelspec.kinds.cases import new_instance
from labelspec.kinds.learner import LEARNER, LearnerCase
from labelspec.learners import estimator_type
from labelspec.probes.errors import is_about_form

USUAL = TableGenerator(rows=120, shares=((1 / 2,) * 2, (1 / 2,) * 2, (1 / 3,) * 3))

TYPICAL_SHARE = 0.4
"""The share of cases that are typical. The others are small, lopsided or lack a class."""


def _case(table: InputTable, rng: np.random.Generator) -> LearnerCase:
    """Rows to predict that are fitted rows, or made of their cells. Often a class is missing."""
    X, y = table.X, table.y
    if table.form.origin == "corner" and table.has_classes and not table.form.labels:
        y = y + (y >= rng.integers(0, 5))
    X_new = np.vstack([rng.permutation(X)[:15], rng.permuted(X, axis=0)[:15]])
    return LearnerCase(X, y, X_new, form=table.form)


def _says_it_regresses(subject: Any) -> bool:
    """Whether it declares itself a regressor.

    Its answers cannot tell, since a regression tree that is fitted on classes predicts classes.
    """
    with suppress(Exception):
        return estimator_type(new_instance(subject)) == "regressor"
    return False


def case_maker(subject: Any, data: Sequence[InputTable], ask: Ask) -> CaseMaker:
    regresses = _says_it_regresses(subject)
    usual = evolve(USUAL, shares=()) if regresses else USUAL
    probe = InputProbe(ask, _case, lambda case, predictions: predictions)
    if found := probe.best(usual.variants(data)):
        generator = probe.with_output_type(*found)
    else:
        probe.refuse(LEARNER.description, is_about_form)
        generator = next(usual.variants(data))[0]
    if regresses:
        generator = evolve(generator, form=evolve(generator.form, gives="scores"))
    elif generator.form.gives != "classes" and generator.shares and not generator.own:
        raise InputError(
            "the subject's `predict` gives neither classes nor a number like its target"
        )

    has_shares = False
    with suppress(Exception):
        has_shares = hasattr(new_instance(subject), "predict_proba")

    def case(table: Dataset, rng: np.random.Generator) -> LearnerCase:
        rows = (
            generator.typical(rng) if rng.random() < TYPICAL_SHARE else generator.corner(table, rng)
        )
        return evolve(_case(rows, rng), has_shares=has_shares)

    return case
