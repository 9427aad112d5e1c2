"""A subject made ready for its kind's laws: loaded, looked over, and given cases that suit it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from attrs import define, field
from hypothesis.strategies import SearchStrategy

from labelspec.checking.addresses import Address
from labelspec.checking.watchdog import watched
from labelspec.fields import InputError
from labelspec.kind import CaseMaker, Kind
from labelspec.kinds.rows import Rows
from labelspec.law import Law, given_that
from labelspec.strategies.subjects import cases
from labelspec.strategies.tables import datasets, samples
from labelspec.text import plain


@define(eq=False, slots=False)
class Bench:
    """What the laws of one kind share in one check."""

    kind: Kind

    subject: Any
    """The subject, or its `Address`."""

    data: Sequence[Rows]
    """The user's table in each form that a subject might take, the plain matrix last. Or none."""

    needs: Sequence[Callable[[Any], object]]

    timeout: float
    """The seconds that one call may take."""

    _suited: CaseMaker | None = field(default=None, init=False)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.subject, Address):
            self._look_over(self.subject)

    @cached_property
    def loaded(self) -> Any:
        if isinstance(self.subject, Address):
            return self._look_over(self.subject.load())
        return self.subject

    @cached_property
    def only_case(self) -> Any:
        assert self.kind.only_case
        return self.kind.only_case(self.loaded, self.timeout)

    def admit(self, case: Any) -> None:
        given_that(all(need(case) for need in self.needs), "a precondition was not met")

    def cases(self, law: Law, announce: Callable[[Any], None]) -> SearchStrategy[Any]:
        """The law's cases. Any that are tried on the subject to find them are announced first."""
        subject = self.loaded
        tables = samples(self.data[-1].dataset()) if self.data else datasets()

        def ask(case: Any) -> Any:
            self.admit(case)
            announce(case)
            return watched(case.call, subject)

        if self.kind.suit and not (law.cases or self._suited):
            self._suited = self.kind.suit(subject, self.data, ask)
        drawn = law.cases(tables) if law.cases else cases(self._suited or self.kind.case, tables)
        return (
            drawn.map(law.prepare).filter(lambda case: case is not None) if law.prepare else drawn
        )

    def _look_over(self, subject: Any) -> Any:
        try:
            self.kind.interface(subject)
        except Exception as error:
            cause = f"the subject is not a {self.kind.name} ({plain(error)})"
            raise InputError(f"{cause}. {self.kind.description}") from error
        return subject
