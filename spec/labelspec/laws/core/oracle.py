"""Laws of the oracle, for an implementation that has its own."""

from contextlib import suppress

import numpy as np

from labelspec.kinds.implementation import Implementation, SaleCase
from labelspec.law import expect, expect_equal, law
from labelspec.oracle import RefusedSale
from labelspec.strategies.implementation import sale_cases

sale_law = law("implementation", cases=sale_cases, examples=60)


@sale_law
def oracle_sells_exactly_what_it_may(subject: Implementation, case: SaleCase) -> None:
    """An order is met if its rows are on sale, unsold and within the budget, and refused if not.

    An overdraft, a row bought twice and a row outside train all stop here.
    """
    oracle = case.oracle(subject)
    for order in case.orders:
        unsold = {*range(len(case.labels))} - {*oracle.ledger.rows.tolist()}
        fair = len({*order} & unsold) == len(order) <= case.budget - len(oracle.ledger)
        try:
            answer: object = oracle.buy(order)
        except RefusedSale:
            answer = "refused"
        expect_equal(
            answer, [case.labels[row] for row in order] if fair else "refused", order=order
        )


@sale_law
def ledger_lists_every_sale(subject: Implementation, case: SaleCase) -> None:
    """The ledger lists each sale, as one round, and nothing else.

    A refused order costs nothing, even if part of it could have been met.
    """
    oracle, sales = case.oracle(subject), []
    for order in case.orders:
        with suppress(RefusedSale):
            oracle.buy(order)
            sales.append(order)
    rows, ledger = [row for sale in sales for row in sale], oracle.ledger
    expect_equal((ledger.rows, ledger.labels), (rows, [case.labels[row] for row in rows]))
    expect_equal(ledger.rounds, [len(sale) for sale in sales if sale])
    expect_equal(oracle.remaining, case.budget - len(rows))


@sale_law
def oracle_takes_only_row_numbers(subject: Implementation, case: SaleCase) -> None:
    """A mask, or anything else that is not a list of row numbers, buys nothing.

    NumPy would take a mask of True and False for rows 1 and 0.
    """
    oracle = case.oracle(subject)
    for order in (np.array([True]), [[0]], 0):
        with suppress(RefusedSale):
            sold = oracle.buy(order)
            expect(False, order=order, observed=sold, expected="refused")
