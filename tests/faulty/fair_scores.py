"""Workflows that flatter or belittle a model of a raw table."""

import numpy as np
from attrs import evolve

from faulty.workflow import instead_of
from labelbudget import evaluation as ours


@instead_of("read_table", "copies_of_a_row_win_nothing")
def takes_rows_to_be_independent(columns, target):
    return ours.read_table(columns, target=target, independent=True)


@instead_of("read_table", "copies_of_a_row_win_nothing", "coarse_columns_keep_their_score")
def groups_equal_rows_and_no_others(columns, target):
    table = takes_rows_to_be_independent(columns, target)
    return evolve(table, groups=np.unique(table.values, axis=0, return_inverse=True)[1].ravel())


@instead_of("evaluate", "a_good_ranking_of_a_rare_class_is_no_underfit")
def goes_by_the_brier_score_alone(table, **options):
    result = ours.evaluate(table, **options)
    return evolve(result, diagnosis=evolve(result.diagnosis, balanced=None))
