"""A subject made ready for its kind's laws: loaded, looked over, and given cases that suit it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import define, field, frozen
from hypothesis.strategies import SearchStrategy

from labelcheck.addresses import Address
from labelcheck.text import plain
from labelcheck.watchdog import watched
from labelspec.data import Dataset
from labelspec.fields import InputError
from labelspec.kind import CaseMaker, Kind
from labelspec.kinds.rows import Rows
from labelspec.kinds.simplify import shorter
from labelspec.law import Law, given_that
from labelspec.strategies.subjects import seeded
from labelspec.strategies.tables import datasets, samples


@frozen
class Candidate:
    case: Any
    """None if the law's `prepare` found no use for it."""

    simpler: Callable[[], Iterable["Candidate"]] | None
    """Gives those that are one step simpler. Without it, Hypothesis shrinks its own draws."""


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

    def candidates(self, law: Law, announce: Callable[[Any], None]) -> SearchStrategy[Candidate]:
        """The law's cases. Any that are tried on the subject to find them are announced first."""
        tables = samples(self.data[-1].dataset()) if self.data else datasets()
        prepare = law.prepare or (lambda case: case)
        if law.cases:
            return law.cases(tables).map(lambda case: Candidate(prepare(case), None))
        make, simpler = self._case_maker(announce), self.kind.simpler

        def of_case(case: Any) -> Candidate:
            assert simpler
            return Candidate(case, lambda: map(of_case, simpler(case)))

        def of_table(table: Dataset, seed: list[int]) -> Candidate:
            case = prepare(make(table, np.random.default_rng(seed)))
            if simpler:
                return of_case(case)
            return Candidate(case, lambda: (of_table(part, seed) for part in shorter(table)))

        return seeded(tables).map(lambda drawn: of_table(*drawn))

    def _case_maker(self, announce: Callable[[Any], None]) -> CaseMaker:
        subject = self.loaded

        def ask(case: Any) -> Any:
            self.admit(case)
            announce(case)
            return watched(case.call, subject)

        if self.kind.suit and not self._suited:
            self._suited = self.kind.suit(subject, self.data, ask)
        return self._suited or self.kind.case

    def _look_over(self, subject: Any) -> Any:
        try:
            self.kind.interface(subject)
        except Exception as error:
            cause = f"the subject is not a {self.kind.name} ({plain(error)})"
            raise InputError(f"{cause}. {self.kind.description}") from error
        return subject
