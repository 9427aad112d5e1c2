"""What came of trying one law on one subject."""

import pickle
import traceback
from collections.abc import Mapping
from typing import Any, Literal, Self

from attrs import field, frozen

from labelcheck.addresses import OUR_FOLDERS
from labelcheck.harness import Harness
from labelcheck.payload import pickled
from labelcheck.showing import as_evidence
from labelspec.law import Law, Violation

Status = Literal["held", "violated", "unchecked", "waived", "inapplicable"]


@frozen
class Failure:
    """A case on which a law did not hold."""

    case: Any

    evidence: dict[str, str]
    """What happened, in words: at least what was observed and what was expected."""

    crash: str
    """How and where the subject raised, hung or died. Empty if it answered, but wrongly."""

    _error: bytes = field(repr=False)

    @property
    def is_crash(self) -> bool:
        return bool(self.crash)

    @property
    def error(self) -> BaseException:
        """The law's `Violation`, or whatever the subject raised. This may import its module."""
        error: BaseException = pickle.loads(self._error)
        return error

    @classmethod
    def of(cls, case: Any, error: BaseException) -> Self:
        shown = as_evidence(getattr(error, "__dict__", {}).get("shown", {}))
        if isinstance(error, Violation):
            return cls(case, shown | as_evidence(error.evidence), "", pickled(error))
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if not frame.filename.startswith(OUR_FOLDERS)]
        places = [f"  at {at.filename}:{at.lineno}: {at.line}" for at in theirs]
        told = "".join(traceback.format_exception_only(error)).strip()
        observed = "\n".join([told, *places[:2], *places[2:][-2:]])
        crash = " ".join([type(error).__name__, *places[-1:]])
        evidence = shown | {"observed": observed, "expected": "no exception"}
        return cls(case, evidence, crash, pickled(error))


@frozen
class SearchResult:
    """What a search found."""

    cases: int = 0
    """How many cases met the law's conditions."""

    coverage: Mapping[str, int] = field(factory=dict)
    """The same for each named stratum, such as a regime."""

    unimplemented: tuple[str, ...] = ()
    """The strata on which the subject only raised `NotImplementedError`."""

    raised: int = 0
    """How many more were skipped because the subject raised on them."""

    failure: Failure | None = None
    """The simplest failing case that was found."""

    doubt: str = ""
    """Why it cannot be said that the law held, though no case failed. Empty if it can."""

    applies: bool = True
    """False if the law is about something that this subject does not do."""

    is_probe: bool = False
    """True if it ended while probing which inputs the subject takes, before any law."""


@frozen(kw_only=True)
class Verdict(SearchResult):
    """The result of a search, with the law and the subject that it is about."""

    law: Law
    harness: Harness = field(repr=False)

    heading: str
    """The title under which a report lists it."""

    waiver: str
    """The reason for which the law is excused. Empty if it is not."""

    @property
    def subject(self) -> Any:
        return self.harness.subject

    @property
    def status(self) -> Status:
        if not self.applies:
            return "inapplicable"
        if not (self.failure or self.doubt):
            return "held"
        if self.waiver:
            return "waived"
        return "violated" if self.failure else "unchecked"
