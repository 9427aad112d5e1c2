"""What `compare` refuses, before any repeat is run."""

from numbers import Real

import numpy as np

from labelbudget.tables import Table
from labelspec.campaign import check_prices
from labelspec.fields import InputError, Ints, is_whole, require
from labelspec.study import Plan


def check_count(name: str, count: object, least: int) -> None:
    fits = count is None or is_whole(count, least)
    require(fits, name, f"a whole number of at least {least}", count)


def check_goals(accuracy: object, cost: object, worth: object) -> None:
    is_share = isinstance(accuracy, Real) and 0 < float(accuracy) <= 1
    require(accuracy is None or is_share, "accuracy", "above 0 and at most 1", accuracy)
    check_prices(cost, worth)


def check_fits(plan: Plan, table: Table, train: Ints, known: int | None) -> None:
    """Refuse a plan that needs more rows, columns, classes or positives than the table has."""
    if plan.largest_budget > len(train):
        raise InputError(
            f"a budget of {plan.largest_budget:,} is above the pool of {len(train):,} train rows "
            f"({plan.held_out:.0%} of the {len(table):,} rows are held out)"
        )

    def in_table(column: int) -> int:
        width = len(table.columns)
        require(column < width, "a regime's column", f"one of {width}, numbered from 0", column)
        return column

    for regime in plan.regimes:
        regime.encoded(in_table, lambda _: None)
    for name, sought in plan.campaigns.items():
        classes = f"one of the {len(table.classes)} classes, numbered from 0"
        require(sought < len(table.classes), f"the positive of {name}", classes, sought)
        positives = np.count_nonzero(table.target[train] == sought)
        fewer = f"below the {positives:,} positives in train, so that some are left to find"
        require(not known or known < positives, "known", fewer, known)
