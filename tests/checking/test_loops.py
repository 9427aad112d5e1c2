"""A pipeline that refits after every label is checked on small budgets, and a few larger ones."""

import numpy as np

from checking.loop import one_at_a_time
from labelbudget import check


def test_a_loop_mostly_gets_short_budgets_but_a_late_fault_is_caught():
    budgets = []

    def overspends_late(X, y, held_out, budget, seed):
        budgets.append(budget)
        spent = min(budget + (budget > 50), np.count_nonzero(~held_out))
        return one_at_a_time(X, y, held_out, spent, seed)

    def verdict(law):
        budgets.clear()
        return check(overspends_late, "pipeline", only=[law], shrink=False, workers=0)[law].status

    assert verdict("pipeline_keeps_to_its_budget") == "violated"
    assert verdict("pipeline_buys_each_row_once") == "held"
    assert np.median(budgets) <= 24
