import numpy as np
import pytest

from labelbudget.regimes.audit import audit_order, audit_places, audited_rows
from labelbudget.regimes.remaining import Census, remaining
from labelspec.audit import Audit

ROWS = 400
NONE = np.zeros(ROWS, bool)


def test_the_order_never_changes():
    """Users' files hold audits that earlier releases drew."""
    assert audit_order(range(8), 0).tolist() == [0, 3, 1, 2, 4, 7, 5, 6]
    assert audit_order(["A-1", "A-2", "b", "Zoë", "12.5", "-4"], 7).tolist() == [5, 4, 0, 2, 1, 3]


def test_an_id_is_the_same_however_it_is_saved():
    spellings = [[form.format(id) for id in range(30)] for form in ("{}", "{:04}", "{}.0", " {} ")]
    assert len({(*audit_order(ids, 0),) for ids in spellings}) == 1


def test_the_audited_rows_pass_over_skipped_and_blank_ones():
    order, (places, _) = audit_order(range(ROWS), 3), audit_places(range(ROWS), 3)
    visited, skipped = np.isin(places, [0, 1, 3, 5, 90]), places == 2
    assert audited_rows(range(ROWS), visited, 3, skipped).tolist() == order[[0, 1, 3, 5]].tolist()


@pytest.mark.parametrize("rate", [0.03, 0.5])
def test_the_risk_is_shared_by_all_looks(rate):
    """A risk of a third shows in few campaigns. Intervals only narrow, so the last look tells."""
    positive, audit, missed = np.arange(ROWS) < rate * ROWS, Audit(risk=1 / 3), 0
    for seed in range(150):
        order = audit_places(range(ROWS), seed)
        visited = order[0] < 300
        left = remaining(Census.of(order, visited, visited & positive, NONE), audit)
        missed += not left.low <= np.sum(positive & ~visited) <= left.high
    assert missed <= 150 / 3 + 10  # Two deviations.


def test_a_group_is_cleared_only_once_all_its_rows_are():
    groups = np.arange(ROWS) // 4 * 5
    order = audit_places(range(ROWS), 0, groups)
    visited = NONE.copy()
    for audited in 0, 0, 0, 30:
        census = Census.of(order, visited, NONE, NONE)
        assert len({*groups[census.to_audit(30)]}) == 30
        visited[census.to_audit(30)] = True
        left = remaining(Census.of(order, visited, NONE, NONE), Audit())
        assert (left.audited, left.undecided) == (audited, 30 - audited)
    assert left.low == 0 < left.high < 20


def test_a_search_that_outruns_the_audit_is_not_told_that_none_remain():
    places, _ = order = audit_places(range(ROWS), 0)
    finds = places >= 340
    left = remaining(Census.of(order, finds | (places < 40), finds, NONE), Audit())
    assert left.high > 20


def test_the_upper_bound_holds_if_only_audited_cleared_rows_are_remembered():
    """Four in five of the unaudited negatives have left, so the sample's rate is far too low."""
    positive, missed, highs = np.arange(2000) < 200, 0, []
    for seed in range(60):
        audited = audit_places(range(2000), seed)[0] < 300
        kept = np.flatnonzero(audited | positive | (np.arange(2000) % 5 == 0))
        visited, finds, none = audited[kept], (audited & positive)[kept], np.zeros(len(kept), bool)
        census = Census.of(audit_places(kept, seed), visited, finds, none, none, visited)
        highs.append(remaining(census, Audit(), range(300)).high)
        missed += highs[-1] < np.sum(positive & ~audited)
    assert missed <= 5
    assert np.median(highs) < 2 * 170
