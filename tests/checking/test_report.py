"""A failure is small, is told once, and can be reproduced."""

import enum

import numpy as np
import pytest
from attrs import field, frozen
from hypothesis import given, settings
from hypothesis.extra import numpy as arrays

from checking import check_here as check
from faulty import learner, pipeline, query, splitter
from labelcheck.reproduction import reproduction
from labelspec import Dataset, Reinforcement, Split
from labelspec.law import LAWS, Violation, equal, law


def rebuilt(case):
    *definitions, _call = reproduction(LAWS["query_answers"], print, case).splitlines()
    scope = {}
    exec("\n".join(definitions), scope)
    return scope["case"]


@pytest.mark.parametrize(
    ("name", "subject", "rows"),
    [
        ("query_never_repeats_a_row", query.farthest_first_until_all_are_near, 3),
        ("query_picks_unlabelled_rows", query.gives_pool_positions, 2),
        (pipeline.UNPAID, pipeline.tunes_on_held_out_labels, 6),
        (pipeline.UNSPLIT, pipeline.scales_before_the_split, 6),
        ("learner_forgets_earlier_fits", learner.AccumulatesRows, 3),
        ("splitter_holds_out_its_share", splitter.adds_one_to_round_up, 4),
    ],
)
def test_a_failure_is_shrunk_and_its_reproduction_fails_alike(name, subject, rows):
    verdict = check(subject, LAWS[name].kind, only=[name])[name]
    case = verdict.failure.case
    assert (case.n if hasattr(case, "n") else len(case.X)) <= rows
    with pytest.raises(Violation) as raised:
        exec(reproduction(verdict.law, subject, case), {})
    assert equal(raised.value.evidence, verdict.failure.error.evidence)


def test_a_report_has_the_claim_the_case_the_evidence_and_the_reason():
    name = "query_picks_unlabelled_rows"
    text = " ".join(str(check(query.gives_pool_positions, "query", only=[name])).split())
    for part in (LAWS[name].claim, "row X[0] labels", "observed:", "expected:", LAWS[name].why):
        assert part in text


def test_a_crash_is_told_once_and_other_laws_go_on():
    def doubly_faulty(X, labels, batch, seed):
        query.needs_a_label(X, labels, batch, seed)
        return query.gives_pool_positions(X, labels, batch, seed)

    @law("query")
    def calls_it_directly(subject, case):
        """It can be called."""
        subject(*case.arguments())

    report = check(doubly_faulty, "query", examples=60)
    assert report.violated == ["query_answers", "query_picks_unlabelled_rows", "calls_it_directly"]
    assert str(report).count("ValueError") == 1
    assert "the same exception as query_answers" in str(report)
    assert report["query_fills_the_batch"].raised


def test_a_subjects_error_cannot_steer_the_terminal():
    def hostile(X, labels, batch, seed):
        raise ValueError("\x1b]0;title\x07\r\u202e")

    text = str(check(hostile, "query", examples=2, shrink=False))
    assert r"\x1b]0;title\x07\r\u202e" in text
    assert text.replace("\n", "").isprintable()


def test_chance_is_not_taken_for_a_leak():
    report = check(pipeline.uses_fresh_entropy, "pipeline", examples=5, shrink=False)
    assert report.violated == ["pipeline_repeats_with_its_seed"]


class Colour(enum.Enum):
    RED = 1


@frozen
class Nest:
    _split: Split
    rest: tuple
    derived: int = field(init=False, default=0)


def test_nested_records_are_rebuilt_exactly():
    split = Split(Dataset([[0.1], [1 / 3]], [0, 1], columns=["it's"]), [0, 1], [])
    rest = (
        Reinforcement(),
        {"a": [float("inf")]},
        Colour.RED,
        np.float32(0.1),
        frozenset({1}),
        (2,),
    )
    assert rebuilt(Nest(split, rest)) == Nest(split, rest)


@settings(derandomize=True, database=None, deadline=None)
@given(
    arrays.arrays(
        arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.boolean_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
    )
)
def test_any_array_is_rebuilt_exactly(array):
    np.testing.assert_array_equal(rebuilt(array), array, strict=True)
