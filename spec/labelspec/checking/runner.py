"""Try one law on one subject: search for a failing case, and shrink it."""

import io
import random
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

import hypothesis
import numpy as np
from attrs import Factory, define, frozen
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import Flaky, Unsatisfiable
from hypothesis.strategies import SearchStrategy

from labelspec.checking.verdict import Failure, Verdict
from labelspec.fields import InputError, require
from labelspec.kind import Kind
from labelspec.law import DoesNotBite, Law

ENOUGH_BITES = 10
"""A law that bit less often than this, and than it asked to, is unchecked."""


@frozen
class Search:
    """One law, one subject, and the terms on which they meet."""

    law: Law
    subject: Any
    cases: SearchStrategy[Any]

    admits: Callable[[Any], object]
    """Whether a case meets the subject's preconditions."""

    waiver: str
    examples: int

    seconds: float
    """After this long, the search settles for twice `ENOUGH_BITES`."""

    shrink: bool
    seed: int
    kind: Kind
    only_case: Callable[[], Any]

    def run(self) -> Verdict:
        search = _Progress(self)
        if self.kind.only_case:
            try:
                failure, doubt = search.attempt(self.only_case()), ""
            except DoesNotBite as excuse:
                failure, doubt = None, str(excuse) or "the law has nothing to say about it"
            return Verdict(self.law, self.subject, int(not doubt), 0, failure, doubt, self.waiver)
        try:
            with _without_trace():
                search.explore()
                search.simplify()
        except Exception as error:  # Not the subject's: those are failures by now.
            raise InputError(f"{self.law.name} could not be run: {error!r}") from error
        found = search.bites, search.raised, search.failure, search.doubt()
        return Verdict(self.law, self.subject, *found, self.waiver)


class _Stop(BaseException):
    """Ends a run of Hypothesis, which would take a mere Exception for a failure."""


class _Failed(Exception):
    """Asks Hypothesis to shrink. The failure itself is kept, so a flaky one is not lost."""


@define
class _Progress:
    trial: Search
    deadline: float = Factory(lambda self: time.monotonic() + self.trial.seconds, takes_self=True)
    bites: int = 0
    raised: int = 0
    excuses: Counter[str] = Factory(Counter)
    failure: Failure | None = None

    def explore(self) -> None:
        @hypothesis.seed(self.trial.seed)
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=self.trial.examples,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(self.trial.cases)
        def step(case: Any) -> None:
            if self.is_over():
                raise _Stop
            try:
                failed = self.fails_on(case)
            except DoesNotBite as excuse:
                self.excuses[str(excuse)] += 1
                self.raised += excuse.__cause__ is not None and not self.failure
                hypothesis.reject()
            if failed:
                raise _Failed

        with suppress(_Stop, _Failed, Flaky, Unsatisfiable):
            step()

    def is_over(self) -> bool:
        late = time.monotonic() > self.deadline
        if self.failure:
            return late or self.takes_apart
        settled = self.bites >= 2 * ENOUGH_BITES or (not self.bites and self.tries >= 100)
        return (late and settled) or self.tries >= 300 + 2 * self.trial.examples

    @property
    def takes_apart(self) -> bool:
        return bool(self.trial.kind.simpler and not self.trial.law.cases)

    @property
    def tries(self) -> int:
        return self.bites + self.excuses.total()

    def simplify(self) -> None:
        while self.failure and self.takes_apart and self.trial.kind.simpler:
            for case in self.trial.kind.simpler(self.failure.case):
                if time.monotonic() > self.deadline:
                    return
                with suppress(DoesNotBite):
                    if self.fails_on(case):
                        break
            else:
                return

    def fails_on(self, case: Any) -> bool:
        """Whether the case fails, and in the way that the first failure did."""
        if not self.trial.admits(case):
            raise DoesNotBite("a precondition was not met")
        started = time.monotonic()
        failure = self.attempt(case)
        if self.failure is None:
            self.bites += 1
            if failure:  # A slower subject gets longer to shrink, up to a point.
                now = time.monotonic()
                least = 1 if self.takes_apart else 2
                self.deadline = (
                    now + min(20, least + 60 * (now - started)) if self.trial.shrink else 0
                )
        elif failure and failure.cause != self.failure.cause:
            return False
        self.failure = failure or self.failure
        return failure is not None

    def attempt(self, case: Any) -> Failure | None:
        law = self.trial.law
        try:
            returned = law.statement(self.trial.subject, case)
        except DoesNotBite:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, NotImplementedError) and self.trial.kind.may_be_incomplete:
                raise DoesNotBite("the subject does not implement it") from error
            return Failure(case, error)
        require(returned is None, "what a law returns", "None: state claims with expect", returned)
        return None

    def doubt(self) -> str:
        if self.failure or self.bites >= min(ENOUGH_BITES, self.trial.examples):
            return ""
        commonest = [f" ({excuse})" for excuse, _ in self.excuses.most_common(1) if excuse]
        return "".join([f"{self.bites} of {self.tries} cases bit", *commonest])


@contextmanager
def _without_trace() -> Iterator[None]:
    """No output, warning or `.hypothesis` folder escapes; the global generators are put back."""
    home = storage_directory(intent_to_write=False).path
    python_state, numpy_state = random.getstate(), np.random.get_state()
    with (
        tempfile.TemporaryDirectory() as scratch,
        redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as sink,
        redirect_stderr(sink),
        warnings.catch_warnings(action="ignore"),
    ):
        set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            set_hypothesis_home_dir(home)
            random.setstate(python_state)
            np.random.set_state(numpy_state)
