"""The two ways in from Python."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, Unpack

from labelspec.checking.plan import Data, Options, plan
from labelspec.checking.report import Report, describe
from labelspec.checking.runner import Trial

Test = TypeVar("Test", bound=Callable[..., object])


def check(
    subject: Any, kind: str, *, data: Data | None = None, **options: Unpack[Options]
) -> Report:
    """Run the laws of this kind on the subject, on generated tables or on samples of `data`."""
    return Report(tuple(trial.run() for trial in plan({kind: subject}, data=data, **options)))


def parametrize_with_laws(
    subject: Any, kind: str, *, data: Data | None = None, **options: Unpack[Options]
) -> Callable[[Test], Test]:
    """Make one pytest test per law, of a function that takes `law` and calls it.

    A violated or unchecked law fails. A waived one is an expected failure.
    """
    import pytest

    def test(trial: Trial) -> None:
        verdict = trial.run()
        if verdict.failure or verdict.doubt:
            pytest.fail(describe(verdict), pytrace=False)

    tests = [
        pytest.param(
            partial(test, trial),
            id=trial.law.name,
            marks=[pytest.mark.xfail(reason=trial.waiver)] if trial.waiver else [],
        )
        for trial in plan({kind: subject}, data=data, **options)
    ]
    return pytest.mark.parametrize("law", tests)
