"""Checking from Python and from pytest."""

from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import Any, TypeVar, Unpack

from labelcheck.plan import Data, Options, plan
from labelcheck.pool import verdicts
from labelcheck.processes import exit_on_signals
from labelcheck.progress import progress_bar
from labelcheck.report import Report, VerdictTable, describe
from labelcheck.runner import Search
from labelcheck.verdict import Verdict
from labelspec.kind import Kind

Test = TypeVar("Test", bound=Callable[..., object])


def check(
    subject: Any, kind: str | Kind, *, data: Data | None = None, **options: Unpack[Options]
) -> Report:
    """Run the laws of this kind on the subject, on generated tables or on samples of `data`."""
    return run_plans([partial(plan, {kind_name(kind): subject}, data=data, **options)], kind)


def run_plans(
    plans: Iterable[Callable[[], list[Search]]],
    kind: str | Kind | None,
    show: Callable[[str], object] | None = None,
) -> Report:
    """Make and run each plan in turn. `show` gets each row of the report as soon as it is known."""
    found: list[Verdict] = []
    table = VerdictTable()
    # A script's check shows the progress of its own runs.
    with exit_on_signals(), progress_bar(is_wanted=kind_name(kind) != "script") as bar:
        for make in plans:
            bar.set_description_str("loading")
            searches = make()
            bar.total = len(found) + len(searches)
            table.make_room(search.law.name for search in searches)
            with closing(verdicts(searches)) as coming:
                for search in searches:
                    bar.set_description_str(search.law.name)
                    found.append(verdict := next(coming))
                    bar.update()
                    if show and verdict.applies:
                        with bar.external_write_mode():
                            show(table.add(verdict))
    return Report.of(found)


def kind_name(kind: object) -> str:
    return kind.name if isinstance(kind, Kind) else str(kind)


def parametrize_with_laws(
    subject: Any, kind: str | Kind, *, data: Data | None = None, **options: Unpack[Options]
) -> Callable[[Test], Test]:
    """Make one pytest test per law, of a function that takes `law` and calls it.

    A violated or unchecked law fails. A waived one is an expected failure, and one that does not
    apply to the subject is skipped.
    """
    import pytest

    def test(search: Search) -> None:
        with exit_on_signals():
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
        for search in plan({kind_name(kind): subject}, data=data, **options)
    ]
    return pytest.mark.parametrize("law", tests)
