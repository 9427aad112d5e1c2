"""A subject made ready for its kind's laws: loaded, validated, and given cases that it takes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import define, evolve, field, frozen
from hypothesis.strategies import SearchStrategy

from labelcheck import script
from labelcheck.addresses import Address
from labelcheck.definitions import Definitions
from labelcheck.inputs.registry import SIMPLER, SUIT
from labelcheck.inputs.table import InputTable
from labelcheck.payload import pickled
from labelcheck.shrinking import simpler_record
from labelcheck.text import plain
from labelcheck.watchdog import watched
from labelspec.data import Dataset
from labelspec.fields import InputError
from labelspec.kind import CaseMaker, Kind
from labelspec.law import Law, Profile, Strata, given_that
from labelspec.strategies.subjects import seeded
from labelspec.strategies.tables import datasets, samples

Need = str | Callable[[Any], object]
"""A precondition: its name, or a test of a case."""


@frozen(slots=False)
class Example:
    """A case, and how to shrink it."""

    case: Any
    """None if the law's `prepare` found no use for it."""

    simpler: Callable[[], Iterable["Example"]] = tuple
    """Gives those that are one step simpler."""

    shrinks_draws: bool = False
    """Whether Hypothesis first shrinks the draws behind it."""

    @cached_property
    def pickled(self) -> bytes:
        return pickled(self.case)

    @classmethod
    def of(cls, case: Any, simpler: Callable[[Any], Iterable[Any]]) -> "Example":
        return cls(case, lambda: (cls.of(one, simpler) for one in simpler(case)))


@define(eq=False, slots=False)
class Harness:
    """What the laws of one kind share in one check."""

    kind: Kind

    subject: Any
    """The subject. In the checker, while only workers load it, its `Address`."""

    data: Sequence[InputTable]
    """The user's table in each form that a subject might take, the plain matrix last. Or none."""

    needs: Sequence[Need]

    timeout: float
    """The seconds that one call may take."""

    profile: Profile = "full"

    options: Mapping[str, Any] = field(factory=dict)
    """The keywords for a script's case, such as `budget`."""

    definitions: Definitions = Definitions()
    """What the subject's file defines, if only workers load it."""

    _case_maker: CaseMaker | None = field(default=None, init=False)

    def __attrs_post_init__(self) -> None:
        self._preconditions()
        if not isinstance(self.subject, Address):
            self._validate()

    @cached_property
    def only_case(self) -> Any:
        return self.make_only_case(self.subject, self.timeout, **self.options)

    @property
    def make_only_case(self) -> Callable[..., Any]:
        assert self.kind.only_case
        return script.script_case if self.kind.name == "script" else self.kind.only_case

    def admit(self, case: Any) -> None:
        given_that(all(need(case) for need in self._preconditions()), "a precondition was not met")

    def _preconditions(self) -> list[Callable[[Any], object]]:
        return [_precondition(need, self.kind) for need in self.needs]

    def probe(self, law: Law, announce: Callable[[Any], None]) -> None:
        """Find which inputs the subject takes, if the law needs it. Each try is announced first."""
        subject = self.subject

        def ask(case: Any) -> Any:
            self.admit(case)
            announce(case)
            return watched(case.call, subject)

        suit = self.kind.suit or SUIT.get(self.kind.name)
        if suit and not (law.cases or self._case_maker):
            self._case_maker = suit(subject, self.data, ask)

    def strata(self, law: Law) -> dict[str, SearchStrategy[Example]]:
        """The law's cases, in the groups that are counted separately."""
        tables = samples(self.data[-1].dataset()) if self.data else datasets()
        prepare = law.prepare or (lambda case: case)

        def of_draws(case: Any) -> Example:
            if not isinstance(law.cases, Strata):  # Another case might be outside the law's domain.
                return Example(prepare(case), shrinks_draws=True)
            return evolve(Example.of(prepare(case), simpler_record), shrinks_draws=True)

        def of_table(table: Dataset, seed: list[int]) -> Example:
            case = prepare((self._case_maker or self.kind.case)(table, np.random.default_rng(seed)))
            if simpler := self.kind.simpler or SIMPLER.get(self.kind.name):
                return Example.of(case, simpler)
            return Example(case, lambda: (of_table(part, seed) for part in simpler_record(table)))

        if not law.cases:
            return {"": seeded(tables).map(lambda drawn: of_table(*drawn))}
        groups = law.cases.of(self.profile) if isinstance(law.cases, Strata) else {"": law.cases}
        return {name: cases(tables).map(of_draws) for name, cases in groups.items()}

    def _validate(self) -> None:
        try:
            self.kind.interface(self.subject)
        except Exception as error:
            cause = f"the subject is not a {self.kind.name} ({plain(error)})"
            raise InputError(f"{cause}. {self.kind.description}") from error


def _precondition(need: Need, kind: Kind) -> Callable[[Any], object]:
    """A test of cases, given as one or by name."""
    if callable(need):
        return need
    name, _, number = need.partition("=")
    if number.isdecimal() and f"{name}=N" in kind.needs:
        return lambda case: kind.needs[f"{name}=N"](case, int(number))
    if need in kind.needs and not number:
        return kind.needs[need]
    known = ", ".join(kind.needs) or "none"
    raise InputError(f"unknown precondition {need!r}; the kind {kind.name} has: {known}")
