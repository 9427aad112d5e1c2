"""The spec's oracle keeps the oracle's laws, but earns no verdict for a subject that borrows it."""

from types import SimpleNamespace

import pytest

import labelminimal
import labelspec

LAWS = (
    "oracle_sells_exactly_what_it_may",
    "ledger_lists_every_sale",
    "oracle_takes_only_row_numbers",
)


class Inherited(labelspec.Oracle):
    """It counts as the subject's own."""


def statuses(**members):
    subject = SimpleNamespace(**vars(labelminimal) | members)
    report = labelspec.check(subject, "implementation", only=LAWS, workers=0)
    return {report[law].status for law in LAWS}


def test_the_specs_oracle_keeps_the_laws():
    assert statuses(Oracle=Inherited) == {"held"}


@pytest.mark.parametrize("members", [{}, {"Oracle": labelspec.Oracle}])
def test_a_subject_without_its_own_gets_no_held(members):
    assert statuses(**members) == {"unchecked"}
