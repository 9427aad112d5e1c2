"""The two ways in from Python."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, Unpack

from labelcheck.plan import Data, Options, plan
from labelcheck.pool import verdicts
from labelcheck.report import Report, describe
from labelcheck.runner import Search
from labelspec.kind import Kind, kind_named

Test = TypeVar("Test", bound=Callable[..., object])


def check(
    subject: Any, kind: str | Kind, *, data: Data | None = None, **options: Unpack[Options]
) -> Report:
    """Run the laws of this kind on the subject, on generated tables or on samples of `data`."""
    return Report.of(verdicts(plan({kind_named(kind).name: subject}, data=data, **options)))


def parametrize_with_laws(
    subject: Any, kind: str | Kind, *, data: Data | None = None, **options: Unpack[Options]
) -> Callable[[Test], Test]:
    """Make one pytest test per law, of a function that takes `law` and calls it.

    A violated or unchecked law fails. A waived one is an expected failure, and one that does not
    apply to the subject is skipped.
    """
    import pytest

    def test(search: Search) -> None:
        [verdict] = verdicts([search])
        if not verdict.applies:
            pytest.skip(verdict.doubt or "the law does not apply to this subject")
        if verdict.failure or verdict.doubt:
            pytest.fail(describe(verdict), pytrace=False)

    def marks(waiver: str) -> list[pytest.MarkDecorator]:
        """Never strict, as a needless waiver fails no other way of checking."""
        if not waiver:
            return []
        return [pytest.mark.xfail(reason=waiver, raises=pytest.fail.Exception, strict=False)]

    tests = [
        pytest.param(partial(test, search), id=search.law.name, marks=marks(search.waiver))
        for search in plan({kind_named(kind).name: subject}, data=data, **options)
    ]
    return pytest.mark.parametrize("law", tests)
