"""Try one law on one subject, in this process: search for a failing case, and shrink it."""

import math
import random
import tempfile
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from unittest import mock

import hypothesis
import numpy as np
from attrs import Factory, asdict, define, frozen
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import Flaky, Unsatisfiable
from hypothesis.internal.conjecture import providers

from labelcheck.bench import Bench, Candidate
from labelcheck.text import plain
from labelcheck.verdict import Failure, Finding, Verdict
from labelcheck.watchdog import watched
from labelspec.fields import InputError, require
from labelspec.law import DoesNotBite, Law

ENOUGH_BITES = 10
"""A law that bit less often than this, and than it asked to, is unchecked."""

TRIES_PER_EXAMPLE, SPARE_TRIES = 2, 300
"""A search tries at most so many cases for each that it seeks, and so many more."""

FRUITLESS_TRIES = 60
"""A search gives up once the subject has been given so many cases, and not one bit."""

SHRINKING_RUNS, LEAST_SHRINKING_SECONDS, MOST_SHRINKING_SECONDS = 60, 2, 20
"""Shrinking may take as long as so many runs of the failing case, within these bounds."""

Journal = Callable[[Finding, Any], None]
"""Is told what has been found and which case is next, in case that case ends the process."""


@frozen
class Search:
    """One law, one subject, and the terms on which they meet."""

    law: Law
    bench: Bench
    waiver: str

    is_asked_for: bool
    """Whether the user named the law, which is then tried even if it seems not to apply."""

    examples: int

    seconds: float | None
    """After this long the search is cut short, and the law is unchecked."""

    shrink: bool
    seed: int

    workers: int | None
    """How many processes the check may use. None is one a core, and 0 none but its own."""

    def run(self) -> Verdict:
        """In this process. `pool.verdicts` is the safe way."""
        return self.verdict(self.find())

    def verdict(self, finding: Finding) -> Verdict:
        found = asdict(finding, recurse=False)
        return Verdict(**found, law=self.law, subject=self.bench.subject, waiver=self.waiver)

    def find(self, journal: Journal = lambda finding, case: None) -> Finding:
        progress = _Progress(self, journal)
        if self.bench.kind.only_case:
            return progress.judge(self.bench.only_case)
        with _without_trace():
            candidates = self.bench.candidates(self.law, partial(journal, Finding(is_trial=True)))
            try:
                progress.explore(candidates)
                progress.simplify()
            except Exception as error:  # Not the subject's: those are failures by now.
                raise InputError(plain(f"{self.law.name} could not be run: {error!r}")) from error
        return progress.finding()


class _Stop(BaseException):
    """Ends a run of Hypothesis, which would take a mere Exception for a failure."""


class _Failed(Exception):
    """Asks Hypothesis to shrink. The failure itself is kept, so a flaky one is not lost."""


@define
class _Progress:
    search: Search
    journal: Journal
    deadline: float = math.inf
    attempts: int = 0
    bites: int = 0
    raised: int = 0
    excuses: Counter[str] = Factory(Counter)
    failure: Failure | None = None
    simpler: Callable[[], Iterable[Candidate]] | None = None
    applies: bool = True
    was_cut_short: bool = False

    def judge(self, case: Any) -> Finding:
        try:
            return Finding(bites=1, failure=self.attempt(case))
        except DoesNotBite as excuse:
            return Finding(doubt=str(excuse) or "the law has nothing to say about it")

    def explore(self, candidates: hypothesis.strategies.SearchStrategy[Candidate]) -> None:
        @hypothesis.seed(self.search.seed)
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=self.search.examples,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(candidates.filter(lambda candidate: candidate.case is not None))
        def step(candidate: Candidate) -> None:
            self.applies = self.search.is_asked_for or bool(self.search.law.applies(candidate.case))
            if not self.applies or self.is_over():
                raise _Stop
            try:
                failed = self.fails_on(candidate)
            except DoesNotBite as excuse:
                self.excuses[str(excuse)] += 1
                self.raised += excuse.__cause__ is not None and not self.failure
                hypothesis.reject()
            if failed:
                raise _Failed

        if self.search.seconds is not None:
            self.deadline = time.monotonic() + self.search.seconds
        with suppress(_Stop, _Failed, Flaky, Unsatisfiable):
            step()

    def is_over(self) -> bool:
        is_late = time.monotonic() >= self.deadline
        if self.failure:
            return is_late or self.simpler is not None
        self.was_cut_short = is_late
        is_fruitless = not self.bites and self.attempts >= FRUITLESS_TRIES
        most_tries = SPARE_TRIES + TRIES_PER_EXAMPLE * self.search.examples
        return is_late or is_fruitless or self.tries >= most_tries

    @property
    def tries(self) -> int:
        return self.bites + self.excuses.total()

    def simplify(self) -> None:
        while self.simpler:
            for candidate in self.simpler():
                if time.monotonic() >= self.deadline:
                    return
                with suppress(DoesNotBite):
                    if candidate.case is not None and self.fails_on(candidate):
                        break
            else:
                return

    def fails_on(self, candidate: Candidate) -> bool:
        """Whether the case fails, and in the way that the first failure did."""
        self.search.bench.admit(candidate.case)
        started = time.monotonic()
        failure = self.attempt(candidate.case)
        if self.failure is None:
            self.bites += 1
            if failure:
                self.allow_shrinking(seconds_a_run=time.monotonic() - started)
        elif failure and failure.crash != self.failure.crash:
            return False
        if failure:
            self.failure, self.simpler = failure, candidate.simpler
        return failure is not None

    def allow_shrinking(self, seconds_a_run: float) -> None:
        allowed = LEAST_SHRINKING_SECONDS + SHRINKING_RUNS * seconds_a_run
        self.deadline = time.monotonic()
        if self.search.shrink:
            self.deadline += min(allowed, MOST_SHRINKING_SECONDS)

    def attempt(self, case: Any) -> Failure | None:
        bench = self.search.bench
        self.attempts += 1
        self.journal(Finding(self.bites, self.raised, self.failure), case)
        try:
            returned = watched(self.search.law.statement, bench.loaded, case)
        except (DoesNotBite, KeyboardInterrupt):
            raise
        except BaseException as error:
            if isinstance(error, InputError) and bench.kind.only_case:
                raise
            if isinstance(error, NotImplementedError) and bench.kind.may_be_incomplete:
                raise DoesNotBite("the subject does not implement it") from error
            return Failure.of(case, error)
        require(returned is None, "what a law returns", "None: state claims with expect", returned)
        return None

    def finding(self) -> Finding:
        doubt = self.doubt() if self.applies and not self.failure else ""
        return Finding(self.bites, self.raised, self.failure, doubt, self.applies)

    def doubt(self) -> str:
        if self.was_cut_short:
            return f"cut short after {self.bites} of {self.search.examples} cases"
        if self.bites >= min(ENOUGH_BITES, self.search.examples):
            return ""
        commonest = [f" ({excuse})" for excuse, _ in self.excuses.most_common(1) if excuse]
        return "".join([f"{self.bites} of {self.tries} cases bit", *commonest])


_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def _without_trace() -> Iterator[None]:
    """No warning or `.hypothesis` folder escapes, and the global generators are put back.

    Hypothesis would also draw constants from the source of whatever modules happen to be loaded,
    and offers no setting against it. A seed would then not fix the cases.
    """
    with (
        _ONE_AT_A_TIME,
        tempfile.TemporaryDirectory() as scratch,
        warnings.catch_warnings(action="ignore"),
        mock.patch.object(providers, "_get_local_constants", providers.Constants),  # type: ignore[attr-defined]
    ):
        home = storage_directory(intent_to_write=False).path
        python_state, numpy_state = random.getstate(), np.random.get_state()
        set_hypothesis_home_dir(scratch)
        providers.CONSTANTS_CACHE.cache.clear()
        try:
            yield
        finally:
            set_hypothesis_home_dir(home)
            random.setstate(python_state)
            np.random.set_state(numpy_state)
