"""Our implementation keeps every law, and every law catches a faulty subject."""

import pytest

from faulty import faulty_subjects
from labelbudget.checks.subjects import OURS
from labelcheck import check, parametrize_with_laws
from labelspec.laws import catalogue


def _test_of(kind):
    @parametrize_with_laws(OURS[kind], kind, workers=0)
    def test(law):
        law()

    return test


globals().update({f"test_our_{kind}": _test_of(kind) for kind in OURS})


@pytest.mark.parametrize(
    ("name", "subject"),
    faulty_subjects(),
    ids=lambda one: getattr(one, "__name__", one if isinstance(one, str) else type(one).__name__),
)
def test_the_law_catches_the_fault(name, subject):
    kind = catalogue()[name].kind
    declared = {"budget": 25} if kind == "script" else {}
    verdict = check(subject, kind, only=[name], shrink=False, workers=0, **declared)[name]
    assert verdict.status == "violated"
    assert "_answers" in name or not verdict.failure.is_crash, verdict.failure.error


def test_every_law_has_a_faulty_subject():
    ours = {
        name
        for name, law in catalogue().items()
        if law.statement.__module__.startswith("labelspec")
    }
    assert ours == {name for name, _ in faulty_subjects()}
