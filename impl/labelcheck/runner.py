"""Try one law on one subject, in this process: search for a failing case, and shrink it."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import hypothesis
from attrs import Factory, asdict, define, frozen
from hypothesis.errors import Flaky, Unsatisfiable
from hypothesis.strategies import SearchStrategy

import labelcheck.environment  # noqa: F401  It provides `labelspec.environment`.
from labelcheck.blame import is_the_laws_mistake, mistake_in
from labelcheck.harness import Example, Harness
from labelcheck.payload import pickled
from labelcheck.seeding import isolated_hypothesis, run_seeded
from labelcheck.tally import NOT_IMPLEMENTED, Tally
from labelcheck.verdict import Failure, SearchResult, Verdict
from labelcheck.watchdog import watched
from labelspec.fields import InputError, require
from labelspec.law import Law, NotApplicable, UnmetCondition

ENOUGH_CASES = 10
"""A law is unchecked if fewer cases of a stratum met its conditions, unless it sought fewer."""

SHRINKING_RUNS, LEAST_SHRINKING_SECONDS, MOST_SHRINKING_SECONDS = 60, 2, 20
"""Shrinking may take as long as so many runs of the failing case, within these bounds."""

Journal = Callable[[SearchResult, bytes], None]
"""Is told the result so far and the next case, pickled, since that case may end the process."""


@frozen(kw_only=True)
class Search:
    """One law to try on one subject, with the user's options."""

    law: Law
    harness: Harness
    waiver: str

    heading: str
    """The title under which a report lists the law. Empty if it has no sections."""

    is_asked_for: bool
    """Whether the user named the law, which is then tried even if it seems not to apply."""

    examples: int

    share: float = 1
    """The share of those cases, and of `ENOUGH_CASES`, that is sought."""

    seconds: float | None
    """After this long the search is cut short, and the law is unchecked."""

    shrink: bool
    seed: int

    workers: int | None
    """How many processes the check may use. None is one a core, and 0 none but its own."""

    def verdict(self, result: SearchResult) -> Verdict:
        found = asdict(result, recurse=False)
        return Verdict(
            **found, law=self.law, harness=self.harness, waiver=self.waiver, heading=self.heading
        )

    def run(self) -> Verdict:
        """Search in this process. `pool.verdicts` does it in workers."""
        return self.verdict(self.result())

    def result(self, journal: Journal = lambda result, case: None) -> SearchResult:
        state = _SearchState(self, journal)
        try:
            if self.harness.kind.only_case:
                return state.try_only(self.harness.only_case)
            with isolated_hypothesis():
                return state.try_all()
        except _LawError as error:
            raise mistake_in(self.law, error.__cause__ or error) from error.__cause__
        except NotApplicable as reason:
            return SearchResult(doubt=str(reason), applies=self.is_asked_for)


class _Stop(BaseException):
    """Ends a run of Hypothesis, which would take a mere Exception for a failure."""


class _LawError(BaseException):
    """Carries a mistake in the user's law past Hypothesis, which would shrink it."""


class _Failed(Exception):
    """Asks Hypothesis to shrink. The failure itself is kept, so a flaky one is not lost."""


@define
class _SearchState:
    search: Search
    journal: Journal
    strata: list[Tally] = Factory(list)
    deadline: float = math.inf
    shrinking_seconds: float = 0
    raised: int = 0
    failure: Failure | None = None
    failing: Example | None = None
    applies: bool = True
    inapplicable: NotApplicable | None = None
    was_cut_short: bool = False

    @property
    def enough(self) -> int:
        search = self.search
        return math.ceil(search.share * min(ENOUGH_CASES, search.examples, search.law.examples))

    def try_only(self, case: Any) -> SearchResult:
        if not (self.search.is_asked_for or self.search.law.applies(case)):
            return SearchResult(applies=False)
        try:
            return SearchResult(cases=1, failure=self.attempt(case))
        except UnmetCondition as reason:
            return SearchResult(doubt=str(reason) or "it does not meet the law's conditions")

    def try_all(self) -> SearchResult:
        search, harness = self.search, self.search.harness
        harness.probe(
            search.law, lambda case: self.journal(SearchResult(is_probe=True), pickled(case))
        )
        if search.seconds is not None:
            self.deadline = time.monotonic() + search.seconds
        try:
            strata = harness.strata(search.law)
            sought = max(
                self.enough, math.ceil(search.share * search.examples / max(1, len(strata)))
            )
            for place, (name, examples) in enumerate(strata.items()):
                self.strata.append(Tally(name, sought))
                self.explore(examples, seed=search.seed + 7919 * place)
                if self.failure or self.was_cut_short or not self.applies:
                    break
            self.simplify()
        except Exception as error:  # Not the subject's: those are failures by now.
            raise _LawError from error
        if self.inapplicable:
            raise self.inapplicable
        return self.result(self.doubt() if self.applies and not self.failure else "")

    def explore(self, examples: SearchStrategy[Example], seed: int) -> None:
        search, stratum = self.search, self.strata[-1]

        def step(example: Example) -> None:
            self.applies = search.is_asked_for or bool(search.law.applies(example.case))
            if not self.applies or self.is_over():
                raise _Stop
            if not self.failure and stratum.is_repeat(example.pickled):
                hypothesis.reject()
            try:
                failed = self.fails_on(example)
            except NotApplicable as reason:
                self.applies, self.inapplicable = False, reason
                raise _Stop from None
            except UnmetCondition as reason:
                stratum.skipped[str(reason)] += 1
                is_crash = reason.__cause__ is not None and str(reason) != NOT_IMPLEMENTED
                self.raised += is_crash and not self.failure
                hypothesis.reject()
            except Exception as error:
                raise _LawError from error
            if failed:
                raise _Failed

        with suppress(_Stop, _Failed, Flaky, Unsatisfiable):
            usable = examples.filter(lambda example: example.case is not None)
            run_seeded(step, usable, stratum.sought, seed)

    def is_over(self) -> bool:
        is_late = time.monotonic() >= self.deadline
        if self.failing:
            return is_late or not self.failing.shrinks_draws
        self.was_cut_short = is_late
        return is_late or self.strata[-1].is_exhausted

    def simplify(self) -> None:
        """Take the first simpler case that still fails, until there is none."""
        self.deadline = time.monotonic() + self.shrinking_seconds
        while self.failing:
            for example in self.failing.simpler():
                if time.monotonic() >= self.deadline:
                    return
                with suppress(Exception, _LawError):  # A law may not expect such a case.
                    if example.case is not None and self.fails_on(example):
                        break
            else:
                return

    def fails_on(self, example: Example) -> bool:
        """Whether the case fails, and in the way that the first failure did."""
        self.search.harness.admit(example.case)
        self.strata[-1].attempts += 1
        self.journal(self.result(), example.pickled)
        started = time.monotonic()
        failure = self.attempt(example.case)
        if self.failure is None:
            self.strata[-1].cases += 1
            if failure:
                self.start_shrinking(seconds_a_run=time.monotonic() - started)
        elif failure and failure.crash != self.failure.crash:
            return False
        if failure:
            self.failure, self.failing = failure, example
        return failure is not None

    def start_shrinking(self, seconds_a_run: float) -> None:
        if self.search.shrink:
            allowed = LEAST_SHRINKING_SECONDS + SHRINKING_RUNS * seconds_a_run
            self.shrinking_seconds = min(allowed, MOST_SHRINKING_SECONDS)
        self.deadline = time.monotonic() + self.shrinking_seconds / 2

    def attempt(self, case: Any) -> Failure | None:
        law, harness = self.search.law, self.search.harness
        try:
            returned = watched(law.statement, harness.subject, case)
        except (UnmetCondition, NotApplicable, KeyboardInterrupt):
            raise
        except BaseException as error:
            if harness.kind.only_case and isinstance(error, InputError | SystemExit):
                raise
            if isinstance(error, NotImplementedError) and harness.kind.may_be_incomplete:
                raise UnmetCondition(NOT_IMPLEMENTED) from error
            if is_the_laws_mistake(error, law, harness.subject):
                raise _LawError from error
            return Failure.of(case, error)
        require(returned is None, "what a law returns", "None: state claims with expect", returned)
        return None

    def result(self, doubt: str = "") -> SearchResult:
        named = [stratum for stratum in self.strata if stratum.name]
        return SearchResult(
            cases=sum(stratum.cases for stratum in self.strata),
            coverage={stratum.name: stratum.cases for stratum in named if stratum.cases},
            unimplemented=tuple(stratum.name for stratum in named if stratum.is_unimplemented),
            raised=self.raised,
            failure=self.failure,
            doubt=doubt,
            applies=self.applies,
        )

    def doubt(self) -> str:
        """Why the law cannot be said to hold. Under a profile, every stratum must be there."""
        if self.was_cut_short:
            return f"cut short after {self.result().cases} of {self.search.examples} cases"
        short = [stratum for stratum in self.strata if not stratum.has_enough(self.enough)]
        if not any(stratum.cases for stratum in self.strata):
            return short[0].shortfall() if short else "it has no cases"
        if self.search.harness.profile == "full":
            short = [stratum for stratum in short if not stratum.is_unimplemented]
        return "; ".join(stratum.shortfall() for stratum in short)
